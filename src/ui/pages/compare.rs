//! The comparison page.

use crate::state::Intent;
use crate::state::comparison::Column;
use crate::ui::area::{Area, AreaKind};
use crate::ui::controls::{Button, Table};
use crate::ui::drawing::Picture;
use crate::ui::fields::{Labelled, Select, TextField, choices};
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_scene::chart::Chart;
use offsetlab_sim::compare::{DIMENSIONS, MEASURES, Measure, Outcome, findings};
use offsetlab_sim::config::Scope;
use offsetlab_sim::time::format_clock;
use yew::prelude::*;
use yew_autoprops::autoprops;

const OTHER_SETTINGS: [&str; 5] = ["process_time", "on_error", "commit_on_revoke", "off_by_one", "workers"];

#[autoprops]
#[component]
pub fn ComparePage(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let comparison = &state.comparison;
    if comparison.group.is_empty() && !comparison.is_running() {
        return html! { <div class="page"><h2>{t!("nav.compare")}</h2><p>{t!("now.no_group")}</p></div> };
    }
    let title = |column: &Column| words::label(&comparison.setting, &column.value);
    let outcome = |column: &Column| Some(Outcome { value: title(column), ..column.result.as_ref()?.0.clone() });
    let outcomes: Vec<Option<Outcome>> = comparison.columns.iter().map(outcome).collect();
    let finished: Vec<Outcome> = outcomes.iter().flatten().cloned().collect();
    let head: Vec<String> =
        [comparison.group.clone()].into_iter().chain(comparison.columns.iter().map(title)).collect();
    html! {
        <div class="page">
            <h2>{t!("comparing.title")}</h2>
            <p class="hint">
                {t!("comparing.about", group = &comparison.group, time = format_clock(comparison.end)) + " " + &t!("compare.counted_from")}
            </p>
            <Chooser setting={comparison.setting.clone()} values={comparison.values.join(", ")} />
            <div class="panel">
                <Figures {head} {outcomes} />
                if let Some(done) = comparison.progress() {
                    <div class="row">
                        <progress max="100" value={((done * 100.0) as u32).to_string()}
                            aria-label={t!("nav.compare")} />
                        <Button label={t!("play.cancel")} intent={Intent::StopComparing} />
                    </div>
                } else if finished.len() < 2 {
                    <p class="hint">{t!("comparing.give_values")}</p>
                } else {
                    <ul class="findings">
                        for finding in findings(&finished, &comparison.setting) {
                            <li><strong>{words::text(&finding) + ". "}</strong>{words::detail(&finding)}</li>
                        }
                    </ul>
                }
            </div>
            <div class="panel"><Area kind={AreaKind::Chart}><Variants snapshot={snapshot.clone()} /></Area></div>
        </div>
    }
}

#[autoprops]
#[component]
fn Chooser(setting: &AttrValue, values: &AttrValue) -> Html {
    let dispatch = use_dispatch();
    let usual = DIMENSIONS.iter().map(|(name, _)| *name);
    let keys = Scope::Consumer
        .keys()
        .iter()
        .map(|key| key.name)
        .filter(|name| DIMENSIONS.iter().all(|known| known.0 != *name));
    html! {
        <div class="row chooser">
            <Labelled label={t!("comparing.vary")}>
                <Select name="setting" value={setting}
                    choices={choices("field", usual.chain(OTHER_SETTINGS).chain(keys))}
                    onchange={dispatch.reform(Intent::Vary)} />
            </Labelled>
            <div class="grows">
                <Labelled label={t!("comparing.values")}>
                    <TextField name="values" value={values} onchange={dispatch.reform(Intent::TryValues)} />
                </Labelled>
            </div>
        </div>
    }
}

#[autoprops]
#[component]
fn Figures(head: &Vec<String>, outcomes: &Vec<Option<Outcome>>) -> Html {
    let row = |measure: &Measure| {
        let scores = || outcomes.iter().flatten().map(measure.score);
        let best = scores().min().filter(|&least| Some(least) != scores().max());
        let cell = |outcome: &Option<Outcome>| match outcome {
            Some(outcome) => {
                html! {
                    <td class={(Some((measure.score)(outcome)) == best).then_some("best")}>
                        {words::text(&(measure.show)(outcome))}
                    </td>
                }
            }
            None => html! { <td class="hint">{"–"}</td> },
        };
        html! { <tr><th scope="row">{t!(measure.label)}</th>{for outcomes.iter().map(cell)}</tr> }
    };
    html! {
        <Table label={t!("nav.compare")} head={Vec::from_iter(head.iter().map(Html::from))}>
            {for MEASURES.iter().map(row)}
        </Table>
    }
}

#[autoprops]
#[component]
fn Variants(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let (comparison, width) = (&state.comparison, state.screen.areas.chart.map_or(0.0, |area| area.width).max(200.0));
    let timelines = comparison.columns.iter().filter_map(|column| Some(&column.result.as_ref()?.1));
    let peak = timelines.flat_map(|timeline| &timeline.lag).map(|point| point.1).max().unwrap_or(0);
    let variant = |(index, column): (usize, &Column)| {
        let title = words::label(&comparison.setting, &column.value);
        let shapes = column.result.as_ref().map(|(_, timeline)| {
            let chart =
                Chart { span: comparison.end.max(1), peak, ..Chart::of(timeline, comparison.end, width, 140.0) };
            chart.draw(timeline, &words::catalogue())
        });
        html! {
            <div class="variant">
                <div class="bar">
                    <h3>{&title}</h3>
                    if column.scenario.is_ok() {
                        <Button class="small" label={t!("nav.open_playground")}
                            name={format!("{}: {title}", t!("nav.open_playground"))}
                            intent={Intent::OpenVariant(index)} />
                    }
                </div>
                if let Some(shapes) = shapes {
                    <Picture {shapes} {width} height=140.0 label={t!("chart.label")} />
                }
                if let Err(refusal) = &column.scenario {
                    <p class="refusal">{words::text(refusal)}</p>
                }
            </div>
        }
    };
    comparison.columns.iter().enumerate().map(variant).collect()
}
