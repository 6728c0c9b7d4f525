//! A figure that is only a picture, and the marks of a loop in any figure.

use super::code::CodePanel;
use super::dock::Dock;
use super::producers::Producers;
use super::totals::Totals;
use crate::state::{Framing, Intent, State};
use crate::ui::Snapshot;
use crate::ui::controls::Button;
use crate::ui::dom::nothing;
use crate::ui::drawing::Picture;
use crate::ui::notices::Notices;
use crate::{t, words};
use offsetlab_scene::figure::Drawing;
use offsetlab_scene::number;
use offsetlab_sim::scenario::presentation::Part;
use offsetlab_sim::view::Viewport;
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

/// The present moment at the greatest height so far. While the runs are on their way, it is the last that was drawn.
#[hook]
fn use_drawing(state: &State) -> Drawing {
    let shown = use_mut_ref(|| (None::<Framing>, Drawing::default()));
    let framing = state.framing();
    let (framed, drawing) = &mut *shown.borrow_mut();
    if state.is_settled() {
        let least = if framed.as_ref() == Some(&framing) { drawing.height } else { 0.0 };
        *drawing = framing.figure(&state.runs_on_show()).draw(&words::catalogue());
        drawing.height = drawing.height.max(least).max(state.reserved_height());
        *framed = Some(framing);
    }
    drawing.clone()
}

#[autoprops]
#[component]
pub fn PictureFigure(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let Drawing { shapes, height, text, .. } = use_drawing(&state);
    let view = state.run.scenario().presentation();
    let caption = view.caption.get(state.language.current);
    let viewport = Viewport { group: state.group(), slots: None, search: "", focus: None };
    let frame = view.panels.iter().flatten().next().map(|_| Rc::new(state.run.frame(&viewport)));
    html! {
        <>
            <div class="picture">
                if shapes.is_empty() {
                    <p class="hint" role="status">{t!("play.preparing")}</p>
                } else {
                    <Picture {shapes} width={state.framing().width} {height} label={AttrValue::from(text)} />
                }
                <LoopBar snapshot={snapshot.clone()} />
            </div>
            <div class="under-picture">
                <Notices snapshot={snapshot.clone()} />
                if let Some(frame) = frame {
                    if state.has_panel(Part::Totals) {
                        <Totals frame={frame.clone()} is_interactive=false counters={view.counters.clone()} />
                    }
                    if state.has_panel(Part::Producers) {
                        <Producers snapshot={snapshot.clone()} frame={frame.clone()} />
                    }
                    if state.shows_code() {
                        <CodePanel snapshot={snapshot.clone()} frame={frame.clone()} />
                    }
                    <Dock snapshot={snapshot.clone()} {frame} />
                }
                if !caption.is_empty() {
                    <div class="foot"><span class="hint">{caption}</span></div>
                }
            </div>
        </>
    }
}

/// How far the stretch has been played, and a pause button unless the playback bar has one.
#[autoprops]
#[component]
pub fn LoopBar(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let Some(stretch) = state.stretch() else { return nothing() };
    let done = state.run.now().saturating_sub(stretch.start) as f64 / (stretch.end - stretch.start).max(1) as f64;
    let playing = state.player.playing;
    let (class, name) = if playing { ("over pause", "play.pause") } else { ("over play", "play.play") };
    html! {
        <div class="loop">
            <div class="track" aria-hidden="true">
                if state.stretch_in_play().is_some() {
                    <div class="done" ~style={format!("width:{}%", number(100.0 * done))} />
                }
            </div>
            if !state.has_playback() {
                <Button {class} name={t!(name)} intent={Intent::SetPlaying(!playing)} />
            }
        </div>
    }
}
