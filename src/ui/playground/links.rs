//! The lines across the stage, and the records and messages that run along them.

use super::layout::Layout;
use crate::ui::Snapshot;
use crate::ui::dom::nothing;
use crate::ui::drawing::{Layer, placed};
use offsetlab_scene::links::{self, Placement};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

/// From the scene's area to the edge of its panel.
const PANEL_PADDING: f64 = 12.5;

#[autoprops]
#[component]
pub fn Links(snapshot: &Snapshot, layout: &Rc<Layout>) -> Html {
    let state = snapshot.read();
    let Some((offsets, area)) = layout.offsets.as_ref().zip(state.screen.areas.scene) else { return nothing() };
    let placement = Placement {
        offsets: area.corner(),
        ports: area.right() + PANEL_PADDING,
        panel: state.screen.areas.group.filter(|_| layout.options.has_links).map(|area| area.corner()),
    };
    let (shapes, dots) = links::draw(&layout.frame, offsets, &layout.panel, placement, &state.player.flows());
    let dot = |dot: links::Dot| {
        html! {
            <i key={dot.key} class={dot.class} ~style={format!("offset-path:path('{}')", dot.path)} />
        }
    };
    html! { <><Layer class="wires" {shapes} /><div class="layer dots">{for dots.into_iter().map(dot)}</div></> }
}

#[autoprops]
#[component]
pub fn Parcels(snapshot: &Snapshot, layout: &Rc<Layout>) -> Html {
    let state = snapshot.read();
    let parcels = state.player.post.trips.iter().filter_map(|trip| {
        let parcel = layout.panel.parcel(&trip.letter)?;
        let delay = format!("animation-delay:{}ms", trip.delay.round());
        let key = format!("{:?} {:?}", trip.letter.id, trip.letter.leg);
        Some(html! {
            <span {key}>
                <i class={format!("parcel {}", parcel.class)} data-name={parcel.name}
                    ~style={format!("offset-path:path('{}');{delay}", parcel.path)} />
                // Even while its card has no room for it, since its delay counts from when it is added.
                if !parcel.name.is_empty() {
                    <span class={classes!("parcel-name", parcel.class, parcel.tag.is_none().then_some("roomless"))}
                        ~style={format!("{};{delay}", placed(parcel.tag.unwrap_or_default()))}>
                        {parcel.name}
                    </span>
                }
            </span>
        })
    });
    html! { <div class="layer dots" aria-hidden="true">{for parcels}</div> }
}
