//! Text to facts. Every line ends up accounted for.

mod binding;
mod clean;
mod clock;
mod code;
mod entry;
mod frameworks;
mod header;
mod json;
mod listener;
pub(crate) mod logs;
mod metrics;
mod pairs;
mod profiles;
mod reader;
mod rows;
mod settings;
mod share;
mod signs;
mod spring;
mod tables;
mod topics;
pub(crate) mod values;
mod yaml;

use crate::facts::{Clue, Facts, Source};
use clean::uncommented;
use logs::Logs;
use metrics::Scrape;
use offsetlab_sim::msg;
use reader::{Reader, Seen};
use serde_json::value::RawValue;
use signs::{Declined, Holds};
use tables::Tables;

/// Reads one piece, whose first line has this number, and returns how many lines it has.
pub(crate) fn read(name: &str, text: &str, first: usize, logs: &mut Logs, facts: &mut Facts) -> usize {
    for line in logs.read((first..).zip(clean::split(text))) {
        facts.recognise(line, "read.rebalances");
    }
    let (mut lines, count) = clean::lines(text, first);
    if let Some(line) = share::first_sign(&lines) {
        facts.note(line, msg!("doubt.declined_share"));
        lines.iter().for_each(|line| facts.skip(line.number, "skipped.unknown"));
        return count;
    }
    // Settings in a comment are switched off, unless the comment is all there is.
    let is_all_comment = !lines.is_empty() && lines.iter().all(|line| uncommented(&line.text).is_some());
    if is_all_comment {
        lines.iter_mut().for_each(|line| line.text = uncommented(&line.text).unwrap_or_default().into());
    }
    let mut reader = Reader { facts, tables: Tables::default(), scrape: Scrape::default(), seen: Seen::default() };
    reader.read(&lines);
    reader.scrape.finish(reader.facts);
    let seen = reader.seen;
    let configs = facts.configs.len();
    let labels = facts.labels.len();
    let is_profile = name.rsplit(['/', '\\']).next().is_some_and(|file| file.starts_with("application-"));
    settings::resolve(seen.entries, if is_profile { Source::ProfileFile } else { Source::File }, seen.sign, facts);
    // One consumer's dictionary may begin as a copy of another's.
    facts.has_unread_settings |= seen.has_copy && facts.labels.len() > labels;
    // kcat's `-X` is read, but its other options choose the group and the offsets.
    facts.has_unread_settings |=
        facts.configs.len() > configs && seen.declined.iter().any(|(_, what)| what.name == "kcat");
    listener::resolve(seen.listeners, facts);
    if is_all_comment && facts.configs.len() > configs {
        facts.note(lines[0].number, msg!("doubt.all_comment"));
    }
    // A program for a client that is read may use another's words for its own variables.
    let is_known = facts.configs[configs..].iter().any(|config| config.clue >= Some(Clue::Librdkafka));
    let is_read = |line: &usize| facts.fates.get(line).is_some_and(|fate| fate.starts_with("read."));
    let declined = seen
        .declined
        .into_iter()
        .filter(|(line, what)| !(is_read(line) || (is_known && what.holds == Holds::Settings)));
    let declined: Vec<(usize, Declined)> = declined.collect();
    for (line, what) in &declined {
        facts.has_unread_settings |= what.holds == Holds::Settings;
        facts.note(*line, what.message());
    }
    // A format that is declined can look like YAML, and so can a string in JSON.
    if declined.is_empty() && !seen.yaml_faults.is_empty() {
        facts.has_unread_settings = true;
        if serde_json::from_str::<&RawValue>(text.trim_start_matches('\u{feff}')).is_err() {
            seen.yaml_faults.into_iter().for_each(|(line, cause)| facts.note(line, msg!(cause)));
        }
    }
    count
}

fn is_log_line(text: &str) -> bool {
    let levels = ["INFO", "WARN", "WARNING", "ERROR", "DEBUG", "TRACE", "SLF4J", "log4j", "Note", "Defaulted"];
    text.starts_with("(org.apache.kafka")
        || text.split([' ', ':', '[', ']']).take(12).any(|word| levels.contains(&word))
}
