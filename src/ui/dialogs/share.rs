//! The run leaving the page: links and exports.

use super::figure_files::FigureFiles;
use crate::state::{Dialog, Export, Intent, Place, Snippet, Switch};
use crate::ui::controls::Button;
use crate::ui::fields::{Labelled, Toggle};
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Copyable(snapshot: &Snapshot, label: &AttrValue, snippet: &Snippet, #[prop_or_default] children: &Html) -> Html {
    // For those who select the text and copy it themselves.
    let onfocus = use_dispatch().reform(|_| Intent::RefreshLink);
    html! {
        <div class="stack">
            <Labelled {label}>
                <textarea readonly=true rows="3" value={snapshot.read().snippet(*snippet)} spellcheck="false" {onfocus} />
            </Labelled>
            <div class="row">
                <Button class="primary" label={t!("share.copy")} name={format!("{}: {label}", t!("share.copy"))}
                    intent={Intent::CopySnippet(*snippet)} />
                {children.clone()}
            </div>
        </div>
    }
}

#[autoprops]
#[component]
pub fn LinkOptions(snapshot: &Snapshot) -> Html {
    html! {
        <div class="bar">
            <Toggle snapshot={snapshot.clone()} switch={Switch::HideNames} label={t!("share.hide_names")} />
            <p class="hint" role="status">
                {snapshot.read().screen.reply_at(&Place::Clipboard).as_ref().map(words::text)}
            </p>
        </div>
    }
}

#[autoprops]
#[component]
pub fn Share(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let exports = [
        (t!("share.scenario"), Export::Scenario),
        ("SVG".into(), Export::Svg),
        ("PNG".into(), Export::Png),
        (t!("share.lag_csv"), Export::LagCsv),
        (t!("share.events_csv"), Export::EventsCsv),
    ];
    html! {
        <>
            <p class="hint">{t!("share.about")}</p>
            if let Some(reason) = state.why_no_link() {
                <p class="refusal">{words::text(&reason)}</p>
            } else {
                <Copyable snapshot={snapshot.clone()} label={t!("share.link")} snippet={Snippet::Link}>
                    <Button label={t!("share.embed")} intent={Intent::Open(Dialog::Embed)} />
                </Copyable>
            }
            <LinkOptions snapshot={snapshot.clone()} />
            <h3>{t!("share.export")}</h3>
            <div class="row">
                for (label, export) in exports {
                    <Button {label} intent={Intent::Export(export)} />
                }
            </div>
            <FigureFiles snapshot={snapshot.clone()} />
        </>
    }
}
