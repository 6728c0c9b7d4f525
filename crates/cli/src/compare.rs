//! `offsetlab compare`.

use crate::input::{Failure, bad_input, read_scenario};
use crate::output::note;
use crate::progress::{Progress, SLICE};
use offsetlab_sim::compare::{DIMENSIONS, MEASURES, Outcome, Trial, findings, vary};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::scenario::Action;
use offsetlab_sim::{Scenario, msg};
use serde_json::{Map, json};
use std::fmt::Write;
use std::path::Path;

#[derive(clap::Args)]
pub struct Options {
    /// The setting to vary: assignor, commit, static, consumers, client, another consumer setting, or a Kafka key.
    #[arg(long, default_value = "assignor")]
    vary: String,
    /// The values to try, separated by commas.
    #[arg(long, value_delimiter = ',')]
    values: Vec<String>,
    /// The group to vary, instead of each in turn.
    #[arg(long)]
    group: Option<String>,
    /// Print the figures as JSON.
    #[arg(long)]
    json: bool,
}

pub fn compare(file: &Path, options: &Options, out: &mut String) -> Result<(), Failure> {
    let scenario = read_scenario(file)?;
    let usual = DIMENSIONS.iter().find(|(name, _)| *name == options.vary).map(|(_, values)| values.to_vec());
    let given =
        Some(options.values.iter().map(|value| value.trim()).collect::<Vec<_>>()).filter(|values| !values.is_empty());
    let values = given
        .or(usual)
        .ok_or_else(|| bad_input(file, format!("Say which values of {} to try, with --values.", options.vary)))?;
    let mut groups = group_names(&scenario);
    groups.retain(|group| options.group.as_ref().is_none_or(|wanted| wanted == group));
    if groups.is_empty() {
        return Err(bad_input(file, "There is no such group to compare."));
    }

    let mut results = Map::new();
    let trials = groups.len() * values.len();
    let progress = Progress::bar("Comparing", scenario.duration());
    let mut begun = 0;
    for group in groups {
        let (mut outcomes, mut refusal) = (Vec::new(), None);
        for value in &values {
            begun += 1;
            progress.relabel(format!("Run {begun} of {trials}: {value}"));
            match vary(&scenario, &group, &options.vary, value) {
                Ok(variant) => {
                    let mut trial = Trial::new(variant, &group, value, scenario.duration());
                    while !trial.work(SLICE) {
                        progress.set(trial.run.now());
                    }
                    outcomes.extend(trial.outcome());
                }
                Err(error) => {
                    progress
                        .suspend(|| note(format!("{}: {group} cannot run with {value}: {error}", file.display())))?;
                    refusal = Some(error);
                }
            }
        }
        if let Some(error) = refusal.filter(|_| outcomes.is_empty()) {
            return Err(bad_input(file, error));
        }
        if !options.json {
            tabulate(&group, &options.vary, &outcomes, out);
        }
        results.insert(group, json!(outcomes));
    }
    if options.json {
        _ = writeln!(out, "{:#}", json!({ "setting": options.vary, "groups": results }));
    }
    Ok(())
}

fn group_names(scenario: &Scenario) -> Vec<String> {
    let list = |name: &str| scenario.document()[name].as_array().into_iter().flatten();
    let tables = list("groups").chain(list("timeline").map(|entry| &entry[Action::AddGroup.name()]));
    tables.filter_map(|table| Some(table["name"].as_str()?.trim().to_owned())).collect()
}

fn tabulate(group: &str, setting: &str, outcomes: &[Outcome], out: &mut String) {
    let words = Catalogue::english();
    let mut rows =
        vec![[group.to_owned()].into_iter().chain(outcomes.iter().map(|outcome| outcome.value.clone())).collect()];
    for measure in &MEASURES {
        let cells = [msg!(measure.label)].into_iter().chain(outcomes.iter().map(measure.show));
        rows.push(cells.map(|cell| words.text(&cell)).collect());
    }
    _ = writeln!(out, "{}", offsetlab_sim::view::table(&rows));
    _ = writeln!(out, "{}", words.text(&msg!("compare.counted_from")));
    for finding in findings(outcomes, setting) {
        _ = writeln!(out, "{}. {}", words.text(&finding), words.detail(&finding));
    }
    out.push('\n');
}
