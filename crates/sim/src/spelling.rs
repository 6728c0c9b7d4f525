//! Which name of a fixed set someone means by what they typed.

/// What the page calls a choice in English, where that is more than a respelling of its name.
const LABELS: [(&str, &str); 13] = [
    ("Cooperative", "cooperative-sticky"),
    ("commitSync", "sync"),
    ("commitAsync", "async"),
    ("after each record", "sync-each"),
    ("before processing", "before"),
    ("in a transaction", "transactional"),
    ("with the results", "external"),
    ("never", "none"),
    ("retry for ever", "retry"),
    ("skip it", "skip"),
    ("dead-letter it", "dead-letter"),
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
