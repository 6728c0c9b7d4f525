//! Walking through a lesson's steps.

use super::{State, read, update};
use crate::browser;
use offsetlab_sim::message::Message;
use offsetlab_sim::scenario::presentation::LessonStep;
use offsetlab_sim::time::{Micros, SECOND};
use offsetlab_sim::{Run, Scenario, msg};
use serde_json::Value;

/// However long a step lasts for Kafka, it is played in about this time.
const LONGEST_PLAY: Micros = 6 * SECOND;
const READING_MS: f64 = 2000.0;

pub struct Lesson {
    pub id: Option<String>,
    scenario: Scenario,
    pub index: usize,
    pub chosen: Option<usize>,
    pub acted: bool,
    began_at: Micros,
    /// On the page's clock.
    shown_at: f64,
}

/// The bundled lessons: each one's id and its titles by language.
#[derive(Default)]
pub struct Course {
    pub lessons: Vec<(String, Value)>,
}

impl Lesson {
    pub fn steps(&self) -> &[LessonStep] {
        &self.scenario.presentation().steps
    }

    pub fn step(&self) -> &LessonStep {
        &self.steps()[self.index]
    }

    pub fn is_last(&self) -> bool {
        self.index + 1 == self.steps().len()
    }

    pub fn awaits_action(&self) -> bool {
        self.step().action.is_some() && !self.acted
    }

    pub fn awaits_choice(&self) -> bool {
        !self.step().choices.is_empty() && self.chosen.is_none()
    }

    /// A step that plays by itself first leaves a moment to read it.
    pub fn is_being_read(&self) -> bool {
        self.chosen.is_none() && !self.acted && browser::now() - self.shown_at < READING_MS
    }

    pub fn playing_until(&self, now: Micros) -> Option<(Micros, f64)> {
        let until = self.step().until.filter(|&until| now < until && !self.awaits_action() && !self.awaits_choice())?;
        Some((until, (until.saturating_sub(self.began_at) as f64 / LONGEST_PLAY as f64).max(1.0)))
    }
}

pub fn finished() -> Vec<String> {
    browser::recall("lessons").unwrap_or_default().split_whitespace().map(String::from).collect()
}

pub async fn open(id: &str) -> Result<(), Message> {
    let unknown = || msg!("notice.no_lesson", name = id);
    if !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(unknown());
    }
    let url = read(|state| format!("{}lessons/{id}.toml", state.host.base)).unwrap_or_default();
    // A development server answers a missing file with the page itself.
    let scenario = Scenario::parse(&browser::fetch_text(&url).await?).map_err(|_| unknown())?;
    update(|state| {
        state.leave_home();
        state.start(scenario, None);
        state.lesson.iter_mut().for_each(|lesson| lesson.id = Some(id.into()));
        state.load_course();
    });
    Ok(())
}

impl State {
    pub(super) fn load_course(&mut self) {
        if !self.course.lessons.is_empty() || !self.setting.app {
            return;
        }
        let url = format!("{}lessons/index.json", self.host.base);
        wasm_bindgen_futures::spawn_local(async move {
            let index = browser::fetch_text(&url).await;
            update(|state| match index.map(|index| serde_json::from_str::<Value>(&index)) {
                Ok(Ok(Value::Object(lessons))) => state.course.lessons = lessons.into_iter().collect(),
                Ok(_) => state.screen.notice = Some(msg!("notice.unreadable")),
                Err(message) => state.screen.notice = Some(message),
            });
        });
    }

    pub(super) fn begin_lesson(&mut self, scenario: Scenario) {
        self.lesson =
            Some(Lesson { id: None, scenario, index: 0, chosen: None, acted: false, began_at: 0, shown_at: 0.0 });
        self.go_to_step(0);
    }

    /// Replays the earlier steps, so that a step is the same however it is reached.
    pub fn go_to_step(&mut self, index: usize) {
        let Some(lesson) = self.lesson.as_mut().filter(|lesson| index < lesson.steps().len()) else { return };
        let shown = lesson.scenario.presentation();
        self.run = Run::new(lesson.scenario.clone());
        self.run.seek(shown.start);
        self.screen.notice =
            lesson.steps()[..index].iter().find_map(|step| self.run.perform(step).err()).map(|error| error.message());
        let so_far = || lesson.steps()[..=index].iter().rev();
        self.screen.group = so_far().find_map(|step| step.group.clone()).or(shown.group.clone());
        (self.screen.panel, self.screen.dialog, self.player.lingering) =
            (so_far().find_map(|step| step.panel), None, None);
        (lesson.index, lesson.chosen, lesson.acted, lesson.began_at) = (index, None, false, self.run.now());
        lesson.shown_at = browser::now();
        if let Some(id) =
            lesson.id.as_ref().filter(|id| self.setting.app && lesson.is_last() && !finished().contains(id))
        {
            browser::remember("lessons", &[finished().join(" "), id.clone()].join(" "));
        }
    }

    /// The learner's own click counts if it is the action asked for. The lesson's spelling of it is what runs.
    pub(super) fn act_in_lesson(&mut self, action: &Value) -> bool {
        let Some(lesson) = &mut self.lesson else { return false };
        let wanted = lesson
            .step()
            .action
            .clone()
            .filter(|wanted| lesson.awaits_action() && !lesson.awaits_choice() && resembles(action, wanted));
        let Some(wanted) = wanted else {
            self.screen.notice = Some(msg!("lesson.not_now"));
            return false;
        };
        lesson.acted = true;
        self.screen.dialog = None;
        self.screen.notice = self.try_act(&wanted).err();
        true
    }

    /// Leaves the steps behind, and keeps the run.
    pub fn leave_lesson(&mut self) {
        let at = self.run.now();
        match self.free_scenario() {
            Some(scenario) => self.start(scenario, Some(at)),
            None => self.lesson = None,
        }
        self.player.playing = true;
        self.show_playground();
    }

    /// The scenario without a lesson's steps or its limits on the controls.
    pub fn free_scenario(&self) -> Option<Scenario> {
        let mut document = self.run.scenario().document().clone();
        (document["steps"], document["view"]) = (Value::Null, Value::Null);
        Scenario::from_document(&document).ok()
    }
}

/// The same action, on the same things, with no value that contradicts the wanted one.
fn resembles(done: &Value, wanted: &Value) -> bool {
    let agrees = |(kind, body): (&String, &Value)| {
        done.get(kind).is_some_and(|ours| {
            let same = |field: &str| body.get(field).is_none_or(|value| ours.get(field).is_none_or(|own| own == value));
            ["group", "name", "producer", "id", "commit", "key"].into_iter().all(same)
                && (kind != "configure_group"
                    || body.get("config").is_none_or(|config| ours.get("config") == Some(config)))
        })
    };
    wanted.as_object().into_iter().flatten().all(agrees)
}
