//! The stretch of messages that the Protocol scene shows, and the line that has been chosen in it.

use super::exports::as_mermaid;
use super::player::{BATCH, SLICE, is_step};
use super::{Dialog, Effect, Export, Page, Size, State, Switch};
use offsetlab_scene::protocol::{LineKey, Script};
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::{Micros, SECOND};
use offsetlab_sim::view::protocol::Folding;
use offsetlab_sim::view::{GroupId, Replay, Stretch};
use std::rc::Rc;

const MOST_LINES: usize = 160;
/// A stretch holds a few rebalances of a small group, and at least one of a large group.
const LEAST_ENTRIES: usize = 1500;
const MOST_ENTRIES: usize = 20_000;
const ENTRIES_A_MEMBER: usize = 40;
const LESSON_RUN_UP: Micros = 3 * SECOND;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ProtocolIntent {
    /// Goes to a line's moment, and opens its details.
    Choose(LineKey),
    Earlier,
    Later,
    Copy,
}

/// What a script was made for.
#[derive(Clone, Copy, PartialEq)]
struct Terms {
    group: GroupId,
    folding: Folding,
    lanes: usize,
}

#[derive(Default)]
pub struct Protocol {
    /// Made only while the scene is on show.
    pub script: Option<Rc<Script>>,
    /// With a script that has it, since the one on show may move on.
    pub chosen: Option<(Rc<Script>, usize)>,
    terms: Option<Terms>,
    /// For a stretch whose messages are no longer kept.
    replay: Option<Replay>,
}

impl Protocol {
    pub fn is_replaying(&self) -> bool {
        self.replay.is_some()
    }

    pub fn chosen_key(&self) -> Option<LineKey> {
        self.chosen.as_ref().map(|(script, index)| script.lines[*index].key)
    }
}

impl State {
    /// For when the scene is closed, or the run's past has changed.
    pub(super) fn forget_protocol(&mut self) {
        self.protocol = Protocol::default();
        self.screen.dialog.take_if(|dialog| *dialog == Dialog::Message);
    }

    pub(super) fn apply_to_protocol(&mut self, intent: ProtocolIntent) {
        let Some(script) = self.protocol.script.clone() else { return };
        match intent {
            ProtocolIntent::Choose(key) => {
                let Some(index) = script.find(key) else { return };
                if self.has_playback() {
                    self.pause_at(script.lines[index].moment());
                }
                self.protocol.chosen = Some((script, index));
                self.open_dialog(Dialog::Message);
            }
            ProtocolIntent::Earlier => {
                // With routine folded away, the stretch just before may have nothing else in it.
                let steps = self.run.events().filter(|event| is_step(event, self.group()));
                let step = steps.map(|event| event.at + 1).rfind(|&after| after < script.span.start);
                let step = step.filter(|_| !self.is_on(Switch::Routine) && script.lines.len() < MOST_LINES / 2);
                self.pause_at(step.unwrap_or(script.span.start.saturating_sub(1)));
            }
            ProtocolIntent::Later => self.pause_at(script.span.end),
            ProtocolIntent::Copy => {
                if self.is_on(Switch::HideNames) {
                    return self.export(Export::Mermaid);
                }
                self.effects.push(Effect::Copy(as_mermaid(script.sequence.clone(), &script.span)));
            }
        }
    }

    pub(super) fn refresh_protocol(&mut self) {
        let is_watched = self.scene() == Scene::Protocol && self.screen.page == Page::Playground;
        let Some(group) = self.group().filter(|_| is_watched) else { return self.forget_protocol() };
        if self.screen.dialog != Some(Dialog::Message) {
            self.protocol.chosen = None;
        }
        let folding = if self.is_on(Switch::Routine) { Folding::Nothing } else { Folding::Routine };
        let terms = Terms { group, folding, lanes: if self.size() == Size::Narrow { 4 } else { 6 } };
        if self.protocol.terms.is_some_and(|before| before != terms) {
            self.forget_protocol();
        }
        self.protocol.terms = Some(terms);
        let covers = |script: &Rc<Script>| script.span.contains(&self.run.now());
        if self.player.seeking.is_some() || self.protocol.is_replaying() || self.protocol.script.iter().any(covers) {
            return;
        }
        let entries = (self.run.consumer_count(group) * ENTRIES_A_MEMBER).clamp(LEAST_ENTRIES, MOST_ENTRIES);
        let mut span = self.run.span_of(group, entries);
        if self.lesson.is_some() {
            // How the group came to be is no part of the story, but its latest heartbeats are.
            let start = self.run.scenario().presentation().start.min(self.run.now());
            span.start = span.start.max(start.saturating_sub(LESSON_RUN_UP));
        }
        match span.start >= self.run.trace_kept_from() {
            true => self.show_stretch(&self.run.kept_stretch(group, span.start, span.end)),
            false => self.protocol.replay = Some(self.run.replay(group, span.start, span.end)),
        }
    }

    pub(super) fn work_on_protocol(&mut self) {
        let Some(mut replay) = self.protocol.replay.take() else { return };
        let began = self.now();
        while self.now() - began < SLICE {
            if replay.work(BATCH) {
                return self.show_stretch(replay.stretch());
            }
        }
        self.protocol.replay = Some(replay);
    }

    fn show_stretch(&mut self, stretch: &Stretch) {
        let Some(Terms { folding, lanes, .. }) = self.protocol.terms else { return };
        let script = Rc::new(Script::around(self.run.sequence(stretch, folding), lanes, self.run.now(), MOST_LINES));
        if let Some(index) = self.protocol.chosen_key().and_then(|key| script.find(key)) {
            self.protocol.chosen = Some((script.clone(), index));
        }
        self.protocol.script = Some(script);
    }
}
