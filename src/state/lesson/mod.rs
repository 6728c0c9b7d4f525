//! Walking through a lesson's steps.

#[cfg(test)]
mod tests;

use super::documents::Origin;
use super::{Panel, Size, State, Stored};
use offsetlab_sim::message::Message;
use offsetlab_sim::scenario::presentation::{LessonStep, Part};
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
    /// The one key of a presenter: gives the answer and takes the action, or else goes on.
    Forward,
    SkipTo(Micros),
    Leave,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Answer {
    Chosen(usize),
    /// Shown without anybody choosing.
    Given,
}

pub struct Lesson {
    pub id: Option<String>,
    pub(super) scenario: Scenario,
    pub index: usize,
    pub answer: Option<Answer>,
    pub acted: bool,
    /// What the learner should do instead of what they have just tried.
    pub refusal: Option<Message>,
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

    /// A field that holds from its step on.
    fn latest<'a, T>(&'a self, field: impl Fn(&'a LessonStep) -> Option<T>) -> Option<T> {
        self.steps()[..=self.index].iter().rev().find_map(field)
    }

    pub(super) fn show(&self) -> Option<&[Part]> {
        self.latest(|step| step.show.as_deref())
    }

    pub(super) fn panel(&self) -> Option<Part> {
        self.latest(|step| step.panel)
    }

    pub(super) fn assignors(&self) -> Option<&[&'static str]> {
        self.latest(|step| step.assignors.as_deref())
    }

    pub fn point(&self) -> Option<&str> {
        self.step().watch.as_deref().filter(|_| self.acted).or(self.step().point.as_deref())
    }

    /// Whether the learner takes the step's action in the diagram, and not with the card's button.
    pub fn points_at_control(&self) -> bool {
        let point = self.step().point.as_deref().unwrap_or_default();
        match point.split_once(':') {
            Some((kind, _)) => ["stop", "crash", "start", "assignor"].contains(&kind) || kind.ends_with("-broker"),
            None => ["add", "assignor", "rebalance", "partition", "key", "commit"].contains(&point),
        }
    }

    /// The step's action if it is due and `fits`, and otherwise what to do instead.
    fn due_action(&self, fits: impl Fn(&Entry) -> bool) -> Result<&Entry, Message> {
        match self.step().action.as_ref().filter(|_| !self.acted) {
            _ if self.awaits_choice() => Err(msg!("lesson.choose_first")),
            None => Err(msg!("lesson.go_on")),
            Some(action) if fits(action) => Ok(action),
            Some(_) if self.points_at_control() => Err(msg!("lesson.use_outlined")),
            Some(_) => Err(msg!("lesson.use_button")),
        }
    }

    pub fn is_last(&self) -> bool {
        self.index + 1 == self.steps().len()
    }

    pub fn awaits_action(&self) -> bool {
        self.step().action.is_some() && !self.acted
    }

    pub fn awaits_choice(&self) -> bool {
        !self.step().choices.is_empty() && self.answer.is_none()
    }

    /// A step that plays by itself first leaves a moment to read it.
    pub(super) fn is_being_read(&self, time: f64) -> bool {
        self.answer.is_none() && !self.acted && time - self.shown_at < READING_MS
    }

    pub fn playing_until(&self, now: Micros) -> Option<(Micros, f64)> {
        let until = self.step().until.filter(|&until| now < until && !self.awaits_action() && !self.awaits_choice())?;
        Some((until, (until.saturating_sub(self.began_at) as f64 / LONGEST_PLAY as f64).max(1.0)))
    }
}

impl State {
    pub(super) fn apply_to_lesson(&mut self, intent: LessonIntent) {
        let Some(lesson) = &mut self.lesson else { return };
        lesson.refusal = None;
        match intent {
            LessonIntent::GoTo(index) => self.go_to_step(index),
            LessonIntent::Choose(choice) => _ = lesson.answer.get_or_insert(Answer::Chosen(choice)),
            LessonIntent::Forward if lesson.awaits_choice() || lesson.awaits_action() => {
                lesson.answer.get_or_insert(Answer::Given);
                self.apply_to_lesson(LessonIntent::DoIt);
            }
            LessonIntent::Forward => {
                let next = lesson.index + 1;
                self.go_to_step(next);
            }
            LessonIntent::DoIt => {
                if let Some(action) = lesson.step().action.clone().filter(|_| !lesson.acted) {
                    self.act_in_lesson(&action);
                }
            }
            LessonIntent::SkipTo(time) => self.seek(time),
            LessonIntent::Leave => self.leave_lesson(),
        }
    }

    /// Whether a part of the stage is on show.
    pub fn shows(&self, part: Part) -> bool {
        let Some(lesson) = &self.lesson else { return part != Part::Queue || self.run.scenario().presentation().queue };
        let lists = |step: &LessonStep| step.show.as_ref().is_some_and(|show| show.contains(&part));
        // Where there is room, the parts of the stage stay put.
        let stays = match part {
            Part::Scene => true,
            Part::Group | Part::Code => lesson.steps()[..=lesson.index].iter().any(lists),
            _ => false,
        };
        lesson.show().unwrap_or(&[Part::Scene, Part::Group, Part::Neighbours]).contains(&part)
            || (stays && self.size() != Size::Narrow)
            || lesson.point() == Some(part.name())
    }

    pub(super) fn begin_lesson(&mut self, scenario: Scenario) {
        self.lesson = Some(Lesson {
            id: None,
            scenario,
            index: 0,
            answer: None,
            acted: false,
            refusal: None,
            began_at: 0,
            shown_at: 0.0,
        });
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
        lesson.index = index;
        self.screen.group = lesson.latest(|step| step.group.clone()).or(shown.group.clone());
        self.screen.panel = lesson.panel().and_then(Panel::of);
        self.screen.scene = lesson.latest(|step| step.scene);
        self.screen.dialog = None;
        self.player.clear_air();
        self.player.flown_to = self.run.now();
        self.player.seeking = None;
        self.working.forget();
        lesson.answer = None;
        lesson.acted = false;
        lesson.refusal = None;
        lesson.began_at = self.run.now();
        lesson.shown_at = (self.surroundings.now)();
        let replays = lesson.point() == Some("working") && self.player.playing;
        if let Some(id) = lesson.id.clone().filter(|_| self.host.app && lesson.is_last()) {
            let mut finished = self.finished_lessons();
            if !finished.contains(&id) {
                finished.push(id);
                self.remember(Stored::Lessons, &finished.join(" "));
            }
        }
        self.forget_protocol();
        if replays {
            self.refresh_working();
            self.working.replay(self.now());
        }
    }

    /// The learner's own click counts if it is the action asked for. The lesson's spelling of it is what runs.
    pub(super) fn act_in_lesson(&mut self, action: &Entry) -> bool {
        let Some(lesson) = &mut self.lesson else { return false };
        let wanted = match (lesson.due_action(|wanted| resembles(action, wanted)), lesson.due_action(sends_key)) {
            (Ok(wanted), _) => wanted.clone(),
            (Err(refusal), sending) => {
                let key =
                    sending.ok().filter(|_| sends_key(action)).and_then(|wanted| wanted.get(Field::Key)?.as_str());
                lesson.refusal = Some(key.map_or(refusal, |key| msg!("lesson.other_key", key = key)));
                return false;
            }
        };
        lesson.refusal = None;
        lesson.acted = true;
        self.screen.dialog = None;
        self.screen.notice = self.try_act(&wanted.to_json()).err();
        true
    }

    /// The form that sends a key opens only when the lesson would take what it sends.
    pub(super) fn lesson_lets_send(&mut self) -> bool {
        let Some(lesson) = &mut self.lesson else { return true };
        lesson.refusal = lesson.due_action(sends_key).err();
        lesson.refusal.is_none()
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

fn sends_key(entry: &Entry) -> bool {
    entry.action() == Action::Produce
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
