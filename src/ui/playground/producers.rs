//! The producers' cards.

use crate::state::{Dialog, Intent};
use crate::ui::controls::{Button, Name};
use crate::ui::drawing::Picture;
use crate::ui::fields::value_of;
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_scene::profile;
use offsetlab_sim::scenario::presentation::Control;
use offsetlab_sim::scenario::{Action, Field};
use offsetlab_sim::view::{Frame, ProducerState, ProducerView, RatePoint, Subject};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

const RATES: [f64; 18] =
    [0.0, 0.5, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0, 15.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0, 10_000.0];
const MOST_SHOWN: usize = 12;
const CURVE: [f64; 2] = [84.0, 24.0];

/// In a strip, where there is no room for them beside the tapes.
#[autoprops]
#[component]
pub fn Producers(snapshot: &Snapshot, frame: &Rc<Frame>) -> Html {
    let producers = &frame.picture.producers;
    html! {
        <div class="producers">
            for producer in producers.iter().take(MOST_SHOWN) {
                <Producer snapshot={snapshot.clone()} producer={producer.clone()} />
            }
            if producers.len() > MOST_SHOWN {
                <p class="hint">{t!("topic.more", count = producers.len() - MOST_SHOWN)}</p>
            }
        </div>
    }
}

#[autoprops]
#[component]
pub fn Producer(snapshot: &Snapshot, producer: &ProducerView) -> Html {
    let dispatch = use_dispatch();
    let dragged = use_state_eq(|| None);
    let state = snapshot.read();
    let rate = dragged.unwrap_or(producer.rate);
    let shown = words::rate(rate);
    let chosen = |step: String| RATES[step.parse::<usize>().unwrap_or(0).min(RATES.len() - 1)];
    let oninput = {
        let dragged = dragged.clone();
        move |event: InputEvent| dragged.set(Some(chosen(value_of(event))))
    };
    let name = producer.name.clone();
    let onchange = dispatch.reform(move |event: Event| {
        dragged.set(None);
        Intent::Act(Action::ConfigureProducer.with(Field::Name, &*name).with(Field::Rate, chosen(value_of(event))))
    });
    let now = RatePoint { at: state.run.now(), rate };
    let [width, height] = CURVE;
    let totals = &producer.totals;
    let warnings = [
        (producer.state == ProducerState::Crashed).then(|| t!("status.crashed")),
        (producer.state == ProducerState::Fenced).then(|| t!("producer.fenced")),
        producer.retrying.map(|_| t!("producer.retrying")),
        (totals.failed > 0).then(|| t!("producer.failed", count = totals.failed)),
        (totals.acked_lost > 0).then(|| t!("producer.acked_lost", count = totals.acked_lost)),
        (totals.written_twice > 0).then(|| t!("producer.written_twice", count = totals.written_twice)),
    ];
    let details =
        state.has_control(Control::Settings).then_some(Intent::Open(Dialog::Settings(Subject::Producer(producer.id))));
    html! {
        <div class="producer" data-point={format!("producer:{}", producer.name)}>
            <span class="kind">{t!("kind.producer")}</span>
            <Name name={producer.name.clone()} {details} />
            <span class="hint rate">
                {t!(if rate == 1.0 { "producer.rate_one" } else { "producer.rate" }, rate = shown.clone())}
            </span>
            // The slider would put one rate in the place of the whole profile.
            if let Some(points) = &producer.profile {
                <div class="curve">
                    <Picture shapes={profile::draw(points, now, width, height)} {width} {height}
                        label={t!("profile.title")} />
                </div>
            } else if state.has_control(Control::Rate) {
                <input type="range" min="0" max={(RATES.len() - 1).to_string()} data-point="rate"
                    value={RATES.iter().rposition(|&known| known <= rate).unwrap_or(0).to_string()}
                    aria-label={t!("producer.rate_of", name = &producer.name)} aria-valuetext={shown} {oninput}
                    {onchange} />
            }
            if state.has_control(Control::Key) {
                <Button class="small" label={t!("producer.send_key")} point="key"
                    intent={Intent::Open(Dialog::SendKey(producer.id))} />
            }
            if producer.in_transaction {
                <span class="hint">{t!("producer.in_transaction")}</span>
            }
            for warning in warnings.into_iter().flatten() {
                <p class="bad">{warning}</p>
            }
        </div>
    }
}
