//! The brokers write a share group's dead letters only to a topic whose name has their prefix.

use super::{Kind, Names};
use crate::assign::java_order;
use serde_json::Value;

/// Kafka's default, which takes the place of any other.
pub(super) const PREFIX: &str = "dlq.";
/// It sorts before [`PREFIX`], as a made-up name sorts after it.
const EARLIER: &str = "a.";

/// Gives [`PREFIX`] to exactly the topics that had `prefix`. They sort together, so every topic keeps its place.
/// None if that would part a topic from its `.dlq`.
pub(super) fn keep_prefix(document: &Value, prefix: &str, names: &mut Names) -> Option<()> {
    if prefix.is_empty() || !document.to_string().contains("deadletterqueue") {
        return Some(());
    }
    let lead = |name: &str| match java_order(name, prefix).is_lt() {
        true => EARLIER,
        false if name.starts_with(prefix) => PREFIX,
        false => "",
    };
    for ((_, old), new) in names.iter_mut().filter(|((kind, _), _)| *kind == Kind::Topic) {
        if old.strip_suffix(".dlq").is_some_and(|source| lead(source) != lead(old)) {
            return None;
        }
        new.insert_str(0, lead(old));
    }
    Some(())
}
