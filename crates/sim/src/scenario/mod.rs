//! The scenario format: reading it, checking it and writing it back.

mod action;
mod application;
mod compile;
mod deploy;
pub(crate) mod document;
mod entry;
mod error;
pub(crate) mod expect;
pub(crate) mod fields;
pub mod format;
mod groups;
mod hashes;
mod hints;
mod pasted;
pub(crate) mod plan;
mod policy;
pub mod presentation;
pub(crate) mod properties;
mod rename;
mod share;
mod timeline;
mod topics;
mod variants;
mod workload;
pub(crate) mod write;

pub use crate::limits;
pub use action::Action;
pub use entry::{Address, Entry};
pub(crate) use error::Problem;
pub use error::ScenarioError;
pub use format::Field;
pub use plan::Cut;

use crate::time::{Micros, format_duration, parse_duration};
use fields::Node;
use plan::{Op, Plan};
use presentation::Presentation;
use serde_json::{Map, Value, json};
use std::collections::BTreeSet;
use std::rc::Rc;

/// The newest `version` that this release reads.
pub const FORMAT_VERSION: u64 = 1;

/// A checked scenario. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Scenario(Rc<Parts>);

#[derive(Debug)]
struct Parts {
    text: String,
    document: Value,
    plan: Rc<Plan>,
    presentation: Presentation,
    warnings: Vec<Problem>,
}

impl PartialEq for Scenario {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl Scenario {
    /// Reads TOML, or the same structure as JSON. Either may be inside a Markdown fence.
    pub fn parse(text: &str) -> Result<Self, ScenarioError> {
        Self::parse_bare(text).or_else(|error| {
            if !error.is_syntax() {
                return Err(error);
            }
            let text = document::with_plain_lines(text);
            if pasted::is_for_import(&text) {
                return Err(ScenarioError::for_import());
            }
            Self::parse_bare(&pasted::unfenced(&text)?.ok_or(error)?)
        })
    }

    fn parse_bare(text: &str) -> Result<Self, ScenarioError> {
        let document = document::parse(text)?;
        Self::check(document::clean(text).into_owned(), document)
    }

    /// Builds a scenario whose text is the document written as TOML.
    #[doc(hidden)]
    pub fn from_document(document: &Value) -> Result<Self, ScenarioError> {
        Self::parse(&write::to_toml(document.as_object().unwrap_or(&Map::new())))
    }

    fn check(text: String, document: Value) -> Result<Self, ScenarioError> {
        let root = Node::root(&document);
        let read = || Ok((compile::compile(&root)?, Presentation::read(&root.fields()?)?));
        let ((plan, warnings), presentation) = read().map_err(|problem: Problem| problem.locate(&text))?;
        Ok(Self(Rc::new(Parts { text, document, plan: Rc::new(plan), presentation, warnings })))
    }

    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// Its title, in English where it has several.
    pub fn title(&self) -> &str {
        self.0.presentation.title.get("en")
    }

    /// How long it runs, in microseconds.
    pub fn duration(&self) -> Micros {
        self.0.plan.duration
    }

    /// The length of the steps that its producers write in, if they do.
    #[doc(hidden)]
    pub fn resolution(&self) -> Option<Micros> {
        self.0.plan.resolution
    }

    /// Real Kafka keys that the model ignores.
    pub fn warnings(&self) -> Vec<ScenarioError> {
        const MOST: usize = 50;
        self.0.warnings.iter().take(MOST).map(|problem| problem.locate(self.text())).collect()
    }

    #[doc(hidden)]
    pub fn presentation(&self) -> &Presentation {
        &self.0.presentation
    }

    #[doc(hidden)]
    pub fn document(&self) -> &Value {
        &self.0.document
    }

    /// When each of the timeline's `expect` entries is due, in order, and how many claims it makes.
    #[doc(hidden)]
    pub fn expectations(&self) -> impl Iterator<Item = (Micros, usize)> {
        self.0.plan.steps.iter().filter_map(|step| match &step.op {
            Op::Expect(expectation) => Some((step.at, expectation.len())),
            _ => None,
        })
    }

    /// Of every group that there will ever be, each once.
    #[doc(hidden)]
    pub fn group_names(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        self.plan().group_names().filter(|name| seen.insert(*name)).collect()
    }

    pub(crate) fn plan(&self) -> &Rc<Plan> {
        &self.0.plan
    }

    /// The scenario with one more action, and without those in `(at, discard_until]`. Later entries that the new
    /// one makes impossible go too.
    pub(crate) fn with_action(&self, at: Micros, action: &Value, discard_until: Micros) -> Result<Self, ScenarioError> {
        let mut entry = json!({ "at": format_duration(at) });
        for (name, body) in Node::root(action).entries().map_err(|problem| ScenarioError::new(None, problem.cause))? {
            if name != "at" {
                entry[name] = body.value.clone();
            }
        }
        let time_of = |entry: &Value| entry["at"].as_str().and_then(parse_duration).unwrap_or(0);
        let old = self.document()["timeline"].as_array().map_or(&[][..], Vec::as_slice);
        // An earlier subscription would not make sense without it.
        let is_awaited = |entry: &Value| {
            let added = entry[Action::AddTopic.name()]["name"].as_str();
            added.is_some_and(|name| self.plan().awaited_topics.contains(name.trim()))
        };
        let stays = |entry: &&Value| !(at + 1..=discard_until).contains(&time_of(entry)) || is_awaited(entry);
        let mut timeline: Vec<Value> = old.iter().filter(stays).cloned().collect();
        loop {
            let mut document = self.document().clone();
            document["timeline"] = timeline.iter().chain([&entry]).cloned().collect();
            if document.get("duration").is_some() && at > self.duration() {
                document["duration"] = entry["at"].clone();
            }
            // Appending keeps the author's comments and layout, where the text allows it.
            let appended = format!("{}\n{}", self.text().trim_end(), write::section("[[timeline]]", &entry));
            let result = match document::parse(&appended) {
                Ok(read) if read == document => Self::check(appended, document),
                _ => Self::from_document(&document),
            };
            match result.as_ref().err().and_then(ScenarioError::timeline_entry).filter(|&index| index < timeline.len())
            {
                Some(index) => drop(timeline.remove(index)),
                None => return result.map_err(ScenarioError::without_line),
            }
        }
    }

    /// The scenario with a field of its `view` set. It keeps the author's comments and layout, where the text allows it.
    #[doc(hidden)]
    pub fn with_view(&self, field: &str, value: &str) -> Self {
        let mut document = self.document().clone();
        document["view"][field] = value.into();
        let lines: Vec<&str> = self.text().split_inclusive('\n').collect();
        let place = |path: &[&str]| document::line_of(self.text(), &Vec::from_iter(path.iter().map(|&key| key.into())));
        let line = format!("{field} = {}\n", Value::from(value));
        let edits = [
            place(&["view", field]).map(|at| (at - 1..at, line.clone())),
            lines.iter().position(|line| line.trim() == "[view]").map(|at| (at + 1..at + 1, line.clone())),
            place(&["version"]).map(|at| (at..at, format!("view.{line}"))),
        ];
        let edited = edits.into_iter().flatten().find_map(|(replaced, line)| {
            let text = [lines.get(..replaced.start)?.concat(), line, lines.get(replaced.end..)?.concat()].concat();
            Self::parse(&text).ok().filter(|edited| *edited.document() == document)
        });
        edited.or_else(|| Self::from_document(&document).ok()).unwrap_or_else(|| self.clone())
    }

    /// The scenario made to last until `end`, if it would otherwise stop earlier.
    #[doc(hidden)]
    pub fn lasting(&self, end: Micros) -> Self {
        if end <= self.duration() {
            return self.clone();
        }
        let mut document = self.document().clone();
        document["duration"] = format_duration(end).into();
        let line = format!("duration = \"{}\"\n", format_duration(end));
        let mut lines: Vec<&str> = self.text().split_inclusive('\n').collect();
        let place = |key: &str| document::line_of(self.text(), &[key.into()]).unwrap_or(1);
        match self.document().get("duration") {
            Some(_) => lines[place("duration") - 1] = &line,
            None => lines.insert(place("version").min(lines.len()), &line),
        }
        let edited = Self::parse(&lines.concat()).ok().filter(|edited| *edited.document() == document);
        edited.or_else(|| Self::from_document(&document).ok()).unwrap_or_else(|| self.clone())
    }
}
