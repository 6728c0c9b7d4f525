//! Plays a schedule once, and checks it on the way and when all is quiet.

use crate::excuses::{Excuse, Excuses};
use crate::generate::Promise;
use crate::{Verdict, ensure, fates, locks, words};
use offsetlab_sim::message::Arg;
use offsetlab_sim::report::{GroupReport, OffsetReport};
use offsetlab_sim::time::{MILLISECOND, Micros, SECOND};
use offsetlab_sim::view::{Event, Health, Look, Subject, Tone};
use offsetlab_sim::{Report, Run, Scenario};
use std::collections::{BTreeMap, BTreeSet};

/// Far more than any schedule needs between two looks. A run that uses it up is spinning.
const EVENT_BUDGET: u64 = 200_000;

/// A run pauses by itself only at multiples of this, to take its samples.
const LOOK: Micros = 200 * MILLISECOND;

pub fn check(scenario: &Scenario, healed_at: Micros, excuses: &mut Excuses) -> Verdict {
    let promise = Promise::named(scenario.title());
    let mut run = Run::new(scenario.clone());
    let is_turning_point = |event: &Event| {
        event.tone == Tone::Phase
            || ["event.on_assigned", "event.on_setup", "event.claims_started"].contains(&event.message.key)
    };
    for end in [healed_at, scenario.duration()] {
        while run.now() < end {
            let stopped = run.play_towards(end, EVENT_BUDGET, &is_turning_point);
            let has_arrived = stopped.is_some() || run.now() == end || run.now().is_multiple_of(LOOK);
            ensure!(has_arrived, "time moves on", "spinning at {}", run.now());
            if stopped.is_some() || run.now() == end {
                let report = run.report();
                one_owner(&run, &report, excuses)?;
                promise_is_kept(promise, &run, &report, excuses)?;
                report.groups.keys().try_for_each(|group| words::reading(&run, group))?;
            }
        }
        fates::check(&run, excuses)?;
        locks::check(&run)?;
        words::moves(&run)?;
    }
    // A consumer that is closing finishes its batch at its old pace, which can outlast the quiet. So can a backlog
    // whose every commit waits behind one of sarama's idle fetches.
    let report = run.report();
    let mut is_late =
        |name, group| settles(&run, name, group, excuses).and(drains(&run, &report, name, promise)).is_err();
    if report.groups.iter().any(|(name, group)| is_late(name, group)) {
        run.seek(run.now() + 600 * SECOND);
    }
    let report = run.report();
    for (name, group) in &report.groups {
        if twins_take_turns(&run, name) {
            excuses.insert(Excuse::TwinsTakeTurns);
            continue;
        }
        settles(&run, name, group, excuses)?;
        drains(&run, &report, name, promise)?;
    }
    for (name, p) in &report.producers {
        ensure!(p.sent == p.acked + p.failed, "every send is answered", "{name}: {p:?}");
    }
    match promise {
        Promise::Durable => log_agrees_with_producers(&run, &report),
        Promise::ExactlyOnce => output_matches_input(&run, &report),
        _ => Ok(()),
    }
}

fn one_owner(run: &Run, report: &Report, excuses: &mut Excuses) -> Verdict {
    for (name, group) in report.groups.iter().filter(|(name, _)| !locks::is_share_group(run, name)) {
        let mut owners = BTreeMap::new();
        for (member, topics) in &group.members {
            for place in topics.iter().flat_map(|(topic, numbers)| numbers.iter().map(move |number| (topic, number))) {
                let other = owners.insert(place, member);
                ensure!(other.is_none(), "one owner", "{place:?}: {member} and {other:?} at {}", run.now());
            }
        }
        let mut recent = run.events().rev().take_while(|event| event.at + 30 * SECOND > run.now());
        if recent.any(|event| event.message.key == "event.upgraded") {
            excuses.insert(Excuse::JustUpgraded);
            continue;
        }
        // The consumers' own view. A static member keeps its place while it sits out a generation.
        let consumers = run.picture(run.group_named(name)).group.unwrap().consumers;
        let mut holders = BTreeMap::new();
        for consumer in
            consumers.iter().filter(|c| c.running && !c.is_static && !c.is_standalone && c.health != Health::Unwell)
        {
            let is_current =
                consumer.member_id.is_some() && !group.members.contains_key(&format!("{}~", consumer.name));
            for partition in consumer.partitions.iter().filter(|_| is_current) {
                let other = holders.insert(partition, &consumer.name);
                ensure!(other.is_none(), "one holder", "{partition}: {} and {other:?} at {}", consumer.name, run.now());
            }
        }
    }
    Ok(())
}

/// Whether a commit was moved back by a member that was expelled before its KIP-848 group became empty.
/// The group need not be empty any more, since a slow follower can put off the commit's effect.
fn was_rewound_once_empty(run: &Run, name: &str) -> bool {
    let id = run.group_named(name);
    let messages = run.events().filter(|event| event.group == id).map(|event| &event.message);
    let (mut expelled, mut late) = (BTreeSet::new(), BTreeSet::new());
    for message in messages.skip_while(|message| message.key != "event.epoch_raised") {
        match (message.key, message.arg("who")) {
            ("event.session_expired" | "event.revocation_overdue", Some(Arg::List(who))) => expelled.extend(who),
            ("event.empty", _) => late.append(&mut expelled),
            ("event.rewound", Some(Arg::List(who))) if who.iter().any(|name| late.contains(name)) => return true,
            _ => {}
        }
    }
    false
}

fn promise_is_kept(promise: Promise, run: &Run, report: &Report, excuses: &mut Excuses) -> Verdict {
    use Promise::*;
    let at = report.time_ms;
    for (name, group) in &report.groups {
        if matches!(promise, AtLeastOnce | StoredWithResults | ExactlyOnce) {
            ensure!(group.lost + group.skipped == 0, "no record is lost", "{name} at {at} ms: {group:?}");
        }
        if promise == AtMostOnce && group.duplicates > 0 && was_rewound_once_empty(run, name) {
            excuses.insert(Excuse::EmptyGroupRewound);
        } else if matches!(promise, AtMostOnce | StoredWithResults | ExactlyOnce) {
            ensure!(group.duplicates == 0, "no record is processed twice", "{name} at {at} ms: {group:?}");
        }
    }
    for (name, producer) in report.producers.iter().filter(|_| promise != Nothing) {
        ensure!(producer.acked_lost == 0, "no acknowledged record is lost", "{name} at {at} ms: {producer:?}");
        ensure!(producer.written_twice == 0, "no record is written twice", "{name} at {at} ms: {producer:?}");
    }
    Ok(())
}

/// Two running classic consumers with one instance id, in a KIP-848 group.
fn twins_take_turns(run: &Run, name: &str) -> bool {
    let consumers = run.picture(run.group_named(name)).group.unwrap().consumers;
    let configs = consumers.iter().filter(|consumer| consumer.running && consumer.is_static);
    let configs = configs.map(|consumer| run.settings(Subject::Consumer(consumer.seat.id))["config"].clone());
    let mut classic = configs.filter(|config| config["group.protocol"] == "classic");
    let mut seen = BTreeSet::new();
    consumers.iter().any(|consumer| consumer.epoch.is_some())
        && classic.any(|config| !seen.insert(config["group.instance.id"].to_string()))
}

fn settles(run: &Run, name: &str, group: &GroupReport, excuses: &mut Excuses) -> Verdict {
    let consumers = run.picture(run.group_named(name)).group.unwrap().consumers;
    let mut running: Vec<_> = consumers.iter().filter(|consumer| consumer.running && !consumer.is_standalone).collect();
    // librdkafka lives on when its group will not have it.
    running.retain(|consumer| consumer.status.key != "format.value");
    if running.iter().any(|consumer| {
        ["status.missing_topic", "status.no_match"].contains(&consumer.status.key) && consumer.member_id.is_none()
    }) {
        excuses.insert(Excuse::TopicRemoved);
        return Ok(());
    }
    running.sort_by_key(|consumer| &consumer.name);
    let settled = if running.is_empty() { ["Empty", "Dead"].contains(&&*group.state) } else { group.state == "Stable" };
    let all_in = running.iter().map(|consumer| &consumer.name).eq(group.members.keys());
    ensure!(settled && all_in, "the group settles", "{name}: {group:?} with {running:?}");
    let id = run.group_named(name);
    let stirred = run.events().rfind(|event| event.group == id && event.tone == Tone::Phase);
    ensure!(stirred.is_none_or(|event| event.at + 30 * SECOND < run.now()), "the group stays settled", "{stirred:?}");
    let latest = |key| run.events().rfind(|event| event.group == id && event.message.key == key).map(|event| event.at);
    let is_classic = running.iter().all(|consumer| consumer.epoch.is_none());
    let downgraded = latest("event.downgraded");
    let reasons = [
        (Excuse::StaticMemberReturned, is_classic && latest("event.static_returned") > latest("event.completing")),
        (Excuse::UpgradedLast, !is_classic && latest("event.upgraded") > latest("event.epoch_raised")),
        (
            Excuse::DowngradeForgotten,
            downgraded > latest("event.completing") && latest("event.coordinator_moved") >= downgraded,
        ),
    ];
    if let Some(&(excuse, _)) = reasons.iter().find(|(_, applies)| *applies) {
        excuses.insert(excuse);
        return Ok(());
    }
    for consumer in running {
        for topic in run.settings(Subject::Consumer(consumer.seat.id))["topics"].as_array().unwrap() {
            let topic = topic.as_str().unwrap();
            let mut offsets = group.offsets.get(topic).into_iter().flatten();
            let orphan = offsets.find(|(number, offset)| !is_read(run, name, group, (topic, number, offset)));
            ensure!(orphan.is_none(), "every partition gets an owner", "{name}, {topic}: {orphan:?}");
        }
    }
    Ok(())
}

/// A partition that members share has no one owner.
fn is_read(run: &Run, name: &str, group: &GroupReport, (topic, number, offset): (&str, &u32, &OffsetReport)) -> bool {
    let has_members =
        || group.members.values().any(|held| held.get(topic).is_some_and(|numbers| numbers.contains(number)));
    offset.owner.is_some() || (locks::is_share_group(run, name) && has_members())
}

fn drains(run: &Run, report: &Report, name: &str, promise: Promise) -> Verdict {
    let group = &report.groups[name];
    let mut all_owned = true;
    for (topic, offsets) in &group.offsets {
        for (number, offset) in offsets {
            let log = &report.topics[topic].partitions[number];
            ensure!(log.last_stable == log.log_end, "the log settles", "{topic}-{number}: {log:?}");
            let is_read = is_read(run, name, group, (topic, number, offset));
            let has_read_all = match locks::is_share_group(run, name) {
                // After an unclean election a start offset may be beyond the log, and Kafka leaves it there.
                true => offset.committed >= Some(log.log_end),
                false => offset.position == Some(log.log_end),
            };
            ensure!(!is_read || has_read_all, "the group drains", "{name}, {topic}-{number}: {offset:?} in {log:?}");
            all_owned &= is_read;
        }
    }
    let finishes_all = matches!(promise, Promise::AtLeastOnce | Promise::StoredWithResults | Promise::ExactlyOnce);
    ensure!(!(finishes_all && all_owned) || group.pending == 0, "nothing stays pending", "{group:?} at {}", run.now());
    Ok(())
}

/// Counts the log itself, in case the producers' books are wrong.
fn log_agrees_with_producers(run: &Run, report: &Report) -> Verdict {
    let mut written = BTreeMap::<String, u64>::new();
    for (part, offset) in run.parts().flat_map(|part| fates::offsets(run, part).map(move |o| (part, o))) {
        if let Some((_, first)) = run.story(None, part, offset).unwrap().lines.first() {
            *written.entry(fates::text_of(first, "producer")).or_default() += 1;
        }
    }
    for (name, producer) in &report.producers {
        let found = written.get(name).copied().unwrap_or(0);
        ensure!(found >= producer.acked, "no acknowledged record is lost", "{found} in the log from {producer:?}");
        ensure!(found <= producer.sent, "no record is written twice", "{found} in the log from {producer:?}");
    }
    Ok(())
}

/// Results keep their input's key, so the two sides can be matched without the group's books.
fn output_matches_input(run: &Run, report: &Report) -> Verdict {
    let mut balance = BTreeMap::<Option<String>, i64>::new();
    for part in run.parts() {
        let (topic, number) = run.place_of(part).unwrap();
        let committed = report.groups.values().find_map(|group| group.offsets.get(topic)?.get(&number)?.committed);
        let is_output = topic == "results" || topic.ends_with(".dlq");
        for offset in fates::offsets(run, part).filter(|&offset| is_output || Some(offset.0) < committed) {
            let story = run.story(None, part, offset).unwrap();
            if story.look == Look::Replicated {
                *balance.entry(story.key).or_default() += if is_output { 1 } else { -1 };
            }
        }
    }
    balance.retain(|_, surplus| *surplus != 0);
    ensure!(balance.is_empty(), "the output holds each input once", "results less inputs, by key: {balance:?}");
    Ok(())
}
