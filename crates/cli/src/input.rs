//! Reading the files and times that a command is given.

use crate::failure::{Failure, bad_input};
use crate::output::note;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::{Micros, parse_moment};
use offsetlab_sim::{Run, Scenario, msg};
use std::io::Read;
use std::ops::Range;
use std::path::Path;

/// Each lesson's id and text.
const LESSONS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/lessons.rs"));

fn read_bytes(file: &Path, most_bytes: usize) -> Result<Vec<u8>, Failure> {
    let source: Box<dyn Read> = match file.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(std::fs::File::open(file).map_err(|error| bad_input(file, error))?),
    };
    let mut bytes = Vec::new();
    source.take(most_bytes as u64 + 1).read_to_end(&mut bytes).map_err(|error| bad_input(file, error))?;
    if bytes.len() > most_bytes {
        return Err(bad_input(file, msg!("error.too_large", megabytes = most_bytes >> 20)));
    }
    Ok(bytes)
}

/// Reads UTF-8, or UTF-16 after a byte order mark.
pub fn read_text(file: &Path, most_bytes: usize) -> Result<String, Failure> {
    let bytes = read_bytes(file, most_bytes)?;
    let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    if is_damaged {
        note(format!(
            "{}: warning: Some bytes are not {}. Save it as UTF-8 to keep them.",
            file.display(),
            encoding.name()
        ))?;
    }
    Ok(text.into_owned())
}

/// Prints its warnings on the way.
pub fn read_scenario(file: &Path) -> Result<Scenario, Failure> {
    let scenario = Scenario::parse(&read_text(file, limits::FILE_BYTES)?).map_err(|error| {
        let advice =
            if error.is_for_import() { format!(" Try: offsetlab import {}", file.display()) } else { String::new() };
        bad_input(file, format!("{error}{advice}"))
    })?;
    for warning in scenario.warnings() {
        note(format!("{}: warning: {warning}", file.display()))?;
    }
    Ok(scenario)
}

/// A lesson with the actions of its steps in its timeline, and the moment at which it ends. None for another scenario.
pub fn acted_out(file: &Path, lesson: &Scenario) -> Result<Option<(Scenario, Micros)>, Failure> {
    let shown = lesson.presentation();
    if shown.steps.is_empty() {
        return Ok(None);
    }
    let mut run = Run::new(lesson.clone());
    run.seek(shown.start);
    for step in &shown.steps {
        run.perform(step).map_err(|error| bad_input(file, error))?;
    }
    Ok(Some((run.scenario().clone(), run.now())))
}

pub fn duration(text: &str) -> Result<Micros, &'static str> {
    parse_moment(text)
        .filter(|&time| time <= limits::DURATION)
        .ok_or("expected a duration of up to 365d, such as 90s, 5min or 1m30s")
}

/// What `--from` and `--until` ask for, of a scenario with this end.
pub fn stretch(file: &Path, from: Micros, until: Option<Micros>, end: Micros) -> Result<Range<Micros>, Failure> {
    match until.unwrap_or(end) {
        end if from <= end => Ok(from..end),
        _ if until.is_some() => Err(bad_input(file, "--from is later than --until.")),
        _ => Err(bad_input(file, "--from is later than the scenario's end. Give --until too.")),
    }
}

pub fn lesson_ids() -> impl Iterator<Item = &'static str> {
    LESSONS.iter().map(|(id, _)| *id)
}

pub fn read_lesson(id: &Path) -> Result<Scenario, Failure> {
    let text = LESSONS.iter().find(|(known, _)| Path::new(known) == id).map_or("", |(_, text)| text);
    Scenario::parse(text).map_err(|error| bad_input(id, error))
}
