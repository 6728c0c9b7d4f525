//! The playground: the sentence, the scene beside the group's panel, and the dock.

mod assignment;
mod card_controls;
mod cards;
mod code;
mod dock;
mod figure;
mod gauges;
mod group;
mod layout;
mod lesson;
mod links;
mod log;
mod offsets;
mod producers;
mod protocol;
mod scene;
mod sentence;
mod stage;
mod tables;
mod timeline;
mod totals;

pub use figure::PictureFigure;

use super::controls::Legend;
use super::notices::Notices;
use super::{Snapshot, use_dispatch};
use crate::state::{Controls, Intent};
use crate::t;
use dock::{Dock, PlayButton};
use figure::LoopBar;
use group::{AddConsumer, AssignorSelect};
use layout::Layout;
use lesson::LessonScreen;
use offsetlab_sim::scenario::presentation::{Control, Part};
use producers::Producers;
use sentence::Sentence;
use stage::Stage;
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

/// From this speed a tape moves on before its records have slid into place, which would show them out of order.
const HURRIED_SPEED: f64 = 5.0;

#[autoprops]
#[component]
pub fn Playground(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let layout = Rc::new(Layout::of(&state));
    let snapshot = || snapshot.clone();
    let frame = || layout.frame.clone();
    if state.lesson.is_some() {
        return html! {
            <>
                <LessonScreen snapshot={snapshot()} layout={layout.clone()} />
                if !state.host.app {
                    <Footer snapshot={snapshot()} />
                }
            </>
        };
    }
    let is_hurried = state.player.playing && state.player.speed >= HURRIED_SPEED;
    html! {
        <div class={classes!("playground", layout.fills.then_some("fills"), is_hurried.then_some("hurried"))}>
            <div class="upper">
                if state.host.app {
                    <Notices snapshot={snapshot()} />
                }
                <Sentence snapshot={snapshot()} />
                <Stage snapshot={snapshot()} layout={layout.clone()} />
            </div>
            if layout::has_footnotes(&state) {
                <Legend keys={layout.keys.clone()} />
                if state.has_panel(Part::Producers) {
                    <Producers snapshot={snapshot()} frame={frame()} />
                }
            }
            <LoopBar snapshot={snapshot()} />
            <Dock snapshot={snapshot()} frame={frame()} />
            if !state.host.app {
                <Footer snapshot={snapshot()} />
                // Last, since a host page may have a header of its own over the top of the screen.
                <Notices snapshot={snapshot()} />
            }
            if layout::has_thumb_bar(&state) {
                <div class="thumb-bar">
                    <PlayButton playing={state.player.playing} />
                    if let Some(group) = &layout.frame.picture.group {
                        if state.has_control(Control::Assignor) {
                            <AssignorSelect choice={group.choice} />
                        }
                        <AddConsumer group={group.name.clone()} />
                    }
                </div>
            }
        </div>
    }
}

#[autoprops]
#[component]
fn Footer(snapshot: &Snapshot) -> Html {
    // The link is made when it is about to be used, since it holds the present moment.
    let refresh = use_dispatch().reform(|()| Intent::RefreshLink);
    let state = snapshot.read();
    html! {
        <div class="foot">
            <span class="hint">{state.run.scenario().presentation().caption.get(state.language.current)}</span>
            if state.controls() != Controls::None {
                <a href={format!("{}index.html{}", state.surroundings.base, state.screen.link)} target="_blank"
                    rel="noopener"
                    onfocus={refresh.reform(|_| ())} onpointerdown={refresh.reform(|_| ())}
                    onpointerenter={refresh.reform(|_| ())}>
                    {t!("nav.open_playground")}
                </a>
            }
        </div>
    }
}
