use crate::words;
use offsetlab_scene::code::{Listing, Thread, Threads};
use offsetlab_sim::config::{Client, CommitStyle, OnError};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::time::{MILLISECOND, SECOND};
use offsetlab_sim::view::LoopLine;
use offsetlab_sim::{Run, Scenario};
use serde_json::{Value, json};

/// One consumer with these settings, and a record that fails. None if its client refuses them.
fn running(partitions: u32, mut group: Value) -> Option<Run> {
    group["name"] = "g".into();
    group["consumers"] = 1.into();
    group["process_time"] = "100ms".into();
    group["config"]["auto.offset.reset"] = "earliest".into();
    if group["assign"].is_null() && group["pattern"].is_null() {
        group["topics"] = json!(["orders"]);
    }
    let scenario = json!({
        "version": 1,
        "cluster": { "config": { "group.initial.rebalance.delay.ms": 0 } },
        "topics": [{ "name": "orders", "partitions": partitions, "records": 6 }, { "name": "out", "partitions": 1 }],
        "groups": [group],
        "timeline": [{ "at": "0s", "poison": { "topic": "orders", "partition": 0, "offset": 2, "fails": true } }],
    });
    Scenario::parse(&scenario.to_string()).ok().map(Run::new)
}

fn drawn(run: &Run, words: &Catalogue) -> (Listing, Threads) {
    let picture = run.picture(run.group_or_first(None));
    let consumer = &picture.consumers()[0];
    let listing = Listing::of(&run.program(consumer.seat.id), words);
    let threads = Threads::of(&listing, consumer, run.goroutines(consumer.seat.id), &picture);
    (listing, threads)
}

fn text(listing: &Listing) -> String {
    listing.lines.iter().map(|line| format!("{}\n", line.text)).collect()
}

fn every_application() -> impl Iterator<Item = Value> {
    let habits = [
        json!({}),
        json!({ "retry": { "attempts": 2, "backoff": "100ms", "multiplier": 2 }, "commit_on_revoke": true }),
        json!({ "retry": { "attempts": 2, "backoff": "100ms", "pause": true }, "pattern": "ord.*" }),
        json!({ "assign": { "orders": [0, 1] }, "off_by_one": true }),
        json!({ "workers": 2, "ignores_session_end": true }),
    ];
    let mut all = Vec::new();
    for ((client, _), (commit, _)) in Client::NAMES.iter().flat_map(|a| CommitStyle::NAMES.map(|b| (a, b))) {
        for ((on_error, _), habits) in OnError::NAMES.iter().flat_map(|a| habits.clone().map(|b| (a, b))) {
            let mut settings =
                json!({ "client": client, "commit": commit, "on_error": on_error, "output_topic": "out" });
            settings.as_object_mut().unwrap().extend(habits.as_object().unwrap().clone());
            all.push(settings);
        }
    }
    all.into_iter()
}

#[test]
fn whatever_a_thread_does_with_a_record_has_a_line_of_its_own() {
    let words = words();
    let mut played = 0;
    for (settings, mut run) in every_application().filter_map(|all| Some((all.clone(), running(2, all)?))) {
        played += 1;
        for time in (MILLISECOND..SECOND).step_by(7 * MILLISECOND as usize) {
            run.seek(time);
            let (listing, threads) = drawn(&run, &words);
            let is_busy =
                |doing| [LoopLine::Process, LoopLine::BackOff, LoopLine::Commit, LoopLine::Write].contains(&doing);
            for pin in threads.pins.iter().filter(|pin| is_busy(pin.doing)) {
                let has_line = listing.lines[pin.line].stops.contains(&(pin.thread, pin.doing));
                assert!(has_line, "{settings} has no line for {pin:?}:\n{}", text(&listing));
            }
        }
        let code = text(&drawn(&run, &words).0);
        assert_eq!(code.matches('{').count(), code.matches('}').count(), "{settings}:\n{code}");
    }
    assert!(played > 350, "{played}");
}

#[test]
fn each_client_commits_in_its_own_words() {
    let words = words();
    let cases = [
        (json!({ "commit": "async" }), "consumer.commitAsync();", "commitSync"),
        (json!({ "client": "librdkafka", "commit": "sync" }), "consumer.Commit()", "CommitMessage"),
        (json!({ "client": "librdkafka", "commit": "sync-each" }), "consumer.CommitMessage(msg)", "Commit()"),
        (json!({ "client": "sarama" }), "session.MarkMessage", "Commit"),
        (json!({ "client": "sarama", "commit": "none" }), "AutoCommit.Enable = false", "Commit()"),
        (json!({ "client": "sarama", "ignores_session_end": true }), "range claim.Messages()", "Context()"),
        (json!({ "client": "spring" }), "consumer.commitSync(processed);", "enable.auto.commit"),
        (json!({ "client": "spring", "config": { "enable.auto.commit": true } }), "enable.auto.commit", "commitSync"),
    ];
    for (settings, present, absent) in cases {
        let mut run = running(1, settings).unwrap();
        run.seek(SECOND);
        let code = text(&drawn(&run, &words).0);
        assert!(code.contains(present) && !code.contains(absent), "{code}");
    }
}

#[test]
fn every_goroutine_is_in_one_chip_and_no_chip_covers_anything() {
    let words = words();
    for partitions in [1, 4, 6, 7, 30, 300] {
        let mut run = running(partitions, json!({ "client": "sarama", "commit": "sync" })).unwrap();
        for time in (50 * MILLISECOND..SECOND).step_by(35 * MILLISECOND as usize) {
            run.seek(time);
            let (listing, Threads { pins, width, .. }) = drawn(&run, &words);
            let claims = pins.iter().filter(|pin| pin.thread == Thread::Claim);
            assert_eq!(claims.map(|pin| pin.names.len()).sum::<usize>(), partitions as usize);
            for pin in &pins {
                assert!(listing.lines[pin.line].text.chars().count() as f64 + pin.inset + pin.width <= width);
                assert_eq!(pins.iter().filter(|other| (other.line, other.inset) == (pin.line, pin.inset)).count(), 1);
            }
        }
    }
}
