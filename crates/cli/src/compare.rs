//! `offsetlab compare`.

use crate::failure::{Failure, bad_input};
use crate::input::read_scenario;
use crate::output::note;
use crate::progress::Progress;
use clap::builder::RangedU64ValueParser;
use offsetlab_sim::compare::{Alternatives, Answer, Column, Comparison, Job, MOST_SEEDS, Question, USUAL_SEEDS};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::time::{MILLISECOND, Micros};
use offsetlab_sim::{Scenario, ScenarioError, link, msg};
use rayon::prelude::*;
use serde_json::{Map, Value, json};
use std::path::Path;

/// The bar's steps for one run.
const STEPS: u64 = 1000;

#[derive(clap::Args)]
pub struct Options {
    /// The setting to vary: assignor, consumers, commit, static, client, type, another consumer setting, or a Kafka
    /// key. Without it, the scenario's variants are compared, or else the assignors, or the types if it has a share group.
    #[arg(long, value_name = "SETTING")]
    vary: Option<String>,
    /// The values to try, separated by commas.
    #[arg(long, value_delimiter = ',')]
    values: Vec<String>,
    /// The group to vary, instead of each in turn.
    #[arg(long)]
    group: Option<String>,
    /// How many runs to make of each variant. One is the scenario exactly as it is written.
    #[arg(long, default_value_t = 1, value_parser = RangedU64ValueParser::<usize>::new().range(1..=MOST_SEEDS as u64))]
    seeds: usize,
    /// Measure from this time, instead of from when the group has formed.
    #[arg(long, value_parser = crate::input::duration)]
    from: Option<Micros>,
    /// Measure until this time, instead of the scenario's duration or a minute after its last action.
    #[arg(long, value_parser = crate::input::duration)]
    until: Option<Micros>,
    /// Print the figures as JSON.
    #[arg(long)]
    json: bool,
    /// Print the figures as Markdown, with the assumptions and a link.
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
    /// The address of Offset Lab's page, for the link in the Markdown.
    #[arg(long, value_name = "ADDRESS", requires = "markdown")]
    page: Option<String>,
}

pub fn compare(file: &Path, options: &Options, out: &mut String) -> Result<(), Failure> {
    let scenario = read_scenario(file)?;
    let alternatives = alternatives(&scenario, options).map_err(|cause| bad_input(file, cause))?;
    let question = Question { alternatives, seeds: options.seeds, from: options.from, until: options.until };
    let mut groups = scenario.group_names();
    groups.retain(|group| options.group.as_ref().is_none_or(|wanted| wanted == group));
    if groups.is_empty() {
        return Err(bad_input(file, "There is no such group to compare."));
    }
    let prepared = groups.iter().map(|group| prepare(file, &scenario, group, &question));
    let mut comparisons = prepared.collect::<Result<Vec<_>, _>>()?;
    complete(&mut comparisons).map_err(|error| bad_input(file, error))?;

    let words = Catalogue::english();
    if options.json {
        for comparison in &comparisons {
            for caution in [comparison.cautions(&title), comparison.conversions(&title)].concat() {
                note(format!("{}: warning: {}: {}", file.display(), comparison.group, words.text(&caution)))?;
            }
        }
        *out = format!("{:#}\n", to_json(&comparisons, &question));
    } else if options.markdown {
        let page = options.page.as_deref().unwrap_or_default();
        let link = |group: &str| Some(link::encode_comparison(&scenario, group, &question));
        let link = |group: &str| link(group).filter(|link| link.len() <= link::MOST_CHARACTERS);
        let section = |comparison: &Comparison| {
            comparison.markdown(&words, &link(&comparison.group).map_or(String::new(), |link| format!("{page}{link}")))
        };
        *out = comparisons.iter().map(section).collect::<Vec<_>>().join("\n");
    } else {
        out.extend(comparisons.iter().map(|comparison| to_text(comparison, &words)));
        if options.seeds == 1 {
            *out += &format!("Add --seeds {USUAL_SEEDS} for medians, spreads and winners.\n");
        }
    }
    Ok(())
}

fn alternatives(scenario: &Scenario, options: &Options) -> Result<Alternatives, String> {
    let setting = options.vary.as_deref().unwrap_or("assignor");
    if options.values.iter().any(|value| !value.trim().is_empty()) {
        Ok(Alternatives::values(setting, &options.values))
    } else if options.vary.is_none() && options.values.is_empty() {
        Ok(Alternatives::usual_for(scenario))
    } else {
        let groups = scenario.group_names();
        let group = options.group.as_deref().or(groups.first().copied().filter(|_| groups.len() == 1));
        let usual = Alternatives::usual_of(setting, scenario, group).filter(|_| options.values.is_empty());
        usual.ok_or_else(|| format!("Say which values of {setting} to try, with --values."))
    }
}

/// Says which variants cannot run, and fails if none can.
fn prepare(file: &Path, scenario: &Scenario, group: &str, question: &Question) -> Result<Comparison, Failure> {
    let comparison = Comparison::new(scenario, group, question, usize::MAX).map_err(|cause| bad_input(file, cause))?;
    let refusals = || comparison.columns.iter().filter_map(|column| Some((title(column), column.refusal()?)));
    for (name, refusal) in refusals() {
        note(format!("{}: {group} cannot run with {name}: {refusal}", file.display()))?;
    }
    if let Some((_, refusal)) = refusals().next_back().filter(|_| comparison.runnable().next().is_none()) {
        return Err(bad_input(file, refusal));
    }
    Ok(comparison)
}

/// Runs every job, on every core.
fn complete(comparisons: &mut [Comparison]) -> Result<(), ScenarioError> {
    let runs: usize = comparisons.iter().map(|comparison| comparison.progress().1).sum();
    let progress = Progress::bar("Comparing", runs as u64 * STEPS);
    let run = |job: &Job| {
        let mut shown = 0;
        job.run(|share| {
            let steps = (share * STEPS as f64) as u64;
            progress.add(steps - std::mem::replace(&mut shown, steps));
        })
    };
    while !comparisons.iter().all(Comparison::is_complete) {
        let due =
            |(index, comparison): (usize, &Comparison)| comparison.jobs().into_iter().map(move |job| (index, job));
        let jobs: Vec<(usize, Job)> = comparisons.iter().enumerate().flat_map(due).collect();
        // One at a time, since runs differ widely in cost.
        let answers = jobs.par_iter().with_max_len(1).map(|(index, job)| Ok((*index, run(job)?)));
        for (index, answer) in answers.collect::<Result<Vec<(usize, Answer)>, ScenarioError>>()? {
            comparisons[index].accept(answer);
        }
    }
    Ok(())
}

fn title(column: &Column) -> String {
    column.variant.name.clone()
}

fn to_json(comparisons: &[Comparison], question: &Question) -> Value {
    let by_group = |value: fn(&Comparison) -> Value| -> Map<String, Value> {
        comparisons.iter().map(|comparison| (comparison.group.clone(), value(comparison))).collect()
    };
    let windows = by_group(|comparison| {
        let ends = comparison.window().map(|window| [window.from, window.until].map(|end| end / MILLISECOND));
        ends.map(|[from, until]| json!({ "from_ms": from, "until_ms": until })).into()
    });
    let setting = question.alternatives.setting();
    let groups = by_group(Comparison::to_json);
    json!({ "setting": setting, "seeds": question.seeds, "windows": windows, "groups": groups })
}

fn to_text(comparison: &Comparison, words: &Catalogue) -> String {
    let table = offsetlab_sim::view::table(&comparison.table(words, str::to_owned, |median| median + "*"));
    let sentences = (comparison.method().into_iter())
        .chain(comparison.has_winner().then(|| msg!("compare.starred")))
        .chain(comparison.cautions(&title))
        .chain(comparison.findings(&title))
        .chain(comparison.ready_made(&title))
        .chain(comparison.conversions(&title))
        .chain(comparison.constant_time());
    format!("{table}\n{}\n", sentences.map(|sentence| words.text(&sentence) + "\n").collect::<String>())
}
