//! Below the diagram: playback, the timeline or another panel, and the event log.

use super::layout::has_thumb_bar;
use super::log::Log;
use super::tables::{Describe, OffsetsTopic};
use super::timeline::{Latency, Timeline};
use crate::state::player::Player;
use crate::state::{CodeIntent, Intent, Panel, Place, Size, Switch};
use crate::ui::area::{Area, AreaKind};
use crate::ui::brokers::Brokers;
use crate::ui::controls::{Button, Resolution};
use crate::ui::fields::Select;
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_scene::number;
use offsetlab_sim::scenario::presentation::Part;
use offsetlab_sim::time::format_clock;
use offsetlab_sim::view::Frame;
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

const SPEEDS: [f64; 8] = [0.1, 0.5, 1.0, 2.0, 5.0, 20.0, 100.0, 1000.0];

#[autoprops]
#[component]
pub fn Dock(snapshot: &Snapshot, frame: &Rc<Frame>) -> Html {
    let state = snapshot.read();
    let panels = state.panels();
    let current = state.panel();
    let snapshot = || snapshot.clone();
    let width = state.screen.areas.chart.map_or(0.0, |area| area.width).max(200.0);
    let content = match (current.map(|current| current.1), state.group()) {
        (Some(Panel::Brokers), _) => html! { <Brokers snapshot={snapshot()} {frame} {width} /> },
        (Some(Panel::Timeline), Some(group)) => html! { <Timeline snapshot={snapshot()} {group} {width} /> },
        (Some(Panel::Latency), Some(group)) => html! { <Latency snapshot={snapshot()} {frame} {group} {width} /> },
        (Some(Panel::Offsets), Some(group)) => html! { <OffsetsTopic snapshot={snapshot()} {group} /> },
        (Some(Panel::Describe), Some(group)) => html! { <Describe snapshot={snapshot()} {frame} {group} /> },
        _ => Html::default(),
    };
    html! {
        <div class="dock">
            if state.has_playback() || current.is_some() {
                <div class="panel player">
                    <div class="bar">
                        if state.has_playback() {
                            <Playback snapshot={snapshot()} />
                        }
                        if panels.len() > 1 {
                            <div class="row tabs">
                                for (name, panel) in panels {
                                    <Button class="tab" label={words::label("panel", name)}
                                        pressed={current == Some((name, panel))}
                                        intent={Intent::ShowPanel(panel)} />
                                }
                                if state.is_full() {
                                    <CodeSwitch is_on={state.shows_code()} />
                                }
                            </div>
                        } else if let Some((name, Panel::Offsets)) = current {
                            <strong>{words::label("panel", name)}</strong>
                        }
                    </div>
                    if let Some((name, _)) = current {
                        <div data-point={name}><Area kind={AreaKind::Chart}>{content}</Area></div>
                    }
                </div>
            }
            if state.has_panel(Part::Log) {
                <Log snapshot={snapshot()} />
            }
        </div>
    }
}

/// It stands with the tabs and is none, since its panel opens beside the scene and closes no other.
#[autoprops]
#[component]
fn CodeSwitch(is_on: bool) -> Html {
    let intent = Intent::Code(if is_on { CodeIntent::Close } else { CodeIntent::Open });
    html! { <Button class="small switch" label={t!("panel.code")} pressed={is_on} {intent} /> }
}

#[autoprops]
#[component]
pub fn PlayButton(playing: bool) -> Html {
    let (class, name) = if playing { ("primary icon pause", "play.pause") } else { ("primary icon play", "play.play") };
    html! { <Button {class} name={t!(name)} intent={Intent::SetPlaying(!playing)} /> }
}

#[autoprops]
#[component]
fn Playback(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let player = &state.player;
    let icon = |label: &'static str, name: &'static str, intent| {
        html! {
            <Button class="icon" {label} name={t!(name)} {intent} />
        }
    };
    html! {
        <div class="row playback">
            if !has_thumb_bar(&state) {
                <PlayButton playing={player.playing} />
            }
            {icon("‹", "play.back", Intent::StepBack)}
            {icon("›", "play.forward", Intent::StepForward)}
            <Speed speed={player.speed} lingers={state.is_on(Switch::Linger)} />
            <strong class="clock">{format_clock(state.run.now())}</strong>
            <Button label={t!("play.reset")} intent={Intent::Reset} />
            if state.is_full() && (state.run.can_undo() || state.run.can_redo()) {
                <div class="row">
                    <Button class="icon" label="↶" name={t!("play.undo")} disabled={!state.run.can_undo()}
                        intent={Intent::Undo} />
                    <Button class="icon" label="↷" name={t!("play.redo")} disabled={!state.run.can_redo()}
                        intent={Intent::Redo} />
                </div>
            }
            // A wide playground has it in its header.
            if let Some(step) = state.run.scenario().resolution().filter(|_| !(state.is_full() && state.size() == Size::Wide)) {
                <Resolution {step} />
            }
            if let Some(reply) = state.screen.reply_at(&Place::Playback) {
                <span class="no-event" role="status">{words::text(&reply)}</span>
            }
            if player.is_behind() {
                <span class="bad">{t!("play.behind")}</span>
            }
        </div>
    }
}

/// The slow speeds are offered twice: lingering on a rebalance's phases, and not.
#[autoprops]
#[component]
fn Speed(speed: f64, lingers: bool) -> Html {
    const EVEN: &str = " even";
    let dispatch = use_dispatch();
    let onchange = move |value: String| {
        let Ok(speed) = value.trim_end_matches(EVEN).parse() else { return };
        dispatch.emit(Intent::SetSpeed(speed));
        if Player::can_linger_at(speed) {
            dispatch.emit(Intent::Switch(Switch::Linger, !value.ends_with(EVEN)));
        }
    };
    let value = |speed, lingers: bool| number(speed) + if Player::can_linger_at(speed) && !lingers { EVEN } else { "" };
    let group = |title: &'static str, lingers: bool| {
        let speeds = SPEEDS.into_iter().chain((!SPEEDS.contains(&speed)).then_some(speed));
        let speeds = speeds.filter(|&speed| !lingers || Player::can_linger_at(speed));
        (t!(title), speeds.map(|speed| (value(speed, lingers), format!("{}×", number(speed)))).collect())
    };
    let groups = vec![group("play.lingering", true), group("play.steady", false)];
    html! { <Select name="speed" label={t!("play.speed")} value={value(speed, lingers)} {groups} {onchange} /> }
}
