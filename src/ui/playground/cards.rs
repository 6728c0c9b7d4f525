//! The coordinator and the consumers as the scene has laid them out, with their buttons.

use super::card_controls::{CardControl, CardControls};
use super::layout::Layout;
use crate::state::{Dialog, Intent};
use crate::t;
use crate::ui::controls::Button;
use crate::ui::drawing::{Layer, elements, placed};
use crate::ui::{ReformSome, dom, use_dispatch};
use offsetlab_scene::group::{Buttons, Card};
use offsetlab_scene::number;
use offsetlab_sim::scenario::{Action, Address};
use offsetlab_sim::view::{ConsumerId, Subject};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

fn details(id: ConsumerId) -> Intent {
    Intent::Open(Dialog::Settings(Subject::Consumer(id)))
}

#[autoprops]
#[component]
pub fn Cards(layout: &Rc<Layout>, controls: &CardControls) -> Html {
    let opens_member = use_dispatch()
        .reform_some(|event: MouseEvent| dom::number_at(&event, "data-seat").map(ConsumerId::new).map(details));
    let panel = &layout.panel;
    let controls = *controls;
    let group =
        AttrValue::from(layout.frame.picture.group.as_ref().map(|group| group.name.clone()).unwrap_or_default());
    let card = |card: &Card| html! { <ConsumerCard key={card.seat.id.index()} card={card.clone()} group={&group} {controls} /> };
    // Stop and the Restart of one that has gone take themselves away, and the keyboard's place must not go with them.
    let node = use_node_ref();
    let keeps_focus = {
        let node = node.clone();
        move |event: MouseEvent| {
            if dom::is_on(&event, "[data-point^='stop:'], .departed .small")
                && let Some(layer) = node.cast()
            {
                dom::focus(&layer);
            }
        }
    };
    html! {
        <div ref={node} class="layer cards" tabindex="-1" onclick={keeps_focus}>
            <Layer class="chips" shapes={panel.lines.clone()} />
            <div class="coordinator" data-point="state" ~style={placed(panel.coordinator.0)}>
                <svg class="layer">{elements(&panel.coordinator.1)}</svg>
            </div>
            <>{for panel.cards.iter().map(card)}</>
            <Layer class="chips" shapes={panel.gone.shapes.clone()} />
            for (seat, name, rect) in &panel.gone.consumers {
                <div class="departed" data-point={format!("consumer:{name}")} ~style={placed(*rect)}>
                    if controls.details {
                        <Button class="over" name={t!("settings.of", name = name)} intent={details(seat.id)} />
                    }
                    if controls.stop || controls.crash {
                        <CardButton control={CardControl::Restart} id={seat.id} name={name.clone()} group={&group} />
                    }
                </div>
            }
            // The keyboard's way to a member of a crowd is the search field, not hundreds of tab stops.
            if let Some((rect, shapes)) = &panel.roster {
                <div class="roster" ~style={placed(*rect)} onclick={controls.any().then_some(opens_member)}>
                    <Layer shapes={shapes.clone()} />
                </div>
            }
            <Layer class="chips" shapes={panel.chips.clone()} />
        </div>
    }
}

#[autoprops]
#[component]
fn ConsumerCard(card: &Card, group: &AttrValue, controls: &CardControls) -> Html {
    let id = card.seat.id;
    let name = &card.name;
    let button = |control: Option<CardControl>| {
        control.map(|control| html! { <CardButton {control} {id} name={name.clone()} {group} /> }).unwrap_or_default()
    };
    html! {
        <div class="card" role="group" aria-label={card.summary.clone()} data-point={format!("consumer:{name}")}
            ~style={placed(card.rect)}>
            <Layer shapes={card.shapes.clone()} />
            if card.buttons != Buttons::None {
                <div class={classes!("buttons", card.has_status_line.then_some("raised"))}
                    ~style={format!("top:{}px", number(card.buttons_at))}>
                    {for controls.on_card(card.buttons, card.running).map(button)}
                </div>
            } else if controls.any() {
                <Button class="over whole" name={t!("settings.of", name = name)} intent={details(id)} />
            }
        </div>
    }
}

#[autoprops]
#[component]
fn CardButton(control: &CardControl, id: &ConsumerId, name: &AttrValue, group: &AttrValue) -> Html {
    let id = *id;
    let label = control.label();
    let address = Address::Consumer { group: group.to_string(), name: name.to_string() };
    let (kind, action) = match control {
        CardControl::Stop => ("stop", Action::StopConsumer.on(address)),
        CardControl::Crash => ("crash", Action::CrashConsumer.on(address)),
        CardControl::Restart => ("start", Action::StartConsumer.on(address)),
        CardControl::Details => {
            return html! {
                <Button class="small icon" {label} name={t!("settings.of", name = &**name)} intent={details(id)} />
            };
        }
    };
    html! {
        <Button class="small" name={format!("{label} {name}")} {label} point={format!("{kind}:{name}")}
            intent={Intent::Act(action)} single_click=true />
    }
}
