//! Every record has exactly one fate. The report's totals are checked against a count made record by record, from
//! the log and from what each record's story says was done with it.

use crate::excuses::{Excuse, Excuses};
use crate::{Verdict, ensure};
use offsetlab_sim::Run;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::view::{Look, Offset, PartId, Story, Subject};

/// A story is cut at this length, and may then lack its ending.
const LONGEST_STORY: usize = 40;

pub fn offsets(run: &Run, part: PartId) -> impl Iterator<Item = Offset> + use<> {
    Offset::each(Offset::ZERO..run.tape(None, part, 4, None).end)
}

pub fn text_of(message: &Message, name: &str) -> String {
    match message.arg(name) {
        Some(Arg::Text(text)) => text.clone(),
        other => panic!("{name} of {} is {other:?}", message.key),
    }
}

/// A count that may be known only within bounds.
#[derive(Debug, Default)]
struct Count {
    least: u64,
    most: u64,
}

impl Count {
    fn add(&mut self, count: impl Into<u64>) {
        let count = count.into();
        self.least += count;
        self.allow(count);
    }

    fn allow(&mut self, more: impl Into<u64>) {
        self.most = self.most.saturating_add(more.into());
    }

    fn admits(&self, reported: u64) -> bool {
        (self.least..=self.most).contains(&reported)
    }
}

#[derive(Debug, Default)]
struct Tally {
    processed: Count,
    duplicates: Count,
    dead_lettered: Count,
    unfinished: Count,
    lost: Count,
    skipped: Count,
}

fn told(story: &Story, starts: &[&str]) -> u64 {
    story.lines.iter().filter(|line| starts.iter().any(|start| line.1.key.starts_with(start))).count() as u64
}

/// From where offsets have stood for more than one record. An event may name several partitions, by labels that
/// change with the number of topics, so those of the same number are taken together.
fn lowest_cut(run: &Run, number: u32) -> Option<Offset> {
    let names_it = |label: &String| label.rsplit(['-', 'P']).next() == Some(&number.to_string());
    let cut = |message: &Message| match (message.arg("partitions"), message.arg("offset")) {
        (Some(Arg::List(labels)), Some(&Arg::Count(offset))) => labels.iter().any(names_it).then_some(offset),
        other => panic!("{other:?}"),
    };
    let truncations = run.events().filter(|event| event.message.key.starts_with("event.truncated"));
    truncations.filter_map(|event| cut(&event.message)).min().map(Offset)
}

pub fn check(run: &Run, excuses: &mut Excuses) -> Verdict {
    if run.events().any(|event| event.message.key == "event.topic_removed") {
        excuses.insert(Excuse::TopicRemoved);
        return Ok(());
    }
    let report = run.report();
    'groups: for (name, group) in &report.groups {
        let id = run.group_named(name);
        let settings = run.settings(Subject::Group(id.unwrap()));
        let shares = crate::locks::is_share_group(run, name);
        let committed_only =
            settings["config"][if shares { "share.isolation.level" } else { "isolation.level" }] == "read_committed";
        let mut tally = Tally::default();
        for part in run.parts() {
            let (topic, number) = run.place_of(part).unwrap();
            let Some(log) = report.topics.get(topic).map(|topic| &topic.partitions[&number]) else { continue };
            let listed = group.offsets.get(topic).is_some_and(|offsets| offsets.contains_key(&number));
            let visible = Offset(if committed_only { log.last_stable } else { log.high_watermark });
            let cut = lowest_cut(run, number);
            if cut.is_some() {
                // What was done with the records that vanished counts too, and they have no stories.
                tally.processed.allow(u64::MAX);
                tally.duplicates.allow(u64::MAX);
            }
            for offset in offsets(run, part) {
                let story = run.story(id, part, offset).unwrap();
                if story.lines.len() >= LONGEST_STORY {
                    excuses.insert(Excuse::LongStory);
                    continue 'groups;
                }
                let finishes = told(&story, &["story.finished"]);
                let dead = told(&story, &["story.dead", "story.rejected", "story.exhausted"]);
                let handed = told(&story, &["story.handed", "story.acquired"]);
                // The story of such an offset runs several records together.
                let is_reused = cut.is_some_and(|cut| cut <= offset);
                let consistent = match story.look {
                    Look::Processed => finishes > 0 && (is_reused || finishes + dead <= handed),
                    Look::Lost => handed > 0 && (is_reused || finishes + dead == 0),
                    _ if is_reused => true,
                    Look::Acknowledged => told(&story, &["story.accepted"]) > 0 && finishes <= handed,
                    // A record may be finished and archived all the same, and acquired in an answer that never arrives.
                    Look::Archived => dead > 0 && finishes <= handed,
                    _ if shares => finishes <= handed,
                    Look::Skipped | Look::CommitMarker | Look::AbortMarker => handed == 0,
                    _ => finishes + dead <= handed,
                };
                ensure!(consistent, "a fate fits its story", "{name}, {topic}-{number} at {offset}: {story:?}");
                let in_log = run.story(None, part, offset).unwrap().look;
                let is_readable = match in_log {
                    Look::CommitMarker | Look::AbortMarker | Look::Compacted => false,
                    Look::Aborted => !committed_only,
                    _ => offset < visible,
                };
                let has_gone_wrong = matches!(story.look, Look::Lost | Look::Skipped);
                let is_open = is_readable && (listed || has_gone_wrong);
                tally.lost.add(story.look == Look::Lost);
                tally.skipped.add(story.look == Look::Skipped);
                if is_reused && finishes + dead > 0 {
                    tally.processed.add(story.look == Look::Processed);
                    tally.dead_lettered.allow(dead > 0);
                    tally.unfinished.allow(is_open && story.look != Look::Processed);
                    continue;
                }
                tally.processed.add(finishes > 0);
                tally.duplicates.add(finishes.saturating_sub(1));
                tally.dead_lettered.add((shares || finishes == 0) && dead > 0);
                // A deleted offset no longer shows whether it held a record that the group could read.
                if in_log == Look::Deleted && finishes + dead == 0 && !has_gone_wrong {
                    tally.unfinished.allow(is_open);
                } else {
                    tally.unfinished.add(finishes + dead == 0 && is_open);
                }
            }
        }
        let agrees = tally.processed.admits(group.processed)
            && tally.duplicates.admits(group.duplicates)
            && tally.dead_lettered.admits(group.dead_lettered)
            && tally.unfinished.admits(group.lost + group.skipped + group.pending)
            && tally.lost.admits(group.lost)
            && tally.skipped.admits(group.skipped);
        let reported =
            [group.processed, group.duplicates, group.dead_lettered, group.lost, group.skipped, group.pending];
        ensure!(
            agrees,
            "every record has one fate",
            "{name} at {}: counted {tally:?}, reported {reported:?}",
            run.now()
        );
    }
    Ok(())
}
