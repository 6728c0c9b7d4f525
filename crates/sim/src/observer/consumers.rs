//! What a consumer's troubles mean for its group's figures.

use super::Observer;
use super::output::{Happening, Scribe};
use crate::model::facts::{ConsumerFact, ReadFact, Reason};
use crate::protocol::{ConsumerId, Cut, TracedKind};

impl Observer {
    pub(super) fn on_consumer(&mut self, id: ConsumerId, fact: ConsumerFact, scribe: &mut Scribe) {
        scribe.narrate_consumer(id, &fact);
        let world = scribe.world;
        let consumer = &scribe.world.consumers[id];
        let group = consumer.group();
        let process = consumer.process();
        match fact {
            ConsumerFact::Revoked(parts) => self.groups[group].totals.revoked += parts.len() as u64,
            ConsumerFact::CommitFailed(..) | ConsumerFact::AcknowledgementFailed { .. } => {
                self.groups[group].totals.commits_failed += 1
            }
            ConsumerFact::RecordFailed(part, offset, _) => {
                scribe.trace(group, part, Some(id), Happening::Failed(offset))
            }
            ConsumerFact::Cut { from, length } => {
                scribe.trace_protocol(group, TracedKind::Cut { consumer: id, from, until: world.now() + length });
                if from != Cut::Coordinator {
                    self.release(id, process.parts(), Reason::Disconnected, scribe);
                }
            }
            // The rest change no figure.
            _ => {}
        }
    }

    /// It can fetch again.
    pub(super) fn on_reconnected(&mut self, id: ConsumerId, scribe: &mut Scribe) {
        let consumer = &scribe.world.consumers[id];
        if consumer.frozen_until(scribe.world.now()).is_none() {
            let member = consumer.process().believed_member();
            let parts = consumer.process().parts();
            self.on_reading(id, ReadFact::Retained { member, parts }, scribe);
        }
    }
}
