//! Damaged input is either refused with a reason, or runs.

use crate::*;
use offsetlab_sim::compare::vary;
use offsetlab_sim::link;
use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;
use serde_json::json;

const RICH: &str = include_str!("format-1/every-field.toml");

fn rounds() -> u64 {
    std::env::var("OFFSETLAB_FUZZ").map_or(1500, |rounds| rounds.parse().unwrap())
}

fn below(random: &mut Pcg32, limit: usize) -> usize {
    random.next_u32() as usize % limit
}

fn mutated(random: &mut Pcg32, text: &str) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..=below(random, 3) {
        let at = below(random, bytes.len());
        let end = (at + below(random, 30)).min(bytes.len() - 1).max(at);
        match below(random, 4) {
            0 => bytes[at] = random.next_u32() as u8,
            1 => bytes[at] = b"0123456789-.\"[]{}=,\n"[below(random, 20)],
            2 => drop(bytes.drain(at..end)),
            _ => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        }
    }
    String::from_utf8_lossy(&bytes).into()
}

/// Says whether it was accepted. The work is bounded, since a valid scenario may take any time.
fn survives(read: Result<Scenario, offsetlab_sim::ScenarioError>) -> bool {
    match read {
        Ok(scenario) => {
            for (group, to) in scenario.group_names().into_iter().zip(["consumer", "share"].iter().cycle()) {
                _ = vary(&scenario, group, "type", to);
            }
            let mut run = Run::new(scenario);
            (0..100).find(|_| run.work_towards(100 * SECOND, 300));
            run.picture(run.group_or_first(None));
            assert!(run.report().to_json().is_object());
            true
        }
        Err(error) => {
            let said = error.to_string();
            assert!(said.len() > 10 && !said.starts_with("error."), "{said}");
            false
        }
    }
}

#[test]
fn damaged_text() {
    damage(RICH);
}

#[test]
fn damaged_text_of_a_share_group() {
    damage(share::EVERY_FIELD);
}

fn damage(text: &str) {
    let accepted = (0..rounds())
        .filter(|&seed| survives(Scenario::parse(&mutated(&mut Pcg32::seed_from_u64(seed), text))))
        .count();
    assert!(accepted > 0 && accepted < rounds() as usize / 2, "{accepted}");
}

fn pointers(value: &Value, path: &str, all: &mut Vec<String>) {
    all.push(path.into());
    match value {
        Value::Object(table) => table.iter().for_each(|(key, item)| pointers(item, &format!("{path}/{key}"), all)),
        Value::Array(items) => items.iter().zip(0..).for_each(|(item, n)| pointers(item, &format!("{path}/{n}"), all)),
        _ => {}
    }
}

#[test]
fn odd_values_in_every_field() {
    put_odd_values_into(RICH);
}

#[test]
fn odd_values_in_every_field_of_a_share_group() {
    put_odd_values_into(share::EVERY_FIELD);
}

fn put_odd_values_into(text: &str) {
    let odd = json!([0, 1, 2, -1, 0.0001, 1e300, u64::MAX, i64::MIN, 1_u64 << 47, "", "-", "0s", "1us", "365d", "-1s",
        "99999999999999999999d", "orders", "results", "relay", "a", "я", true, null, [], [[]], [0], {}, { "min": "x" }]);
    let document = parse(text).document().clone();
    let odd = odd.as_array().unwrap();
    let mut places = Vec::new();
    pointers(&document, "", &mut places);
    let accepted = (0..rounds()).filter(|&seed| {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut document = document.clone();
        let place = &places[below(&mut random, places.len())];
        let value = &odd[below(&mut random, odd.len())];
        println!("{place} = {value}");
        *document.pointer_mut(place).unwrap() = value.clone();
        survives(Scenario::parse(&document.to_string()))
    });
    assert!(accepted.count() > rounds() as usize / 50);
}

#[test]
fn a_damaged_link_never_opens_as_another_run() {
    let fragment = link::encode(&parse(RICH), SECOND, None);
    for seed in 0..rounds() {
        if let Ok(link) = link::decode(&mutated(&mut Pcg32::seed_from_u64(seed), &fragment)) {
            assert_eq!((link.scenario.text(), link.at), (RICH, SECOND));
        }
    }
}
