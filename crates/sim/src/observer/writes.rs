//! What became of each producer's records.

use super::ledger::WriteLedger;
use crate::protocol::{PartId, SenderId};
use crate::time::Micros;
use index_vec::IndexVec;
use smallvec::SmallVec;
use std::ops::Range;

#[derive(Clone, Default)]
pub(crate) struct Writes {
    by_partition: IndexVec<PartId, SmallVec<[WriteAccount; 1]>>,
    /// The partitions that each producer has an account in.
    by_producer: IndexVec<SenderId, Vec<PartId>>,
}

#[derive(Clone)]
pub(crate) struct WriteAccount {
    sender: SenderId,
    pub ledger: WriteLedger,
    pub acked_at: Option<Micros>,
}

impl Writes {
    pub fn get(&self, sender: SenderId, part: PartId) -> Option<&WriteAccount> {
        self.by_partition.get(part)?.iter().find(|account| account.sender == sender)
    }

    pub fn acked_lost(&self, sender: SenderId) -> u64 {
        self.ledgers(sender).map(WriteLedger::acked_lost).sum()
    }

    pub fn written_twice(&self, sender: SenderId) -> u64 {
        self.ledgers(sender).map(WriteLedger::written_twice).sum()
    }

    pub(super) fn acked_lost_in(&self, part: PartId) -> u64 {
        self.by_partition.get(part).into_iter().flatten().map(|account| account.ledger.acked_lost()).sum()
    }

    fn ledgers(&self, sender: SenderId) -> impl Iterator<Item = &WriteLedger> {
        let parts = self.by_producer.get(sender).into_iter().flatten();
        parts.filter_map(move |&part| Some(&self.get(sender, part)?.ledger))
    }

    #[inline]
    pub(super) fn open(&mut self, sender: SenderId, part: PartId) -> &mut WriteAccount {
        let known = self.by_partition.get(part).and_then(|accounts| accounts.iter().position(|a| a.sender == sender));
        let place = known.unwrap_or_else(|| self.add(sender, part));
        &mut self.by_partition[part][place]
    }

    #[inline]
    pub(super) fn acknowledge(&mut self, sender: SenderId, part: PartId, serials: Range<u64>, now: Micros) {
        let account = self.open(sender, part);
        account.ledger.acknowledge(serials);
        account.acked_at = Some(now);
    }

    #[cold]
    fn add(&mut self, sender: SenderId, part: PartId) -> usize {
        self.by_partition.resize(self.by_partition.len().max(part.index() + 1), SmallVec::new());
        self.by_producer.resize(self.by_producer.len().max(sender.index() + 1), Vec::new());
        self.by_producer[sender].push(part);
        self.by_partition[part].push(WriteAccount { sender, ledger: WriteLedger::default(), acked_at: None });
        self.by_partition[part].len() - 1
    }
}
