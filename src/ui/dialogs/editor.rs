//! The scenario's text.

use crate::state::{Export, Intent, Page, Place};
use crate::ui::controls::{Button, Refusal};
use crate::ui::fields::{FilePicker, value_of};
use crate::ui::{Snapshot, use_dispatch};
use crate::{t, words};
use offsetlab_sim::message::Arg;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Editor(snapshot: &Snapshot) -> Html {
    let dispatch = use_dispatch();
    let state = snapshot.read();
    let refusal = state.screen.reply_at(&Place::Editor);
    let refused_line = refusal.as_ref().and_then(|message| match message.arg("line")? {
        Arg::Text(line) => state.editor_text().lines().nth(line.parse::<usize>().ok()?.checked_sub(1)?),
        _ => None,
    });
    html! {
        <>
            <textarea class="source" rows="22" wrap="off" spellcheck="false" aria-label={t!("nav.scenario")}
                value={state.editor_text().to_owned()}
                oninput={dispatch.reform(|event: InputEvent| Intent::EditDraft(value_of(event)))} />
            if state.editor.shown_draft().is_some_and(|draft| draft.is_behind) && refusal.is_none() {
                <p class="refusal">{t!("editor.behind")}</p>
            }
            <Refusal message={refusal} />
            if let Some(line) = refused_line {
                <code>{line.chars().take(200).collect::<String>()}</code>
            }
            <div class="row">
                if state.offers_import() {
                    <Button class="primary" label={t!("editor.import")} intent={Intent::ImportDraft} />
                }
                <Button class={classes!((!state.offers_import()).then_some("primary"))} label={t!("editor.run")}
                    intent={Intent::RunDraft} />
                <FilePicker page={Page::Playground} />
                <Button label={t!("editor.save")} intent={Intent::Export(Export::Draft)} />
                if state.editor.shown_draft().is_some() {
                    <Button label={t!("editor.discard")} intent={Intent::DiscardDraft} />
                }
            </div>
            for unmet in state.run.unmet_expectations().into_iter().take(10) {
                <p class="bad">{words::text(&unmet.message())}</p>
            }
        </>
    }
}
