//! Topics, with a tape for each partition.

use super::{Button, Dialog, USUAL_LOOKS, acts, div, lag_text, memo, opens, overview, tag, text, when, with};
use crate::draw::tape::{self, Metrics, look_class};
use crate::draw::{Shape, hue};
use crate::state::{self, Controls, State};
use crate::t;
use offsetlab_sim::view::{Look, PartId, PartitionView, Picture, Seat, Subject, Tape, TopicView};
use serde_json::json;
use wasm_bindgen::JsCast;
use yew::prelude::*;

/// Up to this many partitions the markers are named; up to the next the tapes are slim; beyond it they are a map.
const LABELLED: usize = 9;
pub const AS_TAPES: usize = 36;

#[derive(PartialEq)]
struct Records {
    part: PartId,
    tape: Tape,
    metrics: Metrics,
    opens: bool,
}

fn draw_records(props: &Records) -> Html {
    let part = props.part;
    let onclick = props.opens.then(|| {
        Callback::from(move |event: MouseEvent| {
            let cell = event
                .target()
                .and_then(|target| target.unchecked_into::<web_sys::Element>().closest("[data-offset]").ok()?);
            if let Some(offset) = cell.and_then(|cell| cell.get_attribute("data-offset")?.parse().ok()) {
                state::update(|state| state.open_dialog(Dialog::Record(part, offset)));
            }
        })
    });
    let drawing = Shape::svg("", props.metrics.width, props.metrics.height(), tape::tape(&props.tape, props.metrics));
    html! { <div class="tape" {onclick}>{drawing.with("aria-hidden", "true".into()).into_html()}</div> }
}

pub fn column(state: &State, picture: &Picture) -> Html {
    let total: usize = picture.topics.iter().map(|topic| topic.partitions.len()).sum();
    if total > AS_TAPES {
        return overview::column(state, picture);
    }
    let mut looks = if picture.group.is_some() { USUAL_LOOKS.to_vec() } else { Vec::new() };
    let mut panels: Vec<Html> = Vec::new();
    for topic in &picture.topics {
        let rows = topic
            .partitions
            .iter()
            .map(|partition| row(state, picture, topic, partition, total <= LABELLED, &mut looks));
        panels.push(with(
            div("topic", [heading(state, picture, topic), div("rows", rows)]),
            &[("data-point", &format!("topic:{}", topic.name))],
        ));
    }
    panels.extend(picture.topics.is_empty().then(|| text("p", "hint", t!("topic.none"))));
    div("panel topics", panels.into_iter().chain([legend(looks, picture.groups.len() > 1)]))
}

pub fn heading(state: &State, picture: &Picture, topic: &TopicView) -> Html {
    let name = match state.has_control("settings") {
        true => Button::new(topic.name.clone(), "name")
            .named(t!("settings.of", name = &topic.name))
            .does(opens(Dialog::Settings(Subject::Topic(topic.id)))),
        false => text("strong", "name", topic.name.clone()),
    };
    let count = t!("topic.partitions", count = topic.partitions.len());
    let about = match &picture.group {
        Some(group) if topic.subscribed => t!("topic.seen_by", count = count, group = &group.name),
        Some(group) => t!("topic.not_read_by", count = count, group = &group.name),
        None => count,
    };
    let grow = json!({ "add_partitions": { "topic": topic.name, "total": topic.partitions.len() + 1 } });
    let add = when(state.has_control("partition"), || {
        Button::new(t!("topic.add_partition"), "").point("partition").does(acts(grow))
    });
    div(
        "heading",
        [
            div("title", [text("span", "kind", t!("kind.topic")), name, text("span", "hint", about)]),
            add,
            text("span", "kind lag-heading", t!("chart.lag")),
        ],
    )
}

pub fn name_of(picture: &Picture, seat: Seat) -> &str {
    picture
        .group
        .iter()
        .flat_map(|group| &group.consumers)
        .find(|consumer| consumer.seat == seat)
        .map_or("", |consumer| &consumer.name)
}

/// A fleet's names differ in their last word or number, so `consumer-billing-12` becomes `b12`.
pub fn initials(name: &str) -> String {
    let last = |text: &str, count| text.chars().skip(text.chars().count().saturating_sub(count)).collect::<String>();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut words = stem.rsplit(['-', '_', '.', '#', ' ']);
    match words.find_map(|word| word.chars().next().filter(|c| !c.is_ascii_digit())) {
        _ if name.chars().count() <= 4 => name.into(),
        Some(letter) if stem != name => format!("{letter}{}", last(&name[stem.len()..], 3)),
        Some(_) if stem.contains(['-', '_']) => {
            name.rsplit(['-', '_']).next().unwrap_or(name).chars().take(3).collect()
        }
        _ => last(name, 3),
    }
}

pub fn row(
    state: &State,
    picture: &Picture,
    topic: &TopicView,
    partition: &PartitionView,
    labelled: bool,
    looks: &mut Vec<Look>,
) -> Html {
    let part = partition.part;
    let metrics = Metrics::fit(state.screen.tape_width.max(120.0), partition.end, labelled);
    let focus = match state.screen.dialog {
        Some(Dialog::Record(theirs, offset)) if theirs == part => Some(offset),
        _ => None,
    };
    let records = state.run.tape(state.group().filter(|_| topic.subscribed), part, metrics.slots(), focus);
    looks.extend(records.cells.iter().map(|cell| cell.look));
    let interactive = state.setting.controls != Controls::None;
    let label = format!("P{}", partition.number);
    let name = match interactive {
        true => Button::new(label.clone(), "number")
            .named(t!("topic.inspect", label = label, topic = &topic.name))
            .does(opens(Dialog::Partition(part))),
        false => text("strong", "number", label),
    };
    let stalled = (topic.subscribed && !partition.is_read) || partition.offline;
    let owner = partition.owner.map(|owner| initials(name_of(picture, owner)));
    let cells = [
        name,
        memo(Records { part, tape: records, metrics, opens: interactive }, draw_records),
        text("span", if stalled && partition.lag > Some(0) { "lag bad" } else { "lag" }, lag_text(partition.lag)),
        text("span", if partition.is_read { "owner" } else { "owner unread" }, owner.unwrap_or_default()),
    ];
    let class = format!(
        "partition {} {}",
        partition.owner.map(hue).unwrap_or_default(),
        if partition.offline { "offline" } else { "" }
    );
    with(
        div(&class, cells),
        &[("data-part", &part.to_string()), ("data-point", &format!("partition:{}:{}", topic.name, partition.number))],
    )
}

pub fn legend(mut looks: Vec<Look>, has_rivals: bool) -> Html {
    // The two look the same, and a topic that the group does not read is unread.
    if looks.contains(&Look::Unread) {
        looks.retain(|&look| look != Look::Replicated);
    }
    looks.sort();
    looks.dedup();
    let entry = |swatch: Shape, label: String| {
        tag(
            "span",
            "",
            [
                Shape::svg("", 20.0, 14.0, vec![swatch]).with("aria-hidden", "true".into()).into_html(),
                Html::from(label),
            ],
        )
    };
    let of_look = |look: Look| {
        entry(
            Shape::group(&format!("cell {}", look_class(look)), vec![Shape::rect("", [1.0, 1.0, 18.0, 12.0], 3.0)]),
            t!(look.label()),
        )
    };
    let rival = has_rivals
        .then(|| entry(Shape::group("rival", vec![Shape::path("", "M10 12l5-9h-10z".into())]), t!("tape.rivals")));
    with(div("legend", looks.into_iter().map(of_look).chain(rival)), &[("data-point", "legend")])
}
