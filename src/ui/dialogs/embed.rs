//! The run as a figure for another page.

use super::share::{Copyable, LinkOptions};
use crate::state::Snippet;
use crate::ui::Snapshot;
use crate::{t, words};
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Embed(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    if let Some(reason) = state.why_no_link() {
        return html! { <><p class="refusal">{words::text(&reason)}</p><LinkOptions snapshot={snapshot.clone()} /></> };
    }
    html! {
        <>
            <div class="snippets">
                <Copyable snapshot={snapshot.clone()} label={t!("embed.element")} snippet={Snippet::Element} />
                <Copyable snapshot={snapshot.clone()} label={t!("embed.iframe")} snippet={Snippet::Frame} />
            </div>
            <LinkOptions snapshot={snapshot.clone()} />
            <p class="hint">{t!("embed.about")}</p>
            <offset-lab class="preview" link={state.screen.link.clone()}
                theme={if state.is_dark() { "dark" } else { "light" }} lang={state.language.current} />
        </>
    }
}
