//! What `assets/offset-lab.js` calls.

use crate::state::{self, Controls, Host, State, route};
use crate::{ui, words};
use js_sys::{Function, Promise};
use offsetlab_sim::message::Message;
use offsetlab_sim::time::MILLISECOND;
use offsetlab_sim::{Scenario, msg};
use serde_json::{Value, json};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;
use yew::AppHandle;

thread_local! {
    static APP: RefCell<Option<AppHandle<ui::App>>> = const { RefCell::new(None) };
}

#[wasm_bindgen]
pub fn styles() -> String {
    ui::styles()
}

#[wasm_bindgen]
pub fn mount(root: web_sys::Element, base: String, emit: Function) {
    let on_panic = emit.clone();
    state::install(State::new(Host { root: root.clone(), base, emit }));
    state::rescue::on_panic(on_panic);
    APP.set(Some(yew::Renderer::<ui::App>::with_root(root).render()));
}

#[wasm_bindgen]
pub fn unmount() {
    if let Some(app) = APP.take() {
        app.destroy();
    }
    state::uninstall();
}

#[wasm_bindgen]
pub fn configure(options: &str) {
    let options: Value = serde_json::from_str(options).unwrap_or_default();
    state::update(|state| {
        let setting = &mut state.setting;
        setting.app = options["app"] == true;
        setting.controls = match options["controls"].as_str() {
            Some("none") => Controls::None,
            Some("full") => Controls::Full,
            None if setting.app => Controls::Full,
            _ => Controls::Simple,
        };
        setting.host_is_dark = options["dark"] == true;
        setting.host_language = options["lang"].as_str().unwrap_or_default().into();
        setting.width = options["width"].as_f64().unwrap_or_default();
        setting.visible = options["visible"] == true;
        state.follow_language();
    });
}

fn rejection(message: &Message) -> JsValue {
    js_sys::Error::new(&words::text(message)).into()
}

/// Resolves once the run has got to where `start` sent it.
fn when_settled(start: &dyn Fn(&mut State) -> Result<(), Message>) -> Promise {
    Promise::new(&mut |resolve, reject| {
        state::update(|state| match start(state) {
            Ok(()) => state.when_settled(resolve.clone()),
            Err(message) => {
                state.emit("error", &json!({ "message": words::text(&message) }));
                _ = reject.call1(&JsValue::NULL, &rejection(&message));
            }
        });
    })
}

#[wasm_bindgen]
pub fn open(kind: String, value: String) -> Promise {
    wasm_bindgen_futures::future_to_promise(async move {
        let outcome = route::open(&kind, &value).await;
        let settled = when_settled(&|state| {
            state.fault = outcome.clone().err();
            state.started = true;
            outcome.clone()
        });
        wasm_bindgen_futures::JsFuture::from(settled).await
    })
}

#[wasm_bindgen]
pub fn load(text: &str) -> Promise {
    when_settled(&|state| Scenario::parse(text).map(|scenario| state.adopt(scenario)).map_err(|error| error.message()))
}

#[wasm_bindgen]
pub fn set_playing(playing: bool) {
    state::update(|state| state.player.playing = playing);
}

#[wasm_bindgen]
pub fn seek(ms: f64) -> Promise {
    let time = (ms * MILLISECOND as f64).round();
    when_settled(&|state| {
        let reachable = (0.0..=offsetlab_sim::scenario::limits::DURATION as f64).contains(&time);
        reachable.then(|| state.seek(time as u64)).ok_or(msg!("notice.bad_time"))
    })
}

#[wasm_bindgen]
pub fn act(action: &str) -> Promise {
    let action: Value = serde_json::from_str(action).unwrap_or_default();
    when_settled(&|state| state.try_act(&action))
}

#[wasm_bindgen]
pub fn report() -> String {
    state::read(|state| state.run.report().to_json().to_string()).unwrap_or_default()
}

#[wasm_bindgen]
pub fn scenario() -> String {
    state::read(|state| state.run.scenario().text().to_owned()).unwrap_or_default()
}
