//! Every record has exactly one fate. The report's totals are checked against a count made record by record, from
//! the log and from what each record's story says was done with it.

use crate::{Verdict, ensure};
use offsetlab_sim::Run;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::view::{Look, Offset, PartId, Subject};

/// A story is cut at this length, and may then lack its ending.
const LONGEST_STORY: usize = 40;

pub fn offsets(run: &Run, part: PartId) -> std::ops::Range<Offset> {
    0..run.tape(None, part, 4, None).end
}

pub fn text_of(message: &Message, name: &str) -> String {
    match message.arg(name) {
        Some(Arg::Text(text)) => text.clone(),
        other => panic!("{name} of {} is {other:?}", message.key),
    }
}

#[derive(Debug, Default, PartialEq)]
struct Tally {
    processed: u64,
    duplicates: u64,
    dead_lettered: u64,
    unfinished: u64,
}

pub fn check(run: &Run) -> Verdict {
    // After these an offset no longer stands for one record that is still there to be counted.
    let rewrites = ["event.truncated", "event.retention", "event.topic_removed"];
    if run.events().any(|event| rewrites.contains(&event.message.key)) {
        return Ok(());
    }
    let report = run.report();
    'groups: for (name, group) in &report.groups {
        let id = run.group_named(name);
        let settings = run.settings(Subject::Group(id.unwrap()));
        let committed_only = settings["config"]["isolation.level"] == "read_committed";
        let (mut tally, mut lost, mut skipped) = (Tally::default(), 0, 0);
        for part in 0..run.partition_count() {
            let (topic, number) = run.place_of(part).unwrap();
            let Some(log) = report.topics.get(topic).map(|topic| &topic.partitions[&number]) else { continue };
            let listed = group.offsets.get(topic).is_some_and(|offsets| offsets.contains_key(&number));
            let visible = if committed_only { log.last_stable } else { log.high_watermark };
            for offset in 0..log.log_end {
                let story = run.story(id, part, offset).unwrap();
                if story.lines.len() >= LONGEST_STORY {
                    continue 'groups;
                }
                let told = |start| story.lines.iter().filter(|line| line.1.key.starts_with(start)).count() as u64;
                let (finishes, dead, handed) = (told("story.finished"), told("story.dead"), told("story.handed"));
                let consistent = match story.look {
                    Look::Lost => handed > 0 && finishes + dead == 0,
                    Look::Skipped | Look::CommitMarker | Look::AbortMarker => handed == 0,
                    _ => finishes + dead <= handed,
                };
                ensure!(consistent, "a fate fits its story", "{name}, {topic}-{number} at {offset}: {story:?}");
                let is_readable = match run.story(None, part, offset).unwrap().look {
                    Look::CommitMarker | Look::AbortMarker | Look::Compacted => false,
                    Look::Aborted => !committed_only,
                    _ => offset < visible,
                };
                let is_open = listed || matches!(story.look, Look::Lost | Look::Skipped);
                tally.processed += finishes.min(1);
                tally.duplicates += finishes.saturating_sub(1);
                tally.dead_lettered += u64::from(finishes == 0 && dead > 0);
                tally.unfinished += u64::from(finishes + dead == 0 && is_readable && is_open);
                lost += u64::from(story.look == Look::Lost);
                skipped += u64::from(story.look == Look::Skipped);
            }
        }
        let reported = Tally {
            processed: group.processed,
            duplicates: group.duplicates,
            dead_lettered: group.dead_lettered,
            unfinished: group.lost + group.skipped + group.pending,
        };
        let agrees = tally == reported && (lost, skipped) == (group.lost, group.skipped);
        ensure!(
            agrees,
            "every record has one fate",
            "{name} at {}: counted {tally:?}, reported {reported:?}",
            run.now()
        );
    }
    Ok(())
}
