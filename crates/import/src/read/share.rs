//! What gives a share group away. Its tables and settings look enough like a consumer group's to be misread as one.

use super::clean::{Line, uncommented};
use super::header::words;
use super::is_log_line;
use offsetlab_sim::config::Scope;

const SIGNS: [&str; 5] = [
    "kafka-share-groups",
    "kafka-console-share-consumer",
    "KafkaShareConsumer",
    "ShareConsumerFactory",
    "SHARE_ACKNOWLEDGEMENT_MODE",
];

/// The number of the first line that is about one.
pub(super) fn first_sign(lines: &[Line]) -> Option<usize> {
    // A log may be of several clients, and each of its blocks says whose it is.
    let is_log = lines.iter().any(|line| line.text.contains("Config values:"));
    let is_sign = |index: usize| {
        let text = lines[index].text.as_str();
        let next = lines.get(index + 1).map_or("", |next| &next.text);
        is_header(text, next)
            || (!is_log && is_setting_or_call(text) && uncommented(text).is_none() && !is_log_line(text))
    };
    (0..lines.len()).find(|&index| is_sign(index)).map(|index| lines[index].number)
}

fn is_header(text: &str, next: &str) -> bool {
    if !text.contains("GROUP ") {
        return false;
    }
    let words: Vec<&str> = words(text).into_iter().map(|(_, word)| word).collect();
    let has = |columns: &[&str]| words.windows(columns.len()).any(|found| found == columns);
    // kafka-consumer-groups once had this header too, and wrote `orders(0,1)` under it.
    let lists_with_colon = || {
        let numbers = next.split_whitespace().next_back().and_then(|cell| cell.rsplit_once(':'));
        numbers.is_some_and(|(_, numbers)| numbers.split(',').all(|number| number.parse::<u32>().is_ok()))
    };
    has(&["START-OFFSET", "LAG"])
        || has(&["#PARTITIONS", "MEMBER-EPOCH"])
        || has(&["(ID)", "STATE"])
        || (has(&["#PARTITIONS", "ASSIGNMENT"]) && lists_with_colon())
}

fn is_setting_or_call(text: &str) -> bool {
    // Any Java consumer logs the share consumer's two keys, with their defaults.
    let is_default = |default: &str| text.trim_end().to_ascii_lowercase().ends_with(&format!(" = {default}"));
    let is_set = |name: &str| text.match_indices(name).any(|(at, _)| !text[..at].ends_with("group."));
    let mut keys = Scope::Share.keys().iter().filter(|key| key.name.starts_with("share."));
    SIGNS.iter().any(|sign| text.contains(sign))
        || (text.contains("share.") && keys.any(|key| is_set(key.name) && !is_default(key.default)))
}
