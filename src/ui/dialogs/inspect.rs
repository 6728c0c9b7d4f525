//! Looking closely at a partition, a record, or the records that something happened to.

use super::Content;
use crate::draw::tape::{self, Metrics};
use crate::draw::{Shape, hue};
use crate::state::{Dialog, State};
use crate::ui::forms::{action_form, ask};
use crate::ui::{Button, course, div, lag_text, opens, tag, text, topics, when};
use crate::{t, words};
use offsetlab_sim::time::format_clock;
use offsetlab_sim::view::{Incident, Mishap, Offset, PartId, Subject};
use serde_json::{Value, json};
use yew::prelude::*;

fn poison_forms(state: &State, fixed: &Value, offset: Option<Offset>) -> Html {
    let form = |label, extra: Value, mut asks: Vec<_>| {
        let mut fixed = fixed.clone();
        fixed
            .as_object_mut()
            .into_iter()
            .for_each(|fixed| fixed.extend(extra.as_object().cloned().unwrap_or_default()));
        asks.splice(..0, offset.map(|offset| ask("offset", &offset.to_string())));
        action_form(state, label, "poison", fixed, asks)
    };
    let forms = [
        form("do.poison", json!({ "fails": true }), Vec::new()),
        form("do.slow", json!({}), vec![ask("process_time", "6m")]),
    ];
    when(state.is_full(), || div("stack", forms))
}

pub fn partition(state: &State, part: PartId) -> Content {
    let picture = state.run.picture(state.group());
    let (topic, partition) =
        picture.topics.iter().find_map(|topic| Some((topic, topic.partitions.iter().find(|p| p.part == part)?)))?;
    let metrics = Metrics::fit(state.setting.width.min(400.0) - 40.0, partition.end, true);
    let records = state.run.tape(state.group(), part, metrics.slots(), None);
    let drawing = Shape::svg(
        &partition.owner.map(hue).unwrap_or_default(),
        metrics.width,
        metrics.height(),
        tape::tape(&records, metrics),
    );
    let optional = |offset: Option<u64>| offset.map_or("–".into(), words::count);
    let leader = state
        .run
        .replication(part, 4)
        .replicas
        .iter()
        .position(|replica| replica.as_ref().is_some_and(|replica| replica.leads));
    let facts = [
        ("column.committed", optional(partition.committed)),
        ("column.position", optional(partition.position)),
        ("column.end", words::count(partition.end)),
        ("chart.lag", lag_text(partition.lag)),
        ("brokers.leader", leader.map_or("–".into(), |broker| t!("brokers.name", id = broker + 1))),
    ];
    let owner = partition.owner.filter(|_| state.has_control("settings")).map(|owner| {
        Button::new(t!("inspect.owner", name = topics::name_of(&picture, owner)), "")
            .does(opens(Dialog::Settings(Subject::Consumer(owner.id))))
    });
    let record = |cell: &offsetlab_sim::view::Cell| {
        let name = format!("{}: {}", t!("tape.record", offset = cell.offset), t!(cell.look.label()));
        Button::new(words::count(cell.offset), "small").named(name).does(opens(Dialog::Record(part, cell.offset)))
    };
    // A little ahead, so that it is still to come once the form has been read.
    let upcoming = records.end + 10;
    let body = vec![
        drawing.with("aria-hidden", "true".into()).into_html(),
        course::definitions(facts.map(|(label, value)| [t!(label), value]).to_vec()),
        div("row", owner),
        div("row", records.cells.iter().map(record)),
        poison_forms(state, &json!({ "topic": topic.name, "partition": partition.number }), Some(upcoming)),
    ];
    Some((format!("{}-{}", topic.name, partition.number), body))
}

pub fn record(state: &State, part: PartId, offset: Offset) -> Content {
    let (story, (topic, number)) = (state.run.story(state.group(), part, offset)?, state.run.place_of(part)?);
    let line = |(at, message): &(u64, _)| {
        tag("li", "", [text("span", "hint time", format_clock(*at)), Html::from(words::text(message))])
    };
    let facts =
        vec![[t!("column.key"), story.key.unwrap_or_else(|| "–".into())], [t!("inspect.now"), t!(story.look.label())]];
    let place = json!({ "topic": topic, "partition": number, "offset": offset });
    let mut cure = place.clone();
    cure["fails"] = false.into();
    let neighbour = |label: &'static str, to: Option<Offset>| {
        let to = to.filter(|&to| state.run.story(None, part, to).is_some());
        Button::new(t!(label), "small").enabled(to.is_some()).does(opens(Dialog::Record(part, to.unwrap_or(offset))))
    };
    let body = vec![
        course::definitions(facts),
        tag("ol", "story", story.lines.iter().map(line)),
        when(story.lines.is_empty(), || text("p", "hint", t!("inspect.no_story"))),
        div("row", [neighbour("inspect.previous", offset.checked_sub(1)), neighbour("inspect.next", Some(offset + 1))]),
        match story.poisoned {
            true => when(state.is_full(), || action_form(state, "do.cure", "poison", cure, Vec::new())),
            false => poison_forms(state, &place, None),
        },
    ];
    Some((t!("inspect.record", partition = format!("{topic}-{number}"), offset = offset), body))
}

pub fn incidents(state: &State, mishap: Mishap) -> Content {
    let kinds = [
        (Mishap::Duplicated, "total.duplicates"),
        (Mishap::Lost, "total.lost"),
        (Mishap::Skipped, "total.skipped"),
        (Mishap::DeadLettered, "total.dead_lettered"),
        (Mishap::OutOfOrder, "total.out_of_order"),
    ];
    let tabs = kinds.map(|(kind, label)| {
        Button::new(t!(label), "tab").pressed(kind == mishap).does(opens(Dialog::Incidents(kind)))
    });
    let incidents = state.run.incidents(state.group()?, mishap);
    let entry = |incident: &Incident| {
        let key = if incident.count > 1 { "inspect.range" } else { "inspect.record" };
        let name =
            t!(key, partition = &incident.label, offset = incident.from, last = incident.from + incident.count - 1);
        let open = Button::new(name, "small").does(opens(Dialog::Record(incident.part, incident.from)));
        tag("li", "", [open, text("p", "", words::text(&incident.cause))])
    };
    let mut entries: Vec<Html> = incidents.iter().map(entry).collect();
    for producer in state.run.picture(state.group()).feeding_producers().filter(|_| mishap == Mishap::Lost) {
        let (name, count) = (&producer.name, producer.totals.acked_lost);
        entries.extend((count > 0).then(|| text("li", "", t!("inspect.vanished", producer = name, count = count))));
    }
    let none = when(entries.is_empty(), || text("p", "hint", t!("inspect.none")));
    Some((t!("inspect.incidents"), vec![div("row tabs", tabs), tag("ul", "incidents", entries), none]))
}
