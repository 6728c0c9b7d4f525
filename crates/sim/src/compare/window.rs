//! The stretch of a run that every figure covers. It follows from the scenario alone, and is the same for all
//! variants and seeds.

use super::Question;
use super::prune::action_of;
use super::setup::deploy_after_building;
use crate::message::Message;
use crate::protocol::GroupId;
use crate::scenario::Action;
use crate::scenario::plan::{ConsumerOp, GroupOp, Op, Plan, Step};
use crate::time::{MINUTE, Micros, SECOND, format_exact_clock, parse_duration};
use crate::{Scenario, limits, msg};
use serde::{Deserialize, Serialize};

/// Long enough for a session to expire and the group to recover.
const AFTERMATH: Micros = MINUTE;
/// For a scenario in which nothing happens.
const STEADY: Micros = 2 * MINUTE;

/// What the timeline does at `from` is inside it.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Window {
    pub from: Micros,
    pub until: Micros,
}

impl Window {
    pub fn length(self) -> Micros {
        self.until - self.from
    }

    /// Its ends as clock readings.
    pub fn clocks(self) -> [String; 2] {
        [self.from, self.until].map(clock)
    }
}

/// A stopwatch reading with as many decimals as it needs.
pub fn clock(time: Micros) -> String {
    format_exact_clock(time).trim_end_matches('0').trim_end_matches('.').into()
}

/// When the timeline does what, in order.
pub(super) fn actions(scenario: &Scenario) -> Vec<(Micros, &str, &serde_json::Value)> {
    let entries = scenario.document()["timeline"].as_array().into_iter().flatten();
    let timed = entries.filter_map(|entry| Some((parse_duration(entry["at"].as_str()?)?, action_of(entry)?)));
    let timed = timed.map(|(at, (action, table))| (at, action, table));
    let mut actions: Vec<_> = timed.filter(|(_, action, _)| *action != Action::Expect.name()).collect();
    actions.sort_by_key(|(at, ..)| *at);
    actions
}

/// When the deploy that is under way at `time` gets to its last consumer. None if there is no such deploy.
pub(super) fn deploy_beyond(scenario: &Scenario, time: Micros) -> Option<Micros> {
    let actions = actions(scenario);
    let deploys = || actions.iter().filter(|(_, action, _)| *action == Action::RollingRestart.name());
    deploys().find(|(at, ..)| *at <= time)?;
    let next = deploys().map(|(at, ..)| *at).find(|&at| at > time).unwrap_or(Micros::MAX);
    // A deploy's turns are the steps that no entry of the timeline stands for.
    let is_turn = |step: &&Step| step.at < next && actions.binary_search_by_key(&step.at, |(at, ..)| *at).is_err();
    let end = |step: &Step| match step.op {
        Op::Group(_, GroupOp::Replace { startup: length, .. }) | Op::Consumer(_, ConsumerOp::Restart(_, length)) => {
            Some(step.at + length)
        }
        _ => None,
    };
    scenario.plan().steps.iter().filter(is_turn).filter_map(end).max().filter(|&end| end >= time)
}

/// How a group comes to be.
#[derive(Clone, Copy)]
pub(super) struct Birth {
    /// When it gets its first consumer.
    pub at: Micros,
    /// Whether its members hold partitions from the start, so that it has no forming to leave out.
    pub is_seated: bool,
}

impl Birth {
    pub fn of(plan: &Plan, group: &str) -> Self {
        let id = plan.group_names().position(|name| name == group).map(GroupId::new);
        let first = |is_it: &dyn Fn(&Op) -> bool| plan.steps.iter().find(|step| is_it(&step.op)).map(|step| step.at);
        let joined = first(&|op| matches!(op, Op::AddConsumer { group, .. } if Some(*group) == id));
        let added = || first(&|op| matches!(op, Op::AddGroup { name, .. } if name == group));
        let seated = first(&|op| matches!(op, Op::Group(group, GroupOp::Seat(_)) if Some(*group) == id));
        Self { at: joined.or_else(added).unwrap_or(0), is_seated: seated.is_some() }
    }
}

/// What is known of the window before anything has run.
pub(super) struct Bounds {
    /// Unless it waits for the group to form.
    pub from: Option<Micros>,
    /// It begins by then, formed or not: it leaves out no action, and at most half of a stated length.
    pub latest_from: Micros,
    until: Option<Micros>,
    /// When the last thing that happens to any variant is over.
    last_disturbance: Option<Micros>,
}

impl Bounds {
    pub fn of<'a>(
        base: &Scenario,
        group: &str,
        variants: impl Iterator<Item = &'a Scenario>,
        question: &Question,
    ) -> Result<Self, Message> {
        let birth = Birth::of(base.plan(), group);
        let actions = actions(base);
        let is_stated = base.document().get("duration").is_some_and(|duration| !duration.is_null());
        let last_action = actions.last().map_or(0, |(at, ..)| *at);
        let variants = Vec::from_iter(variants);
        let cuts_deploy = variants.iter().any(|variant| deploy_beyond(variant, base.duration()).is_some());
        let is_long_enough = is_stated && base.duration() > last_action && !cuts_deploy;
        let until = question.until.or(is_long_enough.then(|| base.duration()));
        let until = until.map(|until| until.min(limits::DURATION));
        let end = until.unwrap_or(limits::DURATION);
        if question.from.unwrap_or(0) >= end {
            return Err(msg!("compare.empty_window", from = clock(question.from.unwrap_or(0)), until = clock(end)));
        }
        let halfway = if birth.at < end { birth.at.midpoint(end) } else { 0 };
        let first_action = actions.iter().map(|(at, ..)| *at).find(|&at| at > birth.at);
        // A click comes at any millisecond, and whole seconds read better.
        let latest_from = first_action.map_or(halfway, |at| at.min(halfway)) / SECOND * SECOND;
        let last_disturbance = variants.iter().map(|variant| variant.plan().last_disturbance()).max();
        let deploy = deploy_after_building(base, group, birth.at).filter(|&at| at < end);
        Ok(Self {
            from: question
                .from
                .or(deploy.map(|at| at / SECOND * SECOND))
                .or(birth.is_seated.then_some(birth.at.min(latest_from))),
            latest_from,
            until,
            last_disturbance: last_disturbance.filter(|&at| at > birth.at),
        })
    }

    pub fn window(&self, from: Micros) -> Window {
        let usual = self.last_disturbance.map_or(from + STEADY, |at| at.max(from) + AFTERMATH);
        Window { from, until: self.until.unwrap_or(usual.next_multiple_of(SECOND).min(limits::DURATION)) }
    }
}
