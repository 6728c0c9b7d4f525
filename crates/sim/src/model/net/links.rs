//! What the scenario has done to consumers' networks.

use super::{Address, Envelope, Message};
use crate::protocol::{Api, ConsumerId, Cut, ErrorCode, Response};
use crate::scenario::plan::CommitFault;
use crate::time::Micros;
use std::collections::BTreeMap;
use std::rc::Rc;

/// Only those that have had a fault.
#[derive(Clone, Default)]
pub(crate) struct Links(BTreeMap<ConsumerId, Link>);

#[derive(Clone, Default)]
struct Link {
    coordinator_heals_at: Option<Micros>,
    brokers_heal_at: Option<Micros>,
    commit_fault: Option<CommitFault>,
    /// A delayed commit is in the way of this process's later ones until then.
    blocked: Option<(Address, Micros)>,
}

impl Link {
    /// The later of the two, for both.
    fn heals_at(&self, from: Cut) -> Option<Micros> {
        match from {
            Cut::Coordinator => self.coordinator_heals_at,
            Cut::Brokers => self.brokers_heal_at,
            Cut::All => self.coordinator_heals_at.max(self.brokers_heal_at),
        }
    }
}

impl Links {
    #[inline]
    pub fn are_sound(&self) -> bool {
        self.0.is_empty()
    }

    pub fn cut(&mut self, consumer: ConsumerId, from: Cut, until: Micros) {
        let link = self.0.entry(consumer).or_default();
        if from != Cut::Brokers {
            link.coordinator_heals_at = link.coordinator_heals_at.max(Some(until));
        }
        if from != Cut::Coordinator {
            link.brokers_heal_at = link.brokers_heal_at.max(Some(until));
        }
    }

    /// When its latest cut ends, or ended.
    pub fn heals_at(&self, consumer: ConsumerId, from: Cut) -> Option<Micros> {
        self.0.get(&consumer)?.heals_at(from)
    }

    /// The same for the link that a message travels over.
    pub fn heals_for(&self, envelope: &Envelope) -> Option<Micros> {
        let (consumer, server) = envelope.ends()?;
        self.heals_at(
            consumer,
            if matches!(server, Address::Coordinator(..)) { Cut::Coordinator } else { Cut::Brokers },
        )
    }

    pub fn fault_commits(&mut self, consumer: ConsumerId, fault: CommitFault) {
        self.0.entry(consumer).or_default().commit_fault = Some(fault);
    }

    /// When a message that is due at `at` does arrive, and the error that answers it in place of the coordinator.
    pub(super) fn tamper(&mut self, envelope: &Envelope, at: Micros) -> (Micros, Option<Envelope>) {
        let Address::Consumer(consumer, _) = envelope.from else { return (at, None) };
        let Some(link) = self.0.get_mut(&consumer) else { return (at, None) };
        let Message::Request(correlation, ref request) = envelope.message else { return (at, None) };
        let is_commit = matches!(request.api(), Api::OffsetCommit | Api::TxnOffsetCommit);
        let fault = link.commit_fault.filter(|_| is_commit);
        let mut behind = link.blocked.filter(|&(from, _)| from == envelope.from).map_or(at, |(_, until)| until.max(at));
        if let Some(fault) = fault {
            link.commit_fault = Some(CommitFault { count: fault.count - 1, ..fault }).filter(|left| left.count > 0);
            behind = behind.max(at + fault.delay);
            link.blocked = Some((envelope.from, behind));
        }
        let error = fault.filter(|fault| fault.fails).map(|_| {
            let response = Rc::new(Response::Error(request.api(), ErrorCode::CoordinatorLoadInProgress));
            Envelope { from: envelope.to, to: envelope.from, message: Message::Response(correlation, response) }
        });
        (if is_commit || request.leaves() { behind } else { at }, error)
    }
}
