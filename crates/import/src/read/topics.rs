//! The output of `kafka-topics --describe`.

use super::clean::{Line, uncommented};
use crate::facts::Facts;
use crate::ids::is_topic_name;

/// The word after `label:`. Releases before 2.4 put no space between them.
fn field<'a>(text: &'a str, label: &str) -> Option<&'a str> {
    let starts_word = |at: usize| !text[..at].ends_with(char::is_alphanumeric);
    let rest = text
        .match_indices(label)
        .filter(|(at, _)| starts_word(*at))
        .find_map(|(at, _)| text[at + label.len()..].strip_prefix(':'))?;
    rest.split_whitespace().next()
}

fn number(text: &str, label: &str) -> Option<u32> {
    field(text, label)?.parse().ok()
}

pub(super) fn is_topic_line(text: &str) -> bool {
    text.contains("Topic:") && ["Partition:", "PartitionCount:", "TopicId:"].iter().any(|label| text.contains(label))
}

/// Returns how many lines it has read.
pub(super) fn read(lines: &[Line], facts: &mut Facts) -> Option<usize> {
    let bare = |line: &Line| uncommented(&line.text).unwrap_or(&line.text).to_owned();
    if !lines[0].text.contains("Topic:") {
        return None;
    }
    let mut text = bare(&lines[0]);
    let mut taken = 1;
    let is_whole = |text: &str| field(text, "Isr").is_some() || text.contains("Configs:");
    for line in lines[1..].iter().take(3).take_while(|line| !line.text.contains("Topic:")) {
        let next = bare(line);
        // A break before a label is between words, and any other is inside one.
        let labels = ["TopicId:", "Partition", "ReplicationFactor:", "Configs:", "Leader:", "Replicas:", "Isr:"];
        let space = if labels.iter().any(|label| next.starts_with(label)) { " " } else { "" };
        let joined = format!("{text}{space}{next}");
        let count = |text: &str| labels.iter().map(|label| text.matches(label).count()).sum::<usize>();
        if is_whole(&text) || count(&joined) == count(&text) {
            break;
        }
        text = joined;
        taken += 1;
    }
    // One line holds them all if the line breaks were lost.
    let entries = text.split("Topic:").skip(1).filter(|entry| read_entry(entry, facts).is_some()).count();
    lines[..taken].iter().filter(|_| entries > 0).for_each(|line| facts.recognise(line.number, "read.topics"));
    (entries > 0).then_some(taken)
}

fn read_entry(text: &str, facts: &mut Facts) -> Option<()> {
    let name = text.split_whitespace().next().filter(|name| is_topic_name(name))?;
    if let Some(partitions) = number(text, "PartitionCount") {
        let topic = facts.topics.entry(name.into()).or_default();
        topic.stated_partitions = Some(partitions);
        topic.stated_factor = number(text, "ReplicationFactor");
        let least = text.split_once("min.insync.replicas=").and_then(|(_, rest)| rest.split([',', ' ', '\t']).next());
        topic.min_insync = least.and_then(|least| least.parse().ok());
        return Some(());
    }
    let partition = number(text, "Partition")?;
    let mut replicas: Vec<u32> =
        field(text, "Replicas")?.split(',').filter_map(|id| id.parse().ok()).take(64).collect();
    let leader = number(text, "Leader");
    replicas.sort_by_key(|&id| Some(id) != leader);
    facts.topics.entry(name.into()).or_default().replicas.insert(partition, replicas);
    Some(())
}
