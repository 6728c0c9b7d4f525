//! How long a group's records take, and how many consumers share them.

use super::application::configure;
use super::setting::{Fields, Subfields, as_text};
use crate::state::{Intent, Setting, Subfield};
use crate::ui::controls::Section;
use crate::ui::fields::{Ask, Checkbox, Form, ask};
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_sim::scenario::{Action, Address, Field};
use offsetlab_sim::time::{SECOND, format_duration, parse_duration};
use offsetlab_sim::view::{Subject, Tail};
use serde_json::Value;
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

/// One time for every record, or a long tail. Going from one to the other keeps the mean, and with it the capacity.
#[autoprops]
#[component]
pub fn ProcessTime(snapshot: &Snapshot, subject: &Subject, settings: &Rc<Value>) -> Html {
    let current = &settings[Field::ProcessTime.name()];
    let tail = Tail::of(current);
    let other = match tail {
        Some(tail) => format_duration(tail.mean()).into(),
        None => Tail::around(parse_duration(&as_text(current)).unwrap_or(0)).to_json(),
    };
    let switch = Intent::Act(configure(*subject, settings).with(Field::ProcessTime, other));
    let onchange = use_dispatch().reform(move |_| switch.clone());
    let [label, hint] = words::about("field", "tail").unwrap_or_default();
    html! {
        <>
            <div class="setting">
                <label><span>{label}</span><Checkbox name="tail" checked={tail.is_some()} {onchange} /></label>
                <p class="hint">{hint}</p>
            </div>
            if let Some(mean) = tail.map(Tail::mean) {
                <Subfields snapshot={snapshot.clone()} subject={*subject} {settings}
                    subfields={vec![Subfield::P50, Subfield::P99]} />
                <p class="result in-force" role="status">
                    {t!("settings.mean", time = words::duration(mean), rate = words::rate(SECOND as f64 / mean as f64))}
                </p>
            } else {
                <Fields snapshot={snapshot.clone()} subject={*subject} {settings} fields={vec![Field::ProcessTime]} />
            }
        </>
    }
}

#[autoprops]
#[component]
pub fn Scaling(snapshot: &Snapshot, subject: &Subject, settings: &Rc<Value>) -> Html {
    let form = |message, entry, asks| html! { <Form snapshot={snapshot.clone()} {message} {entry} {asks} /> };
    let first = [(Subfield::Lag, "100"), (Subfield::Min, "1"), (Subfield::Max, "12")];
    let asks = first.map(|(subfield, initial)| Ask::Text(Setting::Within(subfield), initial.into())).to_vec();
    let subfields = vec![Subfield::Lag, Subfield::Min, Subfield::Max, Subfield::Every, Subfield::Cooldown];
    let autoscale = |value: Value| configure(*subject, settings).with(Field::Autoscale, value);
    html! {
        <Section title={t!("settings.scaling")}>
            {form("do.add_consumers", Action::AddConsumer.on(Address::of(settings)), vec![ask(Field::Count, 10)])}
            if settings[Field::Autoscale.name()].is_object() {
                <Subfields snapshot={snapshot.clone()} subject={*subject} {settings} {subfields} />
                {form("do.remove_autoscale", autoscale("-".into()), Vec::new())}
            } else {
                {form("do.autoscale", autoscale(Value::Object(Default::default())), asks)}
            }
        </Section>
    }
}
