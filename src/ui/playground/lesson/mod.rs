//! A lesson on one screen: its card, and the parts of the playground that the step needs.

mod card;

use super::dock::Dock;
use super::layout::Layout;
use super::producers::Producers;
use super::sentence::Sentence;
use super::stage::Stage;
use crate::state::lesson::Lesson;
use crate::ui::notices::Notices;
use crate::ui::{Snapshot, dom};
use card::LessonCard;
use offsetlab_sim::scenario::presentation::{Part, Scene};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn LessonScreen(snapshot: &Snapshot, layout: &Rc<Layout>) -> Html {
    let root = use_pointer(snapshot);
    let state = snapshot.read();
    let snapshot = || snapshot.clone();
    html! {
        <div ref={root} class={classes!("playground", "in-lesson", layout.fills.then_some("fills"))}>
            <Notices snapshot={snapshot()} />
            <LessonCard snapshot={snapshot()} />
            <div class="exhibit">
                if state.shows(Part::Sentence) {
                    <Sentence snapshot={snapshot()} />
                }
                <Stage snapshot={snapshot()} {layout} />
                // The Offsets scene has a place of its own for them.
                if state.has_panel(Part::Producers) && !(state.scene() == Scene::Offsets && state.shows(Part::Scene)) {
                    <Producers snapshot={snapshot()} frame={layout.frame.clone()} />
                }
                <Dock snapshot={snapshot()} frame={layout.frame.clone()} />
            </div>
        </div>
    }
}

/// Outlines what the step is about, among the descendants of the node returned, and keeps it in view.
#[hook]
fn use_pointer(snapshot: &Snapshot) -> NodeRef {
    let root = use_node_ref();
    let revealed = use_mut_ref(|| None);
    let state = snapshot.read();
    let lesson = state.lesson.as_ref();
    let wanted = lesson.and_then(Lesson::point).map(String::from);
    // While these stand still nothing moves the subject. A host page is scrolled only in answer to a click.
    let motion = state.host.app.then(|| (state.run.now(), state.screen.areas));
    let causes = Some((wanted.clone(), lesson.map(|lesson| lesson.index), motion));
    let has_begun = lesson.is_some_and(|lesson| lesson.index > 0 || lesson.acted);
    let node = root.clone();
    let scrolls = (state.host.app || has_begun) && state.screen.dialog.is_none();
    // What is pointed at may come to be there at any redraw.
    use_effect_with(snapshot.clone(), move |_| {
        for element in node.cast().iter().flat_map(|root| dom::find_all(root, "[data-point], [data-pointed]")) {
            let is_wanted = wanted.is_some() && element.get_attribute("data-point") == wanted;
            _ = element.toggle_attribute_with_force("data-pointed", is_wanted);
            if is_wanted && scrolls && revealed.replace(causes.clone()) != causes {
                dom::reveal(&element);
            }
        }
    });
    root
}
