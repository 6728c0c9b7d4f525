//! Room for a drawing. The browser decides its size, and the reducer is told, so that no redraw has to measure.

use super::{dom, use_dispatch};
use crate::state::{Areas, Intent};
use gloo::timers::callback::Timeout;
use offsetlab_scene::{Rect, number};
use wasm_bindgen::prelude::*;
use web_sys::{HtmlElement, ResizeObserver};
use yew::prelude::*;
use yew_autoprops::autoprops;

#[derive(Clone, Copy, PartialEq)]
pub enum AreaKind {
    Scene,
    Group,
    Chart,
}

impl AreaKind {
    fn name(self) -> &'static str {
        match self {
            Self::Scene => "scene",
            Self::Group => "group",
            Self::Chart => "chart",
        }
    }
}

/// All at once, since one that changes size may only move another.
fn measure(area: &HtmlElement) -> Option<Areas> {
    let root = area.closest(".lab").ok()??;
    let of = |kind: AreaKind| {
        let area: HtmlElement = dom::find_all(&root, &format!("[data-area={}]", kind.name())).pop()?.unchecked_into();
        let [x, y, width, height] =
            [area.offset_left(), area.offset_top(), area.offset_width(), area.offset_height()].map(f64::from);
        Some(Rect { x, y, width, height })
    };
    Some(Areas { scene: of(AreaKind::Scene), group: of(AreaKind::Group), chart: of(AreaKind::Chart) })
}

#[autoprops]
#[component]
pub fn Area(kind: &AreaKind, #[prop_or_default] least_height: f64, #[prop_or_default] children: &Html) -> Html {
    let node = use_node_ref();
    let dispatch = use_dispatch();
    use_effect_with(node.clone(), move |node| {
        let area: HtmlElement = node.cast().expect("it has been drawn");
        let watched = [Some(area.clone().into()), area.offset_parent()];
        let report = move || {
            if let Some(areas) = measure(&area) {
                dispatch.emit(Intent::Measure(areas));
            }
        };
        report();
        // Later, since a drawing that changed size inside the observer's own call would be reported as a loop.
        let on_resize = Closure::<dyn Fn()>::new(move || _ = Timeout::new(0, report.clone()).forget());
        let observer = ResizeObserver::new(on_resize.as_ref().unchecked_ref()).expect("every browser has one");
        watched.iter().flatten().for_each(|element| observer.observe(element));
        move || {
            observer.disconnect();
            drop(on_resize);
        }
    });
    let style = format!("min-height:{}px", number(least_height.ceil()));
    html! { <div ref={node} class="area" data-area={kind.name()} ~style={style}>{children.clone()}</div> }
}
