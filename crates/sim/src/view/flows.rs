//! Records and acknowledgements on their way, for drawing as dots.

use super::{ConsumerId, GroupId, PartId};
use crate::Run;
use crate::protocol::SenderId;
use crate::time::Micros;

/// Something on its way, for drawing as a dot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Flow {
    pub part: PartId,
    pub kind: FlowKind,
    pub at: Micros,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlowKind {
    Write { producer: SenderId },
    Ack { producer: SenderId },
    Read { consumer: ConsumerId },
}

#[doc(hidden)]
impl Run {
    /// Writes, acknowledgements and deliveries of the last `window`.
    pub fn flows(&self, group: Option<GroupId>, parts: &[PartId], window: Micros) -> Vec<Flow> {
        const WRITES_EACH: usize = 3;
        let world = &self.world;
        let mut flows = Vec::new();
        let mut add = |part, kind, at: Option<Micros>| {
            flows.extend(at.filter(|&at| world.now() - at < window).map(|at| Flow { part, kind, at }));
        };
        for &part in parts.iter().filter(|&&part| part < world.cluster.partitions().len()) {
            for span in world.cluster.partition(part).log.spans.iter().rev().take(WRITES_EACH) {
                let Some(origin) = span.origin else { continue };
                let producer = origin.sender;
                add(part, FlowKind::Write { producer }, Some(span.last_at));
                let acked_at = world.observer.writes.get(producer, part).and_then(|written| written.acked_at);
                add(
                    part,
                    FlowKind::Ack { producer },
                    acked_at.filter(|_| span.end() == world.cluster.partition(part).log.end),
                );
            }
            let progress = group.and_then(|group| world.progress(group, part));
            for &consumer in progress.map_or(&[][..], |progress| progress.account.readers()) {
                let holding = world.consumers[consumer].process().holding(part);
                add(part, FlowKind::Read { consumer }, holding.and_then(|holding| holding.handed_at));
            }
        }
        flows
    }
}
