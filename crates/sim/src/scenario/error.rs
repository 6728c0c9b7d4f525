//! What is wrong with a scenario, and where.

use super::document;
use crate::message::Message;
use crate::msg;
use std::fmt;

/// A refused scenario, action or link, or a warning about one that was accepted.
#[derive(Clone, Debug, PartialEq)]
pub struct ScenarioError {
    line: Option<usize>,
    field: String,
    cause: Message,
}

impl ScenarioError {
    #[doc(hidden)]
    pub fn new(line: Option<usize>, cause: Message) -> Self {
        Self { line, field: String::new(), cause }
    }

    /// Counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The field's dotted path, such as `groups.0.process_time`. Empty when the whole text is at fault.
    pub fn field(&self) -> &str {
        &self.field
    }

    #[doc(hidden)]
    pub fn cause(&self) -> &Message {
        &self.cause
    }

    #[doc(hidden)]
    pub fn message(&self) -> Message {
        match self.line {
            Some(line) => msg!("error.at_line", line = line.to_string(), cause = self.cause.clone()),
            None => self.cause.clone(),
        }
    }

    /// The index of the timeline entry at fault.
    pub(crate) fn timeline_entry(&self) -> Option<usize> {
        self.field.strip_prefix("timeline.")?.split('.').next()?.parse().ok()
    }

    pub(crate) fn without_line(self) -> Self {
        Self { line: None, ..self }
    }
}

impl fmt::Display for ScenarioError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.message().fmt(out)
    }
}

impl std::error::Error for ScenarioError {}

/// A fault at a path in the document, not yet tied to a line of its text.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub path: Vec<String>,
    pub cause: Message,
}

impl Problem {
    pub fn locate(&self, text: &str) -> ScenarioError {
        ScenarioError {
            line: document::line_of(text, &self.path),
            field: self.path.join("."),
            cause: self.cause.clone(),
        }
    }
}

/// The known name closest to a misspelt one.
pub(crate) fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name: String = name.chars().take(80).collect();
    // Someone who leaves off the end of a name has still named it.
    let distance = |known: &&str| if known.starts_with(&name) { 1 } else { strsim::osa_distance(&name, known) };
    known.into_iter().min_by_key(distance)
}

/// Adds "did you mean" to a complaint about a name, when there is anything to suggest.
pub(crate) fn suggest<'a>(complaint: Message, name: &str, known: impl IntoIterator<Item = &'a str>) -> Message {
    match nearest(name, known) {
        Some(nearest) => msg!("error.did_you_mean", complaint = complaint, nearest = nearest),
        None => complaint,
    }
}
