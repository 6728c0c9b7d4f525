//! The rebalance that the Assignment scene shows, and how far its working has got.

use super::lesson::Lesson;
use super::{Effect, Page, State};
use offsetlab_scene::assignment;
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::view::{Assignor, Owners, Picture, Rebalance};
use std::rc::Rc;

/// In milliseconds. A long working takes several steps at a time, so that it is over in about `LONGEST_REPLAY`.
const STEP_TIME: f64 = 1000.0;
const SHORTEST_STEP_TIME: f64 = 250.0;
const LONGEST_REPLAY: f64 = 14_000.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WorkingIntent {
    /// The group's rebalance with this index.
    Pick(usize),
    /// Opens the scene on the latest.
    Explain,
    Replay,
    Step,
    Finish,
}

#[derive(Default)]
pub struct Working {
    /// None follows the latest.
    picked: Option<usize>,
    /// Worked out only while the scene is on show.
    pub shown: Option<Rc<Rebalance>>,
    pub index: usize,
    pub count: usize,
    /// How many steps have been taken, or None for all.
    pub step: Option<usize>,
    /// When a replay takes its next step, on the page's clock.
    next_step_at: Option<f64>,
}

impl Working {
    pub fn is_replaying(&self) -> bool {
        self.next_step_at.is_some()
    }

    pub fn steps(&self) -> usize {
        self.shown.as_deref().map_or(0, assignment::steps)
    }

    /// Who holds what now. Only the latest rebalance's target is still being reached.
    pub fn current_owners(&self, picture: &Picture) -> Option<Owners> {
        let owners = picture.partitions().filter_map(|(_, view)| Some((view.part, view.owner?.id)));
        (self.index + 1 == self.count).then(|| owners.collect())
    }

    /// After the run's past has changed, a rebalance at the same time may be another one.
    pub(super) fn forget(&mut self) {
        *self = Self::default();
    }

    pub(super) fn replay(&mut self, now: f64) {
        self.step = Some(0);
        self.next_step_at = Some(now + STEP_TIME);
    }

    fn finish(&mut self) {
        self.step = None;
        self.next_step_at = None;
    }

    fn advance(&mut self, steps: usize) {
        self.step = Some(self.step.unwrap_or(0) + steps);
        if self.step > Some(self.steps()) {
            self.finish();
        }
    }
}

/// As a scenario's `assignors` has it.
fn name_of(assignor: Assignor) -> &'static str {
    if assignor.is_server_side() { "kip-848" } else { assignor.name() }
}

impl State {
    pub(super) fn apply_to_working(&mut self, intent: WorkingIntent) {
        match intent {
            WorkingIntent::Pick(index) => self.working.picked = (index + 1 < self.working.count).then_some(index),
            WorkingIntent::Explain => {
                self.screen.scene = Some(Scene::Assignment);
                self.working.forget();
            }
            WorkingIntent::Replay => self.working.replay(self.now()),
            WorkingIntent::Step => {
                self.working.next_step_at = None;
                self.working.advance(1);
            }
            WorkingIntent::Finish => self.working.finish(),
        }
    }

    pub(super) fn refresh_working(&mut self) {
        let is_watched = self.scene() == Scene::Assignment && self.screen.page == Page::Playground;
        let Some(group) = self.group().filter(|_| is_watched) else { return self.working.forget() };
        // The rebalances that a long seek passes would each be worked out for nothing.
        if self.player.seeking.is_some() {
            return;
        }
        let all = self.run.rebalances(group);
        let working = &mut self.working;
        working.count = all.len();
        working.picked.take_if(|picked| *picked + 1 >= all.len());
        working.index = working.picked.unwrap_or(all.len().saturating_sub(1));
        if working.shown.as_ref().map(|shown| &shown.id) != all.get(working.index) {
            working.shown = self.run.rebalance(group, working.index).map(|mut rebalance| {
                if let Some(chosen) = self.lesson.as_ref().and_then(Lesson::assignors) {
                    rebalance.workings.retain(|working| working.in_use || chosen.contains(&name_of(working.assignor)));
                }
                Rc::new(rebalance)
            });
            working.finish();
        }
    }

    pub(super) fn replay_working(&mut self, time: f64) {
        if self.working.next_step_at.is_some_and(|next| next <= time) {
            let each = (LONGEST_REPLAY / self.working.steps().max(1) as f64).min(STEP_TIME);
            self.working.next_step_at = Some(time + each.max(SHORTEST_STEP_TIME));
            self.working.advance((SHORTEST_STEP_TIME / each).ceil() as usize);
            self.effects.push(Effect::Redraw);
        }
    }
}
