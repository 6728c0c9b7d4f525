//! What the sentence and the log say, against what the picture shows.

use crate::{Verdict, ensure};
use offsetlab_sim::Run;
use offsetlab_sim::message::Arg;
use std::collections::BTreeSet;

/// The sentence says that reading goes on only while every partition has a reader, and the other way round.
pub fn reading(run: &Run, group: &str) -> Verdict {
    let id = run.group_named(group);
    let said = run.situation(id).message;
    let Some(Arg::Nested(reading)) = said.arg("reading") else { return Ok(()) };
    let picture = run.picture(id);
    let all_read = picture.partitions().filter(|(topic, _)| topic.subscribed).all(|(_, view)| view.is_read);
    ensure!(all_read == (reading.key == "now.all_read"), "the sentence knows who reads", "{said:?} at {}", run.now());
    Ok(())
}

/// A rebalance's summary names a partition once, and only if it has another owner than before.
pub fn moves(run: &Run) -> Verdict {
    for event in run.events().filter(|event| event.message.key == "event.moved") {
        let Some(Arg::List(moves)) = event.message.arg("moves") else { panic!("{event:?} lists no moves") };
        let mut named = BTreeSet::new();
        for (partition, owners) in moves.iter().map(|step| step.split_once('\u{a0}').unwrap()) {
            let (from, to) = owners.split_once('→').unwrap();
            ensure!(named.insert(partition) && from != to, "a move is a change of owner", "{event:?}");
        }
    }
    Ok(())
}
