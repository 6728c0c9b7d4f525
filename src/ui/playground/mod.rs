//! The playground: the sentence, the scene beside the group's panel, and the dock.

mod assignment;
mod cards;
mod dock;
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
mod tables;
mod timeline;
mod totals;

use super::controls::Legend;
use super::dialogs::Drawer;
use super::notices::Notices;
use super::{Snapshot, use_dispatch};
use crate::state::{Controls, Intent, Size};
use crate::t;
use dock::{Dock, PlayButton};
use group::{AddConsumer, AssignorSelect, GroupColumn};
use layout::Layout;
use lesson::LessonCard;
use links::Links;
use offsetlab_sim::scenario::presentation::Scene;
use producers::Producers;
use scene::ScenePanel;
use sentence::Sentence;
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Playground(snapshot: &Snapshot) -> Html {
    let root = lesson::use_pointer(snapshot);
    let state = snapshot.read();
    let layout = Rc::new(Layout::of(&state));
    let (snapshot, frame) = (|| snapshot.clone(), || layout.frame.clone());
    let docked = state.screen.dialog.filter(|dialog| dialog.is_docked());
    let has_group = frame().picture.group.is_some() || state.lesson.is_none();
    // In a figure the assignors, or the lanes, need the whole width to stand side by side.
    let is_broad = matches!(state.scene(), Scene::Assignment | Scene::Protocol);
    let is_stacked = state.size() == Size::Medium && is_broad && !state.is_full();
    let stage = classes!("stage", (has_group && !is_stacked).then_some("with-group"), docked.map(|_| "with-drawer"));
    html! {
        <div ref={root}
            class={classes!("playground", state.lesson.is_some().then_some("in-lesson"), layout.fills.then_some("fills"))}>
            <div class="upper">
                <Notices snapshot={snapshot()} />
                if state.lesson.is_some() {
                    <LessonCard snapshot={snapshot()} />
                }
                <Sentence snapshot={snapshot()} />
                <div class={stage}>
                    <ScenePanel snapshot={snapshot()} layout={layout.clone()} />
                    if has_group {
                        <GroupColumn snapshot={snapshot()} layout={layout.clone()} />
                    }
                    if let Some(dialog) = docked {
                        <Drawer snapshot={snapshot()} {dialog} />
                    }
                    <Links snapshot={snapshot()} layout={layout.clone()} />
                </div>
            </div>
            if state.size() == Size::Narrow {
                <Legend looks={layout.looks()} />
                if state.has_panel("producers") {
                    <Producers snapshot={snapshot()} frame={frame()} />
                }
            }
            <Dock snapshot={snapshot()} frame={frame()} />
            if !state.host.app {
                <Footer snapshot={snapshot()} />
            }
            if layout::has_thumb_bar(&state) {
                <div class="thumb-bar">
                    <PlayButton playing={state.player.playing} />
                    if let Some(group) = &layout.frame.picture.group {
                        <AssignorSelect choice={group.choice} />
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
