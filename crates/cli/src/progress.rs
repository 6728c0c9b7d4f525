//! How far long work has got. It is drawn on standard error only if that is a terminal, and leaves nothing behind.

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use offsetlab_sim::Run;
use offsetlab_sim::time::Micros;
use std::time::Duration;

/// The model's events between two looks at how far it has got.
pub const SLICE: u64 = 10_000;
/// Work that ends sooner shows nothing.
const DELAY: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

pub struct Progress(ProgressBar);

impl Progress {
    pub fn bar(label: &str, total: u64) -> Self {
        Self::start(label.into(), total, "{msg} {wide_bar} {percent:>3}% {elapsed}")
    }

    /// Shows a spinner during work whose length is not known.
    pub fn during<T>(label: &str, work: impl FnOnce() -> T) -> T {
        let _spinner = Self::start(label.into(), 0, "{spinner} {msg} {elapsed}");
        work()
    }

    fn start(label: String, total: u64, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are well formed");
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::hidden());
        let bar = bar.with_style(style).with_message(label);
        let terminal = ProgressDrawTarget::stderr();
        if !terminal.is_hidden() {
            // One step of the work may be long, so the bar does not wait for the next to appear.
            let later = bar.downgrade();
            std::thread::spawn(move || {
                std::thread::sleep(DELAY);
                if let Some(bar) = later.upgrade() {
                    bar.set_draw_target(terminal);
                    bar.enable_steady_tick(TICK);
                }
            });
        }
        Self(bar)
    }

    pub fn set(&self, done: u64) {
        self.0.set_position(done);
    }

    pub fn add(&self, more: u64) {
        self.0.inc(more);
    }

    pub fn relabel(&self, label: String) {
        self.0.set_message(label);
    }

    /// Takes a run to `time`, on a bar that measures simulated time.
    pub fn seek(&self, run: &mut Run, time: Micros) {
        while !run.work_towards(time, SLICE) {
            self.set(run.now());
        }
    }

    /// Takes the bar off the terminal while something else is printed.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
