//! The group as Kafka's own tools show it.

use crate::state::Switch;
use crate::ui::Snapshot;
use crate::ui::controls::{Section, Table, TextRow};
use crate::ui::fields::Toggle;
use crate::{t, words};
use offsetlab_scene::names::lag_text;
use offsetlab_sim::time::format_clock;
use offsetlab_sim::view::{Frame, GroupId, OffsetsRecord, PartitionView, ShareListing, ShareRow, TopicView};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

const MOST_ROWS: usize = 100;

fn headings(keys: [&'static str; 6]) -> Vec<Html> {
    keys.into_iter().map(|key| t!(key).into()).collect()
}

#[autoprops]
#[component]
pub fn OffsetsTopic(snapshot: &Snapshot, group: &GroupId) -> Html {
    let group = *group;
    let state = snapshot.read();
    let name = state.run.group_name(group);
    let topic = state.run.offsets_topic(group, state.is_on(Switch::Compacted), MOST_ROWS);
    let broker = topic.coordinator.map_or("–".into(), |broker| broker.to_string());
    let row = |record: &OffsetsRecord| {
        let cells = vec![
            words::offset(record.log_offset),
            format!("({name}, {}, {})", record.topic, record.partition),
            words::count(record.offset.0),
            format_clock(record.at),
            "\"\"".into(),
            t!(if record.superseded { "offsets.superseded" } else { "offsets.latest" }),
        ];
        html! { <TextRow class={classes!(record.superseded.then_some("faded"))} {cells} /> }
    };
    let head = headings([
        "column.record",
        "column.key",
        "column.offset",
        "column.time",
        "column.metadata",
        "column.compaction",
    ]);
    html! {
        <>
            <div class="bar">
                <p class="hint">
                    {t!("offsets.about", group = name, partition = topic.partition, count = topic.partitions, broker = broker)}
                </p>
                <Toggle snapshot={snapshot.clone()} switch={Switch::Compacted} label={t!("offsets.compacted")} />
            </div>
            <Table label={words::label("panel", "offsets")} {head}>{for topic.records.iter().map(row)}</Table>
        </>
    }
}

#[autoprops]
#[component]
pub fn Describe(snapshot: &Snapshot, frame: &Rc<Frame>, group: &GroupId) -> Html {
    let group = *group;
    let state = snapshot.read();
    let lag = frame.lag;
    let trend = match lag.drains_in {
        _ if lag.growing => t!("describe.growing", count = lag.change_per_minute.unsigned_abs()),
        Some(time) => t!("describe.draining", time = words::duration(time)),
        None => t!("describe.level"),
    };
    let name = state.run.group_name(group);
    let listing = |listing: ShareListing| {
        let command = format!("kafka-share-groups {} --group {name}", listing.options());
        let note = state.run.start_offset_note(group).filter(|_| listing == ShareListing::Offsets);
        html! {
            <>
                <Printed {command} text={state.run.describe_share_group(group, listing)} />
                if let Some(note) = note {
                    <p class="hint">{words::text(&note)}</p>
                }
            </>
        }
    };
    let shares = state.shows_share_group();
    let (head, rows) = if shares { windows(frame, &state.run.share_rows(group)) } else { positions(frame) };
    html! {
        <div class="stack">
            <p>{t!("describe.lag", count = lag.records, time = words::duration(lag.oldest), trend = trend)}</p>
            if shares {
                {for ShareListing::ALL.map(listing)}
            } else {
                <Printed command={format!("kafka-consumer-groups --describe --group {name}")}
                    text={state.run.describe(group)} />
            }
            <Section title={t!("describe.table")}>
                <Table label={t!("describe.table")} {head}>
                    {for rows.into_iter().map(|cells| html! { <TextRow {cells} /> })}
                </Table>
            </Section>
        </div>
    }
}

#[autoprops]
#[component]
fn Printed(command: &AttrValue, text: &AttrValue) -> Html {
    let shown: Vec<&str> = text.lines().take(MOST_ROWS).collect();
    let cut = text.lines().count() - shown.len();
    html! {
        <>
            <pre tabindex="0">{format!("$ {command}\n{}", shown.join("\n"))}</pre>
            if cut > 0 {
                <p class="hint">{t!("topic.more", count = cut)}</p>
            }
        </>
    }
}

/// A consumer group's diagram as headings and rows.
fn positions(frame: &Frame) -> (Vec<Html>, Vec<Vec<String>>) {
    let row = |(topic, view): (&TopicView, &PartitionView)| {
        let owner = frame.picture.consumers().iter().find(|consumer| Some(consumer.seat) == view.owner);
        vec![
            format!("{}-{}", topic.name, view.number),
            owner.map_or("–".into(), |owner| owner.name.clone()),
            words::offset(view.committed),
            words::offset(view.position),
            words::count(view.end.0),
            lag_text(view.lag, &words::catalogue()),
        ]
    };
    let head = ["column.partition", "column.owner", "column.committed", "column.position", "column.end", "chart.lag"];
    (headings(head), frame.picture.partitions().take(MOST_ROWS).map(row).collect())
}

/// The same for a share group.
fn windows(frame: &Frame, shared: &[ShareRow]) -> (Vec<Html>, Vec<Vec<String>>) {
    let row = |shared: &ShareRow| {
        let (topic, view) = frame.picture.partition(shared.part)?;
        let names: Vec<String> = shared.members.iter().map(|(_, name)| name.clone()).collect();
        Some(vec![
            format!("{}-{}", topic.name, view.number),
            if names.is_empty() { "–".into() } else { t!("format.value", value = names) },
            words::offset(shared.start),
            words::count(shared.window),
            words::count(view.end.0),
            lag_text(view.lag, &words::catalogue()),
        ])
    };
    let head = ["column.partition", "column.members", "column.start", "column.window", "column.end", "chart.lag"];
    (headings(head), shared.iter().take(MOST_ROWS).filter_map(row).collect())
}
