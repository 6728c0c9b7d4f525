//! Walking through a lesson's steps.

use super::runs::Origin;
use super::{Panel, State, Stored};
use offsetlab_sim::scenario::presentation::LessonStep;
use offsetlab_sim::scenario::{Action, Entry, Field};
use offsetlab_sim::time::{Micros, SECOND};
use offsetlab_sim::{Run, Scenario, msg, spelling};
use serde_json::Value;

/// However long a step lasts for Kafka, it is played in about this time.
const LONGEST_PLAY: Micros = 6 * SECOND;
const READING_MS: f64 = 2000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LessonIntent {
    GoTo(usize),
    Choose(usize),
    /// Takes the step's action for the learner.
    DoIt,
    SkipTo(Micros),
    Leave,
}

pub struct Lesson {
    pub id: Option<String>,
    pub(super) scenario: Scenario,
    pub index: usize,
    pub chosen: Option<usize>,
    pub acted: bool,
    began_at: Micros,
    /// On the page's clock.
    shown_at: f64,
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
    pub(super) fn is_being_read(&self, time: f64) -> bool {
        self.chosen.is_none() && !self.acted && time - self.shown_at < READING_MS
    }

    pub fn playing_until(&self, now: Micros) -> Option<(Micros, f64)> {
        let until = self.step().until.filter(|&until| now < until && !self.awaits_action() && !self.awaits_choice())?;
        Some((until, (until.saturating_sub(self.began_at) as f64 / LONGEST_PLAY as f64).max(1.0)))
    }
}

impl State {
    pub(super) fn apply_to_lesson(&mut self, intent: LessonIntent) {
        let Some(lesson) = &mut self.lesson else { return };
        match intent {
            LessonIntent::GoTo(index) => self.go_to_step(index),
            LessonIntent::Choose(choice) => _ = lesson.chosen.get_or_insert(choice),
            LessonIntent::DoIt => {
                if let Some(action) = lesson.step().action.clone() {
                    self.act_in_lesson(&action);
                }
            }
            LessonIntent::SkipTo(time) => self.seek(time),
            LessonIntent::Leave => self.leave_lesson(),
        }
    }

    pub(super) fn begin_lesson(&mut self, scenario: Scenario) {
        self.lesson =
            Some(Lesson { id: None, scenario, index: 0, chosen: None, acted: false, began_at: 0, shown_at: 0.0 });
        // In a figure it is for the host page to say.
        self.player.playing |= self.is_page();
        self.go_to_step(0);
    }

    /// Replays the earlier steps, so that a step is the same however it is reached.
    pub(super) fn go_to_step(&mut self, index: usize) {
        let Some(lesson) = self.lesson.as_mut().filter(|lesson| index < lesson.steps().len()) else { return };
        let shown = lesson.scenario.presentation();
        self.run = Run::new(lesson.scenario.clone());
        self.run.seek(shown.start);
        self.screen.notice =
            lesson.steps()[..index].iter().find_map(|step| self.run.perform(step).err()).map(|error| error.message());
        let so_far = || lesson.steps()[..=index].iter().rev();
        self.screen.group = so_far().find_map(|step| step.group.clone()).or(shown.group.clone());
        self.screen.panel = so_far().find_map(|step| step.panel).and_then(Panel::named);
        self.screen.dialog = None;
        self.player.lingering = None;
        self.player.seeking = None;
        self.working.forget();
        lesson.index = index;
        lesson.chosen = None;
        lesson.acted = false;
        lesson.began_at = self.run.now();
        lesson.shown_at = (self.surroundings.now)();
        if let Some(id) = lesson.id.clone().filter(|_| self.host.app && lesson.is_last()) {
            let mut finished = self.finished_lessons();
            if !finished.contains(&id) {
                finished.push(id);
                self.remember(Stored::Lessons, &finished.join(" "));
            }
        }
    }

    /// The learner's own click counts if it is the action asked for. The lesson's spelling of it is what runs.
    pub(super) fn act_in_lesson(&mut self, action: &Entry) -> bool {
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
        self.screen.notice = self.try_act(&wanted.to_json()).err();
        true
    }

    /// Leaves the steps behind, and keeps the run.
    fn leave_lesson(&mut self) {
        let Some(lesson) = &self.lesson else { return };
        let (Some(original), Some(reached)) = (freed(&lesson.scenario), freed(self.run.scenario())) else { return };
        self.put_away();
        self.start(reached, Some(self.run.now()));
        self.run.set_original(&original);
        self.player.playing = true;
        self.file_as(Origin::Lesson);
        self.show_playground();
    }
}

/// The scenario without a lesson's steps or its limits on the controls.
fn freed(scenario: &Scenario) -> Option<Scenario> {
    let mut document = scenario.document().clone();
    document["steps"] = Value::Null;
    document["view"] = Value::Null;
    Scenario::from_document(&document).ok()
}

/// The same action, on the same things, with no value that contradicts the wanted one.
fn resembles(done: &Entry, wanted: &Entry) -> bool {
    let agrees = |field| {
        done.get(field).zip(wanted.get(field)).is_none_or(|(ours, theirs)| {
            let is_respelt = || Some(spelling::position(theirs.as_str()?, &[ours.as_str()?]).is_some());
            ours == theirs || (field == Field::Commit && is_respelt() == Some(true))
        })
    };
    let same_keys = wanted.get(Field::Config).is_none_or(|config| done.get(Field::Config) == Some(config));
    done.action() == wanted.action()
        && [Field::Group, Field::Name, Field::Producer, Field::Id, Field::Commit, Field::Key].into_iter().all(agrees)
        && (wanted.action() != Action::ConfigureGroup || same_keys)
}
