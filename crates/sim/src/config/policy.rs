//! What the people who run a group ask of it as a whole.

use crate::time::Micros;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Policy {
    /// The latency that a record should not exceed.
    pub slo: Option<Micros>,
    pub autoscale: Option<Autoscale>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Autoscale {
    /// For each consumer.
    pub lag: u64,
    pub min: u64,
    pub max: u64,
    pub every: Micros,
    /// How long fewer consumers have to have been enough before any is stopped.
    pub cooldown: Micros,
}
