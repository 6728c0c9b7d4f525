//! A consumer's settings as the code that would behave that way, and the line that each of its threads is on.
//!
//! Parameter types and the errors of Kafka's own calls are left out, so that a line fits a phone.

mod failure;
mod java;
mod librdkafka;
mod sarama;
mod share;
mod spring;
mod threads;

pub use threads::{Column, Pin, Threads};

use offsetlab_sim::config::Client;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{LoopLine, Program};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Thread {
    /// The one that polls, or that calls sarama's `Consume`.
    Main,
    /// Any of sarama's goroutines for a partition.
    Claim,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    /// With its indentation.
    pub text: String,
    /// Who waits here, and for what.
    pub stops: Vec<(Thread, LoopLine)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Listing {
    pub lines: Vec<Line>,
    /// The first line of the part that handles records, which is shown first where there is no room for all.
    pub core: usize,
    depth: usize,
}

impl Listing {
    pub fn of(program: &Program, words: &Catalogue) -> Self {
        let mut listing = Self::default();
        match (program.client, program.sharing) {
            (_, Some(sharing)) => share::write(&mut listing, program, sharing),
            (Client::Java, None) => java::write(&mut listing, program),
            (Client::Spring, None) => spring::write(&mut listing, program, words),
            (Client::Librdkafka, None) => librdkafka::write(&mut listing, program),
            (Client::Sarama, None) => sarama::write(&mut listing, program),
        }
        listing
    }

    /// What has no line of its own happens inside the library, and so in the call that waits for records.
    pub fn line_of(&self, thread: Thread, doing: LoopLine) -> Option<usize> {
        let find = |doing| self.lines.iter().position(|line| line.stops.contains(&(thread, doing)));
        (doing != LoopLine::Nowhere).then(|| find(doing).or_else(|| find(LoopLine::Poll)))?
    }

    /// Indents by the braces.
    fn add(&mut self, line: impl AsRef<str>) -> &mut Self {
        let line = line.as_ref();
        self.depth -= usize::from(line.starts_with('}'));
        let depth = self.depth - usize::from(line.starts_with("case "));
        self.lines.push(Line { text: "  ".repeat(depth) + line, stops: Vec::new() });
        self.depth += usize::from(line.ends_with('{'));
        self
    }

    /// Makes the latest line the place of a thread that is doing this.
    fn stop(&mut self, thread: Thread, doing: LoopLine) -> &mut Self {
        self.lines.last_mut().expect("a line comes before its stop").stops.push((thread, doing));
        self
    }

    fn main(&mut self, doing: LoopLine, line: impl AsRef<str>) -> &mut Self {
        self.add(line).stop(Thread::Main, doing)
    }

    fn claim(&mut self, doing: LoopLine, line: impl AsRef<str>) -> &mut Self {
        self.add(line).stop(Thread::Claim, doing)
    }

    fn begin_core(&mut self) -> &mut Self {
        self.core = self.lines.len();
        self
    }
}

/// As a string literal, which is spelt alike in Java and Go.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

/// With commas, and an ellipsis after the first few.
fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    const MOST: usize = 4;
    let mut items: Vec<String> = items.into_iter().take(MOST + 1).map(|item| item.to_string()).collect();
    if let Some(beyond) = items.get_mut(MOST) {
        *beyond = "…".into();
    }
    items.join(", ")
}

fn names(topics: &[String]) -> String {
    listed(topics.iter().map(|topic| quoted(topic)))
}
