//! What two snapshots say about the lag of a group whose members stay.

use super::doubts;
use crate::ids::Place;
use crate::study::demos::Demo;
use crate::study::finding::{Finding, Kind, labels};
use crate::study::flow::{CHANCE_RUN, FEW_RECORDS, Flow, Measured, NOTABLE_LAG};
use crate::study::readers::{Reader, State};
use crate::study::setup::Setup;
use offsetlab_sim::config::Client;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::msg;

/// The readers that are in one state.
struct Case<'a> {
    setup: &'a Setup,
    everyone: &'a [Reader<'a>],
    readers: Vec<&'a Reader<'a>>,
    /// Their lagging partitions, and what passed through those.
    places: Vec<Place>,
    flow: Flow,
}

fn sorted<'a>(partitions: impl Iterator<Item = &'a Measured>) -> Vec<Place> {
    let mut places: Vec<Place> = partitions.map(|partition| partition.place.clone()).collect();
    places.sort();
    places
}

fn change(places: &[Place], Flow { written, consumed, earlier, lag }: Flow) -> Message {
    let names = labels(places);
    msg!("evidence.change", names = names, earlier = earlier, lag = lag, written = written, consumed = consumed)
}

/// A stall first, since it never ends by itself. Then an overload of most members, and whatever adds most to the lag.
pub(super) fn findings(setup: &Setup, everyone: &[Reader]) -> Vec<Finding> {
    let states = [State::Stalled, State::Overloaded, State::Hot, State::Slow, State::Partial, State::Holding];
    let case = |state| {
        let readers: Vec<&Reader> = everyone.iter().filter(|reader| reader.state == state).collect();
        let lagging = || readers.iter().flat_map(|reader| &reader.lagging);
        let places = sorted(lagging());
        let flow = Flow::of(lagging());
        (!readers.is_empty()).then_some((state, Case { setup, everyone, readers, places, flow }))
    };
    let mut cases: Vec<(State, Case)> = states.into_iter().filter_map(case).collect();
    cases.sort_by_key(|(state, case)| {
        let rank = match state {
            State::Stalled => 0,
            State::Overloaded if 2 * case.readers.len() >= everyone.len() => 1,
            State::Holding => 3,
            _ => 2,
        };
        (rank, -case.flow.growth())
    });
    let finding = |(state, case): &(State, Case)| match state {
        State::Stalled => Some(case.stalled()),
        _ if case.is_slight() => None,
        State::Overloaded => Some(case.falling_behind()),
        State::Hot => Some(case.hot()),
        State::Slow => Some(case.slow()),
        State::Partial => Some(case.partial()),
        State::Holding | State::KeepsUp => case.holding(),
    };
    cases.iter().filter_map(finding).collect()
}

impl Case<'_> {
    fn evidence(&self) -> Message {
        change(&self.places, self.flow)
    }

    /// A batch or two from one producer would explain it, unless a member was behind both times and did far too little.
    fn is_slight(&self) -> bool {
        self.readers.iter().all(|reader| {
            let flow = Flow::of(&reader.lagging);
            let is_outdone = reader.state == State::Slow
                && flow.earlier > self.setup.ordinary_lag(flow)
                && 4 * flow.consumed < 3 * flow.written;
            flow.lag < 3 * NOTABLE_LAG && flow.overdue().max(reader.work.overdue()) < FEW_RECORDS && !is_outdone
        })
    }

    fn error(&self) -> u64 {
        self.readers.iter().map(|reader| self.setup.commit_error(reader.work)).sum()
    }

    fn assumed_interval(&self) -> Message {
        msg!("condition.interval", time = Arg::Duration(self.setup.interval.unwrap_or(0)))
    }

    /// What has to be true for a growing lag to mean what it seems to.
    fn condition(&self) -> Option<Message> {
        let setup = self.setup;
        // One member's old backlog says nothing about another's burst.
        let is_sure = self.readers.iter().any(|reader| reader.work.growth() > 0 && reader.is_surely_behind(setup));
        match () {
            _ if !is_sure => {
                Some(if setup.traffic.is_timed { msg!("condition.burst") } else { self.assumed_interval() })
            }
            _ if self.flow.growth() <= self.error() as i64 => Some(msg!("condition.trend")),
            _ => None,
        }
    }

    fn finding(&self, kind: Kind, claim: Message, condition: Option<Message>) -> Finding {
        let is_disturbed = self.readers.iter().any(|it| it.changed_hands()) || self.setup.traffic.churn.is_suspect();
        let condition = if is_disturbed { Some(msg!("condition.rebalance")) } else { condition };
        // A commit that leaves old records waiting shows a backlog however rare commits are.
        let is_overdue = self.readers.iter().any(|reader| reader.work.overdue() >= FEW_RECORDS);
        let condition = condition.or(doubts::rare_commits(self.setup).filter(|_| !is_overdue));
        Finding::provided(kind, claim, condition).on(self.places.clone())
    }

    fn partial(&self) -> Finding {
        let claim = msg!("finding.partial", evidence = self.evidence(), advice = msg!("advice.partial"));
        self.finding(Kind::Backlog, claim, self.condition())
    }

    fn stalled(&self) -> Finding {
        let setup = self.setup;
        let settings = &self.setup.settings;
        let stalled = || self.readers.iter().flat_map(|reader| &reader.lagging);
        let worst = stalled().max_by_key(|partition| partition.flow.lag).map_or(&self.places[0], |worst| &worst.place);
        let flows: Vec<Flow> = stalled().map(|partition| partition.flow).collect();
        let condition = doubts::little_waiting(&flows).or_else(|| doubts::short_gap(setup));
        let is_whole = self.readers.iter().all(|reader| Flow::of(&reader.partitions).consumed == 0);
        let advice = match settings.client {
            _ if !settings.knows_client() && is_whole => "advice.stalled_member",
            Client::Spring => "advice.stalled_spring",
            Client::Sarama => "advice.stalled_sarama",
            Client::Java if is_whole => "advice.stalled_member",
            Client::Java | Client::Librdkafka => "advice.stalled",
        };
        let claim = msg!(
            "finding.stalled",
            names = labels(&self.places),
            partition = labels(std::slice::from_ref(worst)),
            offset = setup.partition(worst).offsets.committed.unwrap_or(0),
            earlier = self.flow.earlier,
            lag = self.flow.lag,
            advice = msg!(advice)
        );
        self.finding(Kind::Stalled, claim, condition).shown_by(Demo::poison(setup, worst.clone()))
    }

    fn falling_behind(&self) -> Finding {
        let setup = self.setup;
        let busy = || self.readers.iter();
        let pace = busy().map(|r| r.work.consumed).sum::<u64>() / busy().map(|r| r.threads).sum::<u64>();
        let loads = || self.everyone.iter().flat_map(|reader| &reader.partitions).map(|p| p.flow.written);
        let needed = loads().sum::<u64>().div_ceil(pace.max(1)) as usize;
        let best = busy().map(|reader| reader.best_peer).fold(pace, u64::max);
        let lagging = || busy().flat_map(|reader| &reader.lagging);
        let working = setup.working_members();
        let outruns_one = lagging().any(|it| it.flow.written > best);
        let are_unlike = setup.traffic.has_unlike_records;
        let some_keep_up = self.everyone.iter().any(|reader| reader.spares_others(setup));
        let advice = match () {
            _ if !setup.is_seated && some_keep_up => msg!("advice.no_owners"),
            _ if setup.works_by_partition() => msg!("advice.goroutines"),
            _ if pace == 0 || !(setup.is_seated || setup.traffic.knows_members && working > 0) => msg!("advice.more"),
            _ if busy().any(|reader| reader.has_two_paces(setup)) => msg!("advice.partial"),
            _ if outruns_one => msg!("advice.partitions"),
            _ if are_unlike => msg!("advice.more"),
            _ if needed <= working => msg!("advice.spread"),
            _ if !setup.settings.knows_client() => {
                msg!("advice.members_unless_sarama", needed = needed, count = working)
            }
            _ => msg!("advice.members", needed = needed, count = working),
        };
        let stands = |reader: &&Reader| reader.work.consumed > 0 && reader.lagging.iter().any(|p| p.flow.consumed == 0);
        let turns = match self.readers.iter().copied().find(stands) {
            Some(reader) if reader.member.is_some() => "evidence.in_turn",
            Some(_) => "evidence.in_turn_or_stalled",
            None => "format.empty",
        };
        let (key, condition) = match Flow::of(self.everyone.iter().flat_map(|it| &it.partitions)).growth() {
            1.. => ("finding.falling_behind", self.condition()),
            _ => ("finding.part_behind", Some(msg!("condition.burst"))),
        };
        let claim = msg!(key, evidence = self.evidence(), turns = msg!(turns), advice = advice);
        let finding = self.finding(Kind::FallingBehind, claim, condition);
        // A comparison would give every partition one pace.
        if are_unlike { finding } else { finding.shown_by(Demo::more_capacity(setup, needed)) }
    }

    fn hot(&self) -> Finding {
        let hot = || self.readers.iter().flat_map(|reader| &reader.hot);
        let places = sorted(hot());
        let all = Flow::of(self.everyone.iter().flat_map(|reader| &reader.partitions));
        let percent = (100.0 * Flow::of(hot()).written as f64 / all.written as f64).round() as u64;
        let hottest = hot().max_by_key(|partition| partition.flow.written).map_or(&places[0], |hottest| &hottest.place);
        let setup = self.setup;
        let is_outrun = |reader: &&Reader| reader.partitions.iter().any(|it| it.flow.written >= reader.pace());
        let is_alone = setup.works_by_partition() || self.readers.iter().any(is_outrun);
        let worst = self.readers.iter().max_by_key(|reader| reader.work.growth());
        let (advice, demo) = match worst.and_then(|reader| Some((reader, reader.member?))) {
            _ if is_alone => (msg!("advice.hot"), Demo::hot(setup, hottest.clone(), true)),
            Some((reader, member)) => {
                let Flow { written, consumed, .. } = reader.work;
                let most = reader.partitions.iter().map(|partition| partition.flow.written).max().unwrap_or(0);
                let advice =
                    msg!("advice.crowded", name = &member.name, written = written, consumed = consumed, most = most);
                (advice, Demo::spread_out(setup))
            }
            None => (msg!("advice.hot_unowned"), Demo::spread_out(setup)),
        };
        let others = Vec::from_iter(self.places.iter().filter(|place| places.binary_search(place).is_err()).cloned());
        let others = match others.is_empty() {
            true => msg!("format.empty"),
            false => msg!("evidence.also_behind", names = labels(&others)),
        };
        let evidence = change(&places, Flow::of(hot()));
        let claim = msg!(
            "finding.hot",
            names = labels(&places),
            percent = percent,
            evidence = evidence,
            others = others,
            advice = advice
        );
        // A producer without keys can favour one partition for a while.
        let is_chance = hot().all(|partition| partition.flow.lag < 2 * CHANCE_RUN);
        let condition = self.condition().or(is_chance.then(|| msg!("condition.burst")));
        self.finding(Kind::HotPartition, claim, condition).on(places).shown_by(demo)
    }

    fn slow(&self) -> Finding {
        let names: Vec<String> = self.readers.iter().filter_map(|reader| Some(reader.member?.name.clone())).collect();
        let slowest = self.readers.iter().min_by_key(|reader| reader.pace());
        let (peer, pace) = slowest.map_or((0, 0), |reader| (reader.peer_commits, reader.pace()));
        let key = if self.setup.works_by_partition() { "advice.slow_goroutines" } else { "advice.slow" };
        let advice = msg!(key, peer = peer, pace = pace);
        let claim = msg!("finding.slow", names = names.clone(), evidence = self.evidence(), advice = advice);
        // One that was on time in the first table may as well have stopped halfway to the second.
        let is_new = self.flow.earlier <= self.setup.ordinary_lag(self.flow);
        let condition = match () {
            _ if is_new => Some(msg!("condition.still_moving")),
            _ if self.readers.iter().all(|it| Flow::of(&it.lagging).consumed == 0) => Some(msg!("condition.no_stall")),
            _ => self.condition(),
        };
        self.finding(Kind::SlowMember, claim, condition).shown_by(Demo::without(self.setup, names))
    }

    /// The lagging partitions of each thread or goroutine whose own flow is as wanted.
    fn threads_where(&self, wanted: impl Fn(Flow) -> bool) -> Vec<&Measured> {
        let size = if self.setup.works_by_partition() { 1 } else { usize::MAX };
        let threads = self.readers.iter().flat_map(|reader| reader.lagging.chunks(size));
        threads.filter(|partitions| wanted(Flow::of(*partitions))).flatten().collect()
    }

    fn holding(&self) -> Option<Finding> {
        if !self.readers.iter().any(|reader| reader.is_surely_behind(self.setup)) {
            return None;
        }
        let is_shrinking = -self.flow.growth() > self.error() as i64;
        // What one thread gains is of no help to another.
        let left_out = self.threads_where(|flow| match is_shrinking {
            true => flow.growth() >= 0,
            false => self.setup.works_by_partition() && flow.growth() > self.setup.commit_error(flow) as i64,
        });
        let (kind, key) = match () {
            _ if !left_out.is_empty() => {
                let places = sorted(left_out.iter().copied());
                let flow = Flow::of(left_out);
                let claim = msg!("finding.left_out", names = labels(&places), evidence = change(&places, flow));
                return Some(self.finding(Kind::Backlog, claim, None).on(places));
            }
            _ if is_shrinking => (Kind::CatchingUp, "finding.catching_up"),
            _ => (Kind::Backlog, "finding.level"),
        };
        Some(self.finding(kind, msg!(key, evidence = self.evidence()), None))
    }
}
