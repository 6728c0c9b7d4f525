//! `offsetlab import`. The result goes to standard output, and all that is said about it to standard error.

use crate::failure::Failure;
use crate::input::read_text;
use crate::output::note;
use crate::progress::Progress;
use offsetlab_import::{Answers, ENGLISH, Paste};
use offsetlab_sim::message::{self, Catalogue, Message};
use offsetlab_sim::scenario::limits::PASTE_BYTES;
use offsetlab_sim::time::Micros;
use serde_json::{Value, json};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Options {
    /// Output of kafka-consumer-groups, kafka-topics or rpk, logs and consumer settings, in any mixture.
    #[arg(default_value = "-")]
    files: Vec<PathBuf>,
    /// Print only what was read, as JSON.
    #[arg(long, conflicts_with_all = ["assume", "show", "clear_in", "findings"])]
    facts: bool,
    /// Print the findings as JSON, the most important first.
    #[arg(long, conflicts_with_all = ["show", "clear_in"])]
    findings: bool,
    /// Replace an assumption, such as rate=200 or process_time=25ms.
    #[arg(long, value_name = "NAME=VALUE", value_parser = answer)]
    assume: Vec<(String, String)>,
    /// Print the scenario that shows this finding.
    #[arg(long, value_name = "NUMBER", conflicts_with = "clear_in")]
    show: Option<usize>,
    /// Print how many consumers clear the lag in this time, such as 10m.
    #[arg(long, value_name = "TIME", value_parser = crate::input::duration)]
    clear_in: Option<Micros>,
}

fn answer(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.trim().into(), value.into()))
        .ok_or("expected NAME=VALUE, such as rate=200")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn import(options: &Options, out: &mut String) -> Result<(), Failure> {
    let words = Catalogue::new(&[message::ENGLISH, ENGLISH], Box::new(|count| usize::from(count != 1)));
    let refused = |cause: Message| Failure::BadInput(words.text(&cause));
    let mut pieces = Vec::new();
    for file in &options.files {
        pieces.push((file.display().to_string(), read_text(file, PASTE_BYTES)?));
    }
    let pieces: Vec<(&str, &str)> = pieces.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    let paste = Progress::during("Reading", || Paste::read(&pieces)).map_err(refused)?;
    let account = paste.account(&words);
    for (section, prefix) in [("read", ""), ("skipped", ""), ("doubts", "warning: ")] {
        items(&account[section]).try_for_each(|sentence| note(format!("{prefix}{}", text(sentence))))?;
    }
    if options.facts {
        *out = format!("{:#}\n", paste.facts().map_err(refused)?);
        return Ok(());
    }

    let answers: Answers = options.assume.iter().cloned().collect();
    let study = Progress::during("Studying the group", || paste.study(&answers)).map_err(refused)?;
    let overview = study.overview(&words);
    explain(&overview, &answers, &words)?;
    *out = match (options.show, options.clear_in) {
        _ if options.findings => format!("{:#}\n", items(&overview["findings"]).map(listed).collect::<Value>()),
        (Some(number), _) => study.demonstrate(number.wrapping_sub(1), &words).map_err(refused)?.scenario.text().into(),
        (_, Some(time)) => {
            let progress = Progress::bar("Preparing", time);
            let watch = |consumers, now| {
                progress.relabel(format!("Trying a group of {consumers}"));
                progress.set(now);
            };
            let (verdict, _) = study.clear_within(time, &words, &watch).map_err(refused)?;
            format!("{}. {}\n", words.text(&verdict), words.detail(&verdict))
        }
        _ => Progress::during("Writing the scenario", || study.scenario(&words)).map_err(refused)?.text().into(),
    };
    Ok(())
}

fn sentences(finding: &Value) -> String {
    format!("{}. {}", text(&finding["title"]), text(&finding["detail"]))
}

/// A finding as `--findings` prints it.
fn listed(finding: &Value) -> Value {
    json!({
        "id": finding["id"],
        "text": sentences(finding),
        "partitions": finding["partitions"],
        "observed": finding["is_present"],
    })
}

fn explain(overview: &Value, answers: &Answers, words: &Catalogue) -> Result<(), Failure> {
    let assumptions = || items(&overview["assumptions"]);
    for name in answers.keys() {
        let cause = match assumptions().find(|asked| asked["name"] == *name) {
            Some(asked) => text(&asked["refusal"]).to_owned(),
            None => format!(
                "This paste leaves open only {}.",
                assumptions().map(|asked| text(&asked["name"])).collect::<Vec<_>>().join(", ")
            ),
        };
        if !cause.is_empty() {
            return Err(Failure::BadInput(format!("--assume {name}: {cause}")));
        }
    }
    note(format!("\n{}\n\nAssumptions, to change with --assume NAME=VALUE:", text(&overview["summary"])))?;
    for asked in assumptions() {
        let [name, value, basis, reason] = ["name", "value", "basis", "reason"].map(|field| text(&asked[field]));
        note(format!("  {name}={value} ({basis}) {reason}").trim_end())?;
    }
    items(&overview["caveats"]).try_for_each(|caveat| note(format!("  {}", text(caveat))))?;
    let timeline = &overview["timeline"];
    if !timeline.is_null() {
        note("\nIn the log:")?;
        for event in items(&timeline["events"]) {
            let [time, what, line] = ["time", "text", "line"].map(|field| text(&event[field]));
            note(format!("  {}", format!("{time} {what} ({line})").trim_start()))?;
        }
        timeline["unlisted"].as_str().into_iter().try_for_each(|rest| note(format!("  {rest}")))?;
    }
    for (number, finding) in (1..).zip(items(&overview["findings"])) {
        note(format!("\n{number}. {}", sentences(finding)))?;
        let values: Vec<&str> = items(&finding["values"]).map(text).collect();
        let setting = text(&finding["setting"]);
        let list = values.join(",");
        match values.len() {
            0 => {}
            1 => note(format!("   See it: add --show {number} | offsetlab run - --events"))?,
            _ => note(format!(
                "   Try the fix: add --show {number} | offsetlab compare - --vary {setting} --values {list}"
            ))?,
        }
    }
    if overview["is_checked"] == true && items(&overview["findings"]).next().is_none() {
        note(format!("\n{}", words.text(&Message::new("intake.healthy"))))?;
    }
    if let Some(next) = overview["next"].as_str() {
        note(format!("\n{next}"))?;
    }
    note("")
}
