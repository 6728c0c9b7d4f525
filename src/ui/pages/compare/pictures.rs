//! Each variant's first run, beside its chief figures.

use crate::state::{CompareIntent, Intent, Size};
use crate::ui::Snapshot;
use crate::ui::controls::Button;
use crate::ui::dom::nothing;
use crate::ui::drawing::Picture;
use crate::{t, words};
use offsetlab_scene::Point;
use offsetlab_scene::comparison::{AXIS_HEIGHT, Strips, legend};
use offsetlab_sim::compare::{Column, Comparison, Measure, Sketch};
use offsetlab_sim::scenario::Action;
use yew::prelude::*;
use yew_autoprops::autoprops;

/// The room that the style sheet gives a variant's name and figures, where they stand beside its picture.
const HEADING_WIDTH: f64 = 250.0;

#[autoprops]
#[component]
pub fn Pictures(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let Some(comparison) = state.comparing.current() else { return nothing() };
    let is_narrow = state.size() == Size::Narrow;
    let room = state.screen.areas.chart.map_or(0.0, |area| area.width) - if is_narrow { 0.0 } else { HEADING_WIDTH };
    let (width, height) = (room.max(200.0), Strips::height_of(comparison.columns.len()));
    let sketches: Vec<&Sketch> = comparison.columns.iter().flat_map(|column| &column.sketch).collect();
    let labels: Vec<_> = comparison.actions().into_iter().map(|(at, action)| (at, label_of(action))).collect();
    let actions: Vec<_> = labels.iter().map(|(at, label)| (*at, label.as_str())).collect();
    let strips = comparison.window().map(|window| Strips::new(&sketches, window, &actions, Point::new(width, height)));
    let strips = strips.map(|strips| if comparison.backlog().is_some() { strips.of_lag(&sketches) } else { strips });
    let variant = |(index, column): (usize, &Column)| {
        let title = state.comparing.title(column);
        let drawn = strips.as_ref().zip(column.sketch.as_ref());
        let shapes = drawn.map(|(strips, sketch)| strips.strip(sketch, &words::catalogue())).unwrap_or_default();
        html! {
            <div class="variant">
                <div class="chief">
                    <div class="bar">
                        <h3 title={title.clone()}>{&title}</h3>
                        if column.refusal().is_none() {
                            <Button class="small" label={t!("comparing.open")} disabled={column.sketch.is_none()}
                                name={format!("{}: {title}", t!("nav.open_playground"))}
                                intent={Intent::Compare(CompareIntent::Open(index))} />
                        }
                    </div>
                    if column.refusal().is_none() {
                        {chief_figures(comparison, column)}
                    }
                </div>
                if let Some(refusal) = column.refusal() {
                    <p class="refusal">{words::text(&refusal.message())}</p>
                } else {
                    <Picture {shapes} {width} {height} label={t!("strips.label", name = &title)} />
                }
            </div>
        }
    };
    let caption = comparison.seed(0).map(|_| t!("comparing.pictured"));
    html! {
        <>
            <div class="axis">
                if !is_narrow {
                    <span class="hint">{caption}</span>
                }
                <Picture shapes={strips.as_ref().map(Strips::axis).unwrap_or_default()} {width} height={AXIS_HEIGHT} />
            </div>
            {for comparison.columns.iter().enumerate().map(variant)}
            <div class="legend">
                for (key, shapes) in legend(&sketches, strips.as_ref()) {
                    <span><Picture {shapes} width=20.0 height=14.0 />{t!(key)}</span>
                }
            </div>
        </>
    }
}

/// The rarer actions go by their names in the scenario.
fn label_of(name: &str) -> String {
    use Action::*;
    t!(match Action::ALL.iter().find(|action| action.name() == name) {
        Some(RollingRestart) => "comparing.at_deploy",
        Some(AddConsumer) => "comparing.at_join",
        Some(StartConsumer | StartBroker | StartProducer) => "comparing.at_start",
        Some(StopConsumer | RemoveConsumer | StopBroker) => "comparing.at_stop",
        Some(CrashConsumer | CrashBroker | CrashProducer) => "comparing.at_crash",
        Some(FreezeConsumer) => "comparing.at_freeze",
        Some(Disconnect) => "comparing.at_cut",
        Some(Outage) => "comparing.at_outage",
        Some(Rebalance) => "comparing.at_rebalance",
        Some(ConfigureConsumer | ConfigureGroup | ConfigureProducer | ConfigureTopic) => "comparing.at_settings",
        Some(AddPartitions) => "comparing.at_partitions",
        Some(Produce) => "comparing.at_burst",
        _ => return name.into(),
    })
}

fn chief_figures(comparison: &Comparison, column: &Column) -> Html {
    let line = |(label, measure): (&'static str, Measure)| {
        let (median, spread) = column.cell(measure, &words::catalogue()).unwrap_or_else(|| ("…".into(), None));
        let is_bad = measure == Measure::Recovery && column.is_mostly_unrecovered();
        let class = classes!(comparison.is_best(column, measure).then_some("best"), is_bad.then_some("bad"));
        html! {
            <>
                <dt class="hint">{t!(label)}</dt>
                <dd>
                    <strong {class}>{median}</strong>
                    {" "}<span class="hint">{spread.map(|spread| format!("({spread})"))}</span>
                </dd>
            </>
        }
    };
    let chief = [
        comparison.backlog().map_or(("comparing.tail", Measure::P99), |_| ("comparing.final_lag", Measure::FinalLag)),
        ("comparing.order", Measure::OutOfOrder),
        ("comparing.recovery", Measure::Recovery),
        ("comparing.paused", Measure::Paused),
    ];
    html! { <dl>{for chief.into_iter().filter(|(_, measure)| comparison.shows(*measure)).map(line)}</dl> }
}
