//! Below the diagram: playback, the timeline or another panel, and the event log.

use super::forms::{edit, edited, select, toggle, typed};
use super::sentence::tone_class;
use super::{Button, Size, clicked, div, memo, on, tables, tag, text, when, with};
use crate::draw::chart::{self, Frame};
use crate::draw::{Shape, number};
use crate::state::State;
use crate::{t, words};
use offsetlab_sim::time::{MILLISECOND, format_clock};
use offsetlab_sim::view::{Event, Picture, Tone};
use yew::prelude::*;

const SPEEDS: [f64; 8] = [0.1, 0.5, 1.0, 2.0, 5.0, 20.0, 100.0, 1000.0];
const PANELS: [&str; 4] = ["timeline", "brokers", "offsets", "describe"];
const LOG_LINES: usize = 40;

pub fn dock(state: &State, picture: &Picture) -> Html {
    let panels: Vec<&'static str> = PANELS.into_iter().filter(|panel| state.has_panel(panel)).collect();
    let current = state.screen.panel.filter(|panel| panels.contains(panel)).or(panels.first().copied());
    let tab = |&panel: &&'static str| {
        Button::new(words::label("panel", panel), "tab").pressed(Some(panel) == current).does(on(move |state| {
            state.screen.panel = Some(panel);
            state.screen.reveals_panel = state.setting.app;
        }))
    };
    let has_playback = state.has_control("playback") && state.lesson.is_none();
    let bar =
        [when(has_playback, || playback(state)), when(panels.len() > 1, || div("row tabs", panels.iter().map(tab)))];
    let content = match (current, &picture.group) {
        (Some("brokers"), _) => tables::brokers(state, picture),
        (Some("timeline"), Some(group)) => timeline(state, group.id, has_playback),
        (Some("offsets"), Some(group)) => tables::offsets(state, group),
        (Some("describe"), Some(group)) => tables::describe(state, picture, group),
        _ => Html::default(),
    };
    let main = when(has_playback || current.is_some(), || {
        let content = when(current.is_some(), || {
            with(div("measured", [content]), &[("data-point", current.unwrap_or_default())])
        });
        div("panel player", [div("bar", bar), content])
    });
    div("dock", [main, when(state.has_panel("log"), || log(state, picture))])
}

fn playback(state: &State) -> Html {
    let player = &state.player;
    let (symbol, name) =
        if player.playing { ("primary icon pause", "play.pause") } else { ("primary icon play", "play.play") };
    let icon = |symbol: &str, name: &'static str| Button::new(symbol.into(), "icon").named(t!(name));
    let speeds = SPEEDS.into_iter().chain((!SPEEDS.contains(&player.speed)).then_some(player.speed));
    let speeds = speeds.map(|speed| (number(speed), format!("{}×", number(speed)))).collect();
    let set_speed =
        edit(|state, speed| state.player.speed = typed("speed", &speed).as_f64().unwrap_or(1.0).max(SPEEDS[0]));
    let full = state.is_full();
    let history = [
        when(full, || icon("↶", "play.undo").enabled(state.can_undo()).does(on(State::undo))),
        when(full, || icon("↷", "play.redo").enabled(state.run.can_redo()).does(on(State::redo))),
        Button::new(t!("play.reset"), "").does(on(State::reset)),
    ];
    let controls = [
        Button::new(String::new(), symbol).named(t!(name)).does(on(State::toggle_playing)),
        icon("‹", "play.back").does(on(|state| state.step(false))),
        icon("›", "play.forward").does(on(|state| state.step(true))),
        with(select("speed", &number(player.speed), speeds, Some(set_speed)), &[("aria-label", &t!("play.speed"))]),
        text("strong", "clock", format_clock(state.run.now())),
        div("row", history),
        when(player.is_behind(), || text("span", "bad", t!("play.behind"))),
    ];
    div("row", controls)
}

fn timeline(state: &State, group: usize, seekable: bool) -> Html {
    let (width, end) = (state.screen.dock_width.max(200.0), state.run.frontier());
    let timeline = state.run.timeline(group, (width / 2.0) as usize, 24);
    let peak = timeline.lag.iter().map(|point| point.1).max().unwrap_or(0);
    let height = if state.size() == Size::Wide { 146.0 } else { 160.0 };
    let frame = Frame { width, height, left: chart::margin_for(&timeline), span: chart::span_for(end), end, peak };
    let shapes = vec![frame.playhead(state.run.now()), Shape::group("", frame.draw(&timeline))];
    let drawing = Shape::svg("", width, height, shapes.into_iter().rev().collect())
        .with("role", "img".into())
        .with("aria-label", t!("chart.label"));
    // The slider runs the full width, so the lanes' names take up the part of its range below zero.
    let per_pixel = (frame.span / MILLISECOND) as f64 / (width - frame.left - chart::RIGHT);
    let step = (frame.span / MILLISECOND / 600).max(1) as i64;
    let [least, most] = [-frame.left, width - frame.left].map(|x| ((x * per_pixel) as i64 / step * step).to_string());
    let drag = edit(|state, ms| {
        state.player.playing = false;
        state.seek(ms.parse::<u64>().unwrap_or(0) * MILLISECOND);
    });
    let now = state.player.seeking.map_or(state.run.now(), |seek| seek.to);
    let slider = html! {
        <input type="range" min={least} max={most} step={step.to_string()} value={(now / MILLISECOND).to_string()}
            aria-label={t!("play.timeline")} aria-valuetext={format_clock(now)} oninput={edited::<InputEvent>(drag)} />
    };
    div("timeline", [drawing.into_html(), when(seekable, || slider)])
}

#[derive(PartialEq)]
struct Log {
    /// Newest first, each with how many times it happened in a row.
    lines: Vec<(Event, u64)>,
    seekable: bool,
}

fn draw_lines(props: &Log) -> Html {
    let line = |(event, times): &(Event, u64)| {
        let headline = words::text(&event.message) + &if *times > 1 { format!(" ×{times}") } else { String::new() };
        let parts = [
            text("span", "hint time", format_clock(event.at)),
            text("strong", "", headline),
            text("span", "hint", words::detail(&event.message)),
        ];
        let shown = event.clone();
        let onclick = clicked(on(move |state| state.show_event(&shown)));
        let line = if props.seekable {
            html! { <button type="button" {onclick}>{for parts}</button> }
        } else {
            div("", parts)
        };
        tag("li", tone_class(event.tone), [line])
    };
    with(tag("ol", "", props.lines.iter().map(line)), &[("tabindex", "0"), ("aria-label", &t!("log.title"))])
}

fn log(state: &State, picture: &Picture) -> Html {
    let group = picture.group.as_ref().map(|group| group.id);
    let relevant = |event: &&Event| {
        event.group.is_none_or(|theirs| Some(theirs) == group)
            && (event.tone != Tone::Detail || state.screen.shows_callbacks)
    };
    let mut lines: Vec<(Event, u64)> = Vec::new();
    for event in state.run.events().rev().filter(relevant).take(LOG_LINES * 10) {
        let is_full = lines.len() == LOG_LINES;
        match lines.last_mut() {
            Some((later, times)) if later.message == event.message => *times += 1,
            _ if is_full => break,
            _ => lines.push((event.clone(), 1)),
        }
    }
    let callbacks = when(state.is_full(), || {
        toggle("log.callbacks", state.screen.shows_callbacks, |state, on| state.screen.shows_callbacks = on)
    });
    let seekable = state.has_control("playback") && state.lesson.is_none();
    let lines =
        if lines.is_empty() { text("p", "hint", t!("log.empty")) } else { memo(Log { lines, seekable }, draw_lines) };
    with(
        div("panel log", [div("bar", [text("span", "kind", t!("log.title")), callbacks]), lines]),
        &[("data-point", "log")],
    )
}
