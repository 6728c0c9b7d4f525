//! Looking closely at a partition, a record, or the records that something happened to.

use super::application::PauseButton;
use crate::state::{Dialog, Intent, State};
use crate::ui::Snapshot;
use crate::ui::controls::{Button, Definitions};
use crate::ui::dom::nothing;
use crate::ui::drawing::Picture;
use crate::ui::fields::{Ask, Form, ask};
use crate::{t, words};
use offsetlab_scene::names::{hue, lag_text};
use offsetlab_scene::offsets::tape::Metrics;
use offsetlab_sim::scenario::presentation::Control;
use offsetlab_sim::scenario::{Action, Entry, Field};
use offsetlab_sim::time::format_clock;
use offsetlab_sim::view::{Cell, Incident, Mishap, Offset, PartId, Subject};
use yew::prelude::*;
use yew_autoprops::autoprops;

/// It fits the narrowest drawer, with the labels that run on past its end.
const TAPE_WIDTH: f64 = 230.0;
const MOST_SHARERS: usize = 8;

/// Names a record, or a partition's next one, and does not yet say what is wrong with it.
fn record(state: &State, part: PartId, offset: Option<Offset>) -> Entry {
    let (topic, partition) = state.run.place_of(part).unwrap_or_default();
    let poison = Action::Poison.with(Field::Topic, topic).with(Field::Partition, partition);
    match offset {
        Some(offset) => poison.with(Field::Offset, offset.0),
        None => poison,
    }
}

#[autoprops]
#[component]
fn Poison(snapshot: &Snapshot, record: &Entry) -> Html {
    let offset =
        record.get(Field::Offset).is_none().then(|| Ask::Optional(Field::Offset.into(), t!("inspect.next_unread")));
    let fail = record.clone().with(Field::Fails, true);
    html! {
        <>
            <Form snapshot={snapshot.clone()} message="do.poison" entry={fail} asks={Vec::from_iter(offset.clone())} />
            <Form snapshot={snapshot.clone()} message="do.slow" entry={record.clone()}
                asks={Vec::from_iter(offset.into_iter().chain([ask(Field::ProcessTime, "6m")]))} />
        </>
    }
}

#[autoprops]
#[component]
pub fn PartitionDetails(snapshot: &Snapshot, part: &PartId) -> Html {
    let part = *part;
    let state = snapshot.read();
    let catalogue = words::catalogue();
    let picture = state.run.picture(state.group());
    let Some((topic, view)) = picture.partition(part) else { return html! { <p>{t!("dialog.gone")}</p> } };
    let metrics = Metrics::fit(TAPE_WIDTH, view.end, 24.0, true);
    let tape = state.run.tape(state.group(), part, metrics.slots(), None);
    let replicas = state.run.replication(part, 4).replicas;
    let leader = replicas.iter().position(|replica| replica.as_ref().is_some_and(|replica| replica.leads));
    let shares = state.shows_share_group();
    let mut rows = state.group().into_iter().flat_map(|group| state.run.share_rows(group));
    let (sharers, window) = rows.find(|row| row.part == part).map(|row| (row.members, row.window)).unwrap_or_default();
    let [from, to] = match shares {
        true => [[t!("column.start"), words::offset(view.committed)], [t!("column.window"), words::count(window)]],
        false => [
            [t!("column.committed"), words::offset(view.committed)],
            [t!("column.position"), words::offset(view.position)],
        ],
    };
    let facts = vec![
        from,
        to,
        [t!("column.end"), words::count(view.end.0)],
        [t!("chart.lag"), lag_text(view.lag, &catalogue)],
        [t!("brokers.leader"), leader.map_or("–".into(), |broker| t!("brokers.name", id = broker + 1))],
    ];
    let owner = picture.consumers().iter().find(|consumer| Some(consumer.seat) == view.owner && !shares);
    let opens = |cell: &Cell| {
        let name = format!("{}: {}", t!("tape.record", offset = cell.offset), t!(cell.look.label()));
        html! {
            <Button class="small" label={words::count(cell.offset.0)} {name}
                intent={Intent::Open(Dialog::Record(part, cell.offset))} />
        }
    };
    html! {
        <>
            <div class={view.owner.map(hue)}>
                <Picture shapes={metrics.draw(&tape, &catalogue)} width={metrics.width} height={metrics.height()} />
            </div>
            <Definitions terms={facts} />
            if let Some((owner, group)) = owner.zip(picture.group.as_ref()).filter(|_| state.has_control(Control::Settings)) {
                <div class="row">
                    <Button label={t!("inspect.owner", name = &owner.name)}
                        intent={Intent::Open(Dialog::Settings(Subject::Consumer(owner.seat.id)))} />
                    <PauseButton group={group.name.clone()} consumer={owner.clone()}
                        place={(part, topic.name.clone(), view.number)} />
                </div>
            }
            if !sharers.is_empty() && state.has_control(Control::Settings) {
                <div class="row">
                    <span class="hint">{t!("column.members")}</span>
                    for (id, name) in sharers.iter().take(MOST_SHARERS) {
                        <Button label={name.clone()} name={t!("settings.of", name = name)}
                            intent={Intent::Open(Dialog::Settings(Subject::Consumer(*id)))} />
                    }
                    if sharers.len() > MOST_SHARERS {
                        <span class="hint">{t!("topic.more", count = sharers.len() - MOST_SHARERS)}</span>
                    }
                </div>
            }
            if state.is_full() {
                <Poison snapshot={snapshot.clone()} record={record(&state, part, None)} />
            }
            <div class="row">{for tape.cells.iter().map(opens)}</div>
        </>
    }
}

#[autoprops]
#[component]
pub fn RecordStory(snapshot: &Snapshot, part: &PartId, offset: &Offset) -> Html {
    let part = *part;
    let offset = *offset;
    let state = snapshot.read();
    let Some(story) = state.run.story(state.group(), part, offset) else { return nothing() };
    let facts =
        vec![[t!("column.key"), story.key.unwrap_or_else(|| "–".into())], [t!("inspect.now"), t!(story.look.label())]];
    let neighbour = |label: &'static str, to: Option<Offset>| {
        let to = to.filter(|&to| state.run.story(None, part, to).is_some());
        html! {
            <Button class="small" label={t!(label)} disabled={to.is_none()}
                intent={Intent::Open(Dialog::Record(part, to.unwrap_or(offset)))} />
        }
    };
    let record = record(&state, part, Some(offset));
    html! {
        <>
            <Definitions terms={facts} />
            <ol class="story">
                for (at, message) in &story.lines {
                    <li><span class="hint time">{format_clock(*at)}</span>{words::text(message)}</li>
                }
            </ol>
            if story.lines.is_empty() {
                <p class="hint">{t!("inspect.no_story")}</p>
            }
            <div class="row">
                {neighbour("inspect.previous", offset.0.checked_sub(1).map(Offset))}{neighbour("inspect.next", Some(offset + 1))}
            </div>
            if state.is_full() && story.poisoned {
                <Form snapshot={snapshot.clone()} message="do.cure" entry={record.with(Field::Fails, false)} />
            } else if state.is_full() {
                <Poison snapshot={snapshot.clone()} {record} />
            }
        </>
    }
}

#[autoprops]
#[component]
pub fn Incidents(snapshot: &Snapshot, mishap: &Mishap) -> Html {
    let state = snapshot.read();
    let kinds = [
        (Mishap::Duplicated, "inspect.duplicates"),
        (Mishap::Lost, "total.lost"),
        (Mishap::Skipped, "total.skipped"),
        (Mishap::DeadLettered, if state.shows_share_group() { "inspect.archived" } else { "total.dead_lettered" }),
        (Mishap::OutOfOrder, "total.out_of_order"),
    ];
    let entry = |incident: Incident| {
        let key = if incident.count > 1 { "inspect.range" } else { "inspect.record" };
        let label =
            t!(key, partition = &incident.label, offset = incident.from, last = incident.from + incident.count - 1);
        let intent = Intent::Open(Dialog::Record(incident.part, incident.from));
        html! { <li><Button class="small" {label} {intent} /><p>{words::text(&incident.cause)}</p></li> }
    };
    let mut entries: Vec<Html> =
        state.group().iter().flat_map(|&group| state.run.incidents(group, *mishap)).map(entry).collect();
    if *mishap == Mishap::Lost {
        for producer in
            state.run.picture(state.group()).feeding_producers().filter(|producer| producer.totals.acked_lost > 0)
        {
            entries.push(html! {
                <li>{t!("inspect.vanished", producer = &producer.name, count = producer.totals.acked_lost)}</li>
            });
        }
    }
    html! {
        <>
            <div class="row tabs">
                for (kind, label) in kinds {
                    <Button class="tab" label={t!(label)} pressed={kind == *mishap}
                        intent={Intent::Open(Dialog::Incidents(kind))} />
                }
            </div>
            if entries.is_empty() {
                <p class="hint">{t!("inspect.none")}</p>
            }
            <ul class="incidents">{for entries}</ul>
        </>
    }
}
