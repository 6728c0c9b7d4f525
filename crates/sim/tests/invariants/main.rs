//! What must hold under any schedule of actions and faults.
//!
//! `OFFSETLAB_SCHEDULES` sets how many random schedules are tried or, with commas, their seeds. One that fails is cut
//! down and printed as a scenario: save it in `found/`, where it is run from then on.

mod dice;
mod excuses;
mod fates;
mod generate;
mod healing;
mod locks;
mod properties;
mod pruning;
mod renaming;
mod replay;
mod settings;
mod share_settings;
mod words;

use excuses::{Excuse, Excuses};
use generate::{Promise, schedule};
use offsetlab_sim::Scenario;
use offsetlab_sim::config::Client;
use offsetlab_sim::scenario::Action;
use serde_json::Value;
use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

const QUICK_SAMPLE: u64 = 900;

/// A property that does not hold, and what was seen.
#[derive(Debug)]
struct Breach {
    property: String,
    seen: String,
}

type Verdict = Result<(), Breach>;

macro_rules! ensure {
    ($holds:expr, $property:literal, $($seen:tt)+) => {
        let holds: bool = $holds;
        if !holds {
            return Err($crate::Breach { property: $property.into(), seen: format!($($seen)+) });
        }
    };
}
use ensure;

/// `thorough` adds the checks that run the schedule several times over.
fn judge(document: &Value, thorough: bool) -> Result<Excuses, Breach> {
    let checks = || {
        let scenario = Scenario::parse(&healing::healed(document).to_string()).unwrap_or_else(|e| panic!("{e}"));
        let mut excuses = Excuses::new();
        properties::check(&scenario, document["duration"].as_str().and_then(dice::micros).unwrap(), &mut excuses)?;
        if thorough {
            replay::check(&Scenario::parse(&document.to_string()).unwrap())?;
        }
        Ok(excuses)
    };
    std::panic::catch_unwind(checks).unwrap_or_else(|panic| {
        let seen = panic.downcast_ref::<String>().cloned().or(panic.downcast_ref::<&str>().map(|&text| text.into()));
        Err(Breach { property: "nothing panics".into(), seen: seen.unwrap_or_default() })
    })
}

/// Drops every part of the scenario that the breach does not need.
fn shrink(mut document: Value, mut breach: Breach, thorough: bool) -> String {
    for list in ["timeline", "groups", "producers", "timeline"] {
        for index in (0..document[list].as_array().map_or(0, Vec::len)).rev() {
            let mut smaller = document.clone();
            smaller[list].as_array_mut().unwrap().remove(index);
            if Scenario::parse(&smaller.to_string()).is_ok()
                && let Err(again) = judge(&smaller, thorough)
                && again.property == breach.property
            {
                document = smaller;
                breach = again;
            }
        }
    }
    let text = Scenario::from_document(&document).map_or(document.to_string(), |scenario| scenario.text().into());
    format!("# Broken: {}. Seen: {}\n{text}", breach.property, breach.seen)
}

#[test]
fn random_schedules_keep_every_promise() {
    let wanted = std::env::var("OFFSETLAB_SCHEDULES").unwrap_or(QUICK_SAMPLE.to_string());
    let numbers: Vec<u64> = wanted.split_terminator(',').map(|number| number.parse().unwrap()).collect();
    let seeds = if wanted.contains(',') { numbers } else { (0..numbers[0]).collect() };
    let next = AtomicUsize::new(0);
    let breaches = Mutex::new(BTreeMap::<String, Vec<u64>>::new());
    let excused = Mutex::new(Vec::<Excuses>::new());
    let work = || {
        while let Some(&seed) = seeds.get(next.fetch_add(1, Ordering::Relaxed)) {
            let promise = Promise::ALL[seed as usize % Promise::ALL.len()];
            let document = schedule(seed, promise, true);
            let thorough = seed.is_multiple_of(5);
            let breach = match judge(&document, thorough) {
                Ok(excuses) => {
                    excused.lock().unwrap().push(excuses);
                    continue;
                }
                Err(breach) => breach,
            };
            let mut breaches = breaches.lock().unwrap();
            let seeds = breaches.entry(breach.property.clone()).or_default();
            seeds.push(seed);
            if seeds.len() <= 3 {
                println!("{}", shrink(document, breach, thorough));
            }
        }
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    let breaches = breaches.into_inner().unwrap();
    assert!(breaches.is_empty(), "seeds by broken property: {breaches:?}");

    let (excused, mut counts) = (excused.into_inner().unwrap(), BTreeMap::<Excuse, usize>::new());
    excused.iter().flatten().for_each(|&excuse| *counts.entry(excuse).or_default() += 1);
    let whole = excused.iter().filter(|excuses| excuses.is_empty()).count();
    println!("{whole} of {} schedules took every check. The others were let off one for {counts:?}", seeds.len());
    // A few chosen seeds are no sample.
    assert!(wanted.contains(',') || 3 * whole > 2 * seeds.len(), "only {whole} schedules took every check: {counts:?}");
}

/// The same checks, with the setting that earns each promise taken away.
#[test]
fn weaker_settings_break_the_promises() {
    for (promise, property) in [
        (Promise::AtLeastOnce, "no record is lost"),
        (Promise::AtMostOnce, "no record is processed twice"),
        (Promise::StoredWithResults, "no record is lost"),
        (Promise::StoredWithResults, "no record is processed twice"),
        (Promise::Durable, "no acknowledged record is lost"),
        (Promise::Durable, "no record is written twice"),
        (Promise::ExactlyOnce, "the output holds each input once"),
    ] {
        let breaks = |seed| judge(&schedule(seed, promise, false), false).is_err_and(|b| b.property == property);
        assert!((0..300).any(breaks), "{promise:?} without its settings never broke: {property}");
    }
}

#[test]
fn schedules_that_once_failed_pass() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/invariants/found");
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let scenario = Scenario::parse(&std::fs::read_to_string(&path).unwrap()).unwrap();
        judge(scenario.document(), true).unwrap_or_else(|breach| panic!("{}: {breach:?}", path.display()));
    }
}

#[test]
fn the_quick_sample_takes_every_action() {
    let text: String = (0..100).map(|seed| schedule(seed, Promise::Nothing, true)["timeline"].to_string()).collect();
    for action in Action::ALL.iter().filter(|&&action| action != Action::Expect).map(|action| action.name()) {
        assert!(text.contains(&format!("\"{action}\":")), "{action}");
    }
}

#[test]
fn the_quick_sample_has_every_client_and_every_way_to_read() {
    let text: String = (0..100).map(|seed| schedule(seed, Promise::Nothing, true)["groups"].to_string()).collect();
    let clients = Client::NAMES.map(|(name, _)| format!("\"client\":\"{name}\""));
    for field in clients.iter().map(String::as_str).chain(["\"pattern\"", "\"assign\"", "\"attempts\"", "\"share\""]) {
        assert!(text.contains(field), "{field}");
    }
}
