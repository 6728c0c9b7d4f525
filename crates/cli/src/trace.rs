//! `offsetlab trace`.

use crate::failure::{Failure, bad_input};
use crate::input::{acted_out, read_scenario, stretch};
use crate::progress::{Progress, SLICE};
use crate::words::Language;
use offsetlab_scene::protocol::{MERMAID_LANES, Script, mermaid};
use offsetlab_sim::Run;
use offsetlab_sim::protocol::{Api, ErrorCode, Peer, Traced, TracedKind};
use offsetlab_sim::time::{MILLISECOND, Micros};
use offsetlab_sim::view::protocol::{Folding, Names};
use serde_json::{Value, json};
use std::ops::Range;
use std::path::Path;

/// About 200 MB of memory.
const MOST_ENTRIES: usize = 1_000_000;

#[derive(clap::Args)]
pub struct Options {
    /// Begin at this time, such as 15s.
    #[arg(long, value_parser = crate::input::duration)]
    from: Option<Micros>,
    /// Stop at this time instead of the scenario's end.
    #[arg(long, value_parser = crate::input::duration)]
    until: Option<Micros>,
    /// The group, if not the one that the scenario shows first.
    #[arg(long, value_name = "NAME")]
    group: Option<String>,
    /// List every message, with none folded.
    #[arg(long)]
    json: bool,
}

pub fn trace(file: &Path, options: &Options, out: &mut String) -> Result<(), Failure> {
    let written = read_scenario(file)?;
    let (scenario, end) = acted_out(file, &written)?.unwrap_or((written.clone(), written.duration()));
    let Range { start: from, end: until } = stretch(file, options.from.unwrap_or(0), options.until, end)?;
    let progress = Progress::bar("Tracing", until);
    let mut run = Run::new(scenario.clone());
    let name = options.group.as_deref().or(scenario.presentation().group.as_deref());
    let group = match name {
        Some(name) => run.groups_called(name).first().copied(),
        None => run.first_group(),
    };
    let missing = || name.map_or("The scenario has no group.".into(), |name| format!("There is no group “{name}”."));
    let group = group.ok_or_else(|| bad_input(file, missing()))?;

    progress.seek(&mut run, from);
    let mut replay = run.replay(group, from, until);
    while !replay.work(SLICE) {
        progress.set(replay.stretch().entries.last().map_or(from, |traced| traced.at));
        if replay.stretch().entries.len() > MOST_ENTRIES {
            return Err(bad_input(file, "That is over a million messages. Choose fewer with --from and --until."));
        }
    }
    if options.json {
        let names = run.names(group);
        let messages = replay.stretch().entries.iter().filter_map(|traced| message(traced, &names));
        let lines: Vec<String> = messages.map(|message| format!("\n  {message}")).collect();
        *out = format!("[{}\n]\n", lines.join(","));
    } else {
        // Who was reading, and what the timeline did, are in the run's history.
        progress.relabel("Drawing".into());
        progress.seek(&mut run, until);
        let words = Language::En.catalogue();
        *out = mermaid(&Script::whole(run.sequence(replay.stretch(), Folding::Routine), MERMAID_LANES), &words);
    }
    Ok(())
}

/// None for whatever is not a message of the group protocol.
fn message(traced: &Traced, names: &Names) -> Option<Value> {
    let server = |peer| match peer {
        Peer::Broker(leader) => format!("broker {}", Names::broker(leader)),
        Peer::AnyBroker | Peer::Coordinator(_) => "coordinator".into(),
    };
    let (from, to, api, kind, error) = match &traced.kind {
        TracedKind::Request { consumer, request, peer, .. } => {
            (names.consumer(*consumer).into(), server(*peer), request.api(), "request", None)
        }
        TracedKind::Response { consumer, response, peer, .. } => {
            (server(*peer), names.consumer(*consumer).into(), response.api(), "response", response.first_error())
        }
        _ => return None,
    };
    let time_ms = traced.at / MILLISECOND;
    let error = error.map(ErrorCode::name);
    (!matches!(api, Api::Metadata | Api::ListOffsets))
        .then(|| json!({ "time_ms": time_ms, "from": from, "to": to, "api": api.name(), "kind": kind, "error": error }))
}
