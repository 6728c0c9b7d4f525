//! Lag and ownership over time, which is also the slider that moves the clock.

use crate::state::{Intent, Size};
use crate::ui::drawing::Picture;
use crate::ui::fields::value_of;
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_scene::chart::{self, Chart};
use offsetlab_sim::time::{MILLISECOND, format_clock};
use offsetlab_sim::view::GroupId;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Timeline(snapshot: &Snapshot, group: &GroupId, width: f64) -> Html {
    let group = *group;
    // A drag past the end lengthens the run, and the axis must not slide away under the pointer.
    let (dispatch, held_span) = (use_dispatch(), use_state_eq(|| None));
    let state = snapshot.read();
    let timeline = state.run.timeline(group, (width / 2.0) as usize, 24);
    let height = if state.size() == Size::Wide { 112.0 } else { 150.0 };
    let mut chart = Chart::of(&timeline, state.run.frontier(), width, height);
    chart.span = held_span.unwrap_or(chart.span);
    let mut shapes = chart.draw(&timeline, &words::catalogue());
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
            <Picture {shapes} {width} {height} label={t!("chart.label")} />
            if state.has_playback() {
                <input type="range" {min} {max} step={step.to_string()} value={(now / MILLISECOND).to_string()}
                    aria-label={t!("play.timeline")} aria-valuetext={format_clock(now)}
                    {oninput} onchange={release.reform(|_| ())} onpointerup={release.reform(|_| ())} />
            }
        </div>
    }
}
