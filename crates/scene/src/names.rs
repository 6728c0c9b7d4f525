//! Short names and colours for consumers, groups and partitions.

use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{GroupId, Seat};
use std::collections::BTreeSet;

const HUES: usize = 12;

/// The class that gives a consumer's things its colour.
pub fn hue(seat: Seat) -> String {
    hue_at(seat.hue)
}

pub(crate) fn hue_at(place: usize) -> String {
    format!("hue-{}", place % HUES)
}

/// Groups take the colours that a group's consumers come to last.
pub fn group_hue(group: GroupId) -> String {
    format!("hue-{}", [10, 7, 9, 5, 6, 11, 8][group.index() % 7])
}

/// A fleet's names differ in their last word or number, so `consumer-billing-12` becomes `b12`.
pub fn initials(name: &str) -> String {
    let last = |text: &str, count| text.chars().skip(text.chars().count().saturating_sub(count)).collect::<String>();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let mut words = stem.rsplit(['-', '_', '.', '#', ' ']);
    match words.find_map(|word| word.chars().next().filter(|c| !c.is_ascii_digit())) {
        _ if name.chars().count() <= 4 => name.into(),
        Some(letter) if stem != name => format!("{letter}{}", last(&name[stem.len()..], 3)),
        Some(_) if stem.contains(['-', '_']) => {
            name.rsplit(['-', '_']).next().unwrap_or(name).chars().take(3).collect()
        }
        _ => last(name, 3),
    }
}

/// What goes before a partition's number on its chip, for each of a group's topics, whatever their order. No two are alike.
pub(crate) fn prefixes(topics: &[&str]) -> Vec<String> {
    if topics.len() == 1 {
        return vec!["P".into()];
    }
    let words: Vec<Vec<&str>> = topics.iter().map(|name| name.split(['-', '_', '.']).collect()).collect();
    let is_shared = |word: &&str| words.iter().all(|name| name.contains(word));
    let telling = |name: &Vec<&str>, length: usize| {
        let own: Vec<&str> = name.iter().copied().filter(|word| !is_shared(word)).collect();
        let stems =
            if own.is_empty() { &name[..1] } else { &own }.iter().map(|word| word.chars().take(length).collect());
        stems.collect::<Vec<String>>()
    };
    let by = |count: usize, length: usize| -> Vec<String> {
        words
            .iter()
            .map(|name| telling(name, length).into_iter().take(count).collect::<Vec<_>>().join(".") + "-")
            .collect()
    };
    let attempts = [(1, 3), (2, 3), (3, 3)].into_iter().chain((4..=12).map(|length| (3, length)));
    (attempts
        .map(|(count, length)| by(count, length))
        .chain([topics.iter().map(|name| initials(name) + "-").collect()]))
    .find(|prefixes| prefixes.iter().collect::<BTreeSet<_>>().len() == topics.len())
    .unwrap_or_else(|| topics.iter().map(|name| format!("{name}-")).collect())
}

pub fn lag_text(lag: Option<i64>, words: &Catalogue) -> String {
    lag.map_or("–".into(), |lag| format!("{}{}", if lag < 0 { "−" } else { "" }, words.count(lag.unsigned_abs())))
}

/// A count in at most six characters.
pub(crate) fn brief_count(count: u64, words: &Catalogue) -> String {
    match count {
        10_000_000.. => say!(words, "tape.millions", count = count / 1_000_000),
        100_000.. => say!(words, "tape.thousands", count = count / 1000),
        _ => words.count(count),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chips_of_different_topics_never_read_alike() {
        assert_eq!(prefixes(&["orders"]), ["P"]);
        assert_eq!(prefixes(&["orders", "payments"]), ["ord-", "pay-"]);
        assert_eq!(prefixes(&["shop.orders", "shop.refunds"]), ["ord-", "ref-"]);
        assert_eq!(prefixes(&["shop.orders.created.v2", "shop.orders.cancelled.v2"]), ["cre-", "can-"]);
        assert_eq!(prefixes(&["orders", "orders.dlq"]), ["ord-", "dlq-"]);
        assert_eq!(prefixes(&["eu.orders", "eu.refunds", "us.orders"]), ["eu.ord-", "eu.ref-", "us.ord-"]);
        assert_eq!(prefixes(&["a.b", "a_b"]), ["a.b-", "a_b-"]);
    }
}
