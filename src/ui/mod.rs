//! The page's components. One that stands for a whole panel reads a [`Snapshot`], and hands plain values to its parts.

mod app;
mod area;
mod brokers;
mod controls;
mod dialogs;
mod dom;
mod drawing;
mod fields;
mod header;
mod keys;
mod notices;
mod pages;
mod playground;

pub use app::{App, AppProps};

use crate::state::{Intent, State};
use std::cell::{Ref, RefCell};
use std::rc::Rc;
use yew::prelude::*;

pub fn styles() -> String {
    let own = [
        include_str!("../../assets/styles/controls.css"),
        include_str!("../../assets/styles/app.css"),
        include_str!("../../assets/styles/header.css"),
        include_str!("../../assets/styles/playground.css"),
        include_str!("../../assets/styles/picture.css"),
        include_str!("../../assets/styles/scene.css"),
        include_str!("../../assets/styles/protocol.css"),
        include_str!("../../assets/styles/group.css"),
        include_str!("../../assets/styles/brokers.css"),
        include_str!("../../assets/styles/dock.css"),
        include_str!("../../assets/styles/lesson.css"),
        include_str!("../../assets/styles/code.css"),
        include_str!("../../assets/styles/dialogs.css"),
        include_str!("../../assets/styles/embed.css"),
        include_str!("../../assets/styles/pages.css"),
        include_str!("../../assets/styles/import.css"),
        include_str!("../../assets/styles/compare.css"),
        include_str!("../../assets/styles/frame.css"),
    ];
    offsetlab_scene::STYLES.to_owned() + &own.concat()
}

/// The state as of one redraw. A run is too large to copy or compare, so a number says whether it has changed.
#[derive(Clone)]
pub struct Snapshot {
    state: Rc<RefCell<State>>,
    revision: u64,
}

impl Snapshot {
    pub fn new(state: Rc<RefCell<State>>) -> Self {
        Self { state, revision: 0 }
    }

    pub fn renew(&mut self) {
        self.revision += 1;
    }

    fn read(&self) -> Ref<'_, State> {
        self.state.borrow()
    }
}

impl PartialEq for Snapshot {
    fn eq(&self, other: &Self) -> bool {
        self.revision == other.revision
    }
}

/// The way to the reducer.
type Dispatch = Callback<Intent>;

#[hook]
fn use_dispatch() -> Dispatch {
    use_context().expect("the app provides it")
}

trait ReformSome<T> {
    /// A listener that passes on only the events that come to something.
    fn reform_some<E: 'static>(&self, reform: impl Fn(E) -> Option<T> + 'static) -> Callback<E>;
}

impl<T: 'static> ReformSome<T> for Callback<T> {
    fn reform_some<E: 'static>(&self, reform: impl Fn(E) -> Option<T> + 'static) -> Callback<E> {
        let filtered = self.filter_reform(reform);
        Callback::from(move |event| _ = filtered.emit(event))
    }
}
