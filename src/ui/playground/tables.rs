//! The group as Kafka's own tools show it.

use crate::state::Switch;
use crate::ui::Snapshot;
use crate::ui::controls::{Section, Table, TextRow};
use crate::ui::fields::Toggle;
use crate::{t, words};
use offsetlab_scene::names::lag_text;
use offsetlab_sim::time::format_clock;
use offsetlab_sim::view::{Frame, GroupId, OffsetsRecord, PartitionView, TopicView};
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
    let (name, topic) =
        (state.run.group_name(group), state.run.offsets_topic(group, state.is_on(Switch::Compacted), MOST_ROWS));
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
    let (state, lag) = (snapshot.read(), frame.lag);
    let trend = match lag.drains_in {
        _ if lag.growing => t!("describe.growing", count = lag.change_per_minute.unsigned_abs()),
        Some(time) => t!("describe.draining", time = words::duration(time)),
        None => t!("describe.level"),
    };
    let printed = state.run.describe(group);
    let shown: Vec<&str> = printed.lines().take(MOST_ROWS).collect();
    let cut = printed.lines().count() - shown.len();
    let row = |(topic, view): (&TopicView, &PartitionView)| {
        let owner = frame.picture.consumers().iter().find(|consumer| Some(consumer.seat) == view.owner);
        let cells = vec![
            format!("{}-{}", topic.name, view.number),
            owner.map_or("–".into(), |owner| owner.name.clone()),
            words::offset(view.committed),
            words::offset(view.position),
            words::count(view.end.0),
            lag_text(view.lag, &words::catalogue()),
        ];
        html! { <TextRow {cells} /> }
    };
    let head = headings([
        "column.partition",
        "column.owner",
        "column.committed",
        "column.position",
        "column.end",
        "chart.lag",
    ]);
    html! {
        <div class="stack">
            <p>{t!("describe.lag", count = lag.records, time = words::duration(lag.oldest), trend = trend)}</p>
            <pre tabindex="0">
                {format!("$ kafka-consumer-groups --describe --group {}\n{}", state.run.group_name(group), shown.join("\n"))}
            </pre>
            if cut > 0 {
                <p class="hint">{t!("topic.more", count = cut)}</p>
            }
            <Section title={t!("describe.table")}>
                <Table label={t!("describe.table")} {head}>
                    {for frame.picture.partitions().take(MOST_ROWS).map(row)}
                </Table>
            </Section>
        </div>
    }
}
