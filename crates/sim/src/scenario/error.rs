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

    pub(super) fn for_import() -> Self {
        Self::new(None, msg!("error.for_import"))
    }

    /// Whether the text is no scenario at all, but something that the importer reads.
    #[doc(hidden)]
    pub fn is_for_import(&self) -> bool {
        *self == Self::for_import()
    }

    pub(super) fn is_syntax(&self) -> bool {
        self.cause.key == "error.syntax"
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
