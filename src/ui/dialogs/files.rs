//! The run leaving and entering the page: links, embeds, exports and the scenario's text.

use crate::state::{Export, Intent, Page, Place, Switch};
use crate::ui::controls::{Button, Refusal};
use crate::ui::fields::{FilePicker, Labelled, Select, Toggle, choices, value_of};
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_sim::link;
use offsetlab_sim::message::Arg;
use yew::prelude::*;
use yew_autoprops::autoprops;

const EXAMPLES: &str = include_str!("../../../assets/scenarios/index.txt");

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

#[autoprops]
#[component]
pub fn Editor(snapshot: &Snapshot) -> Html {
    let (dispatch, state) = (use_dispatch(), snapshot.read());
    let refusal = state.screen.reply_at(&Place::Editor);
    let refused_line = refusal.as_ref().and_then(|message| match message.arg("line")? {
        Arg::Text(line) => state.screen.draft.lines().nth(line.parse::<usize>().ok()?.checked_sub(1)?),
        _ => None,
    });
    html! {
        <>
            <Labelled label={t!("editor.examples")}>
                <Select name="example" value="" choices={choices("example", [""].into_iter().chain(EXAMPLES.lines()))}
                    onchange={dispatch.reform(Intent::OpenExample)} />
            </Labelled>
            <textarea class="source" rows="22" wrap="off" spellcheck="false" aria-label={t!("nav.scenario")}
                value={state.screen.draft.clone()}
                oninput={dispatch.reform(|event: InputEvent| Intent::EditDraft(value_of(event)))} />
            <Refusal message={refusal} />
            if let Some(line) = refused_line {
                <code>{line.chars().take(200).collect::<String>()}</code>
            }
            <div class="row">
                <Button class="primary" label={t!("editor.run")} intent={Intent::RunDraft} />
                <FilePicker page={Page::Playground} />
                <Button label={t!("editor.save")} intent={Intent::Export(Export::Draft)} />
            </div>
            for unmet in state.run.unmet_expectations().into_iter().take(10) {
                <p class="bad">{words::text(&unmet.message())}</p>
            }
        </>
    }
}
