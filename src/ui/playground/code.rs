//! The code of one consumer, with a chip at the line that each of its threads is on.

use crate::state::{CodeIntent, Controls, Intent, Place};
use crate::ui::controls::Button;
use crate::ui::fields::{Select, client_choices};
use crate::ui::{ReformSome, Snapshot, dom, use_dispatch};
use crate::{t, words};
use offsetlab_scene::code::{Column, Line, Listing, Pin, Thread, Threads};
use offsetlab_scene::names::hue;
use offsetlab_scene::number;
use offsetlab_sim::config::Client;
use offsetlab_sim::scenario::Field;
use offsetlab_sim::scenario::presentation::Control;
use offsetlab_sim::view::{ConsumerId, ConsumerView, Frame, GroupId, LoopLine, Offset, Subject};
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, ShadowRoot};
use yew::prelude::*;
use yew_autoprops::autoprops;

const MOST_COLUMNS: usize = 6;

#[autoprops]
#[component]
pub fn CodePanel(snapshot: &Snapshot, frame: &Rc<Frame>) -> Html {
    let state = snapshot.read();
    let consumers = frame.picture.consumers();
    let followed = state.followed(consumers).map(|consumer| (consumer, state.run.program(consumer.seat.id)));
    let body = followed.as_ref().map(|(consumer, program)| {
        let listing = Listing::of(program, &words::catalogue());
        let Threads { pins, columns, width } =
            Threads::of(&listing, consumer, state.run.goroutines(consumer.seat.id), &frame.picture);
        html! {
            <>
                <Source {listing} {pins} {width} />
                if program.client == Client::Sarama {
                    <Goroutines {columns} is_standalone={consumer.is_standalone} />
                }
            </>
        }
    });
    let is_idle = followed.as_ref().is_some_and(|(consumer, _)| !consumer.running);
    let class = classes!(
        "panel",
        "code",
        followed.as_ref().map(|(consumer, _)| hue(consumer.seat)),
        is_idle.then_some("not-running")
    );
    let may_choose = consumers.len() > 1 && state.lesson.is_none() && state.controls() != Controls::None;
    let has_choice = state.lesson.is_none() && state.has_control(Control::Settings) && !state.shows_share_group();
    let switchable = state.group().filter(|_| has_choice);
    html! {
        <div {class} role="group" aria-label={t!("panel.code")} data-point="code">
            <div class="heading">
                <div class="title">
                    <span class="kind">{t!("panel.code")}</span>
                    if let Some((consumer, program)) = &followed {
                        if may_choose {
                            <Chooser chosen={consumer.seat.id} consumers={named(consumers)} />
                        } else {
                            <strong class="name">{&consumer.name}</strong>
                        }
                        if let Some(group) = switchable {
                            <ClientChooser {group} client={name_of(program.client)} />
                            <span class="hint">{words::text(&consumer.status)}</span>
                        } else {
                            <span class="hint">{about(consumer, program.client)}</span>
                        }
                    }
                </div>
                if !state.is_code_fixed() {
                    <span onclick={focus_switch}>
                        <Button class="small icon" label="✕" name={t!("listing.close")}
                            intent={Intent::Code(CodeIntent::Close)} />
                    </span>
                }
            </div>
            {body.unwrap_or_else(|| html! { <p class="hint empty">{t!("listing.nobody")}</p> })}
        </div>
    }
}

/// The button that closes the panel goes with it, and the keyboard's place must not.
fn focus_switch(event: MouseEvent) {
    let root = event.target_unchecked_into::<HtmlElement>().get_root_node().dyn_into::<ShadowRoot>();
    if let Ok(Ok(Some(switch))) = root.map(|root| root.query_selector(".switch")) {
        dom::focus(switch.unchecked_ref());
    }
}

fn named(consumers: &[ConsumerView]) -> Vec<(String, String)> {
    consumers.iter().map(|consumer| (consumer.seat.id.to_string(), consumer.name.clone())).collect()
}

fn name_of(client: Client) -> &'static str {
    Client::NAMES.iter().find(|known| known.1 == client).map_or("", |known| known.0)
}

fn about(consumer: &ConsumerView, client: Client) -> String {
    format!("{} · {}", words::label("client", name_of(client)), words::text(&consumer.status))
}

#[autoprops]
#[component]
fn ClientChooser(group: &GroupId, client: &'static str) -> Html {
    let subject = Subject::Group(*group);
    let onchange = use_dispatch().reform(move |value| Intent::Set {
        subject,
        setting: Field::Client.into(),
        value,
        place: Place::Notice,
    });
    html! { <Select name="code-client" label={t!("listing.client")} value={client} choices={client_choices()} {onchange} /> }
}

#[autoprops]
#[component]
fn Chooser(chosen: &ConsumerId, consumers: &Vec<(String, String)>) -> Html {
    let onchange = use_dispatch()
        .reform_some(|id: String| Some(Intent::Code(CodeIntent::Follow(ConsumerId::new(id.parse().ok()?)))));
    html! {
        <Select name="followed" label={t!("listing.follow")} value={chosen.to_string()} choices={consumers.clone()}
            {onchange} />
    }
}

#[autoprops]
#[component]
fn Source(listing: &Listing, pins: &Vec<Pin>, width: f64) -> Html {
    let node = use_node_ref();
    // Only for other code: following the threads would make the text jump.
    use_effect_with((node.clone(), listing.clone()), |(node, _)| {
        let Some(scroller) = node.cast::<HtmlElement>() else { return };
        if let Some(core) = dom::find_all(&scroller, ".core").pop() {
            scroller.set_scroll_top(core.unchecked_into::<HtmlElement>().offset_top());
        }
    });
    let line = |(index, line): (usize, &Line)| {
        let here: Vec<String> = pins.iter().filter(|pin| pin.line == index).flat_map(|pin| pin.names.clone()).collect();
        let class =
            classes!("line", (!here.is_empty()).then_some("occupied"), (index == listing.core).then_some("core"));
        html! {
            <div {class}>
                {&line.text}
                if !here.is_empty() {
                    <span class="unseen">{t!("listing.here", who = here)}</span>
                }
            </div>
        }
    };
    let chip = |pin: &Pin| {
        let class = classes!(
            "pin",
            (pin.thread == Thread::Main).then_some("main"),
            matches!(pin.doing, LoopLine::Poll | LoopLine::Returned).then_some("resting")
        );
        let style = format!("--at:{};--inset:{};--width:{}", pin.line, number(pin.inset), number(pin.width));
        html! { <span key={&*pin.key} {class} title={pin.names.join(", ")} ~style={style}><b>{&pin.label}</b></span> }
    };
    html! {
        <div ref={node} class="scrolls listing" tabindex="0" role="group" aria-label={t!("listing.title")}
            ~style={format!("--lines:{}", listing.lines.len())}>
            <div class="lines" ~style={format!("--least:{}", number(width))}>
                {for listing.lines.iter().enumerate().map(line)}
                <div aria-hidden="true">{for pins.iter().map(chip)}</div>
            </div>
        </div>
    }
}

/// Its rows stay when there are no goroutines, so that the listing keeps its height through a rebalance.
#[autoprops]
#[component]
fn Goroutines(columns: &Vec<Column>, is_standalone: bool) -> Html {
    // Beside a live group, the commits that count are the members'.
    let committed = if is_standalone { "listing.committed_by_group" } else { "listing.committed" };
    let shown = &columns[..columns.len().min(MOST_COLUMNS)];
    let row = |label: &'static str, cell: fn(&Column) -> Html| {
        html! { <tr><th scope="row">{t!(label)}</th>{for shown.iter().map(cell)}</tr> }
    };
    html! {
        <div class="scrolls goroutines" data-point="goroutines" tabindex="0" role="group"
            aria-label={t!("listing.goroutines", count = columns.len())}>
            <table>
                <thead>
                    <tr>
                        <th scope="row">{t!("listing.goroutines", count = columns.len())}</th>
                        for column in shown {
                            <th scope="col">{&column.label}</th>
                        }
                    </tr>
                </thead>
                <tbody>
                    {row("listing.buffered", |column| figure(words::count(column.goroutine.buffered), None))}
                    {row("listing.in_hand", |column| figure(words::offset(column.goroutine.offset), None))}
                    {row("listing.marked", marked)}
                    {row(committed, |column| figure(words::offset(column.committed), None))}
                </tbody>
            </table>
        </div>
    }
}

fn figure(text: String, class: Option<&'static str>) -> Html {
    html! { <td class={classes!(class)}><span>{text}</span></td> }
}

/// It stands out while a crash would forget it.
fn marked(Column { goroutine, committed, .. }: &Column) -> Html {
    let is_ahead = goroutine.marked.unwrap_or(Offset::ZERO) > committed.unwrap_or(Offset::ZERO);
    figure(words::offset(goroutine.marked), is_ahead.then_some("ahead"))
}
