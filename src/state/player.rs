//! Moving the run's clock: playing frame by frame, and long seeks in slices that leave the page responsive.

use super::{Lesson, Page, State, quietly};
use crate::browser;
use gloo::render::{AnimationFrame, request_animation_frame};
use gloo::timers::callback::Timeout;
use js_sys::Function;
use offsetlab_sim::time::{MILLISECOND, Micros, SECOND};
use offsetlab_sim::view::{Event, Situation, Tone};
use serde_json::json;
use wasm_bindgen::JsValue;

/// Events between two looks at the clock.
pub const BATCH: u64 = 400;
/// All in milliseconds of real time.
pub const SLICE: f64 = 25.0;
const FRAME_BUDGET: f64 = 12.0;
const LONGEST_FRAME: f64 = 100.0;
const LINGER: f64 = 1300.0;
const SAVE_INTERVAL: f64 = 5000.0;
/// How often the page is redrawn while playing, for small and for large clusters. Only the dots move every frame.
const REDRAW_INTERVALS: [f64; 2] = [80.0, 400.0];
const LARGE: usize = 64;

pub struct Player {
    pub playing: bool,
    pub speed: f64,
    pub lingers: bool,
    /// The phase on show, and until when.
    pub lingering: Option<(Event, f64)>,
    pub seeking: Option<Seek>,
    /// Milliseconds by which the model has lately fallen short of the chosen speed.
    shortfall: f64,
    pub tallies: Vec<[u64; 2]>,
    waiting: Vec<Function>,
    frame: Option<AnimationFrame>,
    slice: Option<Timeout>,
    last_frame: Option<f64>,
    last_redraw: f64,
    last_save: f64,
}

#[derive(Clone, Copy)]
pub struct Seek {
    pub to: Micros,
    /// Stop at the next event instead, if there is one on the way.
    to_event: bool,
}

impl Default for Player {
    fn default() -> Self {
        Self {
            playing: !browser::prefers_stillness(),
            speed: 1.0,
            lingers: true,
            lingering: None,
            seeking: None,
            shortfall: 0.0,
            tallies: Vec::new(),
            waiting: Vec::new(),
            frame: None,
            slice: None,
            last_frame: None,
            last_redraw: 0.0,
            last_save: 0.0,
        }
    }
}

impl Player {
    pub fn is_behind(&self) -> bool {
        self.playing && self.shortfall > 300.0
    }
}

impl State {
    /// The time to play up to and how fast, if the clock should be running.
    fn course_to_play(&self) -> Option<(Micros, f64)> {
        let on_show =
            self.started && self.setting.visible && self.fault.is_none() && self.screen.page == Page::Playground;
        let course = match &self.lesson {
            Some(lesson) => lesson.playing_until(self.run.now())?,
            None => (offsetlab_sim::scenario::limits::DURATION, self.player.speed),
        };
        (on_show && self.player.seeking.is_none() && (self.player.playing || self.lesson.is_some())).then_some(course)
    }

    /// Asks for a frame or a slice if there is work for one. Otherwise nothing runs at all.
    pub(super) fn keep_going(&mut self) {
        if self.course_to_play().is_none() {
            (self.player.frame, self.player.last_frame) = (None, None);
        } else if self.player.frame.is_none() {
            self.player.frame = Some(request_animation_frame(|time| quietly(&mut |state| state.on_frame(time))));
        }
        if (self.player.seeking.is_some() || self.comparison.is_running()) && self.player.slice.is_none() {
            self.player.slice = Some(Timeout::new(0, || quietly(&mut State::on_slice)));
        }
    }

    fn on_slice(&mut self) {
        self.player.slice = None;
        if self.player.seeking.is_some() {
            self.work_on_seek()
        } else {
            self.comparison.work()
        }
        // Drawing after every slice would take as long as the seek itself.
        if self.player.seeking.is_some() && browser::now() - self.player.last_redraw < self.redraw_interval() {
            return self.keep_going();
        }
        self.player.last_redraw = browser::now();
        self.after_change();
    }

    fn redraw_interval(&self) -> f64 {
        REDRAW_INTERVALS[usize::from(self.run.partition_count() > LARGE)]
    }

    fn on_frame(&mut self, time: f64) {
        self.player.frame = None;
        let elapsed = (time - self.player.last_frame.replace(time).unwrap_or(time)).min(LONGEST_FRAME);
        let mut changed = self.player.lingering.take_if(|(_, until)| *until <= time).is_some();
        let waits = self.player.lingering.is_some() || self.lesson.as_ref().is_some_and(Lesson::is_being_read);
        if let Some((end, speed)) = self.course_to_play().filter(|_| !waits) {
            let step = (elapsed * speed).round() as Micros * MILLISECOND;
            let target = (self.run.now() + step).next_multiple_of(MILLISECOND).min(end);
            changed |= self.play_to(target, time) || self.run.now() == end;
            let missed = if changed { 0.0 } else { (target - self.run.now()) as f64 / 1000.0 / speed };
            self.player.shortfall = self.player.shortfall * 0.98 + missed;
            self.announce();
        }
        self.wires.move_dots(&self.run, self.group(), self.player.speed);
        if changed || (self.player.lingering.is_none() && time - self.player.last_redraw >= self.redraw_interval()) {
            self.player.last_redraw = time;
            self.redraw.emit(());
        }
        if time - self.player.last_save >= SAVE_INTERVAL {
            self.player.last_save = time;
            self.save();
        }
        self.keep_going();
    }

    /// Says whether it stopped to linger on a phase.
    fn play_to(&mut self, target: Micros, time: f64) -> bool {
        let (group, began) = (self.group(), browser::now());
        let lingers = self.player.lingers && self.player.speed <= 2.0 && self.run.partition_count() <= LARGE;
        let is_phase = |event: &Event| {
            lingers && event.tone == Tone::Phase && event.group.is_none_or(|theirs| Some(theirs) == group)
        };
        while self.run.now() < target && browser::now() - began < FRAME_BUDGET {
            if let Some(phase) = self.run.play_towards(target, BATCH, &is_phase) {
                // The log has it merged with the same step of other members.
                let merged = self.run.events().rfind(|event| event.message.key == phase.message.key).cloned();
                self.player.lingering = Some((merged.unwrap_or(phase), time + LINGER));
                return true;
            }
        }
        false
    }

    /// Tells the host page about rebalances and commits since it was last told.
    fn announce(&mut self) {
        let before = std::mem::replace(&mut self.player.tallies, self.run.tallies());
        for (group, now) in self.player.tallies.iter().enumerate() {
            for (index, kind) in ["rebalance", "commit"].into_iter().enumerate() {
                if now[index] > before.get(group).map_or(0, |tally| tally[index]) {
                    let time_ms = self.run.now() / MILLISECOND;
                    self.emit(
                        kind,
                        &json!({ "group": self.run.group_name(group), "time_ms": time_ms, "count": now[index] }),
                    );
                }
            }
        }
    }

    pub fn seek(&mut self, to: Micros) {
        self.begin_seek(Seek { to, to_event: false });
    }

    fn begin_seek(&mut self, seek: Seek) {
        (self.player.seeking, self.player.lingering) = (Some(seek), None);
        super::rescue::keep(self.run.scenario());
        self.work_on_seek();
    }

    fn work_on_seek(&mut self) {
        let Some(seek) = self.player.seeking else { return };
        let (group, began) = (self.group(), browser::now());
        while browser::now() - began < SLICE {
            let arrived = match seek.to_event {
                true => {
                    self.run.play_towards(seek.to, BATCH, &|event| is_step(event, group)).is_some()
                        || self.run.now() >= seek.to
                }
                false => self.run.work_towards(seek.to, BATCH),
            };
            if arrived {
                self.announce();
                return self.cancel_seek();
            }
        }
    }

    pub fn cancel_seek(&mut self) {
        self.player.seeking = None;
        self.player.waiting.drain(..).for_each(|resolve| drop(resolve.call0(&JsValue::NULL)));
    }

    pub fn when_settled(&mut self, resolve: Function) {
        self.player.waiting.push(resolve);
        if self.player.seeking.is_none() {
            self.cancel_seek();
        }
    }

    pub fn toggle_playing(&mut self) {
        self.player.playing = !self.player.playing;
        self.save();
    }

    /// Pauses just after an event.
    pub fn show_event(&mut self, event: &Event) {
        self.player.playing = false;
        self.seek(after(event));
    }

    pub fn step(&mut self, forwards: bool) {
        self.player.playing = false;
        if forwards {
            const LOOKAHEAD: Micros = 15 * SECOND;
            let waits_until = self.run.situation(self.group()).until.unwrap_or(0);
            return self.begin_seek(Seek { to: waits_until.max(self.run.now()) + LOOKAHEAD, to_event: true });
        }
        let earlier =
            self.run.events().filter(|event| is_step(event, self.group())).map(after).rfind(|&at| at < self.run.now());
        self.seek(earlier.unwrap_or(0));
    }

    /// Goes to the end of a wait: just before it when playing, so that what follows can be watched.
    pub fn skip_to(&mut self, until: Micros) {
        const RUN_UP: Micros = 150 * MILLISECOND;
        self.seek(if self.player.playing { until.saturating_sub(RUN_UP).max(self.run.now()) } else { until + 1 });
    }

    pub fn situation(&self) -> Situation {
        let just_now = |event: &&Event| {
            event.tone == Tone::Phase && is_step(event, self.group()) && after(event) == self.run.now()
        };
        let paused_on = || self.run.events().rev().take(50).find(just_now).filter(|_| !self.player.playing);
        match self.player.lingering.as_ref().map(|(event, _)| event).or_else(paused_on) {
            Some(event) => Situation { message: event.message.clone(), tone: Tone::Phase, until: None },
            None => self.run.situation(self.group()),
        }
    }
}

fn is_step(event: &Event, group: Option<usize>) -> bool {
    event.tone != Tone::Detail && event.group.is_none_or(|theirs| Some(theirs) == group)
}

fn after(event: &Event) -> Micros {
    event.at + 1
}
