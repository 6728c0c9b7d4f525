//! The `loop` attribute: playing a stretch, resting on its end, and cutting back to its start.

use crate::state::{Effect, State};
use offsetlab_sim::Run;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::{Micros, SECOND};
use std::ops::Range;

/// In milliseconds of real time: on the last moment, and on the first while the picture fades in.
const REST: f64 = 2000.0;
const RETURN: f64 = 500.0;
/// How far a loop that the scenario does not define runs past its duration, so that its last entry has an outcome.
const AFTERMATH: Micros = 10 * SECOND;

#[derive(Default)]
pub(super) struct Looping {
    turn: Turn,
    /// The run as it first stood at the stretch's start. Acting in a run's past drops the entries that it has seen
    /// since, so each round is played by one that has seen none.
    outset: Option<Run>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Turn {
    #[default]
    Playing,
    /// Until this time on the page's clock.
    Resting(f64),
    /// The same, once the seek back is over.
    Returning(Option<f64>),
    /// The reader has acted, and the run plays on to show what comes of it.
    Released,
}

impl State {
    /// What the element asks to have repeated.
    pub fn stretch(&self) -> Option<Range<Micros>> {
        let scenario = self.run.scenario();
        let view = self.run.scenario().presentation();
        let whole = || view.start..(scenario.duration().max(view.start) + AFTERMATH).min(limits::DURATION);
        (self.host.loops && !self.host.app && self.lesson.is_none()).then(|| view.repeat.clone().unwrap_or_else(whole))
    }

    /// The same, unless an action or a seek beyond its end has left it.
    pub fn stretch_in_play(&self) -> Option<Range<Micros>> {
        self.stretch().filter(|stretch| self.figure.looping.turn != Turn::Released && self.run.now() <= stretch.end)
    }

    /// Whether the picture has just been cut back to the start, so that nothing must be seen to travel.
    pub fn is_returning(&self) -> bool {
        matches!(self.figure.looping.turn, Turn::Returning(_)) && self.stretch().is_some()
    }

    /// Goes to where a loop opens, if there is one. A figure that is to stay still opens on the end,
    /// where the marks tell what has happened.
    pub(in crate::state) fn open_loop(&mut self) {
        let Some(stretch) = self.stretch() else { return };
        let is_still = self.surroundings.prefers_stillness && !self.player.playing;
        self.seek(if is_still { stretch.end } else { stretch.start });
        self.figure.looping.turn = if is_still { Turn::Resting(0.0) } else { Turn::Playing };
    }

    pub(in crate::state) fn release_loop(&mut self) {
        self.figure.looping.turn = Turn::Released;
    }

    pub(in crate::state) fn rejoin_loop(&mut self) {
        self.figure.looping.turn = Turn::Playing;
    }

    /// Says whether the clock has to wait in this frame.
    pub(in crate::state) fn turn_loop(&mut self, time: f64) -> bool {
        let Some(stretch) = self.stretch_in_play() else { return false };
        let looping = &mut self.figure.looping;
        let now = self.run.now();
        match looping.turn {
            Turn::Returning(None) => looping.turn = Turn::Returning(Some(time + RETURN)),
            Turn::Returning(Some(until)) | Turn::Resting(until) if time < until => {}
            Turn::Resting(_) => self.return_to_start(stretch.start),
            _ if now == stretch.end => looping.turn = Turn::Resting(time + REST),
            _ => {
                looping.turn = Turn::Playing;
                if now == stretch.start && now == self.run.frontier() {
                    looping.outset = Some(self.run.clone());
                }
                return false;
            }
        }
        true
    }

    fn return_to_start(&mut self, start: Micros) {
        let is_current = |outset: &Run| outset.scenario().text() == self.run.scenario().text();
        if let Some(outset) = self.figure.looping.outset.take().filter(is_current) {
            self.run = outset;
            self.working.forget();
            self.forget_protocol();
        }
        self.seek(start);
        self.figure.looping.turn = Turn::Returning(None);
        self.effects.push(Effect::Redraw);
    }
}
