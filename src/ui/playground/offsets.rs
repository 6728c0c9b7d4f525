//! The Offsets scene: what has been read, committed and left.

use super::layout::{Layout, has_footnotes, is_map};
use super::producers::{Producer, Producers};
use crate::state::{Controls, Dialog, Intent};
use crate::ui::area::{Area, AreaKind};
use crate::ui::controls::{Button, Legend, Menu, Name};
use crate::ui::dom::nothing;
use crate::ui::drawing::{Layer, Picture, elements, placed};
use crate::ui::fields::value_of;
use crate::ui::{ReformSome, Snapshot, dom, use_dispatch};
use crate::{t, words};
use offsetlab_scene::offsets::legend::Key;
use offsetlab_scene::offsets::{Colouring, Map, Queue, Row, Way};
use offsetlab_scene::{Point, Rect, number};
use offsetlab_sim::protocol::{Offset, TopicId};
use offsetlab_sim::scenario::presentation::{Control, Part};
use offsetlab_sim::scenario::{Action, Field};
use offsetlab_sim::view::{Frame, Look, Subject, TopicView};
use std::rc::Rc;
use web_sys::Element;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn OffsetsScene(snapshot: &Snapshot, layout: &Rc<Layout>) -> Html {
    let state = snapshot.read();
    let frame = &layout.frame;
    let has_footnotes = has_footnotes(&state);
    let is_interactive = state.controls() != Controls::None;
    let drawing = layout.offsets.as_ref().map(|offsets| {
        let topic = |(topic, &(_, heading, whole)): (&TopicView, &(_, Rect, Rect))| {
            html! {
                <div key={topic.id.index()} class="topic" data-point={format!("topic:{}", topic.name)} ~style={placed(whole)}>
                    <div class="heading"
                        ~style={format!("height:{}px;padding-right:{}px", heading.height, offsets.lag_inset)}>
                        <TopicHeading snapshot={snapshot.clone()} {frame} topic={topic.id}
                            has_lag={!layout.options.hides_lag} />
                    </div>
                </div>
            }
        };
        let row = |row: &Row| html! { <Partition key={row.part.index()} row={row.clone()} {is_interactive} /> };
        html! {
            <>
                for (producer, &(_, room)) in frame.picture.producers.iter().zip(&offsets.producers) {
                    <div class="stand" ~style={placed(room)}>
                        <Producer snapshot={snapshot.clone()} producer={producer.clone()} />
                    </div>
                }
                <>{for frame.picture.topics.iter().zip(&offsets.topics).map(topic)}</>
                if let Some(map) = &offsets.map {
                    <PartitionMap map={Rc::new(map.clone())} {is_interactive} />
                }
                <>{for offsets.rows.iter().map(row)}</>
            </>
        }
    });
    let first_row = layout.offsets.as_ref().and_then(|offsets| offsets.rows.first());
    let queue = first_row.filter(|_| state.shows(Part::Queue)).map(|row| row.queue(&words::catalogue()));
    let way = |way: &Way| {
        let point = way.group.as_ref().map_or("queue".into(), |name| format!("way:{name}"));
        html! {
            <div key={point.clone()} class="way" data-point={point} role="img" aria-label={way.summary.clone()}
                ~style={placed(way.rect)}>
                <Layer shapes={way.shapes.clone()} />
            </div>
        }
    };
    let drawing = drawing.or_else(|| Some(layout.ways.as_ref()?.rows.iter().map(way).collect()));
    let least_height = match (&layout.offsets, &layout.ways) {
        (Some(offsets), _) => layout.need(offsets.height, offsets.least_height),
        (None, ways) => ways.as_ref().map_or(0.0, |ways| ways.height),
    };
    html! {
        <>
            if state.has_panel(Part::Producers) && !layout.options.has_producers && !has_footnotes {
                <Producers snapshot={snapshot.clone()} {frame} />
            }
            if is_map(frame) {
                <MapHeading snapshot={snapshot.clone()} {frame} />
            }
            if frame.picture.topics.is_empty() {
                <p class="hint empty">{t!("topic.none")}</p>
            }
            <Area kind={AreaKind::Scene} {least_height}>{drawing}</Area>
            if let Some(Queue { shapes, height, summary }) = queue {
                <div class="compared" data-point="queue">
                    <Picture {shapes} width={layout.options.room.width} {height} label={summary} />
                </div>
            }
            if !has_footnotes {
                <Legend keys={[&layout.marks[..], &layout.keys].concat()} />
            } else if !layout.marks.is_empty() {
                <BriefLegend {layout} />
            }
        </>
    }
}

/// The one line that a phone's first screen has room for. The whole legend is under the group.
#[autoprops]
#[component]
fn BriefLegend(layout: &Rc<Layout>) -> Html {
    let looks = [(Look::Processed, "topic.key_processed"), (Look::Unread, Look::Unread.label())];
    let looks =
        looks.map(|(look, label)| (Key::Look(look), label)).into_iter().filter(|(key, _)| layout.keys.contains(key));
    html! {
        <div class="brief-legend">
            for (key, label) in layout.marks.iter().map(|&key| (key, key.label())).chain(looks) {
                <span><Picture shapes={vec![key.swatch()]} width=20.0 height=14.0 />{t!(label)}</span>
            }
        </div>
    }
}

#[autoprops]
#[component]
fn TopicHeading(snapshot: &Snapshot, frame: &Rc<Frame>, topic: &TopicId, has_lag: bool) -> Html {
    let topic = *topic;
    let state = snapshot.read();
    let Some(topic) = frame.picture.topics.iter().find(|view| view.id == topic) else { return nothing() };
    let count = t!("topic.partitions", count = topic.partitions.len());
    let about = match &frame.picture.group {
        _ if !state.shows(Part::Neighbours) && topic.subscribed => count,
        Some(group) if !topic.subscribed => t!("topic.not_read_by", count = count, group = &group.name),
        Some(group) if frame.picture.groups.len() > 1 => t!("topic.seen_by", count = count, group = &group.name),
        _ => count,
    };
    let details =
        state.has_control(Control::Settings).then_some(Intent::Open(Dialog::Settings(Subject::Topic(topic.id))));
    let grow = Action::AddPartitions.with(Field::Topic, &*topic.name).with(Field::Total, topic.partitions.len() + 1);
    html! {
        <>
            <div class="title">
                <span class="kind">{t!("kind.topic")}</span>
                <Name name={topic.name.clone()} {details} />
                <span class="hint">{about}</span>
            </div>
            if state.has_control(Control::Partition) {
                <Button class="small" label={t!("topic.add_partition")} point="partition" intent={Intent::Act(grow)} />
            }
            <span class="kind">{has_lag.then(|| t!("chart.lag"))}</span>
        </>
    }
}

#[autoprops]
#[component]
fn Partition(row: &Row, is_interactive: bool) -> Html {
    let part = row.part;
    let opens_record = use_dispatch().reform_some(move |event: MouseEvent| {
        dom::number_at(&event, "data-offset").map(|offset| Intent::Open(Dialog::Record(part, Offset(offset))))
    });
    let style =
        format!("{};--label:{}px;--middle:{}px", placed(row.rect), number(row.label_width), number(row.middle()));
    let description = row.description(&words::catalogue()).map(|text| format!("{}: {text}", row.label));
    html! {
        <div class="partition" data-point={format!("partition:{}:{}", row.topic, row.number)} ~style={style}
            role={description.is_some().then_some("group")} aria-label={description}>
            <svg class={classes!("layer", is_interactive.then_some("opens"))} aria-hidden="true"
                onclick={is_interactive.then_some(opens_record)}>
                {elements(&row.draw(&words::catalogue()))}
            </svg>
            if is_interactive {
                <Button class="over" name={t!("topic.inspect", label = format!("P{}", row.number), topic = &row.topic)}
                    intent={Intent::Open(Dialog::Partition(part))} />
            }
        </div>
    }
}

#[autoprops]
#[component]
fn MapHeading(snapshot: &Snapshot, frame: &Rc<Frame>) -> Html {
    let oninput = use_dispatch().reform(|event: InputEvent| Intent::Search(value_of(event)));
    let state = snapshot.read();
    let shares = frame.picture.group.as_ref().is_some_and(|group| group.shares());
    let by_owner = if shares { "map.sharers" } else { "column.owner" };
    let key = match (&frame.found, state.screen.colouring) {
        (Some(found), _) if found.parts.is_empty() && found.consumers.is_empty() => t!("map.no_match"),
        (Some(found), _) if found.parts.is_empty() => t!("map.idle", who = found.consumers.clone()),
        (_, Colouring::Owner) if shares => t!("map.sharers_key"),
        (_, Colouring::Owner) => t!("map.owner_key"),
        (_, Colouring::Lag) => t!("map.lag_key"),
    };
    let count = frame.found.as_ref().map_or(frame.picture.partitions().count(), |found| found.parts.len());
    html! {
        <div class="map-heading">
            if let [topic] = &frame.picture.topics[..] {
                <strong class="name">{&topic.name}</strong>
            }
            <span class="name count">{t!("topic.partitions", count = count)}</span>
            if state.controls() != Controls::None {
                <div class="segments" role="group" aria-label={t!("map.colour")}>
                    for (colouring, label) in [(Colouring::Owner, by_owner), (Colouring::Lag, "chart.lag")] {
                        <Button label={t!(label)} pressed={colouring == state.screen.colouring}
                            intent={Intent::Colour(colouring)} />
                    }
                </div>
                <input type="search" value={state.screen.search.clone()} placeholder={t!("map.search")}
                    aria-label={t!("map.search")} {oninput} />
            }
            if state.has_control(Control::Settings) {
                <Menu class="small" label={t!("map.topics")} name={t!("map.topics")}>
                    for topic in &frame.picture.topics {
                        <Button label={topic.name.clone()}
                            intent={Intent::Open(Dialog::Settings(Subject::Topic(topic.id)))} />
                    }
                </Menu>
            }
            <p class="hint">{key}</p>
        </div>
    }
}

#[autoprops]
#[component]
fn PartitionMap(map: &Rc<Map>, is_interactive: bool) -> Html {
    let clicked = map.clone();
    let onclick = use_dispatch().reform_some(move |event: MouseEvent| {
        // By proportion, since the page may be zoomed.
        let bounds = event.target_unchecked_into::<Element>().get_bounding_client_rect();
        let scale = clicked.rect.width / bounds.width();
        let (x, y) = (f64::from(event.client_x()) - bounds.left(), f64::from(event.client_y()) - bounds.top());
        clicked.part_at(Point::new(x * scale, y * scale)).map(|part| Intent::Open(Dialog::Partition(part)))
    });
    html! {
        <div class="map" ~style={placed(map.rect)} onclick={is_interactive.then_some(onclick)}>
            <Layer shapes={map.shapes.clone()} />
        </div>
    }
}
