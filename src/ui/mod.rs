//! The page's markup. Each function draws one part from the state, and none keeps anything.

mod compare;
mod course;
mod dialogs;
mod dock;
mod forms;
mod group;
mod header;
mod import;
pub mod keys;
mod memo;
mod overview;
mod producers;
mod sentence;
mod tables;
mod topics;
pub mod wires;

use crate::state::{self, Dialog, Page, State};
use crate::{t, words};
use memo::memo;
use offsetlab_sim::view::{Look, Picture};
use serde_json::Value;
use std::rc::Rc;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement, ScrollIntoViewOptions, ScrollLogicalPosition};
use yew::prelude::*;

pub const DRAWING_STYLES: &str =
    concat!(include_str!("../../assets/styles/theme.css"), include_str!("../../assets/styles/drawing.css"));
const PAGE_STYLES: [&str; 3] = [
    include_str!("../../assets/styles/controls.css"),
    include_str!("../../assets/styles/stage.css"),
    include_str!("../../assets/styles/pages.css"),
];
pub const USUAL_LOOKS: [Look; 4] = [Look::Committed, Look::Processed, Look::InHand, Look::Unread];

pub fn styles() -> String {
    DRAWING_STYLES.to_owned() + &PAGE_STYLES.concat()
}

pub fn lag_text(lag: Option<i64>) -> String {
    lag.map_or("–".into(), |lag| format!("{}{}", if lag < 0 { "−" } else { "" }, words::count(lag.unsigned_abs())))
}

/// What a control does to the state.
type Change = Rc<dyn Fn(&mut State)>;

fn on(change: impl Fn(&mut State) + 'static) -> Change {
    Rc::new(change)
}

fn acts(action: Value) -> Change {
    on(move |state| _ = state.act_from("", &action))
}

fn opens(dialog: Dialog) -> Change {
    on(move |state| state.open_dialog(dialog))
}

fn clicked(change: Change) -> Callback<MouseEvent> {
    Callback::from(move |_| state::update(&*change))
}

#[derive(Default)]
struct Button {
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
    fn new(label: String, class: &'static str) -> Self {
        Self { label, class, ..Self::default() }
    }

    fn named(self, name: String) -> Self {
        Self { name: Some(name), ..self }
    }

    fn point(self, point: &str) -> Self {
        Self { point: Some(point.into()), ..self }
    }

    fn pressed(self, pressed: bool) -> Self {
        Self { pressed: Some(pressed), ..self }
    }

    fn enabled(self, enabled: bool) -> Self {
        Self { disabled: !enabled, ..self }
    }

    fn does(self, change: Change) -> Html {
        html! {
            <button type="button" class={self.class} aria-label={self.name.clone()} title={self.name} data-point={self.point}
                aria-pressed={self.pressed.map(|pressed| pressed.to_string())} disabled={self.disabled} onclick={clicked(change)}>
                {self.label}
            </button>
        }
    }
}

fn button(key: &'static str, change: Change) -> Html {
    Button::new(t!(key), "").does(change)
}

/// An element with a class and children, which is most of them.
fn tag(name: &'static str, class: &str, children: impl IntoIterator<Item = Html>) -> Html {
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

fn div(class: &str, children: impl IntoIterator<Item = Html>) -> Html {
    tag("div", class, children)
}

fn text(name: &'static str, class: &str, text: impl Into<String>) -> Html {
    tag(name, class, [Html::from(text.into())])
}

/// Adds attributes to an element made by [`tag`].
fn with(mut element: Html, attributes: &[(&'static str, &str)]) -> Html {
    if let Html::VTag(tag) = &mut element {
        attributes.iter().for_each(|&(name, value)| Rc::make_mut(tag).add_attribute(name, value.to_owned()));
    }
    element
}

fn when(condition: bool, draw: impl FnOnce() -> Html) -> Html {
    if condition { draw() } else { Html::default() }
}

fn find(root: &Element, selector: &str) -> Option<HtmlElement> {
    root.query_selector(selector).ok().flatten().map(JsCast::unchecked_into)
}

/// Scrolls no further than is needed to show it.
fn reveal(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

fn find_all(root: &Element, selector: &str) -> Vec<Element> {
    let nodes = root.query_selector_all(selector).into_iter();
    nodes
        .flat_map(|nodes| (0..nodes.length()).filter_map(move |index| nodes.get(index)))
        .map(JsCast::unchecked_into)
        .collect()
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Size {
    Narrow,
    Medium,
    Wide,
}

impl State {
    fn size(&self) -> Size {
        match self.setting.width {
            ..640.0 => Size::Narrow,
            ..1080.0 => Size::Medium,
            _ => Size::Wide,
        }
    }
}

#[derive(Default)]
pub struct App {
    focus: dialogs::Focus,
    pointed_step: Option<usize>,
}

impl Component for App {
    type Message = ();
    type Properties = ();

    fn create(context: &Context<Self>) -> Self {
        state::quietly(&mut |state| state.redraw = context.link().callback(|()| ()));
        Self::default()
    }

    fn view(&self, _: &Context<Self>) -> Html {
        state::read(view).unwrap_or_default()
    }

    fn rendered(&mut self, _: &Context<Self>, _: bool) {
        state::quietly(&mut |state| {
            state.screen.has_been_drawn = state.can_be_drawn();
            let width = |selector| find(&state.host.root, selector).map(|element| f64::from(element.client_width()));
            let before = (state.screen.tape_width, state.screen.dock_width);
            let measured = (width(".tape").unwrap_or(before.0), width(".measured").unwrap_or(before.1));
            (state.screen.tape_width, state.screen.dock_width) = measured;
            if measured != before {
                state.redraw.emit(());
            }
            if std::mem::take(&mut state.screen.reveals_panel) {
                find(&state.host.root, ".measured").iter().for_each(|panel| reveal(panel));
            }
            wires::lay(state);
            course::point(state, &mut self.pointed_step);
        });
        // Outside the borrow: moving the focus can fire a field's change event.
        if let Some((root, dialog)) = state::read(|state| (state.host.root.clone(), state.screen.dialog)) {
            self.focus.follow(&root, dialog);
        }
    }
}

fn view(state: &State) -> Html {
    if !state.can_be_drawn() {
        return Html::default();
    }
    let size = ["narrow", "medium", "wide"][state.size() as usize];
    let class =
        classes!("lab", size, state.is_dark().then_some("dark"), if state.setting.app { "app" } else { "figure" });
    let content = match (&state.fault, state.screen.page) {
        (Some(fault), _) => with(text("p", "refusal fault-text", words::text(fault)), &[("role", "alert")]),
        (None, Page::Playground) => playground(state, &state.run.picture(state.group())),
        (None, Page::Lessons) => course::list(state),
        (None, Page::Compare) => compare::page(state),
        (None, Page::Import) => import::page(state),
    };
    let onkeydown = Callback::from(|event: KeyboardEvent| keys::on_key(&event));
    let takes_files = state.is_full();
    let ondragover = takes_files.then(|| Callback::from(|event: DragEvent| event.prevent_default()));
    let ondrop = takes_files.then(|| Callback::from(dialogs::on_drop));
    html! {
        <div {class} lang={state.language} {onkeydown} {ondragover} {ondrop}>
            {when(state.is_full() || state.setting.app, || header::header(state))}
            {tag(if state.setting.app { "main" } else { "div" }, "body", [sentence::notice(state), content])}
            {dialogs::dialog(state)}
        </div>
    }
}

fn playground(state: &State, picture: &Picture) -> Html {
    let shows_producers = state.has_panel("producers");
    let stage = [
        wires::canvas(),
        when(shows_producers, || producers::column(state, picture)),
        topics::column(state, picture),
        group::panel(state, picture),
    ];
    div(
        if state.lesson.is_some() { "playground in-lesson" } else { "playground" },
        [
            course::card(state),
            sentence::sentence(state),
            div(if shows_producers { "stage with-producers" } else { "stage" }, stage),
            dock::dock(state, picture),
            header::footer(state),
        ],
    )
}
