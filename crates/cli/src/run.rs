//! `offsetlab run`.

use crate::failure::{Failure, bad_input};
use crate::log;
use crate::output::{self, note};
use crate::progress::Progress;
use crate::words::Language;
use offsetlab_sim::config::GroupType;
use offsetlab_sim::report::{GroupReport, LatencyReport};
use offsetlab_sim::scenario::presentation::LessonStep;
use offsetlab_sim::time::{Micros, format_clock};
use offsetlab_sim::{Run, Scenario, ScenarioError};
use std::fmt::Write;
use std::path::Path;

/// A larger group's partitions are left to `--json`.
const MOST_ROWS: usize = 50;

pub fn run(
    file: &Path,
    scenario: &Scenario,
    until: Option<Micros>,
    json: bool,
    events: bool,
    out: &mut String,
) -> Result<(), Failure> {
    let progress = Progress::bar("Running", until.unwrap_or_else(|| last_moment(scenario)));
    let mut run = if events { Run::for_log(scenario.clone()) } else { Run::lean(scenario.clone()) };
    let mut stdout = output::open();
    let mut advance = |run: &mut Run, time| log::advance(run, time, &progress, &mut stdout).map_err(Failure::Unprinted);
    let mut checked = 0;
    let mut unmet = Vec::new();
    let steps = &scenario.presentation().steps;
    if !steps.is_empty() {
        advance(&mut run, scenario.presentation().start.min(until.unwrap_or(Micros::MAX)))?;
    }
    for step in steps.iter().take_while(|step| until.is_none_or(|until| step.until.unwrap_or(0) <= until)) {
        if let Some(action) = &step.action {
            run.act(&action.to_json()).map_err(|error| bad_input(file, error))?;
        }
        let time = step.until.unwrap_or(0).max(run.now());
        advance(&mut run, time)?;
        checked += step.claims();
        unmet.extend(run.unmet_claims(step));
    }
    let end = until.unwrap_or(if steps.is_empty() { scenario.duration() } else { run.now() });
    advance(&mut run, end)?;
    if events {
        progress.suspend(|| log::finish(&run, &mut stdout)).map_err(Failure::Unprinted)?;
    }
    if json {
        _ = writeln!(out, "{:#}", run.report().to_json());
    } else {
        summarise(&run, out);
    }

    // What is printed stops at the scenario's end, but an expectation beyond it is there to be checked.
    if let Some((last, _)) = run.scenario().expectations().last().filter(|&(at, _)| until.is_none() && at > end) {
        log::advance(&mut run, last, &progress, &mut std::io::sink()).map_err(Failure::Unprinted)?;
    }
    drop(progress);
    checked += run.expectations_checked();
    unmet.extend(run.unmet_expectations());
    if checked > 0 && !json {
        _ = writeln!(out, "\nExpectations: {} of {checked} hold.", checked - unmet.len());
    }
    let claims = steps.iter().map(LessonStep::claims).chain(run.scenario().expectations().map(|(_, claims)| claims));
    let unchecked = claims.sum::<usize>() - checked;
    if unchecked > 0 {
        note(format!("{}: warning: Expectations after --until are not checked: {unchecked}.", file.display()))?;
    }
    let lines: Vec<String> = unmet.iter().map(|error: &ScenarioError| format!("{}: {error}", file.display())).collect();
    if lines.is_empty() { Ok(()) } else { Err(Failure::Unmet(lines.join("\n"))) }
}

/// How far the run goes when nothing stops it: to its own end or its lesson's, or to an expectation beyond that.
fn last_moment(scenario: &Scenario) -> Micros {
    let shown = scenario.presentation();
    let end = shown.steps.iter().map(|step| step.until.unwrap_or(shown.start)).max().unwrap_or(scenario.duration());
    scenario.expectations().last().map_or(end, |(at, _)| at.max(end))
}

fn summarise(run: &Run, out: &mut String) {
    let report = run.report();
    let title = run.scenario().title();
    _ = writeln!(out, "{}, at {}\n", if title.is_empty() { "The scenario" } else { title }, format_clock(run.now()));
    for (name, topic) in &report.topics {
        let records: u64 = topic.partitions.values().map(|partition| partition.log_end - partition.log_start).sum();
        _ = writeln!(out, "Topic {name}: partitions {}, offsets in the log {records}", topic.partitions.len());
    }
    for (name, p) in &report.producers {
        let trouble =
            format!("failed {}, acknowledged and lost {}, written twice {}", p.failed, p.acked_lost, p.written_twice);
        _ = writeln!(out, "Producer {name}: sent {}, acknowledged {}, {trouble}", p.sent, p.acked);
    }
    for (name, group) in &report.groups {
        let id = run.group_named(name).expect("the report is of this run");
        _ = match run.group_type(id) {
            GroupType::Consumer => writeln!(out, "\nGroup {name}: {}{}", group_summary(group), latency(group)),
            GroupType::Share => writeln!(out, "\nShare group {name}: {}{}", share_summary(group), latency(group)),
        };
        let described = run.describe(id);
        if described.lines().count() <= MOST_ROWS {
            _ = write!(out, "\n{described}");
            if let Some(note) = run.start_offset_note(id) {
                _ = writeln!(out, "\n{}", Language::En.catalogue().text(&note));
            }
        }
    }
}

fn group_summary(group: &GroupReport) -> String {
    let GroupReport { state, generation, member_count, idle, lag, rebalances, partitions_moved, paused_ms, .. } = group;
    let GroupReport { processed, duplicates, lost, skipped, dead_lettered, pending, commits_failed, .. } = group;
    let assignor = group.assignor.as_deref().unwrap_or("no assignor");
    format!(
        "{state}, generation {generation}, {assignor}, members {member_count} ({idle} idle), lag {lag}\n  \
         rebalances {rebalances}, partitions moved {partitions_moved}, paused {paused_ms} ms, failed commits {commits_failed}\n  \
         processed {processed}, duplicates {duplicates}, lost {lost}, skipped {skipped}, dead-lettered {dead_lettered}, pending {pending}"
    )
}

fn share_summary(group: &GroupReport) -> String {
    let GroupReport { state, generation, member_count, idle, lag, rebalances, partitions_moved, paused_ms, .. } = group;
    let GroupReport { processed, duplicates, lost, skipped, dead_lettered, pending, .. } = group;
    let GroupReport { redelivered, out_of_order, .. } = group;
    format!(
        "{state}, epoch {generation}, members {member_count} ({idle} idle), lag {lag}\n  \
         rebalances {rebalances}, partitions moved {partitions_moved}, paused {paused_ms} ms, \
         redelivered {redelivered}, out of order {out_of_order}\n  \
         processed {processed}, duplicates {duplicates}, lost {lost}, skipped {skipped}, archived {dead_lettered}, pending {pending}"
    )
}

/// A line of its own, once there is any.
fn latency(group: &GroupReport) -> String {
    group.latency_ms.map_or_else(String::new, |LatencyReport { mean, p50, p99, max, .. }| {
        format!("\n  latency: mean {mean} ms, p50 {p50} ms, p99 {p99} ms, max {max} ms, late {}", group.late)
    })
}
