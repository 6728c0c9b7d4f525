//! The most that a scenario may ask for. Beyond these it is refused at once.

use crate::time::{DAY, Micros};

pub const FILE_BYTES: usize = 8 << 20;
/// All the text given to the importer. Ten thousand partitions take about 2 MB.
pub const PASTE_BYTES: usize = 16 << 20;
pub const NESTING: usize = 32;
pub const NAME_LENGTH: usize = 249;
pub const BROKERS: u64 = 64;
pub const TOPICS: u64 = 2_000;
/// In all topics together.
pub const PARTITIONS: u64 = 50_000;
pub const PRODUCERS: u64 = 2_000;
pub const GROUPS: u64 = 200;
pub const VARIANTS: u64 = 100;
/// In all groups together.
pub const CONSUMERS: u64 = 5_000;
/// Groups or producers times the partitions of all topics, which is what their bookkeeping grows with.
pub const PAIRS: u64 = 500_000;
/// Timeline entries, with each consumer that an entry touches counted.
pub const STEPS: usize = 200_000;
/// Records a second from one producer.
pub const RATE: u64 = 2_000_000;
/// Records in one `produce`.
pub const BURST: u64 = 10_000_000;
pub const KEYS: u64 = 1_000_000_000;
pub const WORKERS: u64 = 1_000;
/// Tries of one record.
pub const ATTEMPTS: u64 = 1_000;
pub const RECORD_BYTES: u64 = 1 << 20;
/// Low enough that every partition's lag can be added up.
pub const OFFSET: u64 = 1 << 47;
pub const DURATION: Micros = 365 * DAY;
/// How often a share consumer may renew its locks. The shortest lock lasts a second.
pub const RENEWALS: std::ops::RangeInclusive<Micros> = 100 * crate::time::MILLISECOND..=DURATION;
