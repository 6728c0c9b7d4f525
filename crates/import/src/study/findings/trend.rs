//! What two snapshots say about the lag of a group whose members stay.

use crate::facts::Place;
use crate::study::demos::Demo;
use crate::study::finding::{Finding, Kind, labels};
use crate::study::flow::{FEW_RECORDS, Flow, Measured, NOTABLE_LAG};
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

/// A stall first, since it never ends by itself. Then an overload of most members, and whatever adds most to the lag.
pub(super) fn findings(setup: &Setup, everyone: &[Reader]) -> Vec<Finding> {
    let states = [State::Stalled, State::Overloaded, State::Hot, State::Slow, State::Partial, State::Holding];
    let case = |state| {
        let readers: Vec<&Reader> = everyone.iter().filter(|reader| reader.state == state).collect();
        let lagging = || readers.iter().flat_map(|reader| &reader.lagging);
        let (places, flow) = (sorted(lagging()), Flow::of(lagging()));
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
        State::Partial => Some(case.growing(Kind::Backlog, msg!("finding.partial"), msg!("advice.partial"))),
        State::Holding | State::KeepsUp => case.holding(),
    };
    cases.iter().filter_map(finding).collect()
}

impl Case<'_> {
    fn evidence(&self) -> Message {
        let Flow { written, consumed, earlier, lag } = self.flow;
        let names = labels(&self.places);
        msg!("evidence.change", names = names, earlier = earlier, lag = lag, written = written, consumed = consumed)
    }

    /// A batch or two from one producer would explain it.
    fn is_slight(&self) -> bool {
        self.readers.iter().all(|it| Flow::of(&it.lagging).lag < 3 * NOTABLE_LAG && it.work.overdue() < FEW_RECORDS)
    }

    fn is_sure(&self) -> bool {
        let longest = |reader: &Reader| reader.lagging.iter().map(|partition| partition.flow.lag).max().unwrap_or(0);
        self.readers.iter().any(|reader| self.setup.is_surely_behind(reader.work, longest(reader)))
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
        match () {
            _ if !self.is_sure() => {
                Some(if setup.traffic.is_timed { msg!("condition.burst") } else { self.assumed_interval() })
            }
            _ if self.flow.growth() <= self.error() as i64 => Some(msg!("condition.trend")),
            _ => None,
        }
    }

    fn finding(&self, kind: Kind, claim: Message, condition: Option<Message>) -> Finding {
        let is_disturbed = self.readers.iter().any(|it| it.changed_hands()) || self.setup.traffic.churn.is_suspect();
        let condition = if is_disturbed { Some(msg!("condition.rebalance")) } else { condition };
        Finding::provided(kind, claim, condition).on(self.places.clone())
    }

    fn growing(&self, kind: Kind, claim: Message, advice: Message) -> Finding {
        let claim = claim.with("evidence", self.evidence().into()).with("advice", advice.into());
        self.finding(kind, claim, self.condition())
    }

    fn stalled(&self) -> Finding {
        let (setup, settings) = (self.setup, &self.setup.settings);
        let stalled = self.readers.iter().flat_map(|reader| &reader.lagging);
        let worst = stalled.max_by_key(|partition| partition.flow.lag).map_or(&self.places[0], |worst| &worst.place);
        // A partition that was close behind its log both times has been through a whole round of commits.
        let saw_commits = self
            .everyone
            .iter()
            .flat_map(|reader| &reader.partitions)
            .any(|Measured { flow, .. }| flow.written >= FEW_RECORDS && flow.peak() <= flow.written / 4);
        let condition = match () {
            _ if self.flow.earlier <= self.places.len() as u64 => Some(msg!("condition.waited")),
            _ if !setup.traffic.is_timed && !saw_commits => Some(self.assumed_interval()),
            _ => None,
        };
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
        let (working, outruns_one) = (setup.working_members(), loads().any(|written| written > best));
        let advice = match () {
            _ if setup.works_by_partition() => msg!("advice.goroutines"),
            _ if pace == 0 || !(setup.is_seated || setup.traffic.knows_members && working > 0) => msg!("advice.more"),
            _ if outruns_one => msg!("advice.partitions"),
            _ if needed <= working => msg!("advice.spread"),
            _ if !setup.settings.knows_client() => {
                msg!("advice.members_unless_sarama", needed = needed, count = working)
            }
            _ => msg!("advice.members", needed = needed, count = working),
        };
        let stands = |reader: &&Reader| reader.work.consumed > 0 && reader.lagging.iter().any(|p| p.flow.consumed == 0);
        let turns = if self.readers.iter().any(stands) { "evidence.in_turn" } else { "format.empty" };
        let demo = Demo::more_capacity(setup, needed);
        let (key, condition) = match Flow::of(self.everyone.iter().flat_map(|it| &it.partitions)).growth() {
            1.. => ("finding.falling_behind", self.condition()),
            _ => ("finding.part_behind", Some(msg!("condition.burst"))),
        };
        let claim = msg!(key, evidence = self.evidence(), turns = msg!(turns), advice = advice);
        self.finding(Kind::FallingBehind, claim, condition).shown_by(demo)
    }

    fn hot(&self) -> Finding {
        let hot = || self.readers.iter().flat_map(|reader| &reader.hot);
        let places = sorted(hot());
        let all = Flow::of(self.everyone.iter().flat_map(|reader| &reader.partitions));
        let percent = (100.0 * Flow::of(hot()).written as f64 / all.written as f64).round() as u64;
        let hottest = hot().max_by_key(|partition| partition.flow.written).map_or(&places[0], |hottest| &hottest.place);
        let demo = Demo::hot(self.setup, hottest.clone(), true);
        let claim = msg!("finding.hot", names = labels(&places), percent = percent);
        self.growing(Kind::HotPartition, claim, msg!("advice.hot")).on(places).shown_by(demo)
    }

    fn slow(&self) -> Finding {
        let names: Vec<String> = self.readers.iter().filter_map(|reader| Some(reader.member?.name.clone())).collect();
        let peer = self.readers.iter().map(|reader| reader.best_peer).min().unwrap_or(0);
        let pace = self.readers.iter().map(|reader| reader.pace()).max().unwrap_or(0);
        let key = if self.setup.works_by_partition() { "advice.slow_goroutines" } else { "advice.slow" };
        let advice = msg!(key, peer = peer, pace = pace);
        let claim = msg!("finding.slow", names = names.clone(), evidence = self.evidence(), advice = advice);
        // One that was on time in the first table may as well have stopped halfway to the second.
        let is_new = self.flow.earlier <= self.setup.ordinary_lag(self.flow);
        let condition = is_new.then(|| msg!("condition.still_moving")).or(self.condition());
        self.finding(Kind::SlowMember, claim, condition).shown_by(Demo::without(self.setup, names))
    }

    fn holding(&self) -> Option<Finding> {
        let (kind, key) = match -self.flow.growth() > self.error() as i64 {
            true => (Kind::CatchingUp, "finding.catching_up"),
            false => (Kind::Backlog, "finding.level"),
        };
        self.is_sure().then(|| self.finding(kind, msg!(key, evidence = self.evidence()), None))
    }
}
