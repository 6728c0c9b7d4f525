//! The comparison page: the question, what was found, the variants' pictures, and then their figures.

mod chooser;
mod figures;
mod pictures;
mod variants;

use crate::state::comparison::Comparing;
use crate::state::{CompareIntent, Intent, Place};
use crate::ui::Snapshot;
use crate::ui::area::{Area, AreaKind};
use crate::ui::controls::{Button, Refusal, Section};
use crate::ui::dom::nothing;
use crate::ui::fields::Labelled;
use crate::{t, words};
use chooser::Chooser;
use figures::Figures;
use offsetlab_sim::compare::{Alternatives, Column, Comparison};
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use pictures::Pictures;
use variants::VariantEditor;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn ComparePage(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let Some(group) = state.compared_group() else {
        return html! { <div class="page"><h2>{t!("nav.compare")}</h2><p>{t!("now.no_group")}</p></div> };
    };
    let comparing = &state.comparing;
    let snapshot = || snapshot.clone();
    let title = |column: &Column| comparing.title(column);
    let comparison = comparing.current().filter(|comparison| !comparison.columns.is_empty());
    let refusal = comparing.comparison.as_ref().and_then(|comparison| comparison.as_ref().err().cloned());
    let not_copied = state.screen.reply_at(&Place::Clipboard).filter(|reply| *reply != msg!("notice.copied"));
    html! {
        <div class="page compare-page">
            <h2>{t!("comparing.title", group = group)}</h2>
            <Chooser snapshot={snapshot()} />
            if comparing.shows_editor && comparing.question.alternatives == Alternatives::Named {
                <VariantEditor snapshot={snapshot()} />
            }
            <Refusal message={state.screen.reply_at(&Place::Comparison).or(refusal)} />
            if let Some(refused) = not_copied {
                <Labelled label={words::text(&refused)}>
                    <textarea readonly=true rows="5" value={comparing.copied.clone()} />
                </Labelled>
            }
            {status(comparing)}
            if let Some(comparison) = comparison {
                <Sentences class="cautions" sentences={comparison.cautions(&title)} />
                <Sentences class="findings" sentences={comparison.findings(&title)} />
                <div class="panel"><Area kind={AreaKind::Chart}><Pictures snapshot={snapshot()} /></Area></div>
            }
            if let Some(comparison) = comparison.filter(|comparison| comparison.runnable().next().is_some()) {
                <div class="panel">
                    <Figures snapshot={snapshot()} />
                </div>
                <div class="panel">
                    <Section title={t!("compare.assumptions")} open=true>
                        <Sentences class="assumed" sentences={comparison.assumptions(&title)} />
                    </Section>
                </div>
            }
        </div>
    }
}

/// How far the runs have got, and then what they measured.
fn status(comparing: &Comparing) -> Html {
    let (done, all) = comparing.current().map_or((0, 0), Comparison::progress);
    let (label, intent) = match comparing.is_running() {
        true => ("play.cancel", CompareIntent::Stop),
        false => ("comparing.resume", CompareIntent::Resume),
    };
    let method = |comparison: &Comparison| match comparison.columns.len() {
        ..2 => t!("comparing.give_values"),
        _ => {
            let ready_made = comparison.ready_made(&|column| comparing.title(column));
            let sentences = comparison.method().into_iter().chain(ready_made).chain(comparison.constant_time());
            sentences.map(|sentence| words::text(&sentence)).collect::<Vec<_>>().join(" ")
        }
    };
    html! {
        <div class="row method">
            if comparing.is_running() || done < all {
                <progress max={all.max(1).to_string()} value={done.to_string()} aria-label={t!("nav.compare")} />
                <span class="hint">{t!("comparing.progress", done = done, count = all)}</span>
                <Button class="small" label={t!(label)} intent={Intent::Compare(intent)} />
            } else if let Some(comparison) = comparing.current() {
                <p class="hint" role="status">{method(comparison)}</p>
            }
        </div>
    }
}

#[autoprops]
#[component]
fn Sentences(class: &Classes, sentences: &Vec<Message>) -> Html {
    if sentences.is_empty() {
        return nothing();
    }
    html! {
        <ul class={class.clone()}>
            for sentence in sentences {
                <li>{words::text(sentence)}</li>
            }
        </ul>
    }
}
