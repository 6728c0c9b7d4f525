//! The sentence about a share group, where locks take the place of commits and nobody waits for a rebalance.

use super::{ConsumerId, GroupId, PartId, Situation, Tone};
use crate::Run;
use crate::config::{CommitStyle, ConsumerConfig, OnError};
use crate::message::{Arg, Message};
use crate::model::cluster::RecordState;
use crate::model::consumer::{Activity, Consumer};
use crate::msg;
use crate::protocol::{Cut, Offset};
use crate::run::Simulation;
use crate::time::{Micros, SECOND};

/// Records that one consumer holds until one moment.
struct Lock {
    holder: ConsumerId,
    count: u64,
    until: Micros,
}

impl Simulation {
    fn locks(&self, id: GroupId) -> impl Iterator<Item = Lock> {
        let windows = self.cluster.share_partitions(id).flat_map(|(_, shared)| shared.window());
        windows.filter_map(|records| match records.state {
            RecordState::Acquired { holder, until, .. } => {
                Some(Lock { holder: holder.consumer(), count: records.len(), until })
            }
            _ => None,
        })
    }

    fn share_consumers(&self, id: GroupId) -> impl Iterator<Item = &Consumer> {
        self.groups[id].consumers.iter().map(|&id| &self.consumers[id]).filter(|consumer| consumer.is_running())
    }

    /// Locks that will run out before their holder can say anything about them.
    fn doomed_locks(&self, id: GroupId) -> Option<Situation> {
        let fate = |lock: &Lock| {
            let is_frozen = self.consumers[lock.holder].frozen_until(self.now()).is_some_and(|thaw| thaw > lock.until);
            let is_cut_off = self.cut_until(lock.holder, Cut::Brokers).is_some_and(|heals| heals > lock.until);
            is_frozen.then_some("now.share_frozen").or(is_cut_off.then_some("now.share_cut_off"))
        };
        let (key, first) =
            self.locks(id).filter_map(|lock| Some((fate(&lock)?, lock))).min_by_key(|(_, lock)| lock.until)?;
        let count: u64 = self.locks(id).filter(|lock| lock.holder == first.holder).map(|lock| lock.count).sum();
        self.waiting(Tone::Trouble, msg!(key, who = self.consumers[first.holder].name(), count = count), first.until)
    }

    /// A member that has gone, and whose partitions no other member has been given.
    fn sole_reader_gone(&self, id: GroupId) -> Option<Situation> {
        let is_unread =
            |&part: &PartId| self.progress(id, part).is_none_or(|progress| progress.account.reader.is_none());
        let members = self.groups[id].described().members().iter();
        let gone = members.filter(|&(&id, _)| {
            self.consumers[id.consumer].process().member != Some(id)
                || self.consumers[id.consumer].frozen_until(self.now()).is_some()
        });
        let unread = gone.map(|(id, member)| (id, member, member.holds().filter(is_unread).collect::<Vec<_>>()));
        let (member_id, member, parts) =
            unread.filter(|(.., parts)| !parts.is_empty()).min_by_key(|(_, member, _)| member.expires_at())?;
        let consumer = &self.consumers[member_id.consumer];
        let (key, until) = match consumer.frozen_until(self.now()) {
            Some(thaw) if thaw < member.expires_at() => ("now.frozen_briefly", thaw),
            Some(_) => ("now.frozen", member.expires_at()),
            None if consumer.is_running() => ("now.ghost", member.expires_at()),
            None => ("now.share_gone", member.expires_at()),
        };
        let unread = msg!("now.go_unread", partitions = self.labels(&parts));
        self.waiting(
            Tone::Trouble,
            msg!(key, who = consumer.name(), unread = unread, after = msg!("format.empty")),
            until,
        )
    }

    fn share_outage(&self, id: GroupId) -> Option<Situation> {
        let group = &self.groups[id];
        let until = group.database.down_until(self.now())?;
        // What has been accepted beforehand can only be skipped.
        let answer = |config: &ConsumerConfig| {
            if config.commit == CommitStyle::Before { OnError::Skip } else { config.app.on_error() }
        };
        let mut answers = Vec::from_iter(self.share_consumers(id).map(|consumer| answer(consumer.config())));
        answers.dedup();
        let key = match answers[..] {
            [OnError::Retry] => "now.share_outage_releases",
            [OnError::Skip] => "now.outage_skips",
            [OnError::DeadLetter] => "now.share_outage_rejects",
            _ => "now.outage",
        };
        self.waiting(Tone::Trouble, msg!(key, group = &group.name), until)
    }

    /// A window that finished records keep full, behind one that is not.
    fn stalled_window(&self, id: GroupId) -> Option<Message> {
        self.cluster.share_partitions(id).find_map(|(part, shared)| {
            let waiting = self.held_back(id, part);
            let (first, rest) = shared.window().split_first()?;
            let is_stalled =
                waiting > 0 && !first.state.is_final() && rest.iter().any(|records| records.state.is_final());
            is_stalled.then(|| {
                msg!("now.window_full", partition = self.label(part), offset = shared.start(), count = waiting)
            })
        })
    }

    fn share_retry(&self, id: GroupId) -> Option<Message> {
        self.share_consumers(id).find_map(|consumer| {
            let place = self.retried_record(consumer)?;
            let retry = consumer.config().app.retry()?;
            let failures = Some(consumer.process().failed[&place]).filter(|&failures| failures < retry.attempts)?;
            Some(msg!("now.share_retry", who = consumer.name(), n = failures, of = retry.attempts))
        })
    }

    /// One that the coordinator has expelled, and that has not heard of it.
    fn unaware_reader(&self, id: GroupId) -> Option<Message> {
        let reads =
            |reader: ConsumerId| self.tracked(id).any(|(_, progress)| progress.account.sharers.contains(&reader));
        let is_unaware = |&&id: &&ConsumerId| !self.is_member(self.consumers[id].process().member) && reads(id);
        let consumer = self.groups[id].consumers.iter().find(is_unaware)?;
        Some(msg!("now.share_unaware", who = self.consumers[*consumer].name()))
    }

    /// Partitions that the coordinator has yet to hand to anybody.
    fn shares_under_way(&self, id: GroupId) -> Option<Situation> {
        let group = self.groups[id].described();
        let sharers = self.sharers(id);
        let topics = group.members().values().flat_map(|member| &member.terms().topics);
        let mut parts: Vec<PartId> = topics
            .flat_map(|&topic| self.cluster.topic(topic).partitions.iter().copied())
            .filter(|part| !sharers.contains_key(part))
            .collect();
        parts.sort_unstable();
        parts.dedup();
        (!parts.is_empty())
            .then(|| Situation::lasting(Tone::Phase, msg!("now.share_unassigned", partitions = self.labels(&parts))))
    }

    /// A consumer with records that it has not begun, beside consumers of the same partition that have none.
    fn hoard(&self, id: GroupId) -> Option<Message> {
        let has_nothing = |consumer: &&Consumer| {
            consumer.process().main.activity == Activity::Polling && consumer.frozen_until(self.now()).is_none()
        };
        self.groups[id].consumers.iter().find_map(|&holder_id| {
            let holder = &self.consumers[holder_id];
            let part = holder.process().main.batch.iter().last()?.part;
            let count = self.locks(id).filter(|lock| lock.holder == holder_id).map(|lock| lock.count).sum::<u64>();
            let others =
                self.share_consumers(id).filter(has_nothing).filter(|other| other.process().holding(part).is_some());
            let others = Vec::from_iter(others.map(|other| other.name().to_owned()));
            let is_hoard = holder.process().main.left() > 1 && count > 1 && !others.is_empty();
            is_hoard.then(|| msg!("now.share_hoard", holder = holder.name(), count = count, who = others))
        })
    }

    /// Finished records behind which an earlier one is still open, and the lowest such offset.
    fn overtaking(&self, id: GroupId) -> Option<Message> {
        self.cluster.share_partitions(id).find_map(|(part, shared)| {
            let open: Offset = shared.window().first().filter(|first| first.state.holder().is_some())?.offsets.start;
            let is_done = self.progress(id, part)?.account.ledger.finished.count_in(open..open + 1) > 0;
            let ahead = shared.window().iter().filter(|records| records.state == RecordState::Acknowledged);
            let count: u64 = ahead.map(|records| records.len()).sum();
            (count > 0 && !is_done)
                .then(|| msg!("now.share_overtaken", partition = self.label(part), offset = open, count = count))
        })
    }
}

impl Run {
    pub(super) fn share_situation(&self, id: GroupId) -> Situation {
        let world = &self.world;
        let trouble = || {
            world
                .partition_trouble()
                .or_else(|| world.stalled_window(id))
                .or_else(|| world.unaware_reader(id))
                .or_else(|| world.share_retry(id))
        };
        (self.loss(Some(id)).or_else(|| world.broker_trouble()))
            .or_else(|| world.doomed_locks(id))
            .or_else(|| world.sole_reader_gone(id))
            .or_else(|| world.share_outage(id))
            .or_else(|| trouble().map(|message| Situation::lasting(Tone::Trouble, message)))
            .or_else(|| world.shares_under_way(id))
            .or_else(|| self.news(Some(id)))
            .unwrap_or_else(|| Situation::lasting(Tone::Note, self.steady_sharing(id)))
    }

    fn steady_sharing(&self, id: GroupId) -> Message {
        let world = &self.world;
        let lag = self.lag_view(id);
        let name = &world.groups[id].name;
        let members = world.groups[id].described().members();
        if let Some(choice) = world.application_choice(id) {
            return choice;
        }
        match lag.drains_in {
            _ if members.is_empty() && world.all_committed(id).next().is_some() => {
                msg!("now.share_empty", group = name)
            }
            _ if members.is_empty() => msg!("now.share_new_group", group = name),
            _ if lag.growing => msg!("now.falling_behind", group = name, rate = lag.change_per_minute.unsigned_abs()),
            Some(time) if time > 3 * SECOND => msg!("now.catching_up", group = name, time = Arg::Duration(time)),
            _ => {
                let locked: u64 = world.locks(id).map(|lock| lock.count).sum();
                let plain =
                    || if locked > 0 { msg!("now.share_locked", count = locked) } else { msg!("now.share_unlocked") };
                let detail = world.hoard(id).or_else(|| world.overtaking(id)).unwrap_or_else(plain);
                let readers =
                    world.share_consumers(id).filter(|consumer| !consumer.process().holdings.is_empty()).count();
                msg!("now.sharing", members = readers, partitions = world.sharers(id).len(), detail = detail)
            }
        }
    }
}
