//! The hashes that decide where Kafka and its clients put things.

use crate::config::Partitioner;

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
    text.encode_utf16().fold(0, |hash: u32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

const CRC32: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// The non-negative number that a client divides by the partition count.
pub(crate) fn key_hash(partitioner: Partitioner, key: &[u8]) -> u32 {
    match partitioner {
        Partitioner::Murmur2 => murmur2(key) & 0x7fff_ffff,
        Partitioner::Fnv1a => (fnv1a(key) as i32).unsigned_abs(),
        Partitioner::Crc32 => CRC32.checksum(key),
    }
}

/// The partition of `__consumer_offsets` whose leader coordinates a group.
pub(crate) fn offsets_partition(group: &str, partitions: u32) -> u32 {
    (java_hash(group) as i32).checked_abs().unwrap_or(0) as u32 % partitions
}
