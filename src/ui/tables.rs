//! The panels that can take the timeline's place.

use super::forms::{code, section, toggle};
use super::{Button, Size, acts, div, lag_text, tag, text, topics, when, with};
use crate::draw::Shape;
use crate::draw::tape::{self, Metrics};
use crate::state::State;
use crate::{t, words};
use offsetlab_sim::time::format_clock;
use offsetlab_sim::view::{BrokerState, BrokerView, GroupView, Look, PartId, Picture, ReplicaView};
use serde_json::json;
use yew::prelude::*;

const MOST_ROWS: usize = 100;
const MOST_REPLICATED: usize = 12;

/// A table that scrolls inside its panel.
pub fn table(label: &str, head: Vec<Html>, rows: impl IntoIterator<Item = Html>) -> Html {
    let head = tag(
        "thead",
        "",
        [tag("tr", "", head.into_iter().map(|cell| with(tag("th", "", [cell]), &[("scope", "col")])))],
    );
    with(
        div("scrolls", [tag("table", "", [head, tag("tbody", "", rows)])]),
        &[("tabindex", "0"), ("role", "group"), ("aria-label", label)],
    )
}

fn plain_row(class: &str, cells: impl IntoIterator<Item = String>) -> Html {
    tag("tr", class, cells.into_iter().map(|cell| text("td", "", cell)))
}

fn headings(keys: &[&'static str]) -> Vec<Html> {
    keys.iter().map(|key| Html::from(t!(key))).collect()
}

pub fn brokers(state: &State, picture: &Picture) -> Html {
    let brokers = state.run.brokers(state.group());
    // On a phone the replicas go one under another.
    let width = match state.size() {
        Size::Narrow => state.screen.dock_width.max(200.0) - 84.0,
        _ => ((state.screen.dock_width - 150.0) / brokers.len() as f64 - 16.0).max(150.0),
    };
    let mut parts: Vec<_> = picture.topics.iter().flat_map(|topic| &topic.partitions).collect();
    if parts.len() > MOST_REPLICATED {
        parts.sort_by_key(|partition| (!partition.offline, std::cmp::Reverse(partition.behind)));
    }
    let mut looks = Vec::new();
    let mut row = |(part, end): (PartId, u64)| {
        let metrics = Metrics::fit(width, end, false);
        let replication = state.run.replication(part, metrics.slots());
        looks.extend(replication.replicas.iter().flatten().flat_map(|replica| &replica.cells).map(|cell| cell.look));
        let about = t!("brokers.watermark", offset = replication.high_watermark, epoch = replication.leader_epoch);
        let warning = when(replication.under_min_in_sync, || text("p", "bad", t!("brokers.under_min")));
        let point = format!("replicas:{}", replication.label);
        let name = with(
            tag("th", "", [text("strong", "", replication.label), text("p", "hint", about), warning]),
            &[("scope", "row")],
        );
        let replicas = replication.replicas.iter().zip(&brokers).map(|(replica, broker)| {
            let class = if broker.state == BrokerState::Up { "" } else { "down" };
            let cell = tag("td", class, replica.as_ref().map(|replica| copy(replica, metrics)));
            with(cell, &[("data-broker", &t!("brokers.name", id = broker.id))])
        });
        with(tag("tr", "", [name].into_iter().chain(replicas)), &[("data-point", &point)])
    };
    let home = state.group().filter(|_| state.is_full()).map(|group| (state.run.home_of(group), 1000));
    let rows: Vec<Html> = parts
        .iter()
        .take(MOST_REPLICATED)
        .map(|partition| (partition.part, partition.end))
        .chain(home)
        .map(&mut row)
        .collect();
    let head = [Html::from(t!("column.partition"))]
        .into_iter()
        .chain(brokers.iter().map(|broker| broker_heading(state, broker)))
        .collect();
    looks.push(Look::Replicated);
    let acks =
        when(state.size() == Size::Wide && state.has_panel("producers"), || text("p", "hint", t!("brokers.acks")));
    div("brokers", [table(&words::label("panel", "brokers"), head, rows), topics::legend(looks, false), acks])
}

fn copy(replica: &ReplicaView, metrics: Metrics) -> Html {
    let (class, role) = match (replica.leads, replica.in_sync) {
        (true, _) => ("role leads", "brokers.leader"),
        (false, true) => ("role", "brokers.in_sync"),
        (false, false) => ("role bad", "brokers.out_of_sync"),
    };
    let cells = Shape::svg("", metrics.width, metrics.height() - 4.0, tape::cells(&replica.cells, metrics).0)
        .with("aria-hidden", "true".into());
    div("", [text("p", class, t!("brokers.replica", role = t!(role), end = replica.end)), cells.into_html()])
}

fn broker_heading(state: &State, broker: &BrokerView) -> Html {
    let name = t!("brokers.name", id = broker.id);
    let action = |label: &'static str, kind: &str, by: Option<&str>| {
        let body = by.map_or(json!({ "id": broker.id }), |by| json!({ "id": broker.id, "by": by }));
        let action = json!({ format!("{kind}_broker"): body });
        Button::new(t!(label), "small")
            .named(format!("{}: {name}", t!(label)))
            .point(&format!("{kind}-broker:{}", broker.id))
            .does(acts(action))
    };
    let up = broker.state == BrokerState::Up;
    let buttons = [
        when(up, || action("consumer.stop", "stop", None)),
        if up { action("consumer.crash", "crash", None) } else { action("consumer.restart", "start", None) },
        when(up, || {
            if broker.slow_by == 0 {
                action("brokers.slow", "slow", Some("2s"))
            } else {
                action("brokers.quick", "slow", Some("0s"))
            }
        }),
    ];
    let note = match broker.state {
        BrokerState::Crashed => Some(("bad", t!("status.crashed"))),
        BrokerState::Stopped => Some(("hint", t!("status.stopped"))),
        BrokerState::Starting => Some(("hint", t!("status.restarting"))),
        BrokerState::Up => {
            (broker.slow_by > 0).then(|| ("bad", t!("brokers.behind", time = words::duration(broker.slow_by))))
        }
    };
    let notes = [
        broker.coordinates.then(|| text("span", "pill", t!("brokers.coordinator"))),
        note.map(|(class, note)| text("span", class, note)),
    ];
    let title = div("row", [text("strong", "", name.clone())].into_iter().chain(notes.into_iter().flatten()));
    div("broker", [title, when(state.has_control("crash"), || div("row", buttons))])
}

pub fn offsets(state: &State, group: &GroupView) -> Html {
    let topic = state.run.offsets_topic(group.id, state.screen.shows_compacted, MOST_ROWS);
    let coordinator = topic.coordinator.map_or("–".into(), |broker| broker.to_string());
    let about = t!(
        "offsets.about",
        group = &group.name,
        partition = topic.partition,
        count = topic.partitions,
        broker = coordinator
    );
    let row = |record: &offsetlab_sim::view::OffsetsRecord| {
        let key = format!("({}, {}, {})", group.name, record.topic, record.partition);
        let place = record.log_offset.map_or("–".into(), words::count);
        let fate = t!(if record.superseded { "offsets.superseded" } else { "offsets.latest" });
        plain_row(
            if record.superseded { "faded" } else { "" },
            [place, key, words::count(record.offset), format_clock(record.at), "\"\"".into(), fate],
        )
    };
    let head = headings(&[
        "column.record",
        "column.key",
        "column.offset",
        "column.time",
        "column.metadata",
        "column.compaction",
    ]);
    let compacted =
        toggle("offsets.compacted", state.screen.shows_compacted, |state, on| state.screen.shows_compacted = on);
    div(
        "",
        [
            div("bar", [text("p", "hint", about), compacted]),
            table(&words::label("panel", "offsets"), head, topic.records.iter().map(row)),
        ],
    )
}

pub fn describe(state: &State, picture: &Picture, group: &GroupView) -> Html {
    let lag = state.run.lag_view(group.id);
    let trend = match lag.drains_in {
        _ if lag.growing => t!("describe.growing", count = lag.change_per_minute.unsigned_abs()),
        Some(time) => t!("describe.draining", time = words::duration(time)),
        None => t!("describe.level"),
    };
    let summary = t!("describe.lag", count = lag.records, time = words::duration(lag.oldest), trend = trend);
    let printed = state.run.describe(group.id);
    let shown: Vec<&str> = printed.lines().take(MOST_ROWS).collect();
    let cut = printed.lines().count() - shown.len();
    let command = format!("$ kafka-consumer-groups --describe --group {}\n{}", group.name, shown.join("\n"));

    let optional = |offset: Option<u64>| offset.map_or("–".into(), words::count);
    let partitions =
        picture.topics.iter().flat_map(|topic| topic.partitions.iter().map(move |partition| (topic, partition)));
    let rows = partitions.take(MOST_ROWS).map(|(topic, partition)| {
        let owner = partition.owner.map_or("–", |owner| topics::name_of(picture, owner)).into();
        let name = format!("{}-{}", topic.name, partition.number);
        plain_row(
            "",
            [
                name,
                owner,
                optional(partition.committed),
                optional(partition.position),
                words::count(partition.end),
                lag_text(partition.lag),
            ],
        )
    });
    let head = headings(&[
        "column.partition",
        "column.owner",
        "column.committed",
        "column.position",
        "column.end",
        "chart.lag",
    ]);
    let parts = [
        text("p", "", summary),
        code("", [Html::from(command)]),
        when(cut > 0, || text("p", "hint", t!("topic.more", count = cut))),
        section("describe.table", false, [table(&t!("describe.table"), head, rows)]),
    ];
    div("stack", parts)
}
