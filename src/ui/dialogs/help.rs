//! How to read the diagram, and the keys.

use crate::ui::controls::{Definitions, Section};
use crate::ui::{Snapshot, keys};
use crate::{t, words};
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Help(snapshot: &Snapshot) -> Html {
    let shortcuts: Vec<_> = keys::SHORTCUTS.iter().map(|&(key, meaning)| [key.to_owned(), t!(meaning)]).collect();
    html! {
        <>
            <p>
                {t!("help.about", version = offsetlab_sim::KAFKA_VERSION) + " "}
                <a href={format!("{}fidelity.html", snapshot.read().surroundings.base)} target="_blank">
                    {t!("help.fidelity")}
                </a>
            </p>
            <p>{t!("help.chips")}</p>
            <h3>{t!("help.shortcuts")}</h3>
            <Definitions terms={shortcuts} />
            <Section title={t!("lesson.glossary")}><Definitions terms={words::glossary()} /></Section>
            <p class="hint">{t!("help.independent")}</p>
        </>
    }
}
