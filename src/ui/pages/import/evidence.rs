//! The pasted figures that a finding rests on, each drawn as a bar.

use super::{items, percent, said};
use serde_json::Value;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[autoprops]
#[component]
pub fn Evidence(table: &Value) -> Html {
    let cell = |cell: &Value| {
        html! {
            <td>
                {said(&cell["text"])}
                <svg class="amount" aria-hidden="true">
                    <rect class="track" width="100%" height="100%" rx="2" />
                    <rect class="share" width={percent(&cell["share"])} height="100%" rx="2" />
                    if !cell["earlier"].is_null() {
                        <line x1={percent(&cell["earlier"])} x2={percent(&cell["earlier"])} y1="-2" y2="8" />
                    }
                </svg>
            </td>
        }
    };
    let row = |row: &Value| {
        html! {
            <tr class={classes!((row["is_named"] == false).then_some("other"))}>
                <th scope="row" title={said(&row["name"])}>
                    <bdi>{said(&row["name"])}</bdi><small><bdi>{said(&row["owner"])}</bdi></small>
                </th>
                {for items(&row["cells"]).iter().map(cell)}
            </tr>
        }
    };
    html! {
        <div>
            <table class="evidence">
                <thead><tr>{for items(&table["columns"]).iter().map(|name| html! { <th scope="col">{said(name)}</th> })}</tr></thead>
                <tbody>{for items(&table["rows"]).iter().map(row)}</tbody>
            </table>
            if let Some(rest) = table["rest"].as_str() {
                <p class="hint">{rest}</p>
            }
        </div>
    }
}
