//! The group's running totals.

use crate::state::documents::Opened;
use crate::state::{Dialog, Intent};
use crate::ui::controls::Button;
use crate::ui::dom::nothing;
use crate::{t, words};
use offsetlab_scene::number;
use offsetlab_sim::compare::clock;
use offsetlab_sim::view::{Frame, Mishap};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Totals(
    frame: &Rc<Frame>,
    is_interactive: bool,
    counters: &Option<Vec<&'static str>>,
    #[prop_or_default] since: &Option<Opened>,
) -> Html {
    let Some(group) = &frame.picture.group else { return nothing() };
    let mut totals = group.totals.clone();
    if let Some(opened) = since {
        opened.before.take_from(&mut totals);
    }
    let plain = |label, point, count| TotalProps { label, point, count, is_bad: false, opens: None };
    let mishap = |label, point, count: u64, mishap| TotalProps {
        is_bad: count > 0,
        opens: (is_interactive && count > 0).then_some(mishap),
        ..plain(label, point, count)
    };
    let vanished: u64 = frame.picture.feeding_producers().map(|producer| producer.totals.acked_lost).sum();
    // Without commits there is no lag to grow, even while the backlog does.
    let is_growing = frame.lag.growing && totals.lag > 0;
    let lag = plain(if is_growing { "total.lag_growing" } else { "total.lag" }, "lag", totals.lag);
    let dead_lettered = if group.shares() { "total.archived" } else { "total.dead_lettered" };
    let all = [
        TotalProps { is_bad: is_growing, ..lag },
        plain("total.processed", "processed", totals.processed),
        mishap("total.duplicates", "duplicates", totals.duplicates, Mishap::Duplicated),
        mishap("total.lost", "lost", totals.lost, Mishap::Lost),
        mishap("total.vanished", "vanished", vanished, Mishap::Lost),
        mishap("total.skipped", "skipped", totals.skipped, Mishap::Skipped),
        mishap(dead_lettered, "dead_lettered", totals.dead_lettered, Mishap::DeadLettered),
        plain("total.moved", "moved", totals.partitions_moved),
        plain("total.redelivered", "redelivered", totals.redelivered),
        plain("total.out_of_order", "out_of_order", totals.out_of_order),
    ];
    let is_shown = |total: &TotalProps| match (counters, total.point) {
        (Some(chosen), "vanished") => total.count > 0 && chosen.contains(&"lost"),
        (Some(chosen), point) => chosen.contains(&point),
        (None, "vanished" | "skipped" | "dead_lettered") => total.count > 0,
        (None, "lost") if group.shares() => total.count > 0,
        // A share group pays in order and in deliveries, and a move costs it nothing.
        (None, "redelivered" | "out_of_order") => group.shares(),
        (None, "moved") => !group.shares(),
        (None, _) => true,
    };
    html! {
        <div class={classes!("totals", counters.is_some().then_some("chosen"))} data-point="totals">
            for total in all.into_iter().filter(is_shown) {
                <Total key={total.point} ..total />
            }
            if let Some(opened) = since {
                <span class="hint counted-from">{t!("comparing.counted_from", time = clock(opened.from))}</span>
            }
        </div>
    }
}

#[derive(Clone, Copy, PartialEq, Properties)]
struct TotalProps {
    label: &'static str,
    point: &'static str,
    count: u64,
    is_bad: bool,
    opens: Option<Mishap>,
}

#[component]
fn Total(&TotalProps { label, point, count, is_bad, opens }: &TotalProps) -> Html {
    let shown = match count {
        ..1_000_000 => words::count(count),
        _ => t!("group.millions", n = number((count / 100_000) as f64 / 10.0)),
    };
    // The label agrees with the number as it is shown.
    let label = t!(label, count = count.min(1_000_000));
    let content =
        html! { <><strong class={is_bad.then_some("bad")}>{shown}</strong><span class="hint">{label}</span></> };
    match opens {
        Some(mishap) => {
            html! { <Button class="total" {point} intent={Intent::Open(Dialog::Incidents(mishap))}>{content}</Button> }
        }
        None => html! { <div class="total" data-point={point}>{content}</div> },
    }
}
