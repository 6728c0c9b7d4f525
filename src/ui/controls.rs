//! Buttons, and the other small pieces that many parts are made of.

use super::drawing::Picture;
use super::{ReformSome, dom, use_dispatch};
use crate::state::Intent;
use crate::ui::dom::nothing;
use crate::{t, words};
use offsetlab_scene::offsets::legend::Key;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::msg;
use offsetlab_sim::time::Micros;
use web_sys::HtmlElement;
use yew::prelude::*;
use yew_autoprops::autoprops;

#[derive(PartialEq, Properties)]
pub struct ButtonProps {
    pub intent: Intent,
    #[prop_or_default]
    pub label: AttrValue,
    #[prop_or_default]
    pub class: Classes,
    /// For a button whose label is a symbol, or does not say what it acts on.
    #[prop_or_default]
    pub name: Option<AttrValue>,
    /// What a lesson calls it.
    #[prop_or_default]
    pub point: Option<AttrValue>,
    #[prop_or_default]
    pub pressed: Option<bool>,
    #[prop_or_default]
    pub disabled: bool,
    /// For a button that gives way to another, which the second click of a double click would hit.
    #[prop_or_default]
    pub single_click: bool,
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn Button(props: &ButtonProps) -> Html {
    let intent = props.intent.clone();
    let single_click = props.single_click;
    let onclick = use_dispatch()
        .reform_some(move |event: MouseEvent| (!single_click || event.detail() < 2).then(|| intent.clone()));
    html! {
        <button type="button" class={props.class.clone()} aria-label={props.name.clone()} title={props.name.clone()}
            data-point={props.point.clone()} aria-pressed={props.pressed.map(|pressed| pressed.to_string())}
            disabled={props.disabled} {onclick}>
            {&props.label}{props.children.clone()}
        </button>
    }
}

/// Something's name, which opens its details if there is an intent for that.
#[autoprops]
#[component]
pub fn Name(name: &AttrValue, details: &Option<Intent>) -> Html {
    match details {
        Some(intent) => {
            html! {
                <Button class="name" label={name} name={t!("settings.of", name = &**name)} intent={intent.clone()} />
            }
        }
        None => html! { <strong class="name">{name}</strong> },
    }
}

/// A button that drops a list down, which any click or Escape closes.
#[autoprops]
#[component]
pub fn Menu(label: &AttrValue, name: &AttrValue, class: &Classes, children: &Html) -> Html {
    let is_open = use_state_eq(|| false);
    let button = use_node_ref();
    let close = {
        let is_open = is_open.clone();
        let button = button.clone();
        Callback::from(move |()| {
            is_open.set(false);
            // A dialog that the choice opens gives the focus back to whatever has it now.
            if let Some(button) = button.cast::<HtmlElement>() {
                dom::focus(&button);
            }
        })
    };
    let onkeydown = is_open.then(|| close.reform_some(|event: KeyboardEvent| (event.key() == "Escape").then_some(())));
    let onclick = {
        let is_open = is_open.clone();
        move |_| is_open.set(!*is_open)
    };
    html! {
        <div class="menu" {onkeydown}>
            <button ref={button} type="button" class={class.clone()} aria-label={name}
                aria-expanded={is_open.to_string()} {onclick}>
                {label}
            </button>
            if *is_open {
                <div onclick={close.reform(|_| ())}>
                    <div class="backdrop" />
                    <div class="choices-list">{children.clone()}</div>
                </div>
            }
        </div>
    }
}

#[autoprops]
#[component]
pub fn Section(title: &AttrValue, #[prop_or_default] open: bool, children: &Html) -> Html {
    html! { <details {open}><summary>{title}</summary>{children.clone()}</details> }
}

#[autoprops]
#[component]
pub fn Definitions(terms: &Vec<[String; 2]>) -> Html {
    html! { <dl>{for terms.iter().map(|[term, meaning]| html! { <><dt>{term}</dt><dd>{meaning}</dd></> })}</dl> }
}

/// It scrolls inside its panel, and so has to be reachable by keyboard.
#[autoprops]
#[component]
pub fn Table(label: &AttrValue, head: &Vec<Html>, children: &Html) -> Html {
    html! {
        <div class="scrolls" tabindex="0" role="group" aria-label={label}>
            <table>
                <thead><tr>{for head.iter().map(|cell| html! { <th scope="col">{cell.clone()}</th> })}</tr></thead>
                <tbody>{children.clone()}</tbody>
            </table>
        </div>
    }
}

#[autoprops]
#[component]
pub fn TextRow(cells: &Vec<String>, #[prop_or_default] class: &Classes) -> Html {
    html! { <tr class={class.clone()}>{for cells.iter().map(|cell| html! { <td>{cell}</td> })}</tr> }
}

#[autoprops]
#[component]
pub fn Refusal(message: &Option<Message>, #[prop_or_default] preface: &Option<AttrValue>) -> Html {
    let node = use_node_ref();
    // Its control may be the last thing in view.
    use_effect_with((node.clone(), message.clone()), |(node, _)| {
        if let Some(element) = node.cast() {
            dom::reveal(&element);
        }
    });
    let Some(message) = message else { return nothing() };
    let said = match words::detail(message) {
        detail if detail.is_empty() => words::text(message),
        detail => format!("{}. {detail}", words::text(message)),
    };
    html! {
        <p ref={node} class="refusal" role="alert">{preface.as_ref().map(|preface| format!("{preface} "))}{said}</p>
    }
}

/// A scenario's `resolution`. A click explains it, since a finger gets no tooltip.
#[autoprops]
#[component]
pub fn Resolution(step: &Micros) -> Html {
    let time = words::duration(*step);
    let about = msg!("play.about_resolution", time = Arg::Duration(*step));
    html! {
        <span title={words::text(&about)}>
            <Button class="resolution" label={t!("play.resolution", time = time)} intent={Intent::Notify(Some(about))} />
        </span>
    }
}

#[autoprops]
#[component]
pub fn Legend(keys: &Vec<Key>) -> Html {
    html! {
        <div class="legend" data-point="legend">
            for key in keys {
                <span><Picture shapes={vec![key.swatch()]} width=20.0 height=14.0 />{t!(key.label())}</span>
            }
        </div>
    }
}
