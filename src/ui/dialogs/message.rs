//! A line of the Protocol scene: what it means, and the fields of its message.

use crate::state::{Intent, ProtocolIntent, WorkingIntent};
use crate::ui::Snapshot;
use crate::ui::controls::Button;
use crate::ui::dom::nothing;
use crate::{t, words};
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn MessageDetails(snapshot: &Snapshot) -> Html {
    let state = snapshot.read();
    let Some((script, index)) = &state.protocol.chosen else { return nothing() };
    let account = script.account(*index, &words::catalogue());
    // At either end it chooses the same line again, since a disabled button would drop the keyboard's focus.
    let neighbour = |label: &'static str, index: usize| {
        let key = script.lines[index.min(script.lines.len() - 1)].key;
        html! { <Button class="small" label={t!(label)} intent={Intent::Protocol(ProtocolIntent::Choose(key))} /> }
    };
    html! {
        <>
            <div class="row">
                {neighbour("protocol.previous", index.saturating_sub(1))}
                {neighbour("protocol.next", index + 1)}
                if account.has_assignment && state.is_full() {
                    <Button class="small" label={t!("assignment.why")} intent={Intent::Working(WorkingIntent::Explain)} />
                }
            </div>
            <p class="hint" role="status">{account.route}</p>
            for paragraph in account.paragraphs {
                <p>{paragraph}</p>
            }
            if !account.fields.is_empty() {
                <ul class="wire-fields">
                    for field in account.fields {
                        <li>
                            <div class="bar"><code>{field.name}</code><strong>{field.value}</strong></div>
                            <p class="hint">{field.meaning}</p>
                        </li>
                    }
                </ul>
            }
        </>
    }
}
