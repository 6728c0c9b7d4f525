//! Turns the output of Kafka's tools and a consumer's settings into a scenario and a diagnosis.
//!
//! This crate serves `offsetlab import` and Offset Lab's page, and changes with them. The command line is the
//! supported way to use it.
#![doc(hidden)]

mod account;
mod facts;
mod history;
mod ids;
mod names;
mod read;
mod study;

pub use study::{Answers, Demonstration, Study};

use facts::Facts;
use offsetlab_sim::message::{Catalogue, Message};
use offsetlab_sim::msg;
use offsetlab_sim::scenario::limits::PASTE_BYTES;
use read::logs::Logs;
use serde_json::Value;

/// The importer's messages in English. They refer to the model's, so a catalogue needs both.
pub const ENGLISH: &str = concat!(
    include_str!("../messages/reading.toml"),
    include_str!("../messages/findings.toml"),
    include_str!("../messages/logs.toml"),
    include_str!("../messages/page.toml")
);

/// What some pieces of text say. It holds none of the text.
pub struct Paste {
    facts: Facts,
    /// Each piece's name and the number of its first line.
    pieces: Vec<(String, usize)>,
}

impl Paste {
    /// Reads pieces given as a name, which may be empty, and a text.
    pub fn read(texts: &[(&str, &str)]) -> Result<Self, Message> {
        if texts.iter().map(|(_, text)| text.len()).sum::<usize>() > PASTE_BYTES {
            return Err(msg!("refusal.too_large", megabytes = PASTE_BYTES >> 20));
        }
        let mut paste = Self { facts: Facts::default(), pieces: Vec::new() };
        let mut first = 1;
        let mut logs = Logs::default();
        for (name, text) in texts {
            paste.pieces.push(((*name).into(), first));
            first += read::read(name, text, first, &mut logs, &mut paste.facts);
        }
        paste.facts.reconcile();
        paste.facts.add_histories(logs.finish());
        Ok(paste)
    }

    /// The groups, topics and settings that were read.
    pub fn facts(&self) -> Result<Value, Message> {
        self.known().map(Facts::to_json)
    }

    /// Sentences about the lines, as `{ read, doubts, skipped }`. They never quote one.
    pub fn account(&self, words: &Catalogue) -> Value {
        account::account(&self.facts, &self.pieces, words)
    }

    /// Fills the gaps with these answers, or else with assumptions.
    pub fn study(&self, answers: &Answers) -> Result<Study<'_>, Message> {
        Study::new(self.known()?, &self.pieces, answers)
    }

    fn known(&self) -> Result<&Facts, Message> {
        let notes = || self.facts.notes.iter();
        match notes().find(|(note, _)| note.key.contains(".declined_")).or(notes().next()) {
            _ if !self.facts.is_empty() => Ok(&self.facts),
            Some((cause, _)) => Err(msg!("refusal.unreadable", cause = cause.clone())),
            None if self.facts.fates.values().any(|fate| *fate == "read.rebalances") => Err(msg!("logged.nothing")),
            None => Err(msg!("refusal.nothing")),
        }
    }
}
