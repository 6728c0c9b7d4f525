//! The run leaving the page: links, embeds and exports.

use crate::state::{Export, Intent, Place, Switch};
use crate::ui::Snapshot;
use crate::ui::controls::Button;
use crate::ui::fields::{Labelled, Toggle};
use crate::{t, words};
use offsetlab_sim::link;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
fn Copyable(label: &AttrValue, text: &AttrValue) -> Html {
    html! {
        <div class="stack">
            <Labelled {label}><textarea readonly=true rows="3" value={text} spellcheck="false" /></Labelled>
            <div class="row">
                <Button class="primary" label={t!("share.copy")} name={format!("{}: {label}", t!("share.copy"))}
                    intent={Intent::Copy(text.to_string())} />
            </div>
        </div>
    }
}

#[autoprops]
#[component]
fn LinkOptions(snapshot: &Snapshot) -> Html {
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
            if state.screen.link.len() > link::MOST_CHARACTERS {
                <p class="refusal">{t!("share.too_long")}</p>
            } else {
                <Copyable label={t!("share.link")}
                    text={format!("{}index.html{}", state.surroundings.base, state.screen.link)} />
            }
            <LinkOptions snapshot={snapshot.clone()} />
            <h3>{t!("share.export")}</h3>
            <div class="row">
                for (label, export) in exports {
                    <Button {label} intent={Intent::Export(export)} />
                }
            </div>
        </>
    }
}

#[autoprops]
#[component]
pub fn Embed(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let (base, fragment) = (&state.surroundings.base, &state.screen.link);
    // Near enough to the figure's own, in a column of 700 px.
    let height = use_state(|| {
        let picture = state.run.picture(state.group());
        let tapes: usize = picture.topics.iter().map(|topic| 40 + 46 * topic.partitions.len()).sum();
        (270 + tapes.max(170 + 56 * picture.consumers().len())).min(1000)
    });
    let height = *height;
    let element = format!(
        "<script type=\"module\" src=\"{base}offset-lab.js\"></script>\n<offset-lab link=\"{fragment}\"></offset-lab>"
    );
    let frame = format!(
        "<iframe src=\"{base}embed.html{fragment}\" title=\"Offset Lab\" width=\"100%\" height=\"{height}\" loading=\"lazy\"></iframe>"
    );
    html! {
        <>
            <div class="snippets">
                <Copyable label={t!("embed.element")} text={element} />
                <Copyable label={t!("embed.iframe")} text={frame} />
            </div>
            <LinkOptions snapshot={snapshot.clone()} />
            <p class="hint">{t!("embed.about")}</p>
            <offset-lab class="preview" link={fragment.clone()} theme={if state.is_dark() { "dark" } else { "light" }}
                lang={state.language.current} />
        </>
    }
}
