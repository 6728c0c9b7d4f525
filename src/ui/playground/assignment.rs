//! The Assignment scene: who got what, why, and what another assignor would have done.

use super::layout::Layout;
use crate::state::{Controls, Intent, WorkingIntent};
use crate::ui::Snapshot;
use crate::ui::area::{Area, AreaKind};
use crate::ui::controls::{Button, Section, Table, TextRow};
use crate::ui::dom::nothing;
use crate::ui::drawing::Picture;
use crate::{t, words};
use offsetlab_scene::{Room, assignment};
use offsetlab_sim::time::format_clock;
use offsetlab_sim::view::{Owners, Rebalance};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

const MOVES_HEADING: f64 = 26.0;

/// A rebalance can be large, and the state keeps the same one for as long as it is on show.
#[derive(Clone)]
struct Shown(Rc<Rebalance>);

impl PartialEq for Shown {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[autoprops]
#[component]
pub fn AssignmentScene(snapshot: &Snapshot, layout: &Rc<Layout>) -> Html {
    let state = snapshot.read();
    let working = &state.working;
    let Some(rebalance) = &working.shown else { return html! { <p class="hint empty">{t!("assignment.none")}</p> } };
    let pick = |label: &'static str, name: &'static str, index: Option<usize>| {
        let intent = Intent::Working(WorkingIntent::Pick(index.unwrap_or(0)));
        html! { <Button class="small icon" {label} name={t!(name)} disabled={index.is_none()} {intent} /> }
    };
    let (label, intent) = match working.is_replaying() {
        true => ("assignment.finish", WorkingIntent::Finish),
        false => ("assignment.replay", WorkingIntent::Replay),
    };
    let progress = working.step.map(|step| t!("assignment.step_of", n = step, count = working.steps()));
    let room = Room { height: layout.options.room.height.map(|height| height - MOVES_HEADING), ..layout.options.room };
    let current = working.current_owners(&layout.frame.picture).filter(|_| rebalance.has_target());
    html! {
        <>
            <div class="working-heading">
                <p>
                    <strong>{words::text(&assignment::title(rebalance))}</strong>
                    <span class="hint">
                        {progress.unwrap_or_else(|| t!("assignment.at", time = format_clock(rebalance.id.at)))}
                    </span>
                </p>
                if state.controls() != Controls::None {
                    <div class="row">
                        if working.count > 1 && state.lesson.is_none() {
                            {pick("‹", "assignment.earlier", working.index.checked_sub(1))}
                            {pick("›", "assignment.later", Some(working.index + 1).filter(|&next| next < working.count))}
                        }
                        <Button class="small" label={t!("assignment.step")}
                            intent={Intent::Working(WorkingIntent::Step)} />
                        <Button class="small replay" label={t!(label)} intent={Intent::Working(intent)} />
                    </div>
                }
            </div>
            <Area kind={AreaKind::Scene}>
                <div class="workings" data-point="working" tabindex={layout.fills.then_some("0")} role="group"
                    aria-label={t!("scene.assignment")}>
                    if room.width > 0.0 {
                        // Keyed, since chips should not travel from one rebalance to another.
                        <Workings key={rebalance.id.at} rebalance={Shown(rebalance.clone())} step={working.step}
                            {current} {room} />
                    }
                    if state.lesson.is_none() {
                        <Moves rebalance={Shown(rebalance.clone())} />
                    }
                </div>
            </Area>
        </>
    }
}

#[autoprops]
#[component]
fn Workings(rebalance: &Shown, step: &Option<usize>, current: &Option<Owners>, room: &Room) -> Html {
    let drawn = assignment::lay_out(&rebalance.0, *step, current.as_ref(), *room, &words::catalogue());
    html! {
        <>
            <Picture shapes={drawn.shapes} width={room.width} height={drawn.height} />
            <p class="unseen" role="status">{drawn.caption}</p>
        </>
    }
}

#[autoprops]
#[component]
fn Moves(rebalance: &Shown) -> Html {
    let transfers = assignment::transfers(&rebalance.0);
    if transfers.is_empty() {
        return nothing();
    }
    let assignors =
        rebalance.0.workings.iter().map(|working| words::text(&assignment::assignor_name(working.assignor)));
    let head = [t!("column.partition"), t!("working.before")].into_iter().chain(assignors).map(Html::from);
    let row = |transfer: assignment::Transfer| {
        let owners =
            transfer.to.into_iter().map(|to| to.map_or_else(|| t!("assignment.stays"), |to| format!("→ {to}")));
        html! { <TextRow cells={[transfer.partition, transfer.from].into_iter().chain(owners).collect::<Vec<_>>()} /> }
    };
    html! {
        <Section title={t!("assignment.moves")}>
            <Table label={t!("assignment.moves")} head={head.collect::<Vec<_>>()}>
                {for transfers.into_iter().map(row)}
            </Table>
        </Section>
    }
}
