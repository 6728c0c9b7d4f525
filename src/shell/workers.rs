//! The workers that run a comparison's jobs. Each has an instance of the page's own compiled wasm.

use super::{dispatch, with_shell};
use crate::state::{CompareIntent, Intent};
use gloo::events::EventListener;
use gloo::utils::window;
use js_sys::Array;
use offsetlab_sim::compare::Job;
use std::collections::VecDeque;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, MessageEvent, Url, Worker, WorkerOptions, WorkerType};

/// Each holds a run in its memory.
const MOST_WORKERS: usize = 8;

#[wasm_bindgen]
extern "C" {
    /// The address of the script that goes with this very wasm.
    #[wasm_bindgen(thread_local_v2, js_namespace = ["import", "meta"], js_name = url)]
    static GLUE: JsValue;
}

#[derive(Default)]
pub(super) struct Workers {
    all: Vec<Hand>,
    waiting: VecDeque<Job>,
}

struct Hand {
    worker: Worker,
    is_busy: bool,
    _listeners: [EventListener; 2],
}

impl Workers {
    pub fn run(&mut self, jobs: Vec<Job>, base: &str) -> Result<(), JsValue> {
        let cores = (window().navigator().hardware_concurrency() as usize).clamp(1, MOST_WORKERS);
        for index in self.all.len()..cores.min(jobs.len()) {
            self.all.push(Hand::start(index, &format!("{base}compare-worker.js"))?);
        }
        self.waiting = jobs.into();
        self.hand_out()
    }

    fn hand_out(&mut self) -> Result<(), JsValue> {
        for hand in self.all.iter_mut().filter(|hand| !hand.is_busy) {
            let Some(job) = self.waiting.pop_front() else { break };
            let job = serde_json::json!(job).to_string();
            hand.worker.post_message(&Array::of3(&GLUE.with(JsValue::clone), &wasm_bindgen::module(), &job.into()))?;
            hand.is_busy = true;
        }
        Ok(())
    }
}

impl Hand {
    fn start(index: usize, script: &str) -> Result<Self, JsValue> {
        let worker = start(script)?;
        let listen = |kind| {
            EventListener::new(&worker, kind, move |event| {
                let reply = event.unchecked_ref::<MessageEvent>().data().as_string();
                // Not at once, since the last answer drops this very listener.
                wasm_bindgen_futures::spawn_local(async move { receive(index, reply) });
            })
        };
        Ok(Self { _listeners: [listen("message"), listen("error")], worker, is_busy: false })
    }
}

pub(super) fn start(script: &str) -> Result<Worker, JsValue> {
    let options = WorkerOptions::new();
    options.set_type(WorkerType::Module);
    Worker::new_with_options(script, &options).or_else(|_| {
        // A worker's own script has to be of the page's origin, but what it imports need not be.
        let (source, kind) = (format!("import {}", serde_json::json!(script)), BlobPropertyBag::new());
        kind.set_type("text/javascript");
        let blob = Blob::new_with_str_sequence_and_options(&Array::of1(&source.into()), &kind)?;
        Worker::new_with_options(&Url::create_object_url_with_blob(&blob)?, &options)
    })
}

/// A reply that is no text means that the worker could not start.
fn receive(index: usize, reply: Option<String>) {
    let handed_out = with_shell(|shell| {
        shell.workers.all.get_mut(index)?.is_busy = false;
        Some(shell.workers.hand_out())
    });
    let intent = match (handed_out.flatten(), reply) {
        (None, _) => return,
        (Some(Ok(())), Some(reply)) => CompareIntent::Answered(serde_json::from_str(&reply).ok()),
        _ => CompareIntent::WorkersUnavailable,
    };
    dispatch(Intent::Compare(intent));
}

impl Drop for Hand {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}
