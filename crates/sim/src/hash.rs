//! The hashes that decide where Kafka and its clients put things.

use std::collections::BTreeMap;

/// MurmurHash2 with Kafka's seed.
pub(crate) fn murmur2(bytes: &[u8]) -> u32 {
    const MIX: u32 = 0x5bd1_e995;
    let (words, tail) = bytes.as_chunks::<4>();
    let mut hash = words.iter().fold(0x9747_b28c ^ bytes.len() as u32, |hash, word| {
        let word = u32::from_le_bytes(*word).wrapping_mul(MIX);
        hash.wrapping_mul(MIX) ^ (word ^ (word >> 24)).wrapping_mul(MIX)
    });
    if !tail.is_empty() {
        let word = tail.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        hash = (hash ^ word).wrapping_mul(MIX);
    }
    hash = (hash ^ (hash >> 13)).wrapping_mul(MIX);
    hash ^ (hash >> 15)
}

fn fnv1a(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Java's `String.hashCode`.
pub(crate) fn java_hash(text: &str) -> u32 {
    java_hash_after(0, text)
}

/// The same for `rest` with a text before it, of which only the hash is known.
pub(crate) fn java_hash_after(start: u32, rest: &str) -> u32 {
    rest.encode_utf16().fold(start, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

const CRC32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// A short name can be read from its `hashCode`, digit by digit in base 31. So a scenario holds that hash multiplied
/// by the first of these, which the second undoes.
const SCRAMBLE: u32 = 0x9e37_79b9;
const UNSCRAMBLE: u32 = 0x144c_bc89;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Partitioner {
    Murmur2,
    Fnv1a,
    /// With the sign bit dropped, where the other takes the absolute value.
    Fnv1aMasked,
    Crc32,
}

/// A way in which a name becomes a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Function {
    Murmur2,
    Fnv1a,
    Crc32,
    /// `hashCode`, scrambled.
    Java,
    /// What a group's name is worth before it is divided by the number of partitions of `__consumer_offsets`.
    OffsetsPartition,
}

impl Function {
    pub fn name(self) -> &'static str {
        self.into()
    }

    fn apply(self, name: &str) -> u32 {
        match self {
            Self::Murmur2 => murmur2(name.as_bytes()),
            Self::Fnv1a => fnv1a(name.as_bytes()),
            Self::Crc32 => CRC32.checksum(name.as_bytes()),
            Self::Java => java_hash(name).wrapping_mul(SCRAMBLE),
            Self::OffsetsPartition => (java_hash(name) as i32).checked_abs().unwrap_or(0) as u32,
        }
    }
}

impl From<Partitioner> for Function {
    fn from(partitioner: Partitioner) -> Self {
        match partitioner {
            Partitioner::Murmur2 => Self::Murmur2,
            Partitioner::Fnv1a | Partitioner::Fnv1aMasked => Self::Fnv1a,
            Partitioner::Crc32 => Self::Crc32,
        }
    }
}

/// The hashes of a scenario's names. A made-up name is given those of the name that it replaces, so the model has to
/// hash every name through this.
#[derive(Debug, Default)]
pub(crate) struct Hashes(BTreeMap<Function, BTreeMap<String, u32>>);

impl Hashes {
    pub fn give(&mut self, function: Function, name: &str, hash: u32) {
        self.0.entry(function).or_default().insert(name.into(), hash);
    }

    pub fn is_given(&self, function: Function, name: &str) -> bool {
        self.0.get(&function).is_some_and(|given| given.contains_key(name))
    }

    pub fn of(&self, function: Function, name: &str) -> u32 {
        self.0.get(&function).and_then(|given| given.get(name)).copied().unwrap_or_else(|| function.apply(name))
    }

    pub fn java(&self, name: &str) -> u32 {
        self.of(Function::Java, name).wrapping_mul(UNSCRAMBLE)
    }

    /// The partition of `__consumer_offsets` whose leader coordinates a group.
    pub fn offsets_partition(&self, group: &str, partitions: u32) -> u32 {
        self.of(Function::OffsetsPartition, group) % partitions
    }

    /// As [`key_hash`], for a key that the scenario spells out.
    pub fn key(&self, partitioner: Partitioner, key: &str) -> u32 {
        non_negative(partitioner, self.of(partitioner.into(), key))
    }
}

/// The non-negative number that a client divides by the partition count.
pub(crate) fn key_hash(partitioner: Partitioner, key: &[u8]) -> u32 {
    let hash = match partitioner {
        Partitioner::Murmur2 => murmur2(key),
        Partitioner::Fnv1a | Partitioner::Fnv1aMasked => fnv1a(key),
        Partitioner::Crc32 => CRC32.checksum(key),
    };
    non_negative(partitioner, hash)
}

fn non_negative(partitioner: Partitioner, hash: u32) -> u32 {
    match partitioner {
        Partitioner::Murmur2 | Partitioner::Fnv1aMasked => hash & 0x7fff_ffff,
        Partitioner::Fnv1a => (hash as i32).unsigned_abs(),
        Partitioner::Crc32 => hash,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_its_own_hashes_unless_it_is_given_others() {
        let mut hashes = Hashes::default();
        assert_eq!((hashes.java("api"), hashes.offsets_partition("api", 50)), (96_794, 44));
        hashes.give(Function::Java, "consumer-1", hashes.of(Function::Java, "api"));
        assert_eq!(java_hash_after(hashes.java("consumer-1"), "-7f"), java_hash("api-7f"));
    }
}
