//! What became of each line, in words.

use crate::facts::Facts;
use offsetlab_sim::message::{Catalogue, Message};
use offsetlab_sim::msg;
use serde_json::{Value, json};

/// Each piece's name and the number of its first line.
pub(crate) type Pieces = [(String, usize)];

pub(crate) fn account(facts: &Facts, pieces: &Pieces, words: &Catalogue) -> Value {
    let mut fates: Vec<(Message, Vec<usize>)> = Vec::new();
    for (&line, &key) in &facts.fates {
        match fates.iter_mut().find(|(known, _)| known.key == key) {
            Some((_, lines)) => lines.push(line),
            None => fates.push((msg!(key), vec![line])),
        }
    }
    let say = |all: &[(Message, Vec<usize>)], section: &str| -> Value {
        let sentence = |(what, lines): &(Message, Vec<usize>)| {
            let key = if lines.iter().all(|line| *line == lines[0]) { "account.line" } else { "account.lines" };
            words.text(&msg!(key, lines = stretches(lines, pieces), what = what.clone()))
        };
        all.iter().filter(|(what, _)| what.key.starts_with(section)).map(sentence).collect()
    };
    json!({ "read": say(&fates, "read."), "doubts": say(&facts.notes, ""), "skipped": say(&fates, "skipped.") })
}

/// Such as `3–7` and `9`, with each file's name before its first if there are several files.
pub(crate) fn stretches(lines: &[usize], pieces: &Pieces) -> Vec<String> {
    let piece_of = |line: usize| &pieces[pieces.partition_point(|(_, first)| *first <= line) - 1];
    let mut named = 0;
    let stretch = |run: &[usize]| {
        let (name, first) = piece_of(run[0]);
        let from = run[0] + 1 - first;
        let to = run[run.len() - 1] + 1 - first;
        let file = if pieces.len() > 1 && std::mem::replace(&mut named, *first) != *first {
            format!("{name}:")
        } else {
            String::new()
        };
        if from == to { format!("{file}{from}") } else { format!("{file}{from}–{to}") }
    };
    lines.chunk_by(|&a, &b| (a..=a + 1).contains(&b) && piece_of(a).1 == piece_of(b).1).map(stretch).collect()
}
