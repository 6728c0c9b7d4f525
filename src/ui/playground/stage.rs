//! The scene beside the group's panel, with the code, the drawer and the links between them.

use super::code::CodePanel;
use super::group::GroupColumn;
use super::layout::Layout;
use super::links::Links;
use super::scene::ScenePanel;
use crate::state::Size;
use crate::ui::Snapshot;
use crate::ui::dialogs::Drawer;
use offsetlab_sim::scenario::presentation::{Part, Scene};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Stage(snapshot: &Snapshot, layout: &Rc<Layout>) -> Html {
    let state = snapshot.read();
    let snapshot = || snapshot.clone();
    let docked = state.docked_dialog();
    let has_group = state.shows(Part::Group) && (layout.frame.picture.group.is_some() || state.lesson.is_none());
    // In a figure the assignors, the lanes or the brokers need the whole width to stand side by side.
    let is_broad = state.scene() != Scene::Offsets;
    let is_stacked = state.size() == Size::Medium && is_broad && !state.is_full() && state.lesson.is_none();
    let class = classes!(
        "stage",
        (has_group && !is_stacked).then_some("with-group"),
        state.shows_code().then_some("with-code"),
        docked.map(|_| "with-drawer")
    );
    html! {
        <div {class}>
            if state.shows(Part::Scene) {
                <ScenePanel snapshot={snapshot()} {layout} />
            }
            if state.shows_code() {
                <CodePanel snapshot={snapshot()} frame={layout.frame.clone()} />
            }
            if has_group {
                <GroupColumn snapshot={snapshot()} {layout} />
            }
            if let Some(dialog) = docked {
                <Drawer snapshot={snapshot()} {dialog} />
            }
            <Links snapshot={snapshot()} {layout} />
        </div>
    }
}
