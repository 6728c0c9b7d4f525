//! The card that leads through a lesson.

use crate::state::lesson::{Answer, Lesson};
use crate::state::{Intent, LessonIntent, State};
use crate::ui::controls::{Button, Definitions, Section};
use crate::ui::dom::nothing;
use crate::ui::playground::dock::PlayButton;
use crate::ui::{Snapshot, dom};
use crate::{t, words};
use offsetlab_sim::time::format_clock;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, ShadowRoot};
use yew::prelude::*;
use yew_autoprops::autoprops;

/// Another step may disable or remove the button that led to it, and the keys must go on working.
#[hook]
fn use_kept_focus(step: Option<usize>) -> NodeRef {
    let node = use_node_ref();
    let is_first = use_mut_ref(|| true);
    use_effect_with((node.clone(), step), move |(node, _)| {
        let Some(card) = node.cast::<HtmlElement>().filter(|_| !is_first.replace(false)) else { return };
        let focused = card.get_root_node().unchecked_into::<ShadowRoot>().active_element();
        if focused.is_none_or(|focused| focused.has_attribute("disabled")) {
            dom::focus(&card);
        }
    });
    node
}

#[autoprops]
#[component]
pub fn LessonCard(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let node = use_kept_focus(state.lesson.as_ref().map(|lesson| lesson.index));
    let Some(lesson) = &state.lesson else { return nothing() };
    let step = lesson.step();
    let language = state.language.current;
    let said = step.say.get(language);
    // A term is matched by its stem, since Russian inflects it.
    let mut terms = words::glossary();
    let lower = said.to_lowercase();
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
        <div ref={node} class="panel lesson" tabindex="-1">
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
                <Prediction {choices} right={step.answer} answer={lesson.answer} />
            }
            if let Some(refusal) = &lesson.refusal {
                <Advice text={words::text(refusal)} />
            }
            <div class={classes!("bar", "ways", lesson.is_last().then_some("last"))}>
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
fn Advice(text: &AttrValue) -> Html {
    let node = use_node_ref();
    // In a figure the card may have been scrolled away.
    use_effect_with((node.clone(), text.clone()), |(node, _)| {
        if let Some(element) = node.cast() {
            dom::reveal(&element);
        }
    });
    html! { <p ref={node} class="advice" role="alert">{text}</p> }
}

#[autoprops]
#[component]
fn Prediction(choices: &Vec<String>, right: usize, answer: &Option<Answer>) -> Html {
    let choice = |(index, label): (usize, &String)| {
        let class = match *answer {
            Some(_) if index == right => "choice right",
            Some(Answer::Chosen(chosen)) if chosen == index => "choice wrong",
            _ => "choice",
        };
        html! {
            <Button {class} label={label.clone()} pressed={*answer == Some(Answer::Chosen(index))}
                intent={Intent::Lesson(LessonIntent::Choose(index))} />
        }
    };
    let verdict = answer.map(|answer| match answer {
        Answer::Chosen(chosen) if chosen == right => t!("lesson.right"),
        Answer::Chosen(_) => t!("lesson.wrong", answer = &choices[right]),
        Answer::Given => t!("lesson.answer", answer = &choices[right]),
    });
    html! {
        <div class="row choices">
            {for choices.iter().enumerate().map(choice)}<span class="verdict" role="status">{verdict}</span>
        </div>
    }
}

fn ways_out(state: &State, lesson: &Lesson) -> Html {
    let next = state.course.lessons.iter().map(|(id, _)| id).skip_while(|&id| Some(id) != lesson.id.as_ref()).nth(1);
    html! {
        <>
            <Button label={t!("lesson.again")} intent={Intent::Lesson(LessonIntent::GoTo(0))} />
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
        None if lesson.points_at_control() => ("lesson.do_for_me", "onward", LessonIntent::DoIt),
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
