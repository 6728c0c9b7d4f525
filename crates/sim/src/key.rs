//! A record's key in four bytes.

use crate::hash::{Hashes, Partitioner, key_hash};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(u32);

const NAMED: u32 = 1 << 30;
const TOMBSTONE: u32 = 1 << 31;
const PREFIX: &str = "key-";

impl Key {
    pub const NONE: Self = Self(NAMED - 1);
    /// Of records that were there from the start, or are old enough to have been merged.
    pub const UNKNOWN: Self = Self(NAMED - 2);

    /// `key-0`, `key-1` and so on.
    pub fn numbered(number: u64) -> Self {
        Self(number as u32)
    }

    /// The numbered key that is spelt like this, so that both ways of naming it give one key.
    pub fn numbered_like(text: &str) -> Option<Self> {
        let key = Self(text.strip_prefix(PREFIX)?.parse().ok().filter(|&number| number < Self::UNKNOWN.0)?);
        (key.text(&[])? == text).then_some(key)
    }

    /// One of the scenario's own keys.
    pub fn named(index: usize) -> Self {
        Self(NAMED | index as u32)
    }

    pub fn as_tombstone(self) -> Self {
        Self(self.0 | TOMBSTONE)
    }

    pub fn is_tombstone(self) -> bool {
        self.0 & TOMBSTONE != 0
    }

    /// The key itself, whether or not its record has a value.
    pub fn identity(self) -> Option<Self> {
        Some(Self(self.0 & !TOMBSTONE)).filter(|&key| key != Self::NONE && key != Self::UNKNOWN)
    }

    pub fn text(self, names: &[String]) -> Option<String> {
        self.with_bytes(names, |bytes| String::from_utf8_lossy(bytes).into_owned())
    }

    pub fn hash(self, names: &[String], hashes: &Hashes, partitioner: Partitioner) -> Option<u32> {
        match self.name(names) {
            Some(name) => Some(hashes.key(partitioner, name)),
            None => self.with_bytes(names, |bytes| key_hash(partitioner, bytes)),
        }
    }

    /// If it is one of the scenario's own keys.
    fn name(self, names: &[String]) -> Option<&str> {
        let Self(number) = self.identity()?;
        (number & NAMED != 0).then(|| names[(number ^ NAMED) as usize].as_str())
    }

    /// Spells the key on the stack, since this runs for every record.
    fn with_bytes<T>(self, names: &[String], read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        if let Some(name) = self.name(names) {
            return Some(read(name.as_bytes()));
        }
        let Self(mut number) = self.identity()?;
        // Gathered in a register, first character lowest, so that the hash does not wait on single bytes.
        let mut digits = 0u128;
        let mut count = 0;
        while count == 0 || number > 0 {
            digits = digits << 8 | u128::from(b'0' + (number % 10) as u8);
            count += 1;
            number /= 10;
        }
        let mut bytes = (digits << (8 * PREFIX.len())).to_le_bytes();
        bytes[..PREFIX.len()].copy_from_slice(PREFIX.as_bytes());
        Some(read(&bytes[..PREFIX.len() + count]))
    }
}
