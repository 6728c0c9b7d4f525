//! Which name of a fixed set someone means by what they typed.

/// What the page calls a choice in English, where that is more than a respelling of its name.
const LABELS: [(&str, &str); 17] = [
    ("Cooperative", "cooperative-sticky"),
    ("commitSync", "sync"),
    ("commitAsync", "async"),
    ("after each batch", "sync"),
    ("without waiting", "async"),
    ("after each record", "sync-each"),
    ("before processing", "before"),
    ("in a transaction", "transactional"),
    ("with the results", "external"),
    ("in the database", "external"),
    ("never", "none"),
    ("retry for ever", "retry"),
    ("skip it", "skip"),
    ("dead-letter it", "dead-letter"),
    ("Spring Kafka", "spring"),
    ("both", "all"),
    ("__consumer_offsets", "offsets"),
];

/// The letters and digits in lower case.
fn bare(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase)
}

/// Whether two names differ only in case and punctuation.
pub fn is_same(one: &str, other: &str) -> bool {
    bare(one).eq(bare(other))
}

/// The place of the name that `typed` is, respells or is the page's label for. None if it could be two of them.
pub fn position(typed: &str, names: &[&str]) -> Option<usize> {
    names.iter().position(|name| *name == typed).or_else(|| {
        let labelled = LABELS.iter().find(|(label, _)| is_same(label, typed)).map(|(_, name)| *name);
        let mut meant = (0..names.len()).filter(|&at| is_same(names[at], typed) || labelled == Some(names[at]));
        meant.next().filter(|_| meant.next().is_none())
    })
}

/// The known name that `typed` is a slip for, or most of the start of. None if there is none so close.
pub fn nearest<'a>(typed: &str, known: &[&'a str]) -> Option<&'a str> {
    const MOST_SLIPS: usize = 2;
    let typed: String = bare(typed).take(300).collect();
    let length = typed.chars().count();
    let slips = |name: &str| {
        let name: String = bare(name).collect();
        let longer = name.chars().count().max(length);
        let distance = strsim::osa_distance(&typed, &name);
        let is_cut_short = name.starts_with(&typed) && length >= 3 && 2 * length >= longer;
        // Any two short names are a few slips apart.
        if distance <= MOST_SLIPS.min(longer / 3) { Some(distance) } else { is_cut_short.then_some(MOST_SLIPS) }
    };
    known.iter().filter_map(|name| Some((slips(name)?, *name))).min_by_key(|(slips, _)| *slips).map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_respelling_of_two_names_is_neither() {
        let names = ["orders-eu", "orders_eu"];
        assert_eq!((position("orders_eu", &names), position("Orders EU", &names)), (Some(1), None));
    }

    #[test]
    fn only_a_close_name_is_near() {
        let known = ["auto", "java", "c1", "start_producer", "replication_factor", "process_time"];
        for (typed, name) in [("atuo", "auto"), ("replication", "replication_factor"), ("processTime", "process_time")]
        {
            assert_eq!(nearest(typed, &known), Some(name));
        }
        for far in ["manual", "python", "c9", "stop_producer", "a", "pro", ""] {
            assert_eq!(nearest(far, &known), None, "{far}");
        }
    }
}
