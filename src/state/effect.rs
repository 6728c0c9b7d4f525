//! What the reducer asks of the browser.

use offsetlab_sim::message::Message;
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Redraw,
    Remember(Stored, String),
    ReplaceAddress(String),
    PushHistory,
    /// Says what to set aside if the page should freeze or fail.
    Watch(Running),
    /// An event on the element.
    Emit(&'static str, Value),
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
}

#[derive(Clone, Debug, PartialEq)]
pub enum Running {
    Own,
    Link(String),
    /// It holds nothing of the user's.
    Lesson,
}

/// What is kept in the browser's storage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    Run,
    /// A run that could not be opened, kept for a version that can.
    Rescued,
    /// Which run is on show.
    Running,
    SetAside,
    Theme,
    Language,
    Lessons,
}

/// A file of the site that the first diagram does not need.
#[derive(Clone, Debug, PartialEq)]
pub enum Resource {
    Translation(&'static str),
    Course,
    Example(String),
}

impl Stored {
    pub fn key(self) -> &'static str {
        match self {
            Self::Run => "offset-lab.run",
            Self::Rescued => "offset-lab.rescued",
            Self::Running => "offset-lab.running",
            Self::SetAside => "offset-lab.set-aside",
            Self::Theme => "offset-lab.theme",
            Self::Language => "offset-lab.language",
            Self::Lessons => "offset-lab.lessons",
        }
    }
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
