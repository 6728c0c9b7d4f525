//! The group's running totals.

use crate::state::{Dialog, Intent};
use crate::ui::controls::Button;
use crate::{t, words};
use offsetlab_scene::number;
use offsetlab_sim::view::{Frame, Mishap};
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Totals(frame: &Rc<Frame>, is_interactive: bool) -> Html {
    let Some(group) = &frame.picture.group else { return Html::default() };
    let totals = &group.totals;
    let plain = |label, point, count| html! { <Total {label} {point} {count} /> };
    let mishap = |label, point, count: u64, mishap| {
        let opens = (is_interactive && count > 0).then_some(mishap);
        html! { <Total {label} {point} {count} is_bad={count > 0} {opens} /> }
    };
    let vanished: u64 = frame.picture.feeding_producers().map(|producer| producer.totals.acked_lost).sum();
    // Without commits there is no lag to grow, even while the backlog does.
    let is_growing = frame.lag.growing && totals.lag > 0;
    html! {
        <div class="totals" data-point="totals">
            <Total label={if is_growing { "total.lag_growing" } else { "total.lag" }} point="lag" count={totals.lag}
                is_bad={is_growing} />
            {plain("total.processed", "processed", totals.processed)}
            {mishap("total.duplicates", "duplicates", totals.duplicates, Mishap::Duplicated)}
            {mishap("total.lost", "lost", totals.lost, Mishap::Lost)}
            if vanished > 0 {
                {mishap("total.vanished", "vanished", vanished, Mishap::Lost)}
            }
            if totals.skipped > 0 {
                {mishap("total.skipped", "skipped", totals.skipped, Mishap::Skipped)}
            }
            if totals.dead_lettered > 0 {
                {mishap("total.dead_lettered", "dead_lettered", totals.dead_lettered, Mishap::DeadLettered)}
            }
            {plain("total.moved", "moved", totals.partitions_moved)}
        </div>
    }
}

#[derive(PartialEq, Properties)]
struct TotalProps {
    label: &'static str,
    point: &'static str,
    count: u64,
    #[prop_or_default]
    is_bad: bool,
    #[prop_or_default]
    opens: Option<Mishap>,
}

#[component]
fn Total(&TotalProps { label, point, count, is_bad, opens }: &TotalProps) -> Html {
    let shown = match count {
        ..1_000_000 => words::count(count),
        _ => t!("group.millions", n = number((count / 100_000) as f64 / 10.0)),
    };
    let content =
        html! { <><strong class={is_bad.then_some("bad")}>{shown}</strong><span class="hint">{t!(label)}</span></> };
    match opens {
        Some(mishap) => {
            html! { <Button class="total" {point} intent={Intent::Open(Dialog::Incidents(mishap))}>{content}</Button> }
        }
        None => html! { <div class="total" data-point={point}>{content}</div> },
    }
}
