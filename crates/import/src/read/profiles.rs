//! Spring's and Quarkus's profiles, which switch parts of a file on and off.

use super::entry::{Entry, Standing};
use super::settings::fill;
use std::collections::BTreeMap;

/// The value of the first of these keys that the file has.
pub(super) fn last<'a>(entries: &'a [Entry], keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| entries.iter().rfind(|entry| entry.key == *key)?.value.as_deref())
}

/// Each entry's standing, or None if its profile is off. Takes any `%profile.` off the keys.
pub(super) fn standings(entries: &mut [Entry]) -> Vec<Option<Standing>> {
    let named = |keys: &[&str], usual: &str| {
        let names = last(entries, keys).and_then(|value| fill(value, None)).filter(|names| !names.is_empty());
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

    let applied = entries.iter_mut().map(|entry| {
        let mut standing = Some(entry.standing).filter(|_| applies.get(&entry.document) != Some(&false));
        if let Some((names, key)) = entry.key.strip_prefix('%').and_then(|key| key.split_once('.')) {
            standing = names.split(',').any(|name| is_among(&quarkus, name)).then_some(Standing::Profile);
            entry.key = key.into();
        }
        standing
    });
    applied.collect()
}
