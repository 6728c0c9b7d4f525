//! The one sentence that says what is happening now.

use super::{Event, GroupId, GroupState, ProducerState, Tone};
use crate::Run;
use crate::message::{Arg, Message};
use crate::model::consumer::{Activity, Consumer, Status};
use crate::model::facts::Chunk;
use crate::msg;
use crate::observer::EventKind;
use crate::protocol::{Cut, Offset, PartId};
use crate::run::Simulation;
use crate::time::{FOREVER, Micros, SECOND};

/// How long the outcome of something stays the news.
const NEWS_LASTS: Micros = 7 * SECOND;

#[derive(Clone, Debug, PartialEq)]
pub struct Situation {
    pub message: Message,
    pub tone: Tone,
    /// Of the event that it tells of, if it does.
    pub kind: EventKind,
    /// When the wait that it describes will end.
    pub until: Option<Micros>,
}

impl Situation {
    /// One with no end in sight.
    pub(super) fn lasting(tone: Tone, message: Message) -> Self {
        Self { message, tone, kind: EventKind::Other, until: None }
    }
}

impl Simulation {
    pub(super) fn waiting(&self, tone: Tone, message: Message, until: Micros) -> Option<Situation> {
        let message = message.with("time", Arg::Duration(until.saturating_sub(self.now())));
        Some(Situation { message, tone, kind: EventKind::Other, until: Some(until) })
    }

    pub(super) fn broker_trouble(&self) -> Option<Situation> {
        let (broker, at) =
            self.cluster.brokers().iter().enumerate().find_map(|(id, broker)| Some((id + 1, broker.fenced_at?)))?;
        self.waiting(Tone::Trouble, msg!("now.broker_crashed", broker = broker), at)
    }

    pub(super) fn partition_trouble(&self) -> Option<Message> {
        let parts = self.cluster.live_parts();
        let those = |test: &dyn Fn(PartId) -> bool| {
            Some(self.labels(&parts.iter().copied().filter(|&part| test(part)).collect::<Vec<_>>()))
                .filter(|found| !found.is_empty())
        };
        let offline = those(&|part| self.cluster.partition(part).leader.is_none())
            .map(|found| msg!("now.offline", partitions = found));
        offline.or_else(|| {
            Some(msg!(
                "now.under_min_isr",
                partitions = those(&|part| self.cluster.partition(part).under_min_in_sync())?
            ))
        })
    }

    /// Finished and not committed: what a new owner would do again.
    fn at_stake(&self, id: GroupId, parts: impl Iterator<Item = PartId>) -> u64 {
        let repeats = |part| {
            let progress = self.progress(id, part)?;
            let resumes = progress.resumes_at();
            let from_start = self.groups[id].config.offset_reset == crate::config::OffsetReset::Earliest;
            Some(
                progress.account.ledger.finished.count_in(resumes.or(from_start.then_some(Offset::ZERO))?..Offset::MAX),
            )
        };
        parts.filter_map(repeats).sum()
    }

    /// Committed and not finished: what a crash would lose.
    fn exposed(&self, id: GroupId) -> u64 {
        let group = &self.groups[id];
        let covered = |chunk: &Chunk| {
            let progress = self.progress(id, chunk.part)?;
            let offsets = chunk.offsets.start..chunk.offsets.end.min(progress.resumes_at()?);
            (!offsets.is_empty())
                .then(|| offsets.end - offsets.start - progress.account.ledger.finished.count_in(offsets))
        };
        group
            .consumers
            .iter()
            .flat_map(|&consumer| self.consumers[consumer].process().in_hand())
            .filter_map(covered)
            .sum()
    }

    /// A member whose process has gone or stopped, while the coordinator still counts on it.
    fn absent_member(&self, id: GroupId) -> Option<Situation> {
        let is_absent = |member: &crate::protocol::MemberId| {
            let consumer = &self.consumers[member.consumer];
            consumer.process().member != Some(*member) || consumer.frozen_until(self.now()).is_some()
        };
        let absent =
            self.groups[id].described().members().iter().filter(|(id, member)| is_absent(id) && !member.is_waiting());
        let (member_id, member) = absent.min_by_key(|(_, member)| member.expires_at())?;
        let consumer = &self.consumers[member_id.consumer];
        let is_static = member.terms().instance_id.is_some();
        let (key, until) = match (consumer.status(), consumer.frozen_until(self.now())) {
            (_, Some(thaw)) if thaw < member.expires_at() => ("now.frozen_briefly", thaw),
            (_, Some(_)) => ("now.frozen", member.expires_at()),
            (Status::Crashed, _) => ("now.crashed", member.expires_at()),
            (Status::Running, _) if !is_static && consumer.process().lost => return None,
            (Status::Running, _) if !is_static => ("now.ghost", member.expires_at()),
            _ if is_static => ("now.static_away", consumer.restarts_at().unwrap_or(member.expires_at())),
            _ => return None,
        };
        let repeats = self.at_stake(id, member.holds());
        let after = if repeats > 0 { msg!("now.then_repeats", count = repeats) } else { msg!("format.empty") };
        let after = match self.groups[id].described().state() {
            GroupState::PreparingRebalance => msg!("now.holds_up", after = after),
            _ => after,
        };
        let unread = match member.assigned().is_empty() {
            true => msg!("now.holds_nothing"),
            false => msg!("now.go_unread", partitions = self.labels(member.assigned())),
        };
        self.waiting(Tone::Trouble, msg!(key, who = consumer.name(), unread = unread, after = after), until)
    }

    /// A member whose heartbeats do not reach the coordinator.
    fn cut_member(&self, id: GroupId) -> Option<Situation> {
        let members = self.groups[id].described().members().iter().filter(|(_, member)| !member.is_waiting());
        let cut = members.filter_map(|(id, member)| Some((member, self.cut_until(id.consumer, Cut::Coordinator)?, id)));
        let (member, heals_at, id) = cut.min_by_key(|(member, ..)| member.expires_at())?;
        let key = if heals_at < member.expires_at() { "now.cut_off_briefly" } else { "now.cut_off" };
        self.waiting(
            Tone::Trouble,
            msg!(key, who = self.consumers[id.consumer].name()),
            heals_at.min(member.expires_at()),
        )
    }

    /// A consumer that a cut keeps from its records, or from learning that they are no longer its own.
    fn cut_reader(&self, id: GroupId) -> Option<Situation> {
        self.groups[id].consumers.iter().find_map(|&id| {
            let consumer = &self.consumers[id];
            let process = self.consumers[id].process();
            let member = process.believed_member().filter(|_| !process.holdings.is_empty())?;
            let (key, from) = match self.is_member(Some(member)) {
                true => ("now.cut_from_brokers", Cut::Brokers),
                false => ("now.cut_zombie", Cut::Coordinator),
            };
            let heals_at = self.cut_until(id, from)?;
            let partitions = self.labels(&process.parts());
            let unread = msg!("now.go_unread", partitions = partitions.clone());
            self.waiting(
                Tone::Trouble,
                msg!(key, who = consumer.name(), partitions = partitions, unread = unread),
                heals_at,
            )
        })
    }

    /// Whether reading goes on, which no protocol can promise: an owner may just have left or let go.
    fn reading(&self, id: GroupId) -> Message {
        let topics = self.observer.group(id).topics.iter().map(|&topic| self.cluster.topic(topic));
        let parts = topics.filter(|topic| !topic.removed).flat_map(|topic| topic.partitions.iter().copied());
        let is_unread = |&part: &PartId| self.progress(id, part).is_none_or(|p| p.account.reader.is_none());
        let unread: Vec<PartId> = parts.filter(is_unread).collect();
        if unread.is_empty() {
            msg!("now.all_read")
        } else {
            msg!("now.some_unread", partitions = self.labels(&unread))
        }
    }

    fn rebalance_wait(&self, id: GroupId) -> Option<Situation> {
        let group = &self.groups[id];
        let stragglers = self.stragglers(id);
        let late = self.names(&stragglers);
        let consumers = || group.consumers.iter().map(|&id| &self.consumers[id]);
        let next_heartbeat =
            || consumers().map(|c| c.process().heartbeat_at).filter(|&at| at >= self.now()).min().unwrap_or(self.now());
        let busy = consumers().find(|c| {
            (c.process().must_rejoin || c.process().offered.is_some())
                && matches!(c.process().main.activity, Activity::Working | Activity::BackingOff(_))
        });
        match (group.described().state(), group.described().join_phase(), busy) {
            (_, Some(phase), _) if phase.is_initial() => {
                self.waiting(Tone::Phase, msg!("now.initial_delay"), phase.ends_at())
            }
            (GroupState::PreparingRebalance | GroupState::Reconciling, _, Some(busy))
                if busy.process().main.left() > 0 && late.iter().any(|name| name == busy.name()) =>
            {
                let left = busy.process().main.left();
                let config = busy.config();
                let process = busy.process();
                let done = self
                    .now()
                    .saturating_add(busy.time_to_poll(self.now(), &self.cluster))
                    .min(process.left_poll_at + config.max_poll_interval);
                self.waiting(Tone::Phase, msg!("now.busy_member", who = late, busy = busy.name(), count = left), done)
            }
            (state, ..)
                if self.observer.group(id).is_switching && !matches!(state, GroupState::Empty | GroupState::Dead) =>
            {
                self.waiting(Tone::Phase, msg!("now.switching", reading = self.reading(id)), next_heartbeat())
            }
            (GroupState::PreparingRebalance, ..) => {
                // Each member goes by its own assignors, which in a migration are not the group's.
                let keeping = stragglers.iter().filter(|&&id| self.consumers[id].config().cooperative).count();
                let message = match keeping {
                    0 => msg!("now.preparing"),
                    _ if keeping == stragglers.len() => msg!("now.preparing_cooperative", reading = self.reading(id)),
                    _ => msg!("now.preparing_mixed"),
                };
                self.waiting(Tone::Phase, message.with("who", late.into()), next_heartbeat())
            }
            (GroupState::CompletingRebalance, ..) => Some(Situation::lasting(Tone::Phase, msg!("now.completing"))),
            (GroupState::Assigning, ..) => {
                self.waiting(Tone::Phase, msg!("now.assigning", reading = self.reading(id)), next_heartbeat())
            }
            (GroupState::Reconciling, ..) if late.is_empty() => {
                self.waiting(Tone::Phase, msg!("now.handing_over"), next_heartbeat())
            }
            (GroupState::Reconciling, ..) => self.waiting(
                Tone::Phase,
                msg!("now.reconciling", who = late, reading = self.reading(id)),
                next_heartbeat(),
            ),
            _ => None,
        }
    }

    /// Partitions that a member will take in at its next metadata refresh.
    fn unnoticed_partitions(&self, id: GroupId) -> Option<Situation> {
        let group = &self.groups[id];
        let mut soonest: Option<(Micros, &Consumer, Vec<PartId>)> = None;
        for consumer in group.described().members().keys().map(|member| &self.consumers[member.consumer]) {
            let process = consumer.process();
            if soonest.as_ref().is_some_and(|&(due, ..)| due <= process.metadata.due) {
                continue;
            }
            let mut known = process.assigned_from.clone().unwrap_or_default();
            if let Some(pattern) = consumer.config().app.pattern().filter(|_| consumer.is_running()) {
                let unknown = self.observer.group(id).topics.iter().filter(|&topic| {
                    !consumer.topics().contains(topic) && pattern.matches(&self.cluster.topic(*topic).name)
                });
                known.extend(unknown.map(|&topic| (topic, 0)));
            }
            let added =
                known.iter().flat_map(|&(topic, count)| self.cluster.topic(topic).partitions.iter().skip(count));
            let is_unread = |&part: &PartId| self.progress(id, part).is_none_or(|p| p.account.reader.is_none());
            let new: Vec<PartId> = added.copied().filter(is_unread).collect();
            if !new.is_empty() {
                soonest = Some((process.metadata.due, consumer, new));
            }
        }
        let (due, consumer, new) = soonest?;
        let message = |key| msg!(key, partitions = self.labels(&new), who = consumer.name());
        if consumer.config().metadata_max_age == FOREVER {
            return Some(Situation::lasting(Tone::Trouble, message("now.unnoticed_for_good")));
        }
        self.waiting(Tone::Phase, message("now.unnoticed"), due)
    }
}

#[doc(hidden)]
impl Run {
    pub fn situation(&self, group: Option<GroupId>) -> Situation {
        let world = &self.world;
        if let Some(id) = group.filter(|&id| world.groups[id].shares()) {
            return self.share_situation(id);
        }
        let waiting = group.and_then(|id| {
            world
                .absent_member(id)
                .or_else(|| world.cut_member(id))
                .or_else(|| world.slow_handler(id))
                .or_else(|| world.rebalance_wait(id))
                .or_else(|| world.outage(id))
        });
        let trouble = || world.partition_trouble().or_else(|| world.consumer_trouble(group?));
        (self.loss(group).or_else(|| world.broker_trouble()).or(waiting))
            .or_else(|| trouble().map(|message| Situation::lasting(Tone::Trouble, message)))
            .or_else(|| world.cut_reader(group?))
            .or_else(|| world.unnoticed_partitions(group?))
            .or_else(|| self.news(group))
            .unwrap_or_else(|| Situation::lasting(Tone::Note, self.steady_state(group)))
    }

    /// While playback rests on a phase.
    pub fn situation_at(&self, group: Option<GroupId>, phase: &Event) -> Situation {
        self.loss(group).unwrap_or_else(|| Situation {
            kind: phase.kind,
            message: phase.message.clone(),
            tone: Tone::Phase,
            until: None,
        })
    }

    /// Newest first.
    fn recent(&self, group: Option<GroupId>) -> impl Iterator<Item = &Event> {
        let recent = self.events().rev().take_while(|event| self.now() - event.at < NEWS_LASTS);
        recent.filter(move |event| {
            event.group.is_none_or(|theirs| Some(theirs) == group)
                && event.tone != Tone::Detail
                && event.kind != EventKind::Configured
        })
    }

    /// Acknowledged records that have just vanished outrank everything but what the user has done since.
    pub(super) fn loss(&self, group: Option<GroupId>) -> Option<Situation> {
        let world = &self.world;
        let mut partitions = Vec::new();
        for event in self.recent(group).take_while(|event| event.tone != Tone::Action) {
            if let (EventKind::AcknowledgedRecordsLost, Some(Arg::List(cut))) =
                (event.kind, event.message.arg("partitions"))
            {
                partitions.splice(..0, cut.iter().cloned());
            }
        }
        let feeding = world.declared_producers.iter().filter(|&&id| {
            let producer = &world.producers[id];
            producer.state() != ProducerState::Removed
                && group.is_none_or(|group| world.observer.group(group).topics.contains(&producer.config().app.topic))
        });
        let count: u64 =
            feeding.filter(|_| !partitions.is_empty()).map(|&id| world.observer.writes.acked_lost(id)).sum();
        let message = msg!("now.vanished", count = count, partitions = partitions);
        (count > 0).then_some(Situation::lasting(Tone::Trouble, message))
    }

    /// The latest event, or trouble that came in the same instant.
    pub(super) fn news(&self, group: Option<GroupId>) -> Option<Situation> {
        let latest = self.recent(group).next()?;
        let mut instant = self.recent(group).take_while(|event| event.at == latest.at);
        let event = instant.find(|event| event.tone == Tone::Trouble).unwrap_or(latest);
        let tone = if event.tone == Tone::Trouble { event.tone } else { Tone::Action };
        // A group that has just formed is better described by how it stands.
        (event.kind != EventKind::FirstAssignment).then(|| Situation {
            kind: event.kind,
            message: event.message.clone(),
            tone,
            until: None,
        })
    }

    /// Which members have no partition, and why.
    pub fn idleness(&self, id: GroupId) -> Option<Message> {
        let members = self.world.groups[id].described().members();
        let idle = members.iter().filter(|(_, member)| member.assigned().is_empty());
        let idle: Vec<String> = idle.map(|(id, _)| self.world.consumers[id.consumer].name().to_owned()).collect();
        let partitions: usize = members.values().map(|member| member.assigned().len()).sum();
        (!idle.is_empty()).then(|| match members.len() > partitions {
            true => msg!("now.idle", who = idle, members = members.len(), count = partitions),
            false => msg!("now.idle_by_assignor", who = idle, count = partitions),
        })
    }

    fn steady_state(&self, group: Option<GroupId>) -> Message {
        let world = &self.world;
        let Some(id) = group else { return msg!("now.no_group") };
        if let Some(choice) = world.application_choice(id) {
            return choice;
        }
        let group = &world.groups[id];
        let lag = self.lag_view(id);
        let members = &group.described().members();
        let partitions: usize = members.values().map(|member| member.assigned().len()).sum();
        let at_stake = world.at_stake(id, world.tracked(id).map(|(part, _)| part));
        let exposed = world.exposed(id);
        // A member that is about to overrun its poll interval will not keep this pace.
        let is_at_risk = members.keys().any(|id| world.countdown(id.consumer).is_some());
        if let Some(idle) = self.idleness(id).filter(|_| !lag.growing) {
            return idle;
        }
        match lag.drains_in {
            _ if members.is_empty() && world.tracked(id).any(|(_, progress)| progress.committed.is_some()) => {
                msg!("now.empty", group = &group.name)
            }
            _ if members.is_empty() => msg!("now.new_group", group = &group.name),
            _ if lag.growing => {
                msg!("now.falling_behind", group = &group.name, rate = lag.change_per_minute.unsigned_abs())
            }
            Some(time) if time > 3 * SECOND && !is_at_risk => {
                msg!("now.catching_up", group = &group.name, time = Arg::Duration(time))
            }
            _ if exposed > 0 => msg!("now.exposed", members = members.len(), partitions = partitions, count = exposed),
            _ if at_stake > 0 => msg!("now.steady", members = members.len(), partitions = partitions, count = at_stake),
            _ => msg!("now.committed", members = members.len(), partitions = partitions),
        }
    }
}
