//! The small pieces that every part of the page is built from, and ways to find them again in the DOM.

use crate::state::{self, Dialog, State};
use crate::t;
use serde_json::Value;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

/// What a control does to the state.
pub type Change = Rc<dyn Fn(&mut State)>;

pub fn on(change: impl Fn(&mut State) + 'static) -> Change {
    Rc::new(change)
}

pub fn acts(action: Value) -> Change {
    on(move |state| _ = state.act_from("", &action))
}

pub fn opens(dialog: Dialog) -> Change {
    on(move |state| state.open_dialog(dialog))
}

pub fn clicked(change: Change) -> Callback<MouseEvent> {
    Callback::from(move |_| state::update(&*change))
}

#[derive(Default)]
pub struct Button {
    label: String,
    class: &'static str,
    /// For a button whose label is a symbol, or does not say what it acts on.
    name: Option<String>,
    /// What a lesson calls it.
    point: Option<String>,
    pressed: Option<bool>,
    disabled: bool,
}

impl Button {
    pub fn new(label: String, class: &'static str) -> Self {
        Self { label, class, ..Self::default() }
    }

    pub fn named(self, name: String) -> Self {
        Self { name: Some(name), ..self }
    }

    pub fn point(self, point: &str) -> Self {
        Self { point: Some(point.into()), ..self }
    }

    pub fn pressed(self, pressed: bool) -> Self {
        Self { pressed: Some(pressed), ..self }
    }

    pub fn enabled(self, enabled: bool) -> Self {
        Self { disabled: !enabled, ..self }
    }

    pub fn does(self, change: Change) -> Html {
        html! {
            <button type="button" class={self.class} aria-label={self.name.clone()} title={self.name} data-point={self.point}
                aria-pressed={self.pressed.map(|pressed| pressed.to_string())} disabled={self.disabled} onclick={clicked(change)}>
                {self.label}
            </button>
        }
    }
}

pub fn button(key: &'static str, change: Change) -> Html {
    Button::new(t!(key), "").does(change)
}

/// An element with a class and children, which is most of them.
pub fn tag(name: &'static str, class: &str, children: impl IntoIterator<Item = Html>) -> Html {
    fn build(name: &'static str, class: &str, children: Vec<Html>) -> Html {
        let mut tag = yew::virtual_dom::VTag::new(name);
        if !class.is_empty() {
            tag.add_attribute("class", class.to_owned());
        }
        tag.add_children(children);
        tag.into()
    }
    build(name, class, children.into_iter().collect())
}

pub fn div(class: &str, children: impl IntoIterator<Item = Html>) -> Html {
    tag("div", class, children)
}

pub fn text(name: &'static str, class: &str, text: impl Into<String>) -> Html {
    tag(name, class, [Html::from(text.into())])
}

/// Adds attributes to an element made by [`tag`].
pub fn with(mut element: Html, attributes: &[(&'static str, &str)]) -> Html {
    if let Html::VTag(tag) = &mut element {
        attributes.iter().for_each(|&(name, value)| Rc::make_mut(tag).add_attribute(name, value.to_owned()));
    }
    element
}

pub fn when(condition: bool, draw: impl FnOnce() -> Html) -> Html {
    if condition { draw() } else { Html::default() }
}

pub fn find(root: &Element, selector: &str) -> Option<HtmlElement> {
    root.query_selector(selector).ok().flatten().map(JsCast::unchecked_into)
}

/// Scrolls no further than is needed to show it.
pub fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

pub fn find_all(root: &Element, selector: &str) -> Vec<Element> {
    let nodes = root.query_selector_all(selector).into_iter();
    nodes
        .flat_map(|nodes| (0..nodes.length()).filter_map(move |index| nodes.get(index)))
        .map(JsCast::unchecked_into)
        .collect()
}
