//! `offsetlab run --events`: the log is printed while the run goes on, so that its length costs no memory.

use crate::progress::{Progress, SLICE};
use offsetlab_sim::Run;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::time::{Micros, format_clock};
use offsetlab_sim::view::Event;
use std::io::{self, Write};

/// Goes forwards to `time`, printing the events that the run has no more room for.
pub fn advance(run: &mut Run, time: Micros, progress: &Progress, out: &mut impl Write) -> io::Result<()> {
    let words = Catalogue::english();
    loop {
        let has_arrived = run.work_towards(time, SLICE);
        progress.set(run.now());
        let events = run.take_dropped_events();
        if !events.is_empty() {
            progress.suspend(|| {
                events.iter().try_for_each(|event| print(run, event, &words, out))?;
                out.flush()
            })?;
        }
        if has_arrived {
            return Ok(());
        }
    }
}

/// Prints the events that the run still holds, and the blank line that ends the log.
pub fn finish(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let words = Catalogue::english();
    run.events().try_for_each(|event| print(run, event, &words, out))?;
    writeln!(out)?;
    out.flush()
}

fn print(run: &Run, event: &Event, words: &Catalogue, out: &mut impl Write) -> io::Result<()> {
    let group = event.group.map(|group| format!("[{}] ", run.group_name(group))).unwrap_or_default();
    let text = words.text(&event.message);
    let detail = words.detail(&event.message);
    writeln!(out, "{}", format!("{:>9}  {group}{text}. {detail}", format_clock(event.at)).trim_end())
}
