//! The panel beside the group, which shows one scene at a time.

use super::assignment::AssignmentScene;
use super::layout::Layout;
use super::offsets::OffsetsScene;
use super::protocol::ProtocolScene;
use crate::state::Intent;
use crate::ui::Snapshot;
use crate::ui::area::{Area, AreaKind};
use crate::ui::brokers::Brokers;
use crate::ui::controls::Button;
use crate::words::scene_title;
use offsetlab_sim::scenario::presentation::Scene;
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn ScenePanel(snapshot: &Snapshot, layout: &Rc<Layout>) -> Html {
    let state = snapshot.read();
    let content = match state.scene() {
        Scene::Offsets => html! { <OffsetsScene snapshot={snapshot.clone()} {layout} /> },
        Scene::Assignment => html! { <AssignmentScene snapshot={snapshot.clone()} {layout} /> },
        Scene::Protocol => html! { <ProtocolScene snapshot={snapshot.clone()} {layout} /> },
        Scene::Brokers => html! {
            <Area kind={AreaKind::Scene}>
                <Brokers snapshot={snapshot.clone()} frame={layout.frame.clone()} width={layout.options.room.width} />
            </Area>
        },
    };
    html! {
        <div class="panel scene" data-point="scene">
            if state.is_full() {
                <div class="row tabs">
                    for (_, scene) in Scene::NAMES {
                        <Button class="tab" label={scene_title(scene)} pressed={scene == state.scene()}
                            intent={Intent::ShowScene(scene)} />
                    }
                </div>
            }
            {content}
        </div>
    }
}
