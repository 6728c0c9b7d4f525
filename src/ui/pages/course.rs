//! The lessons in their chapters, or those that answer a question.

use crate::state::course::Found;
use crate::state::{Intent, State};
use crate::ui::controls::{Definitions, Section};
use crate::ui::fields::value_of;
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn CoursePage(snapshot: &Snapshot) -> Html {
    let oninput = use_dispatch().reform(|event: InputEvent| Intent::SearchCourse(value_of(event)));
    let state = snapshot.read();
    let lessons = &state.course.lessons;
    let found = state.course.search(words::glossary()).filter(|_| !lessons.is_empty());
    let outcome = found.as_ref().map(|Found { lessons, terms }| match (lessons.len(), terms.len()) {
        (0, 0) => t!("course.nothing"),
        (0, _) => t!("course.only_terms"),
        (count, _) => t!("course.found", count = count),
    });
    let found = found.filter(|found| !found.lessons.is_empty() || !found.terms.is_empty());
    let places: Vec<usize> = (0..lessons.len()).collect();
    html! {
        <div class="page course-page">
            <h2>{t!("nav.lessons")}</h2>
            <p class="hint">{t!("lesson.about")}</p>
            <div class="ask" role="search">
                <input type="search" value={state.course.query.clone()} placeholder={t!("course.example")}
                    aria-label={t!("course.search")} autocomplete="off" autocapitalize="off" {oninput} />
                <p class="hint" role="status">{outcome}</p>
            </div>
            if let Some(Found { lessons, terms }) = found {
                <div class="found">
                    if !lessons.is_empty() {
                        {list(&state, &lessons)}
                    }
                    if !terms.is_empty() {
                        <section><h3>{t!("lesson.glossary")}</h3><Definitions {terms} /></section>
                    }
                </div>
            } else {
                <div class="chapters">
                    for chapter in places.chunk_by(|&a, &b| lessons[a].1.chapter() == lessons[b].1.chapter()) {
                        <section>
                            if let Some(name) = lessons[chapter[0]].1.chapter() {
                                <h3>{t!(name)}</h3>
                            }
                            {list(&state, chapter)}
                        </section>
                    }
                </div>
                <Section title={t!("lesson.glossary")}><Definitions terms={words::glossary()} /></Section>
            }
        </div>
    }
}

fn list(state: &State, places: &[usize]) -> Html {
    let finished = state.finished_lessons();
    let language = state.language.current;
    let row = |&place: &usize| {
        let (id, listing) = &state.course.lessons[place];
        html! {
            <li key={id.clone()}>
                <a href={format!("#lesson={id}")}>
                    <span class="number">{place + 1}</span>
                    <span class="grows">
                        <strong>{listing.title(language)}</strong>
                        <span class="hint">{listing.question(language)}</span>
                    </span>
                    if finished.contains(id) {
                        <span class="finished">
                            <span class="pill good">{t!("lesson.done")}</span>
                            <span class="hint">{t!("course.again")}</span>
                        </span>
                    }
                </a>
            </li>
        }
    };
    html! { <ol class="course panel">{for places.iter().map(row)}</ol> }
}
