//! What the reducer asks of the browser.

use super::{Bookmark, Stamp};
use offsetlab_sim::compare::Job;
use offsetlab_sim::message::Message;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Redraw,
    /// Writes an entry of the browser's history. Without an address it keeps the one that it has.
    Stamp {
        how: Stamp,
        address: Option<String>,
        bookmark: Bookmark,
    },
    /// An event on the element.
    Emit(&'static str, Value),
    /// An `error` event on the element.
    Complain(Message),
    /// A line in the browser's console.
    Warn(Message),
    /// Rejects the promise of the method that is being called.
    Reject(Message),
    Fetch(Resource),
    UseWords {
        language: &'static str,
        translation: String,
    },
    Copy(String),
    Save {
        name: &'static str,
        media_type: &'static str,
        text: String,
    },
    SavePng {
        svg: String,
    },
    AskImporter {
        text: String,
        question: String,
        language: &'static str,
    },
    StopImporter,
    /// Hands a comparison's jobs to workers.
    RunJobs(Vec<Job>),
    StopJobs,
}

/// A file of the site that the first diagram does not need.
#[derive(Clone, Debug, PartialEq)]
pub enum Resource {
    Translation(&'static str),
    Course,
    Example(String),
}

impl Resource {
    pub fn path(&self) -> String {
        match self {
            Self::Translation(language) => format!("locales/{language}.toml"),
            Self::Course => "lessons/index.json".into(),
            Self::Example(name) => format!("scenarios/{name}.toml"),
        }
    }
}
