//! The comparison page.

use super::forms::{edit, input, labelled, options, select};
use super::{Button, button, div, on, tables, tag, text, when, with};
use crate::draw::Shape;
use crate::draw::chart::{self, Frame};
use crate::state::State;
use crate::state::comparison::{Column, Comparison};
use crate::{t, words};
use offsetlab_sim::compare::{DIMENSIONS, MEASURES, Measure, Outcome, findings};
use offsetlab_sim::config::Scope;
use offsetlab_sim::time::format_clock;
use yew::prelude::*;

const OTHER_SETTINGS: [&str; 5] = ["process_time", "on_error", "commit_on_revoke", "off_by_one", "workers"];

fn title_of(comparison: &Comparison, value: &str) -> String {
    words::label(&comparison.setting, value)
}

pub fn page(state: &State) -> Html {
    let comparison = &state.comparison;
    if comparison.group.is_empty() {
        return div("page", [text("h2", "", t!("nav.compare")), text("p", "", t!("now.no_group"))]);
    }
    let about = t!("comparing.about", group = &comparison.group, time = format_clock(comparison.end))
        + " "
        + &t!("compare.counted_from");
    let outcomes: Vec<Outcome> =
        comparison.columns.iter().filter_map(|column| Some(column.result.as_ref()?.0.clone())).collect();
    let verdict = match comparison.progress() {
        Some(done) => {
            let progress = with(
                tag("progress", "", []),
                &[("max", "100"), ("value", &((done * 100.0) as u32).to_string()), ("aria-label", &t!("nav.compare"))],
            );
            div("row", [progress, button("play.cancel", on(|state| state.comparison.stop()))])
        }
        None if outcomes.len() < 2 => text("p", "hint", t!("comparing.give_values")),
        None => {
            let named: Vec<Outcome> =
                outcomes.iter().map(|o| Outcome { value: title_of(comparison, &o.value), ..o.clone() }).collect();
            let line = |finding| {
                tag("li", "", [text("strong", "", words::text(&finding) + ". "), Html::from(words::detail(&finding))])
            };
            tag("ul", "findings", findings(&named, &comparison.setting).into_iter().map(line))
        }
    };
    let parts = [
        text("h2", "", t!("comparing.title")),
        text("p", "hint", about),
        chooser(comparison),
        div("panel", [figures(comparison, &outcomes), verdict]),
        div("panel", [div("measured", charts(state))]),
    ];
    div("page", parts)
}

fn chooser(comparison: &Comparison) -> Html {
    let mut names: Vec<&str> = DIMENSIONS.iter().map(|(name, _)| *name).chain(OTHER_SETTINGS).collect();
    names.extend(
        Scope::Consumer
            .keys()
            .iter()
            .map(|key| key.name)
            .filter(|name| DIMENSIONS.iter().all(|known| known.0 != *name)),
    );
    let choose = edit(|state, setting| {
        state.comparison.choose(&setting);
        state.compare();
    });
    let try_values = edit(|state, values| {
        state.comparison.values =
            values.split(',').map(|value| value.trim().to_owned()).filter(|value| !value.is_empty()).collect();
        state.compare();
    });
    let values = labelled(t!("comparing.values"), input("values", &comparison.values.join(", "), Some(try_values)));
    let setting =
        labelled(t!("comparing.vary"), select("setting", &comparison.setting, options("field", names), Some(choose)));
    // Keyed, so that another setting brings its own values into the field.
    div(
        "row chooser",
        [setting, html! { <div class="grows"><div key={comparison.setting.clone()}>{values}</div></div> }],
    )
}

fn figures(comparison: &Comparison, outcomes: &[Outcome]) -> Html {
    let row = |measure: &Measure| {
        let scores = || outcomes.iter().map(measure.score);
        let cell = |column: &Column| match &column.result {
            Some((outcome, _)) => {
                let is_best = Some((measure.score)(outcome)) == scores().min() && scores().min() != scores().max();
                text("td", if is_best { "best" } else { "" }, words::text(&(measure.show)(outcome)))
            }
            None => text("td", "hint", "–"),
        };
        tag(
            "tr",
            "",
            [with(text("th", "", t!(measure.label)), &[("scope", "row")])]
                .into_iter()
                .chain(comparison.columns.iter().map(cell)),
        )
    };
    let head = [comparison.group.clone()]
        .into_iter()
        .chain(comparison.columns.iter().map(|column| title_of(comparison, &column.value)));
    tables::table(&t!("nav.compare"), head.map(Html::from).collect(), MEASURES.iter().map(row))
}

fn charts(state: &State) -> Vec<Html> {
    let comparison = &state.comparison;
    let timelines = || comparison.columns.iter().filter_map(|column| Some(&column.result.as_ref()?.1));
    let peak = timelines().flat_map(|timeline| &timeline.lag).map(|point| point.1).max().unwrap_or(0);
    let chart = |column: &Column| {
        let (title, end) = (title_of(comparison, &column.value), comparison.end);
        let open = column.scenario.clone().ok().map(|scenario| {
            let group = comparison.group.clone();
            let open = on(move |state| {
                state.adopt_at(scenario.clone(), Some(end));
                (state.screen.group, state.player.playing) = (Some(group.clone()), false);
                state.show_playground();
            });
            Button::new(t!("nav.open_playground"), "small")
                .named(format!("{}: {title}", t!("nav.open_playground")))
                .does(open)
        });
        let drawing = column.result.as_ref().map(|(_, timeline)| {
            let width = state.screen.dock_width.max(200.0);
            let frame = Frame { width, height: 140.0, left: chart::margin_for(timeline), span: end.max(1), end, peak };
            Shape::svg("", width, frame.height, frame.draw(timeline))
                .with("role", "img".into())
                .with("aria-label", t!("chart.label"))
                .into_html()
        });
        let refusal = when(column.scenario.is_err(), || {
            text("p", "refusal", column.scenario.as_ref().err().map(words::text).unwrap_or_default())
        });
        div(
            "variant",
            [
                div("bar", [text("h3", "", title.clone()), open.unwrap_or_default()]),
                drawing.unwrap_or_default(),
                refusal,
            ],
        )
    };
    comparison.columns.iter().map(chart).collect()
}
