//! The card that leads through a lesson, and the outline around what its step is about.

use super::dock::PlayButton;
use crate::state::lesson::Lesson;
use crate::state::{Intent, LessonIntent, State};
use crate::ui::controls::{Button, Definitions, Section};
use crate::ui::{Snapshot, dom};
use crate::{t, words};
use offsetlab_sim::time::format_clock;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn LessonCard(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let Some(lesson) = &state.lesson else { return Html::default() };
    let (step, language) = (lesson.step(), state.language.current);
    let said = step.say.get(language);
    // A term is matched by its stem, since Russian inflects it.
    let (mut terms, lower) = (words::glossary(), said.to_lowercase());
    terms.retain(|[term, _]| lower.contains(&term.to_lowercase().chars().take(7).collect::<String>()));
    // Text between backticks is an identifier. Nothing else is markup.
    let prose = said.split('`').enumerate().map(|(index, part)| {
        if index % 2 == 1 {
            html! { <code>{part}</code> }
        } else {
            part.into()
        }
    });
    let choices: Vec<String> = step.choices.iter().map(|choice| choice.get(language).into()).collect();
    html! {
        <div class="panel lesson">
            <div class="bar">
                <h2>{state.run.scenario().presentation().title.get(language)}</h2>
                <span class="hint">{t!("lesson.step", n = lesson.index + 1, count = lesson.steps().len())}</span>
            </div>
            <p class="say" aria-live="polite">
                if lesson.is_last() {
                    <strong>{t!("lesson.in_short") + " "}</strong>
                }
                <span>{for prose}</span>
            </p>
            if !choices.is_empty() {
                <Prediction {choices} answer={step.answer} chosen={lesson.chosen} />
            }
            <div class="bar">
                <div class="row">
                    <Button label={t!("lesson.back")} disabled={lesson.index == 0}
                        intent={Intent::Lesson(LessonIntent::GoTo(lesson.index.saturating_sub(1)))} />
                    {if lesson.is_last() { ways_out(&state, lesson) } else { way_onward(&state, lesson) }}
                </div>
                if !terms.is_empty() {
                    <Section title={t!("lesson.terms")}><Definitions {terms} /></Section>
                }
            </div>
        </div>
    }
}

#[autoprops]
#[component]
fn Prediction(choices: &Vec<String>, answer: usize, chosen: &Option<usize>) -> Html {
    let choice = |(index, label): (usize, &String)| {
        let class = match *chosen {
            Some(_) if index == answer => "choice right",
            Some(chosen) if chosen == index => "choice wrong",
            _ => "choice",
        };
        html! {
            <Button {class} label={label.clone()} pressed={*chosen == Some(index)}
                intent={Intent::Lesson(LessonIntent::Choose(index))} />
        }
    };
    let verdict =
        chosen.map(
            |chosen| if chosen == answer { t!("lesson.right") } else { t!("lesson.wrong", answer = &choices[answer]) },
        );
    html! {
        <div class="row">
            {for choices.iter().enumerate().map(choice)}<span class="verdict" role="status">{verdict}</span>
        </div>
    }
}

fn ways_out(state: &State, lesson: &Lesson) -> Html {
    let next = state.course.lessons.iter().map(|(id, _)| id).skip_while(|&id| Some(id) != lesson.id.as_ref()).nth(1);
    html! {
        <>
            if state.host.app {
                <Button label={t!("lesson.explore")} intent={Intent::Lesson(LessonIntent::Leave)} />
            }
            if let Some(id) = next {
                <a class="button primary" href={format!("#lesson={id}")}>{t!("lesson.next_lesson")}</a>
            }
        </>
    }
}

/// One button throughout, so that the keyboard's focus stays on it.
fn way_onward(state: &State, lesson: &Lesson) -> Html {
    let (label, class, intent) = match lesson.playing_until(state.run.now()) {
        Some((until, _)) => ("lesson.skip", "onward skip", LessonIntent::SkipTo(until)),
        None if !lesson.awaits_action() || lesson.awaits_choice() => {
            ("lesson.next", "onward primary", LessonIntent::GoTo(lesson.index + 1))
        }
        None if lesson.step().point.as_deref().is_some_and(is_control) => {
            ("lesson.do_for_me", "onward", LessonIntent::DoIt)
        }
        None => ("lesson.do_it", "onward primary", LessonIntent::DoIt),
    };
    html! {
        <>
            <Button {class} label={t!(label)} disabled={lesson.awaits_choice()} intent={Intent::Lesson(intent)} />
            if !state.player.playing && lesson.playing_until(state.run.now()).is_some() {
                <PlayButton playing=false />
            }
            <span class="hint clock">{format_clock(state.run.now())}</span>
        </>
    }
}

fn is_control(point: &str) -> bool {
    match point.split_once(':') {
        Some((kind, _)) => ["stop", "crash", "start", "assignor"].contains(&kind) || kind.ends_with("-broker"),
        None => ["add", "assignor", "rebalance", "partition", "key", "commit"].contains(&point),
    }
}

/// Outlines what the step is about, among the descendants of the node returned, and brings it into view once.
#[hook]
pub fn use_pointer(snapshot: &Snapshot) -> NodeRef {
    let (root, revealed_step) = (use_node_ref(), use_mut_ref(|| None));
    let state = snapshot.read();
    let step = state.lesson.as_ref().map(|lesson| (lesson.index, lesson.step().point.clone()));
    let (node, scrolls) = (root.clone(), state.host.app);
    // What is pointed at may come to be there at any redraw of a lesson.
    use_effect_with(step.as_ref().map(|_| snapshot.clone()), move |_| {
        let wanted = step.as_ref().and_then(|step| step.1.clone());
        for element in node.cast().iter().flat_map(|root| dom::find_all(root, "[data-point]")) {
            let is_wanted = wanted.is_some() && element.get_attribute("data-point") == wanted;
            _ = element.toggle_attribute_with_force("data-pointed", is_wanted);
            if is_wanted && scrolls && revealed_step.replace(step.clone()) != step {
                dom::reveal(&element);
            }
        }
    });
    root
}
