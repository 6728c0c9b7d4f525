//! Sentences about a comparison. Each restates what the runs measured, and none guesses at a cause.

use super::window::{clock, deploy_beyond};
use super::{Alternatives, Column, Comparison, Figure, Measure, Outcome};
use crate::config::{ConsumerConfig, Scope};
use crate::message::Message;
use crate::protocol::GroupProtocol;
use crate::scenario::plan::{GroupOp, Op};
use crate::time::SECOND;
use crate::{Scenario, msg};

/// What a column is called.
pub(super) type Title<'a> = &'a dyn Fn(&Column) -> String;

/// These follow from others in the table, and get a sentence only when nothing else does.
const SECONDARY: [Measure; 3] = [Measure::P50, Measure::PeakLag, Measure::Rebalances];

/// A group's own settings, each time that they are set.
pub(super) fn configs<'a>(scenario: &'a Scenario, group: &'a str) -> impl Iterator<Item = &'a ConsumerConfig> {
    let names: Vec<&str> = scenario.plan().group_names().collect();
    scenario.plan().steps.iter().filter_map(move |step| match &step.op {
        Op::AddGroup { name, config, .. } if name == group => Some(&**config),
        Op::Group(id, GroupOp::Configure(config)) | Op::AddConsumer { group: id, config, .. } => {
            (names[id.index()] == group).then_some(&**config)
        }
        _ => None,
    })
}

impl Comparison {
    /// Where the variants differ by more than luck. There are none until every run is in.
    pub fn findings(&self, title: Title) -> Vec<Message> {
        if !self.is_complete() {
            return Vec::new();
        }
        let mut found = self.unrecovered(title);
        if self.are_identical() {
            found.push(msg!("compare.identical"));
        } else if self.can_judge() {
            let among = |is_secondary: bool| {
                let measures = self.measures().filter(|measure| SECONDARY.contains(measure) == is_secondary);
                measures
                    .filter_map(|measure| self.difference(measure, title).or_else(|| self.mishap(measure, title)))
                    .collect::<Vec<_>>()
            };
            found.extend(Some(among(false)).filter(|primary| !primary.is_empty()).unwrap_or_else(|| among(true)));
            if found.is_empty() {
                found.push(msg!("compare.alike"));
            } else if self.shows(Measure::P99) && self.spreads_overlap(Measure::P99) {
                found.push(msg!("compare.overlap", measure = Measure::P99.label()));
            } else if self.is_too_close(Measure::P99, title) {
                found.push(msg!("compare.close", measure = Measure::P99.label()));
            }
        } else if self.runnable().count() > 1 {
            found.push(msg!("compare.too_few_seeds", count = self.question.seeds));
        }
        found.extend(self.archiving(title));
        found
    }

    /// Harm that only some variants did is worth knowing, even if they did not do it in every run.
    fn mishap(&self, measure: Measure, title: Title) -> Option<Message> {
        if !matches!(measure, Measure::Duplicates | Measure::Lost | Measure::Skipped) {
            return None;
        }
        let most = |column: &Column| column.spread(measure).map(|spread| spread.most);
        let (clean, harmful): (Vec<&Column>, Vec<&Column>) =
            self.runnable().partition(|column| most(column) == Some(Figure::Of(0)));
        Some(msg!(
            "compare.mishap",
            measure = measure.label(),
            most = measure.show(harmful.iter().filter_map(|column| most(column)).max()?),
            harmful = self.naming(&harmful, title)?,
            clean = self.naming(&clean, title)?,
        ))
    }

    fn unfinished_deploy(&self, title: Title) -> Option<Message> {
        let until = self.window()?.until;
        let end = |column: &Column| deploy_beyond(column.scenario.as_ref().ok()?, until);
        let columns: Vec<&Column> = self.runnable().filter(|column| end(column).is_some()).collect();
        let end = clock(self.runnable().filter_map(end).max()?.next_multiple_of(SECOND));
        Some(msg!("compare.unfinished_deploy", with = self.naming(&columns, title)?, end = end))
    }

    fn unsettled(&self, title: Title) -> Option<Message> {
        let is_unsettled = |column: &&Column| {
            column.start.is_some_and(|start| start.is_cut_short) || column.outcomes().any(|run| run.began_unsettled)
        };
        let columns: Vec<&Column> = self.runnable().filter(is_unsettled).collect();
        let with = self.naming(&columns, title)?;
        let is_all = columns.len() == self.runnable().count();
        Some(if is_all { msg!("compare.all_unsettled") } else { msg!("compare.unsettled", with = with) })
    }

    /// What a reader has to know about the variants, whatever the figures are.
    pub fn cautions(&self, title: Title) -> Vec<Message> {
        let mut cautions = Vec::new();
        if !self.left_out.is_empty() {
            cautions.push(msg!("compare.left_out", most = self.columns.len(), names = self.left_out.clone()));
        }
        for key in ["session.timeout.ms", "heartbeat.interval.ms"] {
            let columns: Vec<&Column> = self.runnable().filter(|column| self.ignores(column, key)).collect();
            let with = self.naming(&columns, title);
            cautions.extend(with.map(|with| msg!("compare.no_effect", key = key, with = with)));
        }
        cautions.extend(self.unfinished_deploy(title));
        if self.is_complete() {
            cautions.extend(self.backlog().map(|lag| msg!("compare.backlog", lag = lag)));
            cautions.extend(self.unsettled(title));
        }
        cautions
    }

    /// Whether the scenario or the variant sets a key of the classic protocol, and the group ends up under KIP-848.
    fn ignores(&self, column: &Column, key: &str) -> bool {
        let is_key = |name: &String| Scope::Consumer.key_named(name).is_some_and(|known| known.name == key);
        let is_set = column.variant.config.keys().any(is_key)
            || configs(&self.base, &self.group).any(|config| config.app.properties.contains_key(key));
        let last = column.scenario.as_ref().ok().and_then(|scenario| configs(scenario, &self.group).last());
        is_set && last.is_some_and(|config| config.protocol == GroupProtocol::Consumer)
    }

    fn are_identical(&self) -> bool {
        let runs = |column: &Column| -> Vec<Outcome> {
            column.outcomes().map(|outcome| Outcome { value: String::new(), ..outcome.clone() }).collect()
        };
        let all: Vec<_> = self.runnable().map(runs).collect();
        all.len() > 1 && all.iter().all(|runs| *runs == all[0])
    }

    /// Whether some figure lies within every variant's spread.
    fn spreads_overlap(&self, measure: Measure) -> bool {
        let spreads = || self.runnable().filter_map(|column| column.spread(measure));
        let highest_least = spreads().map(|spread| spread.least).max();
        highest_least < Some(Figure::Absent) && highest_least <= spreads().map(|spread| spread.most).min()
    }

    /// Latency is not judged at all where records were left waiting or were archived.
    fn is_too_close(&self, measure: Measure, title: Title) -> bool {
        let is_whole = self.unrecovered(title).is_empty() && !self.runnable().any(|column| self.gives_up_more(column));
        self.shows(measure) && is_whole && self.difference(measure, title).is_none()
    }

    fn unrecovered(&self, title: Title) -> Vec<Message> {
        let seeds = self.question.seeds;
        let sentence = |count: usize| {
            let columns: Vec<&Column> = self.runnable().filter(|column| column.unrecovered_runs() == count).collect();
            let with = self.naming(&columns, title)?;
            let latency = msg!(if self.shows(Measure::P99) { "compare.still_waiting" } else { "format.empty" });
            Some(match count == seeds {
                true => msg!("compare.never_recovered", with = with, latency = latency),
                false => {
                    msg!("compare.not_always_recovered", with = with, count = count, seeds = seeds, latency = latency)
                }
            })
        };
        (1..=seeds).rev().filter_map(sentence).collect()
    }

    /// Parts the variants where their spreads are furthest apart.
    fn difference(&self, measure: Measure, title: Title) -> Option<Message> {
        let least = |column: &Column| column.spread(measure).map(|spread| spread.least);
        let gap = |low: u64| {
            let is_low = |column: &&Column| self.worst(column, measure).is_some_and(|worst| worst <= Figure::Of(low));
            let (lower, higher): (Vec<&Column>, Vec<&Column>) = self.runnable().partition(is_low);
            let high = higher.iter().filter_map(|column| least(column)).min()?.number()?;
            Figure::Of(low).is_clearly_below(Figure::Of(high)).then_some((low, high, lower, higher))
        };
        let ends = self.runnable().filter_map(|column| self.worst(column, measure)?.number());
        let gaps = ends.filter(|_| self.is_judged(measure)).filter_map(gap);
        if measure == Measure::Balance {
            let (.., even, uneven) = gaps.into_iter().find(|&(low, ..)| low == 0)?;
            let even = self.naming(&even, title)?;
            let uneven = self.naming(&uneven, title)?;
            return Some(msg!("compare.evenness", even = even, uneven = uneven));
        }
        let ratio = |low: u64, high: u64| (high + 1) as f64 / (low + 1) as f64;
        let (low, high, lower, higher) = gaps.max_by(|a, b| ratio(a.0, a.1).total_cmp(&ratio(b.0, b.1)))?;
        let bound = |columns: &[&Column], number: u64, key: &'static str| {
            let figure = Figure::Of(number);
            let mut outcomes = columns.iter().flat_map(|column| column.outcomes());
            let is_exact = outcomes.all(|outcome| measure.of(outcome) == figure);
            if is_exact { measure.show(figure) } else { msg!(key, figure = measure.show(figure)) }
        };
        Some(msg!(
            "compare.difference",
            measure = measure.label(),
            low = bound(&lower, low, "compare.at_most"),
            lower = self.naming(&lower, title)?,
            high = bound(&higher, high, "compare.at_least"),
            higher = self.naming(&higher, title)?,
        ))
    }

    /// None for no columns. A bare value would read as a figure, so it gets its setting's name.
    pub(super) fn naming(&self, columns: &[&Column], title: Title) -> Option<Message> {
        let titles: Vec<String> = columns.iter().map(|column| title(column)).collect();
        let names = match titles.split_last()? {
            (only, []) => msg!("format.value", value = only),
            (last, others) => msg!("compare.either", others = others.join(", "), last = last),
        };
        Some(match &self.question.alternatives {
            Alternatives::Values { setting, .. } if setting != "assignor" => {
                msg!("compare.setting_is", setting = setting, values = names)
            }
            _ => names,
        })
    }
}
