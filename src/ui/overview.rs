//! Many partitions: a heat map of them all, and tapes for the few that are worst or are searched for.

use super::forms::{edit, edited};
use super::{Dialog, USUAL_LOOKS, div, text, topics, when};
use crate::draw::{Shape, path_data};
use crate::state::{self, State};
use crate::{t, words};
use offsetlab_sim::view::{PartId, PartitionView, Picture, TopicView};
use std::cmp::Reverse;
use yew::prelude::*;

const TAPES: usize = 6;
const LEVELS: u64 = 5;
/// Lag below this is not worth a warm colour, however it compares with the rest.
const CALM_LAG: u64 = 50;

type Entry<'a> = (&'a TopicView, &'a PartitionView);

pub fn column(state: &State, picture: &Picture) -> Html {
    let mut all: Vec<Entry> = picture
        .topics
        .iter()
        .flat_map(|topic| topic.partitions.iter().map(move |partition| (topic, partition)))
        .collect();
    let search = words::folded(state.screen.search.trim());
    if !search.is_empty() {
        let members = picture.group.iter().flat_map(|group| &group.consumers);
        let named: Vec<_> =
            members.filter(|consumer| words::folded(&consumer.name) == search).map(|consumer| consumer.seat).collect();
        all.retain(|(topic, partition)| match partition.owner {
            _ if named.is_empty() => {
                format!("{}-{}", topic.name.to_ascii_lowercase(), partition.number).contains(&search)
            }
            owner => owner.is_some_and(|owner| named.contains(&owner)),
        });
    }
    let is_exact = |(topic, partition): &Entry| {
        !search.is_empty() && format!("{}-{}", topic.name.to_ascii_lowercase(), partition.number) == search
    };
    all.sort_by_key(|entry| Reverse(entry.1.behind));
    if let Some(exact) = all.iter().position(is_exact) {
        let entry = all.remove(exact);
        all.insert(0, entry);
    }

    let mut looks = USUAL_LOOKS.to_vec();
    let mut row = |&(topic, partition): &Entry| {
        div(
            "named-row",
            [
                text("span", "hint", topic.name.clone()),
                topics::row(state, picture, topic, partition, false, &mut looks),
            ],
        )
    };
    let rows: Vec<Html> = all.iter().take(TAPES).map(&mut row).collect();
    let search = html! {
        <input type="search" value={state.screen.search.clone()} placeholder={t!("overview.search")} aria-label={t!("overview.search")}
            oninput={edited::<InputEvent>(edit(|state, value| state.screen.search = value))} />
    };
    let count = text("strong", "name", t!("topic.partitions", count = all.len()));
    let title = div("title", [count, text("span", "hint", t!("overview.order"))]);
    let names = picture.topics.iter().take(24).map(|topic| {
        let dialog = Dialog::Settings(offsetlab_sim::view::Subject::Topic(topic.id));
        super::Button::new(topic.name.clone(), "small").does(super::opens(dialog))
    });
    let parts = [
        div("heading", [title, search]),
        heat_map(&all, state.screen.tape_width + 110.0),
        text("p", "hint", t!(if all.is_empty() { "overview.no_match" } else { "overview.key" })),
        div("rows", rows),
        when(state.has_control("settings"), || {
            div("row", [text("span", "kind", t!("overview.topics"))].into_iter().chain(names))
        }),
        topics::legend(looks, false),
    ];
    div("panel topics overview", parts)
}

/// One path for each level of lag, so that ten thousand squares are six elements.
fn heat_map(all: &[Entry], width: f64) -> Html {
    const AREA: f64 = 130.0;
    let pitch = (width * AREA / all.len().max(1) as f64).sqrt().clamp(4.0, 22.0).floor();
    let columns = ((width / pitch) as usize).max(1);
    let worst = all.iter().map(|entry| entry.1.behind).max().unwrap_or(0).max(CALM_LAG);
    let mut layers = vec![String::new(); LEVELS as usize + 1];
    for (index, (topic, partition)) in all.iter().enumerate() {
        let stalled = (topic.subscribed && !partition.is_read) || partition.offline;
        let level = if stalled { LEVELS } else { (partition.behind * LEVELS / (worst + 1)).min(LEVELS - 1) };
        let (x, y, side) = ((index % columns) as f64 * pitch, (index / columns) as f64 * pitch, pitch - 1.0);
        layers[level as usize] +=
            &path_data(&[('M', &[x, y]), ('h', &[side]), ('v', &[side]), ('h', &[-side]), ('z', &[])]);
    }
    let parts: Vec<PartId> = all.iter().map(|entry| entry.1.part).collect();
    let onclick = Callback::from(move |event: MouseEvent| {
        let [column, row] = [event.offset_x(), event.offset_y()].map(|at| (f64::from(at) / pitch) as usize);
        if let Some(&part) = parts.get(row * columns + column).filter(|_| column < columns) {
            state::update(|state| state.open_dialog(Dialog::Partition(part)));
        }
    });
    let paths =
        layers.into_iter().enumerate().map(|(level, data)| Shape::path(&format!("heat-{level}"), data)).collect();
    let map =
        Shape::svg("", width, all.len().div_ceil(columns) as f64 * pitch, paths).with("aria-hidden", "true".into());
    html! { <div class="heat" {onclick}>{map.into_html()}</div> }
}
