//! What a group's consumers depend on and what scales them, each with the time until it next does something.

use crate::{t, words};
use offsetlab_scene::number;
use offsetlab_sim::time::SECOND;
use offsetlab_sim::view::{AutoscalerView, Remaining};
use yew::prelude::*;
use yew_autoprops::autoprops;

/// Beyond this the bounds are only written.
const MOST_PLACES: u64 = 24;

fn time_left(wait: Remaining) -> String {
    words::duration(wait.left.next_multiple_of(SECOND))
}

fn draining_bar(wait: Remaining) -> Html {
    html! { <span class="drains" ~style={format!("--left:{}%", number(100.0 * wait.left as f64 / wait.of as f64))} /> }
}

#[autoprops]
#[component]
pub fn Outage(wait: &Remaining) -> Html {
    html! {
        <div class="gauge outage">
            <strong>{t!("gauge.outage")}</strong>
            <span class="when">{t!("gauge.back_in", time = time_left(*wait))}</span>
            {draining_bar(*wait)}
        </div>
    }
}

#[autoprops]
#[component]
pub fn Autoscaler(autoscaler: &AutoscalerView) -> Html {
    let &AutoscalerView { min, max, lag, size, next_look } = autoscaler;
    html! {
        <div class="gauge autoscaler" title={t!("gauge.rule", count = lag)}>
            <strong>{t!("gauge.autoscaler")}</strong>
            if max <= MOST_PLACES {
                <span class="places" aria-hidden="true">
                    for place in 1..=max {
                        <i class={classes!((place <= size).then_some("taken"), (place == min).then_some("least"))} />
                    }
                </span>
            }
            <span>{t!("gauge.size", size = size, min = min, max = max)}</span>
            <span class="when">{t!("gauge.looks_in", time = time_left(next_look))}</span>
            {draining_bar(next_look)}
        </div>
    }
}
