//! Lag and ownership over time, or latency. Each chart is also the slider that moves the clock.

use crate::state::{Intent, Size, State};
use crate::ui::drawing::Picture;
use crate::ui::fields::value_of;
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_scene::chart::{self, Chart, latency};
use offsetlab_sim::time::{MILLISECOND, format_clock};
use offsetlab_sim::view::{self, Frame, GroupId};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

const MOST_LANES: usize = 24;
/// What the line of figures takes from the latency's chart, so that both panels have one height.
const FIGURES_HEIGHT: f64 = 18.0;

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Lag,
    Latency,
}

#[autoprops]
#[component]
pub fn Timeline(snapshot: &Snapshot, group: &GroupId, width: f64) -> Html {
    let timeline = Rc::new(snapshot.read().run.timeline(*group, (width / 2.0) as usize, MOST_LANES));
    html! { <Slider snapshot={snapshot.clone()} {timeline} measure={Measure::Lag} {width} /> }
}

#[autoprops]
#[component]
pub fn Latency(snapshot: &Snapshot, frame: &Rc<Frame>, group: &GroupId, width: f64) -> Html {
    let run = &snapshot.read().run;
    // The lanes are not drawn, but their names decide where the axis begins.
    let timeline = Rc::new(run.timeline(*group, latency::stretches(width, run.frontier()), MOST_LANES));
    let totals = frame.picture.group.as_ref().map(|group| &group.totals);
    let figures = totals.map(|totals| latency::figures(totals, timeline.slo, &words::catalogue())).unwrap_or_default();
    html! {
        <>
            <Slider snapshot={snapshot.clone()} {timeline} measure={Measure::Latency} {width} />
            <p class="latencies">
                <span class="hint">{t!(if figures.is_empty() { "latency.none" } else { "latency.so_far" })}</span>
                for figure in figures {
                    <span>
                        <span class="hint">{figure.label}</span>{" "}
                        <strong class={figure.is_bad.then_some("bad")}>{figure.value}</strong>
                    </span>
                }
            </p>
        </>
    }
}

fn height(state: &State, measure: Measure) -> f64 {
    let whole = if state.size() == Size::Wide { 112.0 } else { 150.0 };
    match measure {
        Measure::Lag => whole,
        // In a lesson it is the subject, and the only panel.
        Measure::Latency if state.lesson.is_some() => 170.0,
        Measure::Latency => whole - FIGURES_HEIGHT,
    }
}

#[autoprops]
#[component]
fn Slider(snapshot: &Snapshot, timeline: &Rc<view::Timeline>, measure: &Measure, width: f64) -> Html {
    // A drag past the end lengthens the run, and the axis must not slide away under the pointer.
    let dispatch = use_dispatch();
    let held_span = use_state_eq(|| None);
    let state = snapshot.read();
    let height = height(&state, *measure);
    let mut chart = Chart::of(timeline, state.run.frontier(), width, height);
    chart.span = held_span.unwrap_or(chart.span);
    let (mut shapes, label) = match measure {
        Measure::Lag => (chart.draw(timeline, &words::catalogue()), t!("chart.label")),
        Measure::Latency => (chart.draw_latency(timeline, &words::catalogue()), t!("latency.label")),
    };
    shapes.push(chart.playhead(state.run.now()));

    // The slider runs the full width, so the lanes' names take up the part of its range below zero.
    let per_pixel = (chart.span / MILLISECOND) as f64 / (width - chart.left - chart::RIGHT);
    let step = (chart.span / MILLISECOND / 600).max(1) as i64;
    let [min, max] = [-chart.left, width - chart.left].map(|x| ((x * per_pixel) as i64 / step * step).to_string());
    let now = state.player.seeking.map_or(state.run.now(), |seek| seek.to);
    let oninput = dispatch.reform({
        let held_span = held_span.clone();
        move |event: InputEvent| {
            held_span.set(Some(chart.span));
            Intent::PauseAt(value_of(event).parse::<u64>().unwrap_or(0) * MILLISECOND)
        }
    });
    let release = Callback::from(move |()| held_span.set(None));
    html! {
        <div class="timeline">
            <Picture {shapes} {width} {height} {label} />
            if state.has_playback() {
                <input type="range" {min} {max} step={step.to_string()} value={(now / MILLISECOND).to_string()}
                    aria-label={t!("play.timeline")} aria-valuetext={format_clock(now)}
                    {oninput} onchange={release.reform(|_| ())} onpointerup={release.reform(|_| ())} />
            }
        </div>
    }
}
