//! The producers' cards.

use super::forms::{edit, edited};
use super::{Button, Dialog, div, opens, tag, text, when, with};
use crate::draw::number;
use crate::state::State;
use crate::t;
use offsetlab_sim::view::{Picture, ProducerState, ProducerView, Subject};
use serde_json::json;
use yew::prelude::*;

const RATES: [f64; 16] = [0.0, 0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 15.0, 20.0, 50.0, 100.0, 1000.0, 10_000.0];
const MOST_SHOWN: usize = 12;

pub fn column(state: &State, picture: &Picture) -> Html {
    let cards = picture.producers.iter().take(MOST_SHOWN).map(|producer| card(state, producer));
    let hidden = picture.producers.len().saturating_sub(MOST_SHOWN);
    let rest = [
        when(hidden > 0, || text("p", "hint", t!("topic.more", count = hidden))),
        when(state.is_full(), || Button::new(t!("add.open"), "dashed").does(opens(Dialog::Add))),
    ];
    div("producers", cards.chain(rest))
}

fn card(state: &State, producer: &ProducerView) -> Html {
    let id = producer.id;
    let rate = state.screen.dragged.filter(|dragged| dragged.0 == id).map_or(producer.rate, |dragged| dragged.1);
    let name = match state.has_control("settings") {
        true => Button::new(producer.name.clone(), "name")
            .named(t!("settings.of", name = &producer.name))
            .does(opens(Dialog::Settings(Subject::Producer(id)))),
        false => text("strong", "name", producer.name.clone()),
    };
    let totals = &producer.totals;
    let warnings = [
        (producer.state == ProducerState::Crashed).then(|| t!("status.crashed")),
        (producer.state == ProducerState::Fenced).then(|| t!("producer.fenced")),
        producer.retrying.map(|_| t!("producer.retrying")),
        (totals.failed > 0).then(|| t!("producer.failed", count = totals.failed)),
        (totals.acked_lost > 0).then(|| t!("producer.acked_lost", count = totals.acked_lost)),
        (totals.written_twice > 0).then(|| t!("producer.written_twice", count = totals.written_twice)),
    ];
    let shown_rate = if rate < 1000.0 { number(rate) } else { crate::words::count(rate as u64) };
    let parts = [
        div("title", [text("span", "kind", t!("kind.producer")), name]),
        text(
            "span",
            "hint rate",
            t!(if rate == 1.0 { "producer.rate_one" } else { "producer.rate" }, rate = shown_rate.clone()),
        ),
        when(state.has_control("rate"), || slider(producer, rate, shown_rate)),
        when(state.has_control("key"), || {
            Button::new(t!("producer.send_key"), "").point("key").does(opens(Dialog::SendKey(id)))
        }),
        when(producer.in_transaction, || text("span", "hint", t!("producer.in_transaction"))),
        div("warnings", warnings.into_iter().flatten().map(|warning| text("p", "bad", warning))),
    ];
    with(
        tag("div", "panel producer", parts),
        &[("data-producer", &id.to_string()), ("data-point", &format!("producer:{}", producer.name))],
    )
}

fn slider(producer: &ProducerView, rate: f64, shown: String) -> Html {
    let (id, name) = (producer.id, producer.name.clone());
    let chosen = |step: &str| RATES[step.parse::<usize>().unwrap_or(0).min(RATES.len() - 1)];
    let drag = edit(move |state, step| state.screen.dragged = Some((id, chosen(&step))));
    let release = edit(move |state, step| {
        state.screen.dragged = None;
        state.act_from("", &json!({ "configure_producer": { "name": name, "rate": chosen(&step) } }));
    });
    let step = RATES.iter().rposition(|&known| known <= rate).unwrap_or(0);
    html! {
        <input type="range" min="0" max={(RATES.len() - 1).to_string()} value={step.to_string()} data-point="rate"
            aria-label={t!("producer.rate_of", name = &producer.name)} aria-valuetext={shown}
            oninput={edited::<InputEvent>(drag)} onchange={edited::<Event>(release)} />
    }
}
