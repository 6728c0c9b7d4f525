//! Made-up names that sort as the real ones do.
//!
//! Numbering them in order is nearly enough. But assignors also sort a name with more after it: a dash and a UUID in a
//! member id, and a dash and a number in a partition's name. Whether `app` then comes before `app-7` depends on what
//! was added, so the second name has to stay an extension of the first. So has a topic's dead-letter topic.

use super::Kind;
use crate::assign::java_order;
use crate::key::Key;
use std::collections::BTreeSet;

const DEAD_LETTERS: &str = ".dlq";
/// The first group of a UUID, which is also longer than any partition's number.
const TELLING_DIGITS: usize = 8;

/// Each name with its replacement.
pub(super) fn made_up(kind: Kind, names: &BTreeSet<String>) -> Vec<(String, String)> {
    let mut old: Vec<&str> = names.iter().flat_map(|name| with_sources(kind, name)).collect();
    old.sort_by(|a, b| java_order(a, b));
    old.dedup();
    let with_dead_letters: BTreeSet<&str> = old.iter().filter_map(|name| source_of(kind, name)).collect();
    let is_numbered = |name: &str| !is_generic(kind, name) && source_of(kind, name).is_none();
    let width = old.iter().filter(|name| is_numbered(name)).count().to_string().len();
    let last_counted = old.iter().copied().rfind(|name| is_generic(kind, name));

    let mut renamed = Vec::new();
    let mut count = 0;
    let mut counted = None;
    // The names that the one in hand may extend, the longest last.
    let mut stems: Vec<(&str, String)> = Vec::new();
    for name in old {
        count += usize::from(is_numbered(name));
        let number = format!("{count:0width$}");
        let extension = |(stem, new): &(&str, String)| {
            let ending = ending(kind, name.strip_prefix(stem)?, with_dead_letters.contains(stem), &number)?;
            Some(format!("{new}{ending}"))
        };
        while stems.last().is_some_and(|stem| extension(stem).is_none()) {
            stems.pop();
        }
        let new = stems.last().and_then(extension).unwrap_or_else(|| match (kind, counted) {
            _ if is_generic(kind, name) => name.into(),
            (Kind::Topic, _) => format!("topic-{number}"),
            (Kind::Group, _) => format!("group-{number}"),
            (Kind::Producer, _) => format!("producer-{number}"),
            // With a dash it would be one of the numbered keys.
            (Kind::Key, _) => format!("key_{number}"),
            // Consumers keep their places among c1, c2 and so on.
            (Kind::Member, None) if name < "c1" || last_counted.is_some() => format!("app-{number}"),
            (Kind::Member, Some(before)) if counted != last_counted => format!("{before}.{number}"),
            (Kind::Member, _) => format!("consumer-{number}"),
        });
        if is_generic(kind, name) {
            counted = Some(name);
        }
        renamed.push((name.into(), new.clone()));
        stems.push((name, new));
    }
    renamed
}

/// Names such as a scenario gives out itself say nothing, and stay.
fn is_generic(kind: Kind, name: &str) -> bool {
    match kind {
        Kind::Member => {
            name.strip_prefix('c').is_some_and(|rest| !rest.starts_with('+') && rest.parse::<u16>().is_ok())
        }
        Kind::Key => Key::numbered_like(name).is_some(),
        _ => false,
    }
}

/// The topic whose dead letters this one takes.
fn source_of(kind: Kind, name: &str) -> Option<&str> {
    name.strip_suffix(DEAD_LETTERS).filter(|source| kind == Kind::Topic && !source.is_empty())
}

fn with_sources(kind: Kind, name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(name), move |name| source_of(kind, name))
}

/// What replaces `tail` in a name that extends another, if it has to stay an extension.
fn ending(kind: Kind, tail: &str, has_dead_letters: bool, number: &str) -> Option<String> {
    match (kind, tail.strip_prefix('-')) {
        (Kind::Member, Some(rest)) => Some(format!("-{}{number}", threshold(rest, "0123456789abcdef"))),
        (Kind::Member, None) if tail < "-" => Some(format!("#{number}")),
        (Kind::Topic, Some(rest)) => Some(format!("-{}{number}", threshold(rest, "0123456789"))),
        (Kind::Topic, None) if tail == DEAD_LETTERS => Some(tail.into()),
        (Kind::Topic, None) if has_dead_letters && tail < DEAD_LETTERS => Some(format!(".{number}")),
        _ => None,
    }
}

/// As little of `text` as compares in the same way with every number that is written in these digits.
fn threshold(text: &str, digits: &str) -> String {
    let length = text.chars().take_while(|&c| digits.contains(c)).take(TELLING_DIGITS).count();
    let (leading, rest) = text.split_at(length);
    let mark = match rest.chars().next().filter(|_| length < TELLING_DIGITS) {
        Some(next) if digits.chars().all(|digit| digit < next) => 'x',
        Some(next) if next > '9' => '_',
        _ => '-',
    };
    format!("{leading}{mark}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    fn renamed(kind: Kind, names: &[&str]) -> Vec<String> {
        made_up(kind, &names.iter().map(|&name| name.into()).collect()).into_iter().map(|(_, new)| new).collect()
    }

    #[test]
    fn names_are_plain_unless_their_order_needs_more() {
        assert_eq!(renamed(Kind::Member, &["api", "c1", "w-1", "w-10"]), ["app-1", "c1", "consumer-2", "consumer-3"]);
        assert_eq!(renamed(Kind::Member, &["w", "w#2", "w-7"]), ["consumer-1", "consumer-1#2", "consumer-1-7-3"]);
        assert_eq!(
            renamed(Kind::Topic, &["orders", "orders-retry", "orders.created", "orders.dlq", "orders.v2"]),
            ["topic-1", "topic-1-x2", "topic-1.3", "topic-1.dlq", "topic-4"]
        );
        assert_eq!(renamed(Kind::Key, &["alice", "key-1"]), ["key_1", "key-1"]);
    }

    #[test]
    fn any_names_keep_their_order_whatever_is_added_to_them() {
        let mut random = Random::new(1, "spelling", "");
        let members = ["c", "c1", "1", "0", "9", "-", "-", "#", ".", "_", "a", "f", "z", "я", "😀", "\u{ff21}"];
        let topics = ["o", "1", "0", "2", "-", "-", ".", "_", "a", "z", ".dlq", ".dlq", ".d"];
        for round in 0..2000 {
            let (kind, pieces) = if round % 2 == 0 { (Kind::Member, &members[..]) } else { (Kind::Topic, &topics[..]) };
            let mut old = vec![String::new()];
            for _ in 0..10 {
                let [stem, first, second] = [old.len(), pieces.len(), 2 * pieces.len()].map(|n| random.below(n as u64));
                let second = pieces.get(second as usize).unwrap_or(&"");
                old.push(format!("{}{}{second}", old[stem as usize], pieces[first as usize]));
            }
            let pairs = made_up(kind, &old.drain(1..).collect());
            let mut texts = pairs.clone();
            for (old, new) in pairs.iter().flat_map(|pair| [pair; 4]) {
                let added = if kind == Kind::Member { random.uuid() } else { random.below(25).to_string() };
                texts.push((format!("{old}-{added}"), format!("{new}-{added}")));
            }
            let (plain, extended) = texts.split_at(pairs.len());
            for (a, b) in
                [plain, extended].iter().flat_map(|all| all.iter().flat_map(|a| all.iter().map(move |b| (a, b))))
            {
                assert_eq!(java_order(&a.0, &b.0), java_order(&a.1, &b.1), "{a:?} and {b:?} in {pairs:?}");
            }
            for (old, new) in &pairs {
                let source = source_of(kind, old).and_then(|source| pairs.iter().find(|pair| pair.0 == source));
                assert_eq!(source_of(kind, new), source.map(|pair| &*pair.1), "{pairs:?}");
            }
        }
    }
}
