//! The chosen group's panel, and a strip for each of the others.

use super::card_controls::CardControls;
use super::cards::Cards;
use super::gauges::{Autoscaler, Outage};
use super::layout::{Layout, has_thumb_bar};
use super::links::Parcels;
use super::totals::Totals;
use crate::state::{Controls, Dialog, Intent, Place};
use crate::ui::area::{Area, AreaKind};
use crate::ui::controls::Button;
use crate::ui::dom::nothing;
use crate::ui::fields::{Labelled, Select, acknowledgement_choices, choices, commit_choices};
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_scene::names::{group_hue, hue, initials};
use offsetlab_sim::compare::ASSIGNORS;
use offsetlab_sim::scenario::presentation::{Control, Part};
use offsetlab_sim::scenario::{Action, Address, Field};
use offsetlab_sim::time::{FOREVER, parse_duration};
use offsetlab_sim::view::{ConsumerView, Frame, GroupId, GroupState, Health, Subject, Tail};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

const PROCESS_TIMES: [&str; 9] = ["1ms", "10ms", "50ms", "100ms", "250ms", "500ms", "1s", "2s", "10s"];
const MOST_MATES: usize = 6;

#[autoprops]
#[component]
pub fn GroupColumn(snapshot: &Snapshot, layout: &Rc<Layout>) -> Html {
    let state = snapshot.read();
    let frame = &layout.frame;
    let Some(group) = &frame.picture.group else {
        return html! {
            <div class="groups"><div class="panel group">
                <p class="hint empty">{t!("now.no_group")}</p>
                if state.is_full() {
                    <Button label={t!("add.group")} intent={Intent::Open(Dialog::Add)} />
                }
            </div></div>
        };
    };
    let address = Address::Group { group: group.name.clone() };
    let has_others = frame.picture.groups.len() > 1 && state.shows(Part::Neighbours);
    let settings = html! {
        if state.has_control(Control::Settings) {
            <Button class="small" label={t!("group.settings")}
                intent={Intent::Open(Dialog::Settings(Subject::Group(group.id)))} />
        }
    };
    let has_bar = has_thumb_bar(&state);
    html! {
        <div class="groups">
            <div class="panel group" data-point="group">
                <div class="heading">
                    <div class={classes!("title", has_others.then(|| group_hue(group.id)))}
                        data-point={format!("group:{}", group.name)}>
                        <span class="kind">{t!(if group.shares() { "kind.share_group" } else { "kind.group" })}</span>
                        <strong class="name">{&group.name}</strong>
                    </div>
                    if state.has_control(Control::Rebalance) {
                        <Button label={t!("group.rebalance")} point="rebalance"
                            intent={Intent::Act(Action::Rebalance.on(address))} />
                    }
                    if has_bar {
                        {settings.clone()}
                    } else if state.has_control(Control::Add) {
                        <AddConsumer group={group.name.clone()} />
                    }
                </div>
                if state.has_control(Control::Assignor) && !has_bar {
                    <Assignors choice={group.choice} />
                }
                <Area kind={AreaKind::Group} least_height={layout.need(layout.panel.height, layout.panel.least_height)}>
                    // Keyed, since chips should not travel from one group to another.
                    <Cards key={group.id.index()} {layout} controls={CardControls::of(&state)} />
                    <Parcels snapshot={snapshot.clone()} {layout} />
                </Area>
                if let Some(wait) = group.outage {
                    <Outage {wait} />
                }
                if let Some(autoscaler) = group.autoscaler {
                    <Autoscaler {autoscaler} />
                }
                <div class="quick">
                    if state.has_control(Control::Commit) {
                        <QuickSettings snapshot={snapshot.clone()} {frame} />
                    }
                    if !has_bar {
                        {settings}
                    }
                </div>
                if state.has_panel(Part::Totals) {
                    <Totals {frame} is_interactive={state.controls() != Controls::None}
                        counters={state.run.scenario().presentation().counters.clone()} since={state.counted_from()} />
                }
            </div>
            if has_others {
                <Neighbours {frame} is_interactive={state.controls() != Controls::None} />
            }
        </div>
    }
}

#[autoprops]
#[component]
pub fn AddConsumer(group: &AttrValue) -> Html {
    let add = Action::AddConsumer.on(Address::Group { group: group.to_string() });
    html! { <Button class="primary" label={t!("group.add_consumer")} point="add" intent={Intent::Act(add)} /> }
}

#[autoprops]
#[component]
fn Assignors(choice: &'static str) -> Html {
    html! {
        <div class="segments" role="group" aria-label={t!("group.assignor")} data-point="assignor">
            for name in ASSIGNORS {
                <Button label={words::label("assignor", name)} pressed={name == choice}
                    point={format!("assignor:{name}")}
                    intent={Intent::ChooseAssignor(name.into())} />
            }
        </div>
    }
}

#[autoprops]
#[component]
pub fn AssignorSelect(choice: &'static str) -> Html {
    let onchange = use_dispatch().reform(Intent::ChooseAssignor);
    html! {
        <Select name="assignor" label={t!("group.assignor")} value={choice} choices={choices("assignor", ASSIGNORS)}
            {onchange} />
    }
}

#[autoprops]
#[component]
fn QuickSettings(snapshot: &Snapshot, frame: &Rc<Frame>) -> Html {
    let dispatch = use_dispatch();
    let state = snapshot.read();
    let Some(group) = &frame.picture.group else { return nothing() };
    let subject = Subject::Group(group.id);
    let sets = |field: Field| {
        dispatch.reform(move |value| Intent::Set { subject, setting: field.into(), value, place: Place::Notice })
    };
    let (title, mut styles) = match state.shows_share_group() {
        true => (t!("group.acknowledges"), acknowledgement_choices()),
        false => (t!("group.commits"), commit_choices(group.client)),
    };
    if let Some(interval) = group.auto_commit_interval.filter(|&interval| interval < FOREVER) {
        styles[0].1 = t!("group.auto_every", time = words::duration(interval));
    }
    let process_time = state.run.settings(subject)[Field::ProcessTime.name()].take();
    let current = process_time.as_str().unwrap_or_default().to_owned();
    let label = |time: &str| match Tail::of(&process_time).filter(|_| time == current) {
        Some(tail) => t!("group.long_tail", time = words::duration(tail.mean())),
        None => words::duration(parse_duration(time).unwrap_or(0)),
    };
    let times = PROCESS_TIMES.into_iter().chain((!PROCESS_TIMES.contains(&&*current)).then_some(&*current));
    let times: Vec<_> = times.map(|time| (time.to_owned(), label(time))).collect();
    html! {
        <>
            <div data-point="commit">
                <Labelled label={title}>
                    <Select name="commit" value={group.commit} choices={styles} onchange={sets(Field::Commit)} />
                </Labelled>
            </div>
            if state.lesson.is_none() {
                <Labelled label={t!("group.per_record")}>
                    <Select name="process_time" value={current} choices={times} onchange={sets(Field::ProcessTime)} />
                </Labelled>
            }
        </>
    }
}

#[autoprops]
#[component]
fn Neighbours(frame: &Rc<Frame>, is_interactive: bool) -> Html {
    let chosen = frame.picture.group.as_ref().map(|group| group.id);
    let mate = |consumer: &ConsumerView| {
        let held = match consumer.partitions.len() {
            0..=3 if consumer.partitions.concat().len() <= 12 => consumer.partitions.join(" "),
            count => format!("×{count}"),
        };
        let is_unwell = matches!(consumer.health, Health::Crashed | Health::Unwell);
        html! {
            <span class={classes!("mate", hue(consumer.seat), is_unwell.then_some("bad"))}
                title={format!("{}: {}", consumer.name, words::text(&consumer.status))}>
                <b>{initials(&consumer.name)}</b>{held}
            </span>
        }
    };
    let strip = |(id, name): &(GroupId, String)| {
        let known = frame.neighbours.iter().find(|neighbour| neighbour.id == *id);
        let members: Vec<_> =
            known.iter().flat_map(|known| &known.consumers).filter(|consumer| !consumer.has_gone).collect();
        let point = format!("group:{name}");
        html! {
            <div key={id.index()} class={classes!("neighbour", group_hue(*id), known.is_none().then_some("brief"))}>
                if is_interactive {
                    <Button class="name" label={name.clone()} {point} intent={Intent::ShowGroup(name.clone())} />
                } else {
                    <strong class="name" data-point={point}>{name}</strong>
                }
                {for members.iter().take(MOST_MATES).map(|consumer| mate(consumer))}
                if members.len() > MOST_MATES {
                    <span class="hint">{format!("+{}", members.len() - MOST_MATES)}</span>
                }
                if let Some(known) = known.filter(|known| known.state != GroupState::Stable) {
                    <span class="hint">{known.state.name()}</span>
                }
            </div>
        }
    };
    html! {
        <div class="neighbours">{for frame.picture.groups.iter().filter(|(id, _)| Some(*id) != chosen).map(strip)}</div>
    }
}
