//! The list of lessons.

use crate::ui::Snapshot;
use crate::ui::controls::{Definitions, Section};
use crate::{t, words};
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn CoursePage(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let finished = state.finished_lessons();
    html! {
        <div class="page">
            <h2>{t!("nav.lessons")}</h2>
            <p class="hint">{t!("lesson.about")}</p>
            <ol class="course">
                for (id, titles) in &state.course.lessons {
                    <li>
                        <a class="panel" href={format!("#lesson={id}")}>
                            <span class="grows">
                                {titles[state.language.current].as_str().or(titles["en"].as_str()).unwrap_or(id)}
                            </span>
                            if finished.contains(id) {
                                <span class="pill good">{t!("lesson.done")}</span>
                            }
                        </a>
                    </li>
                }
            </ol>
            <Section title={t!("lesson.glossary")}><Definitions terms={words::glossary()} /></Section>
        </div>
    }
}
