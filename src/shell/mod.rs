//! Runs the reducer in a browser: queues intents, carries out effects, and asks for frames.
//!
//! Every figure has a wasm instance to itself, so there is one shell.

pub mod browser;
mod effects;
mod importer;
pub mod rescue;
pub mod source;
mod watch;
mod workers;

use crate::state::{Call, Effect, Intent, State, Surroundings};
use crate::ui::{App, AppProps, Snapshot};
use browser::WebStorage;
use gloo::events::EventListener;
use gloo::render::{AnimationFrame, request_animation_frame};
use gloo::timers::callback::Timeout;
use js_sys::{Function, Promise};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use wasm_bindgen::JsValue;
use yew::{AppHandle, Callback};

thread_local! {
    static SHELL: RefCell<Option<Shell>> = const { RefCell::new(None) };
    static QUEUE: RefCell<VecDeque<Intent>> = const { RefCell::new(VecDeque::new()) };
}

struct Shell {
    state: Rc<RefCell<State>>,
    app: AppHandle<App>,
    props: AppProps,
    emit: Function,
    /// How to resolve and to reject each promise that waits for a seek.
    waiting: Vec<(Function, Function)>,
    frame: Option<AnimationFrame>,
    slice: Option<Timeout>,
    redrawing: Option<Timeout>,
    importer: Option<importer::Importer>,
    workers: workers::Workers,
    listeners: Vec<EventListener>,
}

pub fn mount(root: web_sys::Element, base: String, emit: Function) {
    rescue::prepare(emit.clone());
    browser::use_words("en", "");
    let state = State::new(Surroundings {
        base,
        now: browser::now,
        date: browser::date,
        storage: Rc::new(WebStorage::Local),
        session: Rc::new(WebStorage::Session),
        watch: watch::mark,
        prefers_stillness: browser::prefers_stillness(),
        has_workers: true,
    });
    let state = Rc::new(RefCell::new(state));
    let props = AppProps { snapshot: Snapshot::new(state.clone()), dispatch: Callback::from(dispatch) };
    let app = yew::Renderer::<App>::with_root_and_props(root, props.clone()).render();
    let (waiting, workers, listeners) = Default::default();
    SHELL.set(Some(Shell {
        state,
        app,
        props,
        emit,
        waiting,
        frame: None,
        slice: None,
        redrawing: None,
        importer: None,
        workers,
        listeners,
    }));
}

pub fn unmount() {
    source::supersede();
    dispatch(Intent::Leave);
    if let Some(mut shell) = SHELL.take() {
        shell.resolve();
        shell.app.destroy();
        if shell.state.borrow().host.app {
            watch::stop();
        }
    }
}

/// None once the figure is gone or has failed, so that late timers and fetches do nothing, and while it is at work.
fn with_shell<T>(work: impl FnOnce(&mut Shell) -> T) -> Option<T> {
    SHELL.with(|shell| shell.try_borrow_mut().ok()?.as_mut().filter(|_| !rescue::has_failed()).map(work))
}

pub fn read<T>(look: impl FnOnce(&State) -> T) -> Option<T> {
    with_shell(|shell| look(&shell.state.borrow()))
}

/// An intent that comes while another is being carried out waits its turn.
pub fn dispatch(intent: Intent) {
    if SHELL.with(|shell| shell.try_borrow().is_ok_and(|shell| shell.is_none())) || rescue::has_failed() {
        return;
    }
    QUEUE.with_borrow_mut(|queue| queue.push_back(intent));
    with_shell(Shell::drain);
}

/// Resolves once the run has got to where the call sent it.
pub fn call(call: Call) -> Promise {
    let promise = Promise::new(&mut |resolve, reject| _ = with_shell(|shell| shell.waiting.push((resolve, reject))));
    dispatch(Intent::Call(call));
    promise
}

impl Shell {
    fn drain(&mut self) {
        while let Some(intent) = QUEUE.with_borrow_mut(VecDeque::pop_front) {
            let is_tick = matches!(intent, Intent::Frame(_) | Intent::Slice);
            self.reduce(intent);
            // Most seeks are over in one slice, and so are never seen half-way.
            if !is_tick && self.state.borrow().wants_slice() {
                self.reduce(Intent::Slice);
            }
        }
        if self.state.borrow().is_settled() {
            self.resolve();
        }
        self.schedule();
    }

    fn reduce(&mut self, intent: Intent) {
        let is_frame = matches!(intent, Intent::Frame(_));
        let effects = self.state.borrow_mut().reduce(intent);
        let is_changed = effects.contains(&Effect::Redraw);
        for effect in effects {
            self.carry_out(effect);
        }
        rescue::keep(&self.state.borrow());
        if is_changed && is_frame {
            // Rebuilding the elements and laying them out cost about the same, so they are given a frame each.
            self.redrawing.get_or_insert_with(|| Timeout::new(0, || _ = with_shell(Self::redraw)));
        } else if is_changed {
            self.redraw();
        }
    }

    fn redraw(&mut self) {
        self.redrawing = None;
        self.props.snapshot.renew();
        self.app.update(self.props.clone());
    }

    fn resolve(&mut self) {
        for (resolve, _) in self.waiting.drain(..) {
            _ = resolve.call0(&JsValue::NULL);
        }
    }

    fn schedule(&mut self) {
        let state = self.state.borrow();
        if !state.wants_frame() {
            self.frame = None;
        } else if self.frame.is_none() {
            self.frame = Some(request_animation_frame(|time| {
                with_shell(|shell| shell.frame = None);
                dispatch(Intent::Frame(time));
            }));
        }
        if state.wants_slice() && self.slice.is_none() {
            self.slice = Some(Timeout::new(0, || {
                with_shell(|shell| shell.slice = None);
                dispatch(Intent::Slice);
            }));
        }
    }
}
