//! Spring's and Quarkus's profiles, which switch parts of a file on and off.

use super::settings::{Entry, Standing, fill};
use super::values;
use crate::facts::Facts;
use offsetlab_sim::msg;
use std::collections::BTreeMap;

/// The value of the first of these keys that the file has.
pub(super) fn last<'a>(entries: &'a [Entry], keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| entries.iter().rfind(|entry| entry.key == *key)?.value.as_deref())
}

/// The entries that apply, without any `%profile.` before their keys.
pub(super) fn active(entries: Vec<Entry>, facts: &mut Facts) -> (Vec<Entry>, Vec<Standing>) {
    let named = |keys: &[&str], usual: &str| {
        let names = last(&entries, keys).and_then(|value| fill(value, None)).filter(|names| !names.is_empty());
        names.unwrap_or(usual.into())
    };
    let spring = named(&["SPRING_PROFILES_ACTIVE", "spring.profiles.active"], "default");
    let quarkus = named(&["QUARKUS_PROFILE", "quarkus.profile"], "prod");
    let is_among = |active: &str, name: &str| active.split(',').any(|on| on.trim() == name);
    let is_active = |entry: &Entry| {
        let mut wanted = entry.value.as_deref().unwrap_or("").split([',', '|']).map(str::trim);
        let holds =
            |name: &str| name.strip_prefix('!').map_or(is_among(&spring, name), |name| !is_among(&spring, name));
        wanted.any(|all| all.split('&').map(str::trim).all(holds))
    };
    let is_condition =
        |entry: &&Entry| ["spring.config.activate.on-profile", "spring.profiles"].contains(&entry.key.as_str());
    let applies: BTreeMap<usize, bool> =
        entries.iter().filter(is_condition).map(|entry| (entry.document, is_active(entry))).collect();

    let applied = entries.into_iter().filter_map(|mut entry| {
        let mut standing = Some(Standing::Plain).filter(|_| applies.get(&entry.document) != Some(&false));
        if let Some((names, key)) = entry.key.strip_prefix('%').and_then(|key| key.split_once('.')) {
            standing = names.split(',').any(|name| is_among(&quarkus, name)).then_some(Standing::Profile);
            entry.key = key.into();
        }
        match standing {
            None if values::mentioned(&entry.key).is_empty() && !entry.key.contains("group") => {
                facts.skip(entry.line, "skipped.settings");
            }
            None => facts.note(entry.line, msg!("doubt.profile")),
            Some(_) => {}
        }
        Some((entry, standing?))
    });
    applied.unzip()
}
