//! The turns of rolling restarts that are still to come, while a timeline is being compiled.

use super::plan::{ConsumerOp, Op};
use crate::config::ConsumerConfig;
use crate::protocol::ConsumerId;
use crate::time::Micros;
use std::collections::BTreeMap;
use std::rc::Rc;

pub(super) struct Turn {
    pub consumer: ConsumerId,
    pub config: Rc<ConsumerConfig>,
    pub downtime: Micros,
}

#[derive(Default)]
pub(super) struct Restarts {
    /// By time, and then by serial number.
    turns: BTreeMap<(Micros, u64), Turn>,
    next_serial: u64,
    /// Settings that replace those of a consumer's turns with a lower serial number.
    overrides: BTreeMap<ConsumerId, (u64, Rc<ConsumerConfig>)>,
}

impl Restarts {
    pub fn schedule(&mut self, at: Micros, turn: Turn) {
        self.turns.insert((at, self.next_serial), turn);
        self.next_serial += 1;
    }

    /// A turn that is already scheduled must not undo these settings.
    pub fn reconfigure(&mut self, consumer: ConsumerId, config: Rc<ConsumerConfig>) {
        self.overrides.insert(consumer, (self.next_serial, config));
    }

    pub fn pop_due(&mut self, by: Micros) -> Option<(Micros, Op)> {
        let ((at, serial), turn) = self.turns.first_entry().filter(|first| first.key().0 <= by)?.remove_entry();
        let config = match self.overrides.get(&turn.consumer) {
            Some((since, config)) if serial < *since => config.clone(),
            _ => turn.config,
        };
        Some((at, Op::Consumer(turn.consumer, ConsumerOp::Restart(config, turn.downtime))))
    }
}
