//! Moving the run's clock: playing frame by frame, and long seeks in slices that leave the page responsive.

use super::post::Post;
use super::{Effect, Page, Panel, Place, State, Switch, WorkingIntent};
use offsetlab_sim::message::Arg;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::{MILLISECOND, Micros, SECOND};
use offsetlab_sim::view::{Event, Flow, FlowKind, GroupId, Situation, Tone};
use offsetlab_sim::{Run, msg};
use serde_json::json;

/// Events between two looks at the clock.
pub(super) const BATCH: u64 = 400;
/// All in milliseconds of real time.
pub(super) const SLICE: f64 = 25.0;
const FRAME_BUDGET: f64 = 12.0;
const LONGEST_FRAME: f64 = 100.0;
/// The most playing time that later frames make up for. Work comes in lumps, above all at a `resolution`.
const MOST_OWED: f64 = 1000.0;
const BRIEF_SEEK: f64 = 700.0;
const LINGER: f64 = 1300.0;
const FLIGHT: f64 = 500.0;
const KEEPING_INTERVAL: f64 = 5000.0;
/// A redraw says where things are, and the browser moves them there in the frames between.
const REDRAW_INTERVAL: f64 = 100.0;
const LARGE_REDRAW_INTERVAL: f64 = 400.0;
/// In partitions.
const LARGE: usize = 64;
const MOST_DEPARTURES: usize = 12;
/// How far beyond any wait to look for the next event: at least, and at most if `BRIEF_SEEK` allows.
const LEAST_LOOKAHEAD: Micros = 15 * SECOND;
const MOST_LOOKAHEAD: Micros = 600 * SECOND;

#[derive(Default)]
pub struct Player {
    pub playing: bool,
    pub speed: f64,
    pub seeking: Option<Seek>,
    /// A copy of the run that looks for the next event, so that finding none leaves the timeline as it was.
    scout: Option<Box<Run>>,
    pub(super) lingers: bool,
    /// The phase on show, and until when.
    pub(super) lingering: Option<(Event, f64)>,
    /// The dots on the links, and when each set out.
    flights: Vec<(Flow, f64)>,
    pub post: Post,
    pub(super) flown_to: Micros,
    /// Milliseconds of playing that earlier frames had no time for.
    owed: f64,
    /// Milliseconds by which the model has lately fallen short of the chosen speed.
    shortfall: f64,
    tallies: Vec<[u64; 2]>,
    /// The host page is not told of what the seek under way passes, since that is being played again.
    pub(super) is_hushed: bool,
    last_frame: f64,
    last_redraw: f64,
    last_kept: f64,
}

#[derive(Clone, Copy)]
pub struct Seek {
    pub to: Micros,
    /// A later time to visit first, so that the timeline reaches it.
    pub(super) via: Option<Micros>,
    /// The scout is still looking for where to go, at least as far as `to`.
    to_event: bool,
    began: f64,
}

impl Player {
    pub(super) fn new(playing: bool) -> Self {
        Self { playing, speed: 1.0, lingers: true, ..Self::default() }
    }

    pub(super) fn begin(&mut self, speed: f64) {
        *self = Self { speed, lingers: self.lingers, ..Self::new(self.playing) };
    }

    /// Whether it is time to keep a run that only the clock is moving.
    pub(super) fn is_keeping_due(&mut self, time: f64) -> bool {
        let is_due = time - self.last_kept >= KEEPING_INTERVAL;
        if is_due {
            self.last_kept = time;
        }
        is_due
    }

    /// For when the clock jumps, and what was on its way belongs to another time.
    pub(super) fn clear_air(&mut self) {
        self.owed = 0.0;
        self.lingering = None;
        self.flights.clear();
        self.post.trips.clear();
    }

    /// Whether it would linger on phases at this speed, if asked to.
    pub fn can_linger_at(speed: f64) -> bool {
        speed <= 2.0
    }

    pub fn is_behind(&self) -> bool {
        self.playing && self.shortfall > 300.0
    }

    pub fn flows(&self) -> Vec<Flow> {
        self.flights.iter().map(|flight| flight.0).collect()
    }
}

impl State {
    fn is_on_show(&self) -> bool {
        self.started && self.host.visible && self.fault.is_none() && self.screen.page == Page::Playground
    }

    /// The time to play up to and how fast, if the clock should be running.
    fn course_to_play(&self) -> Option<(Micros, f64)> {
        match &self.lesson {
            _ if !self.is_settled() || !self.player.playing => None,
            Some(lesson) => lesson.playing_until(self.run.now()),
            None => Some((self.stretch_in_play().map_or(limits::DURATION, |stretch| stretch.end), self.player.speed)),
        }
    }

    /// Without work for a frame or a slice, nothing runs at all.
    pub fn wants_frame(&self) -> bool {
        self.is_on_show() && (self.course_to_play().is_some() || self.working.is_replaying())
    }

    pub fn wants_slice(&self) -> bool {
        self.player.seeking.is_some()
            || self.protocol.is_replaying()
            || self.comparing.wants_slice()
            || !self.exports.is_empty()
            || self.has_figure_work()
            || self.figure_file.percent().is_some()
    }

    fn is_redraw_due(&self, time: f64) -> bool {
        let interval = if self.run.partition_count() > LARGE { LARGE_REDRAW_INTERVAL } else { REDRAW_INTERVAL };
        time - self.player.last_redraw >= interval
    }

    fn redraw(&mut self, time: f64) {
        self.player.last_redraw = time;
        self.effects.push(Effect::Redraw);
    }

    pub(super) fn on_slice(&mut self) {
        match self.player.seeking {
            Some(seek) if seek.to_event => self.scout(seek),
            Some(seek) => self.work_on(seek),
            None if !self.exports.is_empty() => self.work_on_export(),
            None if self.figure_file.percent().is_some() => self.work_on_figure_file(),
            None if self.protocol.is_replaying() => self.work_on_protocol(),
            None if self.comparing.wants_slice() => self.work_on_comparison(),
            None => {}
        }
        if self.player.seeking.is_none() {
            self.work_on_figure();
        }
        // Drawing after every slice would take as long as the seek itself.
        if self.player.seeking.is_none() || self.is_redraw_due(self.now()) {
            self.redraw(self.now());
        }
    }

    pub(super) fn on_frame(&mut self, time: f64) {
        let elapsed = (time - std::mem::replace(&mut self.player.last_frame, time)).min(LONGEST_FRAME);
        self.replay_working(time);
        let Some((end, speed)) = self.course_to_play() else { return };
        self.player.lingering.take_if(|(_, until)| *until <= time);
        if self.player.lingering.is_some() || self.lesson.as_ref().is_some_and(|lesson| lesson.is_being_read(time)) {
            return;
        }
        if self.turn_loop(time) {
            return;
        }
        let step = ((elapsed + self.player.owed) * speed).round() as Micros * MILLISECOND;
        let target = (self.run.now() + step).next_multiple_of(MILLISECOND).min(end);
        self.play_to(target, time);
        self.keep_in_step(self.now() + FRAME_BUDGET);
        let has_stopped = self.player.lingering.is_some() || self.run.now() == end;
        let missed = if has_stopped { 0.0 } else { (target - self.run.now()) as f64 / 1000.0 / speed };
        self.player.owed = missed.min(MOST_OWED);
        self.player.shortfall = self.player.shortfall * 0.98 + missed - self.player.owed;
        self.announce();
        if has_stopped || self.is_redraw_due(time) {
            self.launch_dots(time, speed);
            self.redraw(time);
        }
    }

    /// Stops early to linger on a phase.
    fn play_to(&mut self, target: Micros, time: f64) {
        let (group, began) = (self.group(), self.now());
        let lingers =
            self.player.lingers && Player::can_linger_at(self.player.speed) && self.run.partition_count() <= LARGE;
        let is_phase = |event: &Event| lingers && event.tone == Tone::Phase && is_step(event, group);
        while self.run.now() < target && self.now() - began < FRAME_BUDGET {
            if let Some(phase) = self.run.play_towards(target, BATCH, &is_phase) {
                // The log has it merged with the same step of other members.
                let merged = self.run.events().rfind(|event| event.message.key == phase.message.key).cloned();
                self.player.lingering = Some((merged.unwrap_or(phase), time + LINGER));
                return;
            }
        }
    }

    fn launch_dots(&mut self, time: f64, speed: f64) {
        let window = self.run.now().saturating_sub(std::mem::replace(&mut self.player.flown_to, self.run.now()));
        self.player.flights.retain(|(_, left_at)| time - left_at < FLIGHT);
        if speed > 20.0 || self.run.partition_count() > LARGE {
            return;
        }
        let letters = self.group().map(|group| self.run.letters(group, window.min(2 * SECOND)));
        self.player.post.send(&letters.unwrap_or_default(), time);
        let shows_acks = self.is_on(Switch::Acknowledgements) || matches!(self.panel(), Some((_, Panel::Brokers)));
        let parts: Vec<_> = self.run.parts().collect();
        let flows = self.run.flows(self.group(), &parts, window.min(2 * SECOND)).into_iter();
        let flows = flows.filter(|flow| shows_acks || !matches!(flow.kind, FlowKind::Ack { .. }));
        self.player.flights.extend(flows.take(MOST_DEPARTURES).map(|flow| (flow, time)));
    }

    /// Tells the host page about rebalances and commits since it was last told.
    fn announce(&mut self) {
        let before = std::mem::replace(&mut self.player.tallies, self.run.tallies());
        if std::mem::take(&mut self.player.is_hushed) {
            return;
        }
        for (group, now) in self.player.tallies.iter().enumerate() {
            for (index, kind) in ["rebalance", "commit"].into_iter().enumerate() {
                if now[index] > before.get(group).map_or(0, |tally| tally[index]) {
                    let (group, time_ms) = (self.run.group_name(group.into()), self.run.now() / MILLISECOND);
                    let detail = json!({ "group": group, "time_ms": time_ms, "count": now[index] });
                    self.effects.push(Effect::Emit(kind, detail));
                }
            }
        }
    }

    /// The slices that follow do the work.
    pub(super) fn seek(&mut self, to: Micros) {
        self.seek_via(to, to);
    }

    pub(super) fn seek_via(&mut self, via: Micros, to: Micros) {
        self.begin_seek(Seek { to, via: (via > to).then_some(via), to_event: false, began: self.now() });
    }

    /// The first picture waits for such a seek, rather than show a moment on the way and then jump.
    pub(super) fn is_seeking_briefly(&self) -> bool {
        self.player.seeking.is_some_and(|seek| self.now() - seek.began < BRIEF_SEEK)
    }

    /// Where the run is, or is on its way to.
    pub(super) fn destined_time(&self) -> Micros {
        self.player.seeking.filter(|seek| !seek.to_event).map_or(self.run.now(), |seek| seek.to)
    }

    fn begin_seek(&mut self, seek: Seek) {
        self.player.seeking = Some(seek);
        self.player.scout = seek.to_event.then(|| Box::new(self.run.scout()));
        self.screen.reply.take_if(|reply| reply.0 == Place::Playback);
        self.rejoin_loop();
        self.player.clear_air();
    }

    fn scout(&mut self, seek: Seek) {
        let (group, began) = (self.group(), self.now());
        let mut scout = self.player.scout.take().expect("it sets out with the seek");
        let end = seek.to.max(self.run.now() + MOST_LOOKAHEAD).min(limits::DURATION);
        while self.now() - began < SLICE {
            if scout.play_towards(end, BATCH, &|event| is_step(event, group)).is_some() {
                self.seek(scout.now());
                return self.on_slice();
            }
            let is_enough = scout.now() >= end || (scout.now() >= seek.to && !self.is_seeking_briefly());
            if is_enough && !scout.is_inside_instant() {
                let quiet = Arg::Duration((scout.now() - self.run.now()) / SECOND * SECOND);
                self.screen.reply = Some((Place::Playback, msg!("play.no_event", time = quiet)));
                self.player.seeking = None;
                return;
            }
        }
        self.player.scout = Some(scout);
    }

    fn work_on(&mut self, mut seek: Seek) {
        let began = self.now();
        while self.now() - began < SLICE {
            if let Some(via) = seek.via {
                seek.via = (!self.run.work_towards(via, BATCH)).then_some(via);
                self.player.seeking = Some(seek);
                continue;
            }
            if self.run.work_towards(seek.to, BATCH) {
                self.player.seeking = None;
                self.player.flown_to = self.run.now();
                return self.announce();
            }
        }
    }

    pub(super) fn set_playing(&mut self, playing: bool) {
        self.player.playing = playing;
        self.screen.reply.take_if(|reply| reply.0 == Place::Playback);
        self.player.owed = 0.0;
        if !playing && self.lesson.is_some() {
            self.apply_to_working(WorkingIntent::Finish);
        }
        if !playing && self.player.seeking.is_none() {
            self.leave_instant();
        }
    }

    pub(super) fn cancel_seek(&mut self) {
        self.player.seeking = None;
        self.player.scout = None;
        // Playing on would go straight back into the work that has been cancelled.
        self.player.playing &= !self.run.is_inside_instant();
        self.leave_instant();
    }

    /// Half an instant is no place to stop and act.
    fn leave_instant(&mut self) {
        if self.run.is_inside_instant() && self.run.now() > 0 {
            self.seek(self.run.now() - 1);
        }
    }

    pub(super) fn pause_at(&mut self, time: Micros) {
        self.player.playing = false;
        self.seek(time);
    }

    pub(super) fn step_forward(&mut self) {
        let waits_until = self.run.situation(self.group()).until.unwrap_or(0);
        self.player.playing = false;
        let to = waits_until.max(self.run.now()) + LEAST_LOOKAHEAD;
        self.begin_seek(Seek { to, via: None, to_event: true, began: self.now() });
    }

    pub(super) fn step_back(&mut self) {
        let steps = self.run.events().filter(|event| is_step(event, self.group()));
        let earlier = steps.map(|event| event.at + 1).rfind(|&after| after < self.run.now());
        self.pause_at(earlier.unwrap_or(0));
    }

    /// Goes to the end of a wait: just before it when playing, so that what follows can be watched.
    pub(super) fn skip_to(&mut self, until: Micros) {
        const RUN_UP: Micros = 150 * MILLISECOND;
        self.seek(if self.player.playing { until.saturating_sub(RUN_UP).max(self.run.now()) } else { until + 1 });
    }

    pub fn situation(&self) -> Situation {
        match self.phase() {
            Some(phase) => self.run.situation_at(self.group(), phase),
            None => self.run.situation(self.group()),
        }
    }

    /// The step of a rebalance that the sentence dwells on.
    pub(super) fn phase(&self) -> Option<&Event> {
        let group = self.group();
        let just_now =
            |event: &&Event| event.tone == Tone::Phase && is_step(event, group) && event.at + 1 == self.run.now();
        let paused_on = || self.run.events().rev().take(50).find(just_now).filter(|_| !self.player.playing);
        self.player.lingering.as_ref().map(|(event, _)| event).or_else(paused_on)
    }
}

pub(super) fn is_step(event: &Event, group: Option<GroupId>) -> bool {
    event.tone != Tone::Detail && event.group.is_none_or(|theirs| Some(theirs) == group)
}
