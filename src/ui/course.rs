//! The list of lessons, and the card that leads through one.

use super::forms::section;
use super::{Button, div, find_all, on, tag, text, when, with};
use crate::state::State;
use crate::state::lesson::{self, Lesson};
use crate::{t, words};
use yew::prelude::*;

pub fn list(state: &State) -> Html {
    let finished = lesson::finished();
    let entry = |(id, titles): &(String, serde_json::Value)| {
        let title = titles[state.language].as_str().or(titles["en"].as_str()).unwrap_or(id);
        let done = when(finished.contains(id), || text("span", "pill good", t!("lesson.done")));
        tag(
            "li",
            "",
            [with(tag("a", "panel", [text("span", "grows", title), done]), &[("href", &format!("#lesson={id}"))])],
        )
    };
    let parts = [
        text("h2", "", t!("nav.lessons")),
        text("p", "hint", t!("lesson.about")),
        tag("ol", "course", state.course.lessons.iter().map(entry)),
        section("lesson.glossary", false, [definitions(words::glossary())]),
    ];
    div("page", parts)
}

pub fn definitions(terms: Vec<[String; 2]>) -> Html {
    tag("dl", "", terms.into_iter().flat_map(|[term, meaning]| [text("dt", "", term), text("dd", "", meaning)]))
}

/// Text between backticks is an identifier. Nothing else is markup.
fn prose(words: &str) -> Html {
    tag(
        "span",
        "",
        words
            .split('`')
            .enumerate()
            .map(|(index, part)| if index % 2 == 1 { text("code", "", part) } else { Html::from(part) }),
    )
}

pub fn card(state: &State) -> Html {
    let Some(lesson) = &state.lesson else { return Html::default() };
    let (step, title) = (lesson.step(), state.run.scenario().presentation().title.get(state.language));
    let said = step.say.get(state.language);
    // A term is matched by its stem, since Russian inflects it.
    let (mut terms, folded) = (words::glossary(), words::folded(said));
    terms.retain(|[term, _]| folded.contains(&words::folded(term).chars().take(7).collect::<String>()));
    let progress = t!("lesson.step", n = lesson.index + 1, count = lesson.steps().len());
    let kind = when(lesson.is_last(), || text("strong", "", t!("lesson.in_short") + " "));
    let parts = [
        div("bar", [text("h2", "", title), text("span", "hint", progress)]),
        with(tag("p", "say", [kind, prose(said)]), &[("aria-live", "polite")]),
        choices(state, lesson),
        div(
            "bar",
            [
                navigation(state, lesson),
                when(!terms.is_empty(), || section("lesson.terms", false, [definitions(terms)])),
            ],
        ),
    ];
    div("panel lesson", parts)
}

fn choices(state: &State, lesson: &Lesson) -> Html {
    let step = lesson.step();
    let choice = |(index, words): (usize, &offsetlab_sim::scenario::presentation::Words)| {
        let class = match lesson.chosen {
            Some(_) if index == step.answer => "choice right",
            Some(chosen) if chosen == index => "choice wrong",
            _ => "choice",
        };
        let choose = on(move |state| state.lesson.iter_mut().for_each(|lesson| _ = lesson.chosen.get_or_insert(index)));
        Button::new(words.get(state.language).into(), class).pressed(lesson.chosen == Some(index)).does(choose)
    };
    let verdict = lesson.chosen.map(|chosen| match chosen == step.answer {
        true => t!("lesson.right"),
        false => t!("lesson.wrong", answer = step.choices[step.answer].get(state.language)),
    });
    when(!step.choices.is_empty(), || {
        let verdict = with(text("span", "verdict", verdict.unwrap_or_default()), &[("role", "status")]);
        div("row choices", step.choices.iter().enumerate().map(choice).chain([verdict]))
    })
}

fn navigation(state: &State, lesson: &Lesson) -> Html {
    let index = lesson.index;
    let back = Button::new(t!("lesson.back"), "").enabled(index > 0).does(on(move |state| state.go_to_step(index - 1)));
    if lesson.is_last() {
        let ids = state.course.lessons.iter().map(|(id, _)| id);
        let next = ids.skip_while(|&id| Some(id) != lesson.id.as_ref()).nth(1);
        let onward = next.map(|id| {
            with(text("a", "button primary", t!("lesson.next_lesson")), &[("href", &format!("#lesson={id}"))])
        });
        let explore = when(state.setting.app, || Button::new(t!("lesson.explore"), "").does(on(State::leave_lesson)));
        return div("row", [back, explore, onward.unwrap_or_default()]);
    }
    let action = lesson.step().action.clone().filter(|_| lesson.awaits_action() && !lesson.awaits_choice());
    let until = lesson.playing_until(state.run.now()).map(|(until, _)| until);
    // One button throughout, so that the keyboard's focus stays on it.
    let onward = match (action, until) {
        (Some(action), _) => {
            let has_own_control = lesson.step().point.as_ref().is_some_and(|point| is_control(point));
            let (label, class) =
                if has_own_control { ("lesson.do_for_me", "onward") } else { ("lesson.do_it", "onward primary") };
            Button::new(t!(label), class).does(on(move |state| _ = state.act_from("", &action)))
        }
        (_, Some(until)) => Button::new(t!("lesson.skip"), "onward skip").does(on(move |state| state.seek(until))),
        _ => Button::new(t!("lesson.next"), "onward primary")
            .enabled(!lesson.awaits_choice())
            .does(on(move |state| state.go_to_step(index + 1))),
    };
    div("row", [back, onward, text("span", "hint clock", offsetlab_sim::time::format_clock(state.run.now()))])
}

fn is_control(point: &str) -> bool {
    let controls = [
        "add",
        "stop",
        "crash",
        "start",
        "assignor",
        "rebalance",
        "partition",
        "key",
        "commit",
        "stop-broker",
        "crash-broker",
        "slow-broker",
        "start-broker",
    ];
    point.split_once(':').map_or(controls.contains(&point), |(kind, _)| kind != "partition" && controls.contains(&kind))
}

/// Outlines what the step is about, and brings it into view once.
pub fn point(state: &State, shown_step: &mut Option<usize>) {
    let step = state.lesson.as_ref().map(|lesson| lesson.index);
    let is_new = std::mem::replace(shown_step, step) != step;
    if step.is_none() && !is_new {
        return;
    }
    let wanted = state.lesson.as_ref().and_then(|lesson| lesson.step().point.clone());
    for element in find_all(&state.host.root, "[data-point]") {
        let is_wanted = wanted.is_some() && element.get_attribute("data-point") == wanted;
        _ = element.toggle_attribute_with_force("data-pointed", is_wanted);
        if is_wanted && is_new && state.setting.app {
            super::reveal(&element);
        }
    }
}
