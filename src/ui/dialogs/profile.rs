//! A producer's rate over time: ready-made shapes, the curve, and its points.

use super::setting::as_text;
use crate::state::{Coordinate, Intent, Place, ProfileShape, Setting};
use crate::t;
use crate::ui::controls::{Button, Refusal, Section};
use crate::ui::drawing::Picture;
use crate::ui::fields::TextField;
use crate::ui::{Snapshot, use_dispatch};
use offsetlab_scene::profile;
use offsetlab_sim::scenario::{Action, Field};
use offsetlab_sim::time::MINUTE;
use offsetlab_sim::view::{ProducerView, RatePoint, Subject};
use serde_json::Value;
use yew::prelude::*;
use yew_autoprops::autoprops;

const MOST_ROWS: usize = 48;
const CURVE: [f64; 2] = [250.0, 56.0];

fn configure(producer: &ProducerView, field: Field, value: impl Into<Value>) -> Intent {
    Intent::Act(Action::ConfigureProducer.with(Field::Name, &*producer.name).with(field, value))
}

fn follow(producer: &ProducerView, points: impl IntoIterator<Item = RatePoint>) -> Intent {
    configure(producer, Field::Profile, Value::from_iter(points.into_iter().map(RatePoint::to_json)))
}

#[autoprops]
#[component]
pub fn Profile(snapshot: &Snapshot, producer: &ProducerView) -> Html {
    // As of when it opened, so that it does not fold up under the cursor.
    let open = *use_state(|| producer.profile.is_some());
    let now = RatePoint { at: snapshot.read().run.now(), rate: producer.rate };
    let points = producer.profile.as_deref().unwrap_or_default();
    let [width, height] = CURVE;
    html! {
        <Section title={t!("profile.title")} {open}>
            <div class="row">
                for shape in ProfileShape::ALL {
                    <Button class="small" label={t!(shape.label())}
                        intent={follow(producer, shape.points(now.at, now.rate))} />
                }
                <Button class="small" label={t!("profile.steady")} disabled={points.is_empty()}
                    intent={configure(producer, Field::Rate, producer.rate)} />
            </div>
            if let Some(&last) = points.last() {
                <div class="profile">
                    <Picture shapes={profile::draw(points, now, width, height)} {width} {height} />
                    <div class="point hint" aria-hidden="true">
                        <span>{t!("profile.at")}</span><span>{t!("field.rate")}</span>
                    </div>
                    for index in 0..points.len().min(MOST_ROWS) {
                        <PointRow snapshot={snapshot.clone()} producer={producer.clone()} {index} />
                    }
                    if points.len() > MOST_ROWS {
                        <p class="hint">{t!("topic.more", count = points.len() - MOST_ROWS)}</p>
                    } else {
                        <Button class="small" label={t!("profile.add")}
                            intent={follow(producer, [points, &[RatePoint { at: last.at + MINUTE, ..last }]].concat())} />
                    }
                </div>
            }
            <p class="hint">{t!(if points.is_empty() { "profile.about_shapes" } else { "profile.about_points" })}</p>
        </Section>
    }
}

#[autoprops]
#[component]
fn PointRow(snapshot: &Snapshot, producer: &ProducerView, index: usize) -> Html {
    let dispatch = use_dispatch();
    let subject = Subject::Producer(producer.id);
    let mut others = producer.profile.clone().unwrap_or_default();
    let point = others.remove(index).to_json();
    let field = |(coordinate, label): (Coordinate, &'static str)| {
        let setting = Setting::Point(index, coordinate);
        let name = coordinate.name();
        let onchange =
            dispatch.reform(move |value| Intent::Set { subject, setting, value, place: Place::Setting(setting) });
        html! { <TextField {name} label={t!(label, n = index + 1)} value={as_text(&point[name])} {onchange} /> }
    };
    let fields = [(Coordinate::At, "profile.time_of"), (Coordinate::Rate, "profile.rate_of")];
    let reply =
        |&(coordinate, _): &_| snapshot.read().screen.reply_at(&Place::Setting(Setting::Point(index, coordinate)));
    html! {
        <>
            <div class="point">
                {for fields.map(field)}
                <Button class="icon" label="✕" name={t!("profile.remove", n = index + 1)} disabled={others.is_empty()}
                    intent={follow(producer, others.clone())} single_click=true />
            </div>
            <Refusal message={fields.iter().find_map(reply)} />
        </>
    }
}
