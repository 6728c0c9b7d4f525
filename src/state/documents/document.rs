//! A run as it is kept. This is storage format 2: browsers hold these, so a change needs a migration.

use super::Key;
use offsetlab_sim::compare::Counts;
use offsetlab_sim::link::{Contents, MODEL_REVISION};
use offsetlab_sim::time::Micros;
use offsetlab_sim::{Saved, Scenario};
use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: u32 = 2;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Document {
    format: u32,
    /// The revision of the model that last ran it.
    pub model: u32,
    /// As its scenario has it: one text, one for each language, or none.
    pub title: Value,
    pub origin: Origin,
    /// When the user last opened it or changed its history or its draft, in milliseconds since 1970.
    pub changed: u64,
    /// How many changes undo can take back.
    pub changes: usize,
    pub history: Saved,
    pub draft: Option<Draft>,
    pub moment: Moment,
    pub standing: Standing,
}

/// Edits that have not been run.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Draft {
    pub(in crate::state) text: String,
    /// The run has changed since they were begun.
    pub is_behind: bool,
}

/// What changes by merely watching.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Moment {
    pub at: Micros,
    /// How far the timeline goes.
    pub frontier: Micros,
    pub playing: bool,
    pub speed: Option<f64>,
    pub group: Option<String>,
    pub scene: Option<String>,
    pub hides_names: bool,
    /// What the log said of the latest action, which tells two ways of one run apart.
    pub latest: Option<String>,
    /// Where the learner is, if the scenario has steps.
    pub step: Option<usize>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Opening,
    Link,
    Example,
    File,
    Import {
        group: String,
    },
    Comparison {
        setting: String,
        value: String,
        opened: Option<Opened>,
    },
    Lesson,
    /// Storage format 1 did not say.
    Unknown,
}

/// What a column's run remembers of its comparison. It is stored with the run.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub struct Opened {
    /// The run that was compared.
    pub(in crate::state) baseline: Option<Key>,
    /// When the window began, and the group's counts by then.
    pub from: Micros,
    pub before: Counts,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// The user has changed nothing in it.
    Opened,
    Worked,
    /// It was on show when the page froze or failed, and is never opened unasked.
    SetAside,
}

impl Document {
    pub fn new(history: Saved, origin: Origin, date: u64) -> Self {
        Self {
            format: FORMAT,
            model: MODEL_REVISION,
            title: Value::Null,
            origin,
            changed: date,
            changes: 0,
            history,
            draft: None,
            moment: Moment::default(),
            standing: Standing::Opened,
        }
    }

    /// The scenario is left unread, since reading it may be what failed.
    pub fn of_link(link: Contents, origin: Origin, date: u64) -> Self {
        let moment = Moment { at: link.at, frontier: link.at, group: link.group, ..Moment::default() };
        Self { model: link.model, moment, ..Self::new(Saved::of_text(&link.text), origin, date) }
    }

    pub fn title_of(scenario: &Scenario) -> Value {
        scenario.document()["title"].clone()
    }

    pub fn title_in(&self, language: &str) -> Option<&str> {
        let title = &self.title;
        title.as_str().or(title[language].as_str()).or(title["en"].as_str()).filter(|title| !title.is_empty())
    }

    /// A later release's documents are left alone.
    pub fn is_readable(&self) -> bool {
        self.format == FORMAT
    }

    /// Whether the two differ by no more than watching.
    pub fn has_same_work(&self, other: &Self) -> bool {
        self.history == other.history && self.draft == other.draft
    }

    pub fn is_untouched_opening(&self) -> bool {
        self.origin == Origin::Opening && self.standing == Standing::Opened
    }

    /// Whether it can be had again from where it came. An import cannot, since its paste is not stored.
    pub fn is_replaceable(&self) -> bool {
        self.standing == Standing::Opened && !matches!(self.origin, Origin::Import { .. })
    }

    /// Whether a new tab may open it. A link that was only looked at is somebody else's run.
    pub fn is_own(&self) -> bool {
        match self.standing {
            Standing::SetAside => false,
            Standing::Opened => self.origin != Origin::Link && self.moment.step.is_none(),
            Standing::Worked => true,
        }
    }
}
