//! A group's place in a partition, put together from the three that each know a part of it.

use super::Simulation;
use crate::observer::Account;
use crate::protocol::{Committed, GroupId, Offset, PartId};

#[derive(Clone, Copy)]
pub(crate) struct Progress<'a> {
    /// The coordinator's.
    pub committed: Option<Committed>,
    /// The application's, kept with its results outside Kafka.
    pub stored: Option<Offset>,
    /// The observer's.
    pub account: &'a Account,
}

impl Progress<'_> {
    pub fn is_listed(&self) -> bool {
        self.account.subscribed || self.committed.is_some()
    }

    /// Where a new reader would start, unless `auto.offset.reset` has to decide.
    pub fn resumes_at(&self) -> Option<Offset> {
        self.stored.or(self.committed.map(|committed| committed.offset))
    }
}

#[doc(hidden)]
impl crate::Run {
    pub fn stored_start(&self, id: GroupId, part: PartId) -> Option<Offset> {
        self.world.cluster.share_partition(id, part)?.stored_start()
    }
}

impl Simulation {
    pub fn progress(&self, id: GroupId, part: PartId) -> Option<Progress<'_>> {
        let group = self.groups.get(id)?;
        let account = self.observer.group(id).get(part)?;
        Some(Progress { committed: self.committed(id, part), stored: group.database.offset(part), account })
    }

    /// Every partition that the group has had anything to do with.
    pub fn tracked(&self, id: GroupId) -> impl Iterator<Item = (PartId, Progress<'_>)> {
        self.observer.group(id).all().filter_map(move |(part, _)| Some((part, self.progress(id, part)?)))
    }
}
