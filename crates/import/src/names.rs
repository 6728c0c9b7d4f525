//! Names for the members: their client ids, made distinct and with any host taken out.

use crate::history::History;
use crate::ids::{Identity, without_uuid};
use std::collections::BTreeMap;

const ANONYMOUS: &str = "consumer";

/// Client ids often carry the machine's name: after an `@`, or as an address or a domain.
fn harmless<'a>(who: &'a Identity, group: &str) -> &'a str {
    // A static member's id begins with its instance id, and an old one's ends with its host.
    let from_id = || without_uuid(&who.id).filter(|_| !who.is_static).or(who.id.split_once("_/").map(|(name, _)| name));
    let name = match (who.client.as_deref(), without_uuid(&who.id)) {
        _ if who.names_host => ANONYMOUS,
        // Anything after it is a prompt that ran into the last row.
        (Some(client), Some(stem)) if client.starts_with(stem) && !who.is_static => stem,
        // Java's default for a static member ends with the instance id.
        (Some(client), Some(stem)) if client.ends_with(stem) => ANONYMOUS,
        (client, _) => client.or_else(from_id).unwrap_or(ANONYMOUS),
    };
    let name = name.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next().unwrap_or_default();
    let name = without_pod(name);
    let own_part = if group.is_empty() { name.into() } else { name.replace(group, "") };
    let is_octet: Vec<bool> =
        own_part.split(['-', '_']).map(|word| word.trim_start_matches("ip").parse::<u8>().is_ok()).collect();
    let has_address = own_part.contains('.') || is_octet.windows(4).any(|words| words == [true; 4]);
    if name.is_empty() || name.len() > 200 || has_address { ANONYMOUS } else { name }
}

/// A pod's name is its host's too. Kubernetes ends it with a hash and five more characters, none of them a vowel.
fn without_pod(name: &str) -> &str {
    let is_random = |part: &str| part.chars().all(|c| "bcdfghjklmnpqrstvwxz2456789".contains(c));
    let parts: Vec<&str> = name.split('-').collect();
    let is_pod = |pair: &[&str]| {
        (6..=10).contains(&pair[0].len()) && pair[1].len() == 5 && pair.iter().all(|part| is_random(part))
    };
    let kept = parts.windows(2).position(is_pod).map(|count| parts[..count].join("-").len());
    &name[..kept.unwrap_or(name.len())]
}

/// Members that share a client id are numbered in the order given, which keeps the order that assignors see.
pub(crate) fn of(members: &[&Identity], group: &str) -> Vec<String> {
    let names: Vec<&str> = members.iter().map(|who| harmless(who, group)).collect();
    let mut uses: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    names.iter().for_each(|name| uses.entry(name).or_default().0 += 1);
    let distinct = |name| match uses.entry(name).or_default() {
        (1, _) => String::from(name),
        (all, seen) => {
            *seen += 1;
            format!("{name}#{seen:0width$}", width = all.to_string().len())
        }
    };
    names.into_iter().map(distinct).collect()
}

pub(crate) fn of_lanes(history: &History, group: &str) -> Vec<String> {
    of(&history.lanes.iter().map(|lane| &lane.who).collect::<Vec<_>>(), group)
}

/// A log can have more lanes than the group has members, and a reproduction needs those that had the trouble.
pub(crate) fn most_troubled(history: &History, group: &str, count: usize) -> Vec<String> {
    let mut lanes: Vec<_> = history.lanes.iter().zip(of_lanes(history, group)).collect();
    lanes.sort_by_cached_key(|(lane, _)| std::cmp::Reverse(lane.troubles()));
    let mut names: Vec<String> = lanes.into_iter().take(count).map(|(_, name)| name).collect();
    names.sort();
    names
}
