//! `pause()` and `resume()`.

use super::{Consumer, Context};
use crate::model::facts::ConsumerFact;
use crate::model::net::ConsumerTimer;
use crate::protocol::PartId;
use crate::scenario::plan::Selection;
use crate::time::Micros;

impl Consumer {
    fn selected(&self, selection: Selection, parts: Vec<PartId>) -> Vec<PartId> {
        let is_selected = |&part: &PartId| {
            self.process.metadata.latest.topics.places.get(part).map_or(
                selection.topic.is_none() && selection.partition.is_none(),
                |&(topic, number)| {
                    selection.topic.is_none_or(|wanted| wanted == topic)
                        && selection.partition.is_none_or(|wanted| wanted == number)
                },
            )
        };
        parts.into_iter().filter(is_selected).collect()
    }

    /// The batch in hand is finished all the same, and so is what sarama has in a claim's channel.
    pub(super) fn pause(&mut self, selection: Selection, cx: &mut Context) {
        let mut parts = self.selected(selection, self.process.parts());
        parts.retain(|&part| self.process.paused.insert(part));
        for &part in &parts {
            self.stop_fetching(part, if self.has_claims() { u64::MAX } else { 0 });
        }
        self.note(if parts.is_empty() { ConsumerFact::Unchanged } else { ConsumerFact::Paused(parts) }, cx);
    }

    pub(super) fn resume(&mut self, selection: Selection, cx: &mut Context) {
        let parts = self.selected(selection, self.process.paused.iter().copied().collect());
        parts.iter().for_each(|&part| self.resume_at(part, cx.now(), cx));
        self.process.paused.retain(|part| parts.binary_search(part).is_err());
        self.note(if parts.is_empty() { ConsumerFact::Unchanged } else { ConsumerFact::Resumed(parts) }, cx);
    }

    /// Has the partition fetched again from that time on, or as soon after it as the client notices.
    pub(super) fn resume_at(&mut self, part: PartId, wanted: Micros, cx: &mut Context) {
        let Some(holding) = self.process.holding(part) else { return };
        let is_idle = || !self.process.holdings.iter().any(|other| other.in_fetch && other.leader == holding.leader);
        let since = holding.handed_at.unwrap_or(0);
        let at = match self.library().idle_check() {
            Some(period) if is_idle() => since + (wanted - since).next_multiple_of(period),
            _ => wanted,
        };
        if let Some(holding) = self.process.holdings.of_mut(part) {
            holding.paused_until = at;
        }
        self.wake_at(at, ConsumerTimer::Poll, cx);
    }

    /// These partitions are being given up.
    pub(super) fn forget_pauses(&mut self, parts: &[PartId], cx: &mut Context) {
        if self.library().keeps_pauses() || self.process.closing {
            return;
        }
        let forgotten: Vec<PartId> = parts.iter().copied().filter(|part| self.process.paused.remove(part)).collect();
        if !forgotten.is_empty() {
            self.note(ConsumerFact::PauseForgotten(forgotten), cx);
        }
    }
}
