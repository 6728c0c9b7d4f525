//! What the importer found, each finding with its evidence and its runs.

use super::evidence::Evidence;
use super::timeline::Timeline;
use super::{asks, items, said};
use crate::state::import::Request;
use crate::ui::Snapshot;
use crate::ui::controls::Button;
use serde_json::Value;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Diagnosis(snapshot: &Snapshot) -> Html {
    let import = &snapshot.read().import;
    let overview = &import.overview["overview"];
    let found = items(&overview["findings"]);
    let first_shown = found.iter().position(|found| !found["evidence"].is_null());
    let finding = |(index, found): (usize, &Value)| {
        let (class, label) = match (found["is_logged"] == true, found["is_present"] == true) {
            (true, _) => ("pill busy", "logged"),
            (_, true) => ("pill busy", "present"),
            (_, false) => ("pill", "possible"),
        };
        let show = if found["is_logged"] == true { "reproduce" } else { "show" };
        let values: Vec<String> = items(&found["values"]).iter().map(said).collect();
        html! {
            <li class="finding">
                <div class="bar">
                    <h4 class="grows">{said(&found["title"])}</h4><span {class}>{import.label(label)}</span>
                </div>
                <p>{said(&found["detail"])}</p>
                if !found["evidence"].is_null() {
                    <details open={first_shown == Some(index)}>
                        <summary>{import.label("evidence")}</summary>
                        <Evidence table={found["evidence"].clone()} />
                    </details>
                }
                if !values.is_empty() {
                    <div class="row">
                        <Button class="small" label={import.label(show)} intent={asks(Request::Show(index))} />
                        if values.len() > 1 {
                            <Button class="small" label={import.label("fix")} intent={asks(Request::Fix(index))} />
                            <span class="hint">{format!("{}: {}", said(&found["setting"]), values.join(" → "))}</span>
                        }
                    </div>
                }
            </li>
        }
    };
    html! {
        <div class="panel">
            <div class="bar summary">
                <h3 class="grows" aria-live="polite">{said(&overview["summary"])}</h3>
                <Button label={import.label("compare_group")} intent={asks(Request::Compare)} />
                <Button class="primary" label={import.label("run")} intent={asks(Request::Run)} />
            </div>
            if !overview["timeline"].is_null() {
                <Timeline timeline={overview["timeline"].clone()} caption={import.label("generations")}
                    list={import.label("events")} />
            }
            if !found.is_empty() {
                <ul aria-label={import.label("findings")}>{for found.iter().enumerate().map(finding)}</ul>
            }
            if found.is_empty() && overview["is_checked"] == true {
                <p class="finding">{import.label("healthy")}</p>
            }
            if let Some(next) = overview["next"].as_str() {
                <p class={classes!("next", (!found.is_empty()).then_some("hint"))}>{next}</p>
            }
        </div>
    }
}
