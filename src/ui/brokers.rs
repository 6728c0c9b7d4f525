//! Which replica holds what: a table of partitions by brokers.

use super::Snapshot;
use super::controls::{Button, Legend, Table};
use super::drawing::Picture;
use crate::state::{Intent, Size};
use crate::{t, words};
use offsetlab_scene::offsets::legend;
use offsetlab_scene::offsets::tape::Metrics;
use offsetlab_scene::replicas;
use offsetlab_sim::scenario::presentation::{Control, LessonStep, Part};
use offsetlab_sim::scenario::{Action, Field};
use offsetlab_sim::view::{BrokerState, BrokerView, Frame, ReplicaView, Replication};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Brokers(snapshot: &Snapshot, frame: &Rc<Frame>, width: f64) -> Html {
    let state = snapshot.read();
    let brokers = state.run.brokers(state.group());
    // On a phone the replicas go one under another.
    let width = match state.size() {
        Size::Narrow => (width - 96.0).max(150.0),
        _ => ((width - 130.0) / brokers.len() as f64 - 14.0).max(150.0),
    };
    let home = state.group().filter(|_| state.is_full());
    let rows = replicas::rows(&state.run, &frame.picture, replicas::FEW_ROWS, home, width);
    let cells = rows.iter().flat_map(|row| row.0.replicas.iter().flatten()).flat_map(|replica| &replica.cells);
    let keys = legend::of_cells(cells);
    let asks_for = |action| {
        let steps = state.lesson.as_ref().map(|lesson| lesson.steps());
        let is_asked = |step: &LessonStep| step.action.as_ref().is_some_and(|entry| entry.action() == action);
        steps.is_none_or(|steps| steps.iter().any(is_asked))
    };
    let heading = |broker: &BrokerView| {
        html! {
            <Broker broker={broker.clone()} has_buttons={state.has_control(Control::Crash)}
                can_stop={asks_for(Action::StopBroker)} can_slow={asks_for(Action::SlowBroker)} />
        }
    };
    let head: Vec<Html> = [t!("column.partition").into()].into_iter().chain(brokers.iter().map(heading)).collect();
    html! {
        <div class="brokers">
            <Table label={words::label("panel", "brokers")} {head}>
                for (replication, metrics) in rows {
                    <Replicas {replication} {metrics} brokers={brokers.clone()} />
                }
            </Table>
            <Legend {keys} />
            if state.size() == Size::Wide && state.has_panel(Part::Producers) && !state.is_full() && state.lesson.is_none() {
                <p class="hint">{t!("brokers.acks")}</p>
            }
        </div>
    }
}

#[autoprops]
#[component]
fn Replicas(replication: &Replication, metrics: &Metrics, brokers: &Vec<BrokerView>) -> Html {
    let copy = |replica: &ReplicaView| {
        let class = match (replica.leads, replica.in_sync) {
            (true, _) => "role leads",
            (false, true) => "role",
            (false, false) => "role bad",
        };
        html! {
            <div>
                <p {class}>{words::text(&replicas::caption(replica))}</p>
                <Picture shapes={metrics.cells(&replica.cells, &words::catalogue())} width={metrics.width}
                    height={metrics.height()} />
            </div>
        }
    };
    html! {
        <tr data-point={format!("replicas:{}", replication.label)}>
            <th scope="row">
                <strong>{&replication.label}</strong>
                <p class="hint">
                    {t!("brokers.watermark", offset = replication.high_watermark, epoch = replication.leader_epoch)}
                </p>
                if replication.under_min_in_sync {
                    <p class="bad">{t!("brokers.under_min")}</p>
                }
            </th>
            for (replica, broker) in replication.replicas.iter().zip(brokers) {
                <td class={(broker.state != BrokerState::Up).then_some("down")}
                    data-broker={t!("brokers.name", id = broker.id)}>
                    {replica.as_ref().map(copy)}
                </td>
            }
        </tr>
    }
}

#[autoprops]
#[component]
fn Broker(broker: &BrokerView, has_buttons: bool, can_stop: bool, can_slow: bool) -> Html {
    let id = broker.id;
    let name = t!("brokers.name", id = id);
    let button = |label: &'static str, kind: &str, action| {
        html! {
            <Button class="small" label={t!(label)} name={format!("{}: {name}", t!(label))}
                point={format!("{kind}-broker:{id}")}
                intent={Intent::Act(action)} single_click=true />
        }
    };
    let is_up = broker.state == BrokerState::Up;
    // Restart takes the place of Crash, so that the keyboard's focus stays where it was.
    let life = match is_up {
        true => button("consumer.crash", "crash", Action::CrashBroker.with(Field::Id, id)),
        false => button("consumer.restart", "start", Action::StartBroker.with(Field::Id, id)),
    };
    let (pace, by) = if broker.slow_by == 0 { ("brokers.slow", "2s") } else { ("brokers.quick", "0s") };
    let note = replicas::condition(broker);
    html! {
        <div class="broker">
            <div class="row">
                <strong>{&name}</strong>
                if broker.coordinates {
                    <span class="pill">{t!("brokers.coordinator")}</span>
                }
                if let Some((is_bad, note)) = note {
                    <span class={if is_bad { "bad" } else { "hint" }}>{words::text(&note)}</span>
                }
            </div>
            if has_buttons {
                <div class="row">
                    if is_up && can_stop {
                        {button("consumer.stop", "stop", Action::StopBroker.with(Field::Id, id))}
                    }
                    {life}
                    if is_up && can_slow {
                        {button(pace, "slow", Action::SlowBroker.with(Field::Id, id).with(Field::By, by))}
                    }
                </div>
            }
        </div>
    }
}
