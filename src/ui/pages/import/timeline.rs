//! A log's generations over time, with who was a member and how each membership ended.

use super::{items, percent, said};
use serde_json::Value;
use yew::prelude::*;
use yew_autoprops::autoprops;

fn left(x: &Value) -> String {
    format!("left:{}", percent(x))
}

fn stretch(class: &'static str, ends: &Value) -> Html {
    html! { <span {class} style={format!("{};right:calc(100% - {})", left(&ends[0]), percent(&ends[1]))} /> }
}

fn lane((index, lane): (usize, &Value)) -> Html {
    let exit = |exit: &Value| {
        html! { <span class={classes!("exit", said(&exit["class"]))} style={left(&exit["x"])} title={said(&exit["title"])} /> }
    };
    html! {
        <div class={format!("tenure hue-{index}")}>
            <b>{said(&lane["name"])}</b>
            {for items(&lane["stays"]).iter().map(|ends| stretch("stay", ends))}
            {for items(&lane["outages"]).iter().map(|ends| stretch("outage", ends))}
            {for items(&lane["exits"]).iter().map(exit)}
        </div>
    }
}

fn generation(generation: &Value) -> Html {
    html! {
        <>
            <i style={left(&generation["x"])} />
            if let Some(label) = generation["label"].as_str() {
                <b style={left(&generation["x"])}>{label}</b>
            }
        </>
    }
}

fn sign(sign: &Value) -> Html {
    let class = said(&sign["class"]);
    let is_bar = ["stay", "outage"].contains(&class.as_str());
    html! { <li><span class={classes!((!is_bar).then_some("exit"), class)} aria-hidden="true" />{said(&sign["label"])}</li> }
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
                {for generations.iter().map(generation)}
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
