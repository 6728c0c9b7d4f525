//! How each member fared between two snapshots, and why.

use super::client::POLL_INTERVAL;
use super::flow::{CHANCE_RUN, FEW_RECORDS, Flow, Measured};
use super::setup::{Member, Setup};
use crate::ids::Place;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    KeepsUp,
    Stalled,
    /// Behind, and not losing ground.
    Holding,
    /// Losing ground because of a partition that gets far more than the others.
    Hot,
    /// Losing ground on some partitions while it keeps up on others.
    Partial,
    /// Losing ground with a load that another member manages.
    Slow,
    Overloaded,
}

pub(super) struct Reader<'a> {
    /// None where the owner is unknown. It may then stand for several members.
    pub member: Option<&'a Member>,
    pub state: State,
    pub partitions: Vec<Measured>,
    /// Those that are behind, or that are stalled if any is.
    pub lagging: Vec<Measured>,
    pub hot: Vec<Measured>,
    /// What its time went on, and how many threads or goroutines shared that.
    pub work: Flow,
    pub threads: u64,
    /// What one thread of the quickest other reader of its topics is known to have finished.
    pub best_peer: u64,
    /// What the tables show that thread to have committed.
    pub peer_commits: u64,
}

/// The partitions that got at least twice the median of their topic, by more than chance would give.
fn hot_places(setup: &Setup) -> BTreeSet<Place> {
    let mut hot = BTreeSet::new();
    for (name, topic) in &setup.topics {
        let figures =
            || (0..).zip(&topic.partitions).filter_map(|(n, p)| Some((n, [p.change?.written, p.offsets.end?])));
        let [usual, usual_end] = [0, 1].map(|which| {
            let mut all: Vec<u64> = figures().map(|(_, figures)| figures[which]).collect();
            all.sort_unstable();
            all.get(all.len().saturating_sub(1) / 2).copied().unwrap_or(0)
        });
        for (number, [written, end]) in figures() {
            // A small excess counts if the log's length shows that it has gone on for long.
            let is_lasting = written > usual + CHANCE_RUN || end > 2 * usual_end + CHANCE_RUN / 2;
            if written >= 2 * usual && written > usual + 4 * written.isqrt() && is_lasting {
                hot.insert((name.clone(), number));
            }
        }
    }
    hot
}

fn those(partitions: &[Measured], wanted: impl Fn(&Measured) -> bool) -> Vec<Measured> {
    partitions.iter().filter(|partition| wanted(partition)).cloned().collect()
}

impl<'a> Reader<'a> {
    fn new(setup: &Setup, member: Option<&'a Member>, partitions: Vec<Measured>, hot: &BTreeSet<Place>) -> Self {
        let all = Flow::of(&partitions);
        let mut lagging = those(&partitions, |partition| setup.is_behind(partition.flow));
        if !setup.works_by_partition() && setup.is_behind(all) {
            // One thread's backlog may be spread thinly.
            let share = all.lag / partitions.len() as u64;
            lagging = those(&partitions, |p| setup.is_behind(p.flow) || p.flow.lag > share / 2);
        }
        let (work, threads) = match setup.works_by_partition() {
            true => (Flow::of(&lagging), lagging.len()),
            false => (all, if setup.is_seated { 1 } else { setup.working_members().min(partitions.len()) }),
        };
        let hot = those(&lagging, |partition| hot.contains(&partition.place));
        let state = if lagging.is_empty() { State::KeepsUp } else { State::Holding };
        let threads = threads.max(1) as u64;
        Self { member, state, partitions, lagging, hot, work, threads, best_peer: 0, peer_commits: 0 }
    }

    /// What one of its threads finished, which is its capacity if it was behind.
    pub fn pace(&self) -> u64 {
        self.work.consumed / self.threads
    }

    pub fn changed_hands(&self) -> bool {
        self.partitions.iter().any(|partition| partition.changed_owner)
    }

    /// It worked without a break, on the same partitions.
    pub fn shows_capacity(&self) -> bool {
        ![State::KeepsUp, State::Stalled, State::Partial].contains(&self.state) && !self.changed_hands()
    }

    /// A pace that it certainly reaches. Readers that are all behind differ by chance, so theirs is marked down.
    pub fn proven_pace(&self, setup: &Setup) -> u64 {
        match self.state {
            State::KeepsUp if setup.works_by_partition() => {
                self.partitions.iter().map(|partition| partition.flow.kept_pace()).max().unwrap_or(0)
            }
            State::KeepsUp => self.work.kept_pace() / self.threads,
            _ => self.work.consumed.saturating_sub(setup.commit_error(self.work)) / self.threads * 2 / 3,
        }
    }

    /// The most that was committed on one of its partitions.
    pub fn most_commits(&self) -> u64 {
        self.partitions.iter().map(|partition| partition.flow.consumed).max().unwrap_or(0)
    }

    pub fn is_surely_behind(&self, setup: &Setup) -> bool {
        setup.is_surely_behind(self.work, self.lagging.iter().map(|partition| partition.flow.lag).max().unwrap_or(0))
    }

    /// It keeps up on a partition that gets clearly more than it finishes on any that lags. Or one of its goroutines
    /// gains nothing at under half of another's pace.
    pub fn has_two_paces(&self, setup: &Setup) -> bool {
        let most = |partition: &Measured| partition.flow.consumed + setup.commit_error(partition.flow);
        let best_lagging = self.lagging.iter().map(most).max();
        let best = self.most_commits();
        let is_quicker = |partition: &Measured| best_lagging.is_some_and(|most| partition.flow.kept_pace() > most);
        let is_slower = |partition: &Measured| partition.flow.growth() >= 0 && 2 * most(partition) < best;
        self.state != State::Stalled
            && ((self.spares_others(setup) && self.partitions.iter().any(is_quicker))
                || (setup.works_by_partition() && self.lagging.iter().any(is_slower)))
    }

    fn topics(&self) -> impl Iterator<Item = &String> {
        self.partitions.iter().map(|partition| &partition.place.0)
    }

    /// Its other partitions have traffic and next to no lag, so it has time to spare or works on them in parallel.
    pub fn spares_others(&self, setup: &Setup) -> bool {
        let all = Flow::of(&self.partitions);
        let lagging = Flow::of(&self.lagging);
        let written = all.written - lagging.written;
        let peak = (all.lag - lagging.lag).max(all.earlier - lagging.earlier);
        let is_far_less = 4.0 * peak as f64 * lagging.written as f64 <= lagging.lag as f64 * written as f64;
        written >= FEW_RECORDS && peak <= setup.ordinary_lag(Flow { written, ..all }) && is_far_less
    }

    /// One of its hot partitions alone gets more than it finishes.
    fn is_outrun(&self) -> bool {
        self.hot.iter().any(|partition| partition.flow.written > self.pace())
    }

    fn is_slow(&self, setup: &Setup) -> bool {
        let load = self.work.written;
        let most = self.work.consumed + setup.commit_error(self.work);
        let peer = self.best_peer.saturating_mul(self.threads) as f64;
        let manages_as_much = peer >= 0.9 * load as f64 && peer > 1.1 * self.work.consumed as f64;
        self.member.is_some() && !self.changed_hands() && (peer > 1.1 * most as f64 || manages_as_much)
    }

    fn cause(&self, setup: &Setup, some_keep_up: bool) -> State {
        let spares_others = self.spares_others(setup);
        match () {
            _ if spares_others && self.hot.len() == self.lagging.len() => State::Hot,
            // No other member is known to manage that partition either.
            _ if self.is_outrun() && self.hot.iter().any(|it| it.flow.written > self.best_peer) => State::Hot,
            _ if self.is_slow(setup) => match spares_others {
                true => State::Partial,
                false => State::Slow,
            },
            _ if self.is_outrun() || (some_keep_up && !self.hot.is_empty()) => State::Hot,
            _ => State::Overloaded,
        }
    }
}

pub(super) fn readers(setup: &Setup) -> Vec<Reader<'_>> {
    let hot = hot_places(setup);
    let unowned = setup.read().filter(|(_, _, partition)| !partition.has_owner);
    let unowned: Vec<Place> = unowned.map(|(topic, number, _)| (topic.into(), number)).collect();
    // With a member at work for each partition, each has a reader to itself, whoever that is.
    let is_one_each = !setup.is_seated && setup.traffic.knows_members && setup.working_members() >= unowned.len();
    let unowned = unowned.chunks(if is_one_each { 1 } else { usize::MAX }).map(|places| (None, places));
    let shares = setup.members.iter().map(|member| (Some(member), &member.owns[..])).chain(unowned);
    let reader = |(member, places): (_, &[Place])| {
        let measured = places.iter().filter_map(|place| Measured::new(place.clone(), setup.partition(place)));
        Some(measured.collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
            .map(|all| Reader::new(setup, member, all, &hot))
    };
    let mut readers: Vec<Reader> = shares.filter_map(reader).collect();
    mark_stalls(setup, &mut readers);
    compare_paces(setup, &mut readers);
    mark_causes(setup, &mut readers);
    readers
}

fn mark_stalls(setup: &Setup, readers: &mut [Reader]) {
    // Between two commits every partition stands still.
    if setup.interval.is_none_or(|interval| interval <= setup.commit_gap()) {
        return;
    }
    // Where a backlogged member commits only a batch or two in the interval, another may commit none.
    let has_long_batches = readers.iter().any(|reader| {
        reader.state == State::Holding && reader.work.overdue() > 0 && reader.work.consumed <= 2 * setup.batch()
    });
    // A batch that outlasted the poll interval would have cost the member its place.
    let has_long_batches = has_long_batches && setup.interval <= Some(setup.settings.time(POLL_INTERVAL));
    for reader in readers {
        let standing = those(&reader.partitions, |partition| partition.flow.stands_still());
        let waits_its_turn = !setup.works_by_partition() && setup.is_busy(&reader.partitions);
        let is_in_batch = has_long_batches && reader.work.consumed == 0;
        if !(standing.is_empty() || waits_its_turn || is_in_batch) {
            reader.state = State::Stalled;
            reader.lagging = standing;
        }
    }
}

/// Records of different topics may take different times, so only readers of one topic are compared.
fn compare_paces(setup: &Setup, readers: &mut [Reader]) {
    let mut best: BTreeMap<String, (u64, u64)> = BTreeMap::new();
    for reader in readers.iter().filter(|reader| reader.member.is_some()) {
        let commits = if setup.works_by_partition() { reader.most_commits() } else { reader.work.consumed };
        let pace = (reader.proven_pace(setup), commits);
        for topic in reader.topics() {
            let known = best.entry(topic.clone()).or_default();
            *known = pace.max(*known);
        }
    }
    for reader in readers {
        let peer = reader.topics().filter_map(|topic| best.get(topic).copied()).max();
        (reader.best_peer, reader.peer_commits) = peer.unwrap_or_default();
    }
}

fn mark_causes(setup: &Setup, readers: &mut [Reader]) {
    let count = |readers: &[Reader], state| readers.iter().filter(|reader| reader.state == state).count();
    let is_behind = |reader: &Reader| reader.state == State::Holding;
    let growth: i64 = readers.iter().filter(|reader| is_behind(reader)).map(|reader| reader.work.growth()).sum();
    let some_keep_up = count(readers, State::KeepsUp) > 0;
    for reader in readers.iter_mut().filter(|reader| is_behind(reader)) {
        // A change within the commits' error counts only if the others bear it out.
        let least = if growth > 0 { 0 } else { setup.commit_error(reader.work) };
        if reader.work.growth() > least as i64 {
            reader.state = reader.cause(setup, some_keep_up);
        }
    }
    let most_are_slow = 2 * count(readers, State::Slow) > readers.len();
    let some_are_overloaded = count(readers, State::Overloaded) > 0;
    // Where these lose ground together, one of them that gains has only been lucky with its commits or its records.
    let is_plain = |reader: &&Reader| [State::Overloaded, State::Holding].contains(&reader.state);
    let lose_together = readers.iter().filter(is_plain).map(|reader| reader.work.growth()).sum::<i64>() > 0;
    let lag = Flow::of(readers.iter().flat_map(|reader| &reader.partitions)).lag;
    for reader in readers {
        match reader.state {
            // Too few members would leave the lag spread out.
            State::Hot | State::Overloaded if 2 * Flow::of(&reader.hot).lag > lag => reader.state = State::Hot,
            State::Holding if some_are_overloaded && lose_together => reader.state = State::Overloaded,
            State::Slow if most_are_slow => reader.state = State::Overloaded,
            State::Hot if some_are_overloaded && !reader.is_outrun() => reader.state = State::Overloaded,
            _ => {}
        }
    }
}
