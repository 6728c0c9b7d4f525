//! The table of medians and spreads.

use crate::ui::Snapshot;
use crate::ui::controls::Table;
use crate::ui::dom::nothing;
use crate::{t, words};
use offsetlab_sim::compare::{Column, Comparison, Measure};
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Figures(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let Some(comparison) = state.comparing.current() else { return nothing() };
    let titles = comparison.runnable().map(|column| state.comparing.title(column));
    let head: Vec<Html> = [comparison.group.clone()].into_iter().chain(titles).map(Html::from).collect();
    html! {
        <>
            <Table label={t!("nav.compare")} {head}>
                {for comparison.measures().map(|measure| row(comparison, measure))}
            </Table>
            <p class="hint explained">
                if comparison.has_winner() {
                    {t!("comparing.marked") + " "}
                }
                {t!("compare.recovery_means")}
            </p>
        </>
    }
}

fn row(comparison: &Comparison, measure: Measure) -> Html {
    let cell = |column: &Column| {
        let Some((median, range)) = column.cell(measure, &words::catalogue()) else {
            return html! { <td class="hint">{"…"}</td> };
        };
        let is_bad = measure == Measure::Recovery && column.is_mostly_unrecovered();
        html! {
            <td class={comparison.is_best(column, measure).then_some("best")}>
                <strong class={is_bad.then_some("bad")}>{median}</strong>
                if let Some(range) = range {
                    {" "}<span class="hint">{format!("({range})")}</span>
                }
            </td>
        }
    };
    html! { <tr><th scope="row">{words::text(&measure.label())}</th>{for comparison.runnable().map(cell)}</tr> }
}
