//! What the people who run a group ask of it as a whole.

use crate::time::Micros;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Policy {
    /// The latency that a record should not exceed.
    pub slo: Option<Micros>,
}
