//! How many consumers clear the lag in a given time, or what keeps them from it, found by running the group.

use super::client::{POLL_INTERVAL, POLL_RECORDS};
use super::demos::Demo;
use super::finding::{Finding, Kind, Standing, labels};
use super::findings::poll_limits;
use super::readers::readers;
use super::setup::Setup;
use crate::ids::{Place, label};
use offsetlab_sim::compare::vary;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::report::GroupReport;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::{DAY, MILLISECOND, Micros, SECOND};
use offsetlab_sim::view::EventKind;
use offsetlab_sim::{Run, Scenario, msg};
use std::collections::BTreeMap;

/// The most records to produce in one run. More would keep the user waiting for minutes.
const MOST_RECORDS: f64 = 50_000_000.0;
/// Up to this many candidates are tried in turn, since with whole partitions more is not always better.
const TRIED_IN_TURN: usize = 12;
const CHECKS: u64 = 60;

pub(super) struct Drain {
    pub message: Message,
    /// It compares the numbers of consumers that are worth it.
    pub demo: Demo,
}

/// Is told, time and again, the number of consumers being tried and how far their run has got.
pub type Watcher<'a> = &'a dyn Fn(usize, Micros);

struct Question<'a> {
    /// It has only the topics that the group reads.
    scenario: &'a Scenario,
    setup: &'a Setup,
    time: Micros,
    watch: Watcher<'a>,
}

/// A run with one number of consumers, as far as it has got.
struct Trial {
    count: usize,
    run: Run,
    group: GroupReport,
    cleared_at: Option<Micros>,
    /// The end of the first rebalance.
    settled_at: Option<Micros>,
    has_overrun: bool,
}

impl Trial {
    /// The partition with the most lag, and its owner.
    fn worst(&self) -> (String, Option<&String>) {
        let topics = self.group.offsets.iter();
        let all =
            topics.flat_map(|(topic, all)| all.iter().map(move |(number, it)| (it.lag, topic, number, &it.owner)));
        all.max().map(|(_, topic, number, owner)| (label(topic, number), owner.as_ref())).unwrap_or_default()
    }
}

impl Question<'_> {
    fn varied(&self, scenario: &Scenario, setting: &str, value: u64) -> Result<Scenario, Message> {
        vary(scenario, &self.setup.name, setting, &value.to_string()).map_err(|error| error.message())
    }

    fn attempt(&self, scenario: &Scenario, count: usize) -> Result<Trial, Message> {
        let run = Run::lean(self.varied(scenario, "consumers", count as u64)?);
        let group = GroupReport::default();
        let mut trial = Trial { count, run, group, cleared_at: None, settled_at: None, has_overrun: false };
        self.advance(&mut trial, self.time);
        Ok(trial)
    }

    fn advance(&self, trial: &mut Trial, time: Micros) {
        // A group that keeps up still has the records that it is working on, and the last second's on their way.
        let slack = self.setup.concurrency(trial.count) as u64 + self.setup.rate().ceil() as u64;
        let start = trial.run.now();
        for check in 1..=CHECKS {
            let before = trial.run.now();
            (self.watch)(trial.count, before.min(self.time));
            trial.run.seek(start + time * check / CHECKS);
            trial.group = trial.run.report().groups.remove(&self.setup.name).unwrap_or_default();
            // Before its members have positions a group has nothing pending, and has cleared nothing either.
            let is_clear = trial.group.pending <= slack && trial.group.member_count > 0;
            trial.cleared_at = trial.cleared_at.or(Some(trial.run.now())).filter(|_| is_clear);
            for event in trial.run.events().filter(|event| event.at >= before) {
                trial.has_overrun |= event.message.key.starts_with("event.poll_overdue");
                if matches!(event.kind, EventKind::Rebalanced | EventKind::FirstAssignment) {
                    trial.settled_at.get_or_insert(event.at);
                }
            }
        }
    }

    /// The smallest group that clears the lag, given one that does.
    fn least(&self, mut best: Trial) -> Result<Trial, Message> {
        let setup = self.setup;
        let time = self.time as f64;
        // Fewer than this lack the time for the work, however it is shared out.
        let records = setup.lag() as f64 + setup.rate() * (time / SECOND as f64 - 1.0) - best.count as f64;
        let mut fewest = ((records * setup.process_time as f64 / time) as usize).max(1);
        // One sarama member does as much as any number, so only the rebalance on the way there can make it too few.
        let mut first = setup.works_by_partition().then_some(1);
        fewest = first.unwrap_or(fewest);
        while fewest < best.count {
            let usual = if best.count - fewest > TRIED_IN_TURN { fewest.midpoint(best.count) } else { fewest };
            match self.attempt(self.scenario, first.take().unwrap_or(usual))? {
                trial if trial.cleared_at.is_some() => best = trial,
                trial => fewest = trial.count + 1,
            }
        }
        Ok(best)
    }

    /// Runs the group again without the overrun, to see whether that was all.
    fn overrun(&self, count: usize) -> Result<Message, Message> {
        let setup = self.setup;
        let slowest = slowest(setup);
        let (key, value) = match setup.safe_batch().filter(|_| slowest == setup.process_time) {
            Some(batch) => (POLL_RECORDS, batch),
            None => (POLL_INTERVAL, slowest.saturating_mul(2 * setup.batch()).min(DAY).div_ceil(MILLISECOND)),
        };
        let cured = self.attempt(&self.varied(self.scenario, key, value)?, count)?;
        let cure = match cured.cleared_at {
            Some(after) => msg!("drain.cured", after = Arg::Duration(after)),
            None => msg!("drain.not_cured", left = cured.group.pending),
        };
        let cure = cure.with("setting", format!("{key}={value}").into());
        Ok(msg!("drain.overrun", limits = poll_limits(setup), pace = Arg::Duration(slowest), cure = cure))
    }

    /// How long the new members waited for their partitions, if they clear the lag in time once they have them.
    fn costly_wait(&self, trial: &mut Trial) -> Option<Micros> {
        if trial.settled_at.is_none() && trial.group.state != "Stable" {
            let affordable = (MOST_RECORDS / self.setup.rate() * SECOND as f64) as Micros;
            self.advance(trial, self.setup.settings.time(POLL_INTERVAL).min(DAY).min(affordable));
        }
        let wait = trial.settled_at?;
        self.advance(trial, (wait + self.time).saturating_sub(trial.run.now()));
        trial.cleared_at.filter(|&at| at <= wait + self.time).map(|_| wait)
    }

    /// Why the largest useful group fails.
    fn obstacle(&self, mut trial: Trial) -> Result<Message, Message> {
        let setup = self.setup;
        let count = trial.count;
        let left = trial.group.pending;
        let (partition, owner) = trial.worst();
        let slow = owner.filter(|name| setup.traffic.own_times.get(*name) > Some(&setup.process_time)).cloned();
        let outrun = labels(&outrun(setup));
        let message = if trial.has_overrun {
            self.overrun(count)?
        } else if !outrun.is_empty() {
            msg!("drain.outrun", names = outrun)
        } else if let Some(wait) = self.costly_wait(&mut trial) {
            msg!("drain.rebalance", wait = Arg::Duration(wait), after = Arg::Duration(trial.cleared_at.unwrap_or(0)))
        } else if let Some(name) = slow {
            msg!("drain.slow_member", name = name)
        } else {
            let key = match () {
                _ if setup.concurrency(count) >= setup.read().count() => "drain.none",
                _ if count < setup.most_useful_members() => "drain.cap",
                _ => "drain.none_with_range",
            };
            let advice = msg!(if left < setup.lag() { "drain.shrinking" } else { "drain.growing" });
            msg!(key, assignor = setup.settings.assignor(), partitions = setup.read().count(), advice = advice)
        };
        let outcome = msg!("drain.outcome", count = count, left = left, partition = partition);
        Ok(message.with("outcome", outcome.into()).with("most", count.into()))
    }

    /// The verdict, and the numbers of consumers that are worth comparing.
    fn answer(&self) -> Result<(Message, Vec<usize>), Message> {
        let setup = self.setup;
        let now = self.setup.members.len();
        let is_unlike = setup.traffic.has_unlike_records && now > 0;
        if is_unlike && outrun(setup).is_empty() {
            let lagging = readers(setup).into_iter().flat_map(|reader| reader.lagging).map(|it| it.place);
            let mut lagging: Vec<Place> = lagging.collect();
            lagging.sort();
            return Ok((msg!("drain.unlike", names = labels(&lagging)), vec![now]));
        }
        // A partition that moved would go at its new owner's pace.
        let most = if is_unlike { now } else { setup.most_useful_members().min(limits::CONSUMERS as usize) };
        // The present group goes first, since it alone needs no rebalance.
        let mut trial = self.attempt(self.scenario, if now > 0 { now } else { most })?;
        if trial.cleared_at.is_none() && trial.count < most {
            trial = self.attempt(self.scenario, most)?;
        }
        if trial.cleared_at.is_none() {
            return Ok((self.obstacle(trial)?, vec![now, most]));
        }
        let Trial { count, cleared_at, .. } = self.least(trial)?;
        let after = Arg::Duration(cleared_at.unwrap_or(self.time));
        let message = msg!("drain.enough", count = count, after = after, lag = setup.lag(), now = now);
        Ok((message, vec![now, (count - 1).max(1), count]))
    }
}

fn slowest(setup: &Setup) -> Micros {
    setup.traffic.own_times.values().copied().fold(setup.process_time, Micros::max)
}

/// The partitions that get more than a usual member finishes, and than their own does.
fn outrun(setup: &Setup) -> Vec<Place> {
    let own_times = setup.members.iter().filter_map(|it| Some((it, *setup.traffic.own_times.get(&it.name)?)));
    let times: BTreeMap<&Place, Micros> =
        own_times.flat_map(|(member, time)| member.owns.iter().map(move |place| (place, time))).collect();
    let time = |place: &Place| times.get(place).map_or(setup.process_time, |&own| own.min(setup.process_time));
    let places = setup.read().map(|(topic, number, _)| (topic.to_owned(), number));
    places.filter(|place| setup.partition(place).rate * time(place) as f64 >= SECOND as f64).collect()
}

/// Settings under which a plain poll loop polls about every second, for a client that polls while it is busy.
fn steady_polls(setup: &Setup) -> Vec<(&'static str, u64)> {
    if !setup.settings.polls_while_busy() {
        return Vec::new();
    }
    let interval = setup.settings.time(POLL_INTERVAL).max(2 * slowest(setup).max(SECOND)).min(DAY);
    vec![(POLL_RECORDS, (SECOND / slowest(setup)).clamp(1, setup.batch())), (POLL_INTERVAL, interval / MILLISECOND)]
}

/// Adds what a verdict takes for granted: the guessed figures, and the end of any fault that the run does not have.
fn qualified(verdict: Message, setup: &Setup, findings: &[Finding]) -> Message {
    let guesses = match (setup.knows_rate, setup.knows_process_time) {
        (true, true) => "format.empty",
        (true, false) => "drain.if_time",
        (false, true) => "drain.if_rate",
        (false, false) => "drain.if_both",
    };
    let guesses = msg!(
        guesses,
        rate = offsetlab_sim::compare::rounded_for_show(setup.rate()),
        pace = Arg::Duration(setup.process_time)
    );
    let fault = findings.iter().find(|finding| [Kind::RebalanceLoop, Kind::Stalled].contains(&finding.kind));
    let (cure, proviso) = match fault.map(|fault| (fault.kind, fault.standing)) {
        None => ("format.empty", "format.empty"),
        Some((Kind::Stalled, Standing::Possible)) => ("format.empty", "drain.stall_cured"),
        Some((Kind::Stalled, _)) => ("drain.stall_first", "drain.stall_cured"),
        Some((_, Standing::Possible)) => ("format.empty", "drain.loop_cured"),
        Some(_) => ("drain.loop_first", "drain.loop_cured"),
    };
    let names = fault.map(|fault| labels(&fault.partitions)).unwrap_or_default();
    let verdict = verdict.with("guesses", guesses.into()).with("proviso", msg!(proviso).into());
    verdict.with("first", msg!(cure, names = names).into())
}

pub(super) fn search(
    scenario: &Scenario,
    setup: &Setup,
    findings: &[Finding],
    time: Micros,
    watch: Watcher,
) -> Result<Drain, Message> {
    if setup.rate() * time as f64 / SECOND as f64 > MOST_RECORDS {
        return Err(msg!("refusal.too_long", time = Arg::Duration((MOST_RECORDS / setup.rate()) as u64 * SECOND)));
    }
    let question = Question { scenario, setup, time, watch };
    let config = steady_polls(setup);
    let scenario = &config.iter().try_fold(scenario.clone(), |it, &(key, value)| question.varied(&it, key, value))?;
    let (verdict, mut counts) = Question { scenario, ..question }.answer()?;
    counts.sort_unstable();
    let demo = Demo { config, ..Demo::resized(msg!("demo.as_pasted"), counts, time) };
    Ok(Drain { message: qualified(verdict.with("time", Arg::Duration(time)), setup, findings), demo })
}
