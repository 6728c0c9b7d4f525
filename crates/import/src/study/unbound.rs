//! Keys that were meant to set something, and never reach the consumer.

use super::client::{Origin, POLL_INTERVAL, POLL_RECORDS, RESET};
use super::demos::Demo;
use super::finding::{Finding, Kind, Standing};
use super::setup::Setup;
use crate::facts::Unbound;
use crate::facts::keys::{ACK_MODE, ASSIGNORS, CONCURRENCY, ISOLATION, METADATA_AGE};
use crate::read::values::assignor_name;
use offsetlab_sim::msg;

pub(super) fn findings(setup: &Setup) -> impl Iterator<Item = Finding> {
    // One that asks for what the consumer has anyway does no harm.
    let is_harmless =
        |unbound: &Unbound| unbound.key == ISOLATION && unbound.value.as_deref() == Some(setup.settings.get(ISOLATION));
    setup.settings.unbound.iter().filter(move |unbound| !is_harmless(unbound)).map(|key| finding(setup, key))
}

fn finding(setup: &Setup, Unbound { key, spelling, right, value }: &Unbound) -> Finding {
    let settings = &setup.settings;
    let wanted = value.as_deref();
    let varied =
        |demo: Demo, setting, now: &str, wanted: Option<&str>| demo.varying(setting, [now].into_iter().chain(wanted));
    let demo = match *key {
        POLL_INTERVAL | POLL_RECORDS => varied(Demo::slow_batch(setup), key, settings.get(key), wanted),
        RESET | METADATA_AGE => varied(Demo::new_partition(setup), key, settings.get(key), wanted),
        CONCURRENCY => varied(
            Demo::new(msg!("demo.as_pasted"), key, [""]),
            "consumers",
            &setup.members.len().max(1).to_string(),
            wanted,
        ),
        ACK_MODE | "enable.auto.commit" => {
            Demo::crash(setup).varying("commit", [&settings.commit, "auto", "sync", "sync-each"])
        }
        ASSIGNORS => varied(
            Demo::crash(setup),
            "assignor",
            settings.assignor(),
            wanted.and_then(|list| assignor_name(list.split(',').next()?)),
        ),
        "group.id" | "group.instance.id" => Demo::crash(setup).varying("static", [false, true]),
        _ => varied(Demo::crash(setup), key, settings.get(key), wanted),
    };
    let said = match settings.origin(key) {
        _ if settings.get(key).is_empty() || *key == "enable.auto.commit" => "unbound.key",
        Origin::Unread => "unbound.key",
        Origin::Default => "unbound.default",
        Origin::Pasted => "unbound.value",
    };
    let message = msg!(said, spelling = spelling, right = right, key = *key, value = settings.get(key));
    Finding::new(Kind::NoEffect, Standing::Observed, message).shown_by(demo)
}
