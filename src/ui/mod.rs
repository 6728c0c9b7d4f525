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
mod markup;
mod memo;
mod overview;
mod producers;
mod sentence;
mod tables;
mod topics;
pub mod wires;

use crate::state::{self, Dialog, Page, State};
use crate::words;
use markup::{Button, acts, button, clicked, div, find, find_all, on, opens, reveal, tag, text, when, with};
use memo::memo;
use offsetlab_sim::view::{Look, Picture};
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
