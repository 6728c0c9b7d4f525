//! A log's generations over time, with who was a member and how each membership ended.

use super::{items, percent, said};
use serde_json::Value;
use yew::prelude::*;
use yew_autoprops::autoprops;

fn stretch(class: &'static str, from: String, until: String) -> Html {
    html! { <line {class} x1={from} x2={until} y1="50%" y2="50%" /> }
}

/// Each reason has a sign of its own, so that colour is not all that tells them apart.
fn mark(class: String, x: String, title: String) -> Html {
    let sign = match class.as_str() {
        "overrun" => "!",
        "expired" => "×",
        "late" => "»",
        "unreachable" => "≠",
        "fenced" => "=",
        "asked" => "›",
        "closed" | "replaced" => "–",
        _ => "?",
    };
    html! {
        <svg class={classes!("exit", class)} {x} y="50%">
            <@{"title"}>{title}</@>
            <circle r="8.5" />
            <text y="3.8">{sign}</text>
        </svg>
    }
}

fn lane((index, lane): (usize, &Value)) -> Html {
    let stretches =
        |list, class| items(&lane[list]).iter().map(move |ends| stretch(class, percent(&ends[0]), percent(&ends[1])));
    let exit = |exit: &Value| mark(said(&exit["class"]), percent(&exit["x"]), said(&exit["title"]));
    html! {
        <div class={format!("tenure hue-{index}")}>
            <b>{said(&lane["name"])}</b>
            <svg>
                {for stretches("stays", "stay")}
                {for stretches("outages", "outage")}
                {for items(&lane["exits"]).iter().map(exit)}
            </svg>
        </div>
    }
}

fn generation(generation: &Value) -> Html {
    let x = percent(&generation["x"]);
    html! {
        <>
            <line x1={x.clone()} x2={x.clone()} y1="15" y2="100%" />
            if let Some(label) = generation["label"].as_str() {
                <text {x} y="11">{label}</text>
            }
        </>
    }
}

fn sign(sign: &Value) -> Html {
    let drawn = match said(&sign["class"]).as_str() {
        "stay" => stretch("stay", "0".into(), "100%".into()),
        "outage" => stretch("outage", "0".into(), "100%".into()),
        class => mark(class.into(), "50%".into(), String::new()),
    };
    html! { <li><svg aria-hidden="true">{drawn}</svg>{said(&sign["label"])}</li> }
}

fn event(event: &Value) -> Html {
    html! {
        <li class={classes!((event["class"] == "generation").then_some("generation"))}>
            if let Some(time) = event["time"].as_str() {
                <span>{time}</span>
            }
            <span class="grows">{said(&event["text"])}</span>
            <span>{said(&event["line"])}</span>
        </li>
    }
}

/// The list says all that the picture does, so a screen reader is given only that.
#[autoprops]
#[component]
pub fn Timeline(timeline: &Value, caption: &AttrValue, list: &AttrValue) -> Html {
    let generations = items(&timeline["generations"]);
    let note = |note: &Value| note.as_str().map(|text| html! { <p class="hint">{text}</p> });
    html! {
        <figure class="chronicle">
            if !generations.is_empty() {
                <figcaption>{caption}</figcaption>
            }
            <div class={classes!("plot", generations.is_empty().then_some("bare"))} aria-hidden="true">
                <svg class="generations">{for generations.iter().map(generation)}</svg>
                {for items(&timeline["lanes"]).iter().enumerate().map(lane)}
            </div>
            <div class="ends">{for items(&timeline["axis"]).iter().map(|text| html! { <span>{said(text)}</span> })}</div>
            {note(&timeline["hidden"])}
            <ul class="signs">{for items(&timeline["legend"]).iter().map(sign)}</ul>
            <details>
                <summary>{list}</summary>
                <ol tabindex="0" aria-label={list}>{for items(&timeline["events"]).iter().map(event)}</ol>
                {note(&timeline["unlisted"])}
            </details>
        </figure>
    }
}
