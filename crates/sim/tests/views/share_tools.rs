//! What the settings, Kafka's tool and a record's story say of a share group.

use crate::*;
use offsetlab_sim::config::is_group_key;
use offsetlab_sim::message::{Catalogue, ENGLISH, Message};
use offsetlab_sim::view::{ConsumerId, Mishap, Offset, ShareListing, Subject};

const GROUP: GroupId = GroupId::from_raw_unchecked(0);

fn recorded(file: &str) -> String {
    std::fs::read_to_string(format!("{}/../../conformance/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn english(message: &Message) -> String {
    Catalogue::new(&[ENGLISH], Box::new(|count| usize::from(count != 1))).text(message)
}

/// Two members take three records of one partition, one at a time and in a second each, with locks of 15 s.
fn sharing(changes: Value, timeline: Value, seconds: u64) -> Run {
    let mut group = json!({
        "name": "g", "type": "share", "topics": ["t"], "process_time": "1s", "commit": "sync", "committed": { "t": [0] },
        "consumers": [{ "name": "c1", "owns": { "t": [0] } }, { "name": "c2", "owns": { "t": [0] } }],
        "config": { "max.poll.records": 1, "share.acquire.mode": "record_limit", "share.delivery.count.limit": 2 },
    });
    group.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let scenario = json!({
        "version": 1, "cluster": { "config": { "group.share.record.lock.duration.ms": 15000 } },
        "topics": [{ "name": "t", "partitions": 1, "records": 3 }], "groups": [group], "timeline": timeline,
    });
    let mut run = Run::new(Scenario::parse(&scenario.to_string()).unwrap());
    run.seek(seconds * SECOND);
    run
}

fn first_record(how: &str, value: impl Into<Value>) -> Value {
    json!([{ "at": "0s", "poison": { "topic": "t", "partition": 0, "offset": 0, how: value.into() } }])
}

fn story(run: &Run) -> Vec<String> {
    let lines = run.story(Some(GROUP), partitions(run)[0].part, Offset(0)).unwrap().lines;
    lines.iter().map(|(_, line)| english(line)).collect()
}

fn causes(run: &Run, mishap: Mishap) -> Vec<String> {
    run.incidents(GROUP, mishap).iter().map(|incident| english(&incident.cause)).collect()
}

#[test]
fn the_three_listings_are_those_of_kafkas_tool() {
    let scenario = Scenario::parse(&recorded("scenarios/share-three-members.toml")).unwrap();
    let mut run = Run::new(scenario.clone());
    run.seek(scenario.duration());
    // Member ids and ports are random in Kafka, and with the ids who gets which partition.
    let steady = |text: &str, columns: &[usize]| {
        let text = text.replace("share-three-members_", "");
        let mut lines = text.trim().lines().map(|line| Vec::from_iter(line.split_whitespace()));
        let head = lines.next().unwrap().join(" ");
        let mut rows = Vec::from_iter(lines.map(|cells| Vec::from_iter(columns.iter().map(|&at| cells[at])).join(" ")));
        rows.sort();
        (head, rows)
    };
    let listings: [(_, _, &[usize]); 3] = [
        (ShareListing::Offsets, "describe", &[0, 1, 2, 3, 4]),
        (ShareListing::Members, "members", &[0, 2, 4, 5, 6]),
        (ShareListing::State, "state", &[0, 2, 3, 4]),
    ];
    for (listing, name, columns) in listings {
        let real = recorded(&format!("recordings/behaviour/share-three-members.{name}.txt"));
        assert_eq!(steady(&run.describe_share_group(GROUP, listing), columns), steady(&real, columns));
    }
}

#[test]
fn a_start_offset_that_is_not_the_leaders_is_explained() {
    let note = |run: &Run| run.start_offset_note(GROUP).map(|note| note.key);
    let mut run = sharing(json!({}), json!([]), 0);
    assert_eq!(note(&run), None);
    wait(&mut run, 10);
    assert_eq!((partitions(&run)[0].committed, note(&run)), (Some(Offset(3)), Some("stored_start.trails")));
    assert!(run.describe(GROUP).ends_with("2             0\n"), "{}", run.describe(GROUP));

    let mut run = sharing(json!({ "committed": {}, "consumers": 1 }), json!([]), 0);
    assert_eq!((&*run.describe(GROUP), note(&run)), ("Share group 'g' has no offset information.\n", None));
    wait(&mut run, 10);
    assert_eq!(note(&run), Some("stored_start.missing"));
}

#[test]
fn the_settings_are_those_in_force_and_a_member_has_none_of_its_groups() {
    let run = sharing(json!({ "renew": "5s" }), json!([]), 1);
    let [group, member] = [Subject::Group(GROUP), Subject::Consumer(ConsumerId::new(0))].map(|one| run.settings(one));
    assert_eq!(group["config"]["share.record.lock.duration.ms"], "15000");
    assert_eq!([&member["renew"], &member["config"]["share.acknowledgement.mode"]], ["5s", "explicit"]);
    assert!(!member["config"].as_object().unwrap().keys().any(|key| is_group_key(key) || key.starts_with("group.")));
}

#[test]
fn a_record_that_keeps_failing_is_released_until_it_is_archived() {
    let run =
        sharing(json!({ "consumers": [{ "name": "c1", "owns": { "t": [0] } }] }), first_record("fails", true), 20);
    let delivery =
        |n| [format!("c1 acquired it: delivery {n}."), "c1 failed to process it.".into(), "c1 released it.".into()];
    let last = "That was its last delivery, so it is archived.";
    assert_eq!(story(&run), [&delivery(1)[..], &delivery(2), &[last.into()]].concat());
    assert_eq!(causes(&run, Mishap::DeadLettered), [format!("c1 released it. {last}")]);

    let run = sharing(json!({ "on_error": "dead-letter" }), first_record("fails", true), 20);
    assert_eq!(story(&run).last().unwrap(), "c1 rejected it, so it is archived.");
}

#[test]
fn a_slow_record_is_repeated_unless_its_lock_is_renewed() {
    let run = sharing(json!({}), first_record("process_time", "17s"), 40);
    assert_eq!(story(&run)[1..4], ["The lock of c1 ran out.", "c2 acquired it: delivery 2.", "c1 processed it."]);
    let cause = "c1 processed it, but its lock ran out before the leader had an acknowledgement.";
    assert_eq!(causes(&run, Mishap::Duplicated), [cause]);

    let run = sharing(json!({ "renew": "5s" }), first_record("process_time", "17s"), 40);
    assert_eq!(story(&run)[1..], ["c1 had renewed its lock 3 times.", "c1 processed it.", "c1 accepted it."]);
    assert_eq!(causes(&run, Mishap::OutOfOrder), ["c1 finished it after offset 2 had been finished."]);
    assert_eq!(group(&run).totals.out_of_order, 1);
}

#[test]
fn a_crash_repeats_what_was_not_acknowledged_and_loses_what_was_accepted_early() {
    let crash = json!([{ "at": "1500ms", "crash_consumer": { "group": "g", "name": "c1" } }]);
    let run = sharing(json!({ "config": {} }), crash.clone(), 20);
    let cause = "c1 processed it, but its share session ended before the leader had an acknowledgement.";
    assert_eq!(causes(&run, Mishap::Duplicated), [cause]);

    let run = sharing(json!({ "config": {}, "commit": "before" }), crash, 20);
    assert_eq!(causes(&run, Mishap::Lost), ["It was accepted before processing, and c1 never finished it."]);
}

#[test]
fn a_released_record_has_not_been_passed() {
    let mut run = sharing(json!({}), json!([{ "at": "500ms", "crash_consumer": { "group": "g", "name": "c1" } }]), 0);
    run.seek(600_000);
    let part = partitions(&run)[0].part;
    assert_eq!(run.has_passed(GROUP, part, Offset(0)), None);
    wait(&mut run, 10);
    assert_eq!(run.has_passed(GROUP, part, Offset(0)), Some(Offset(3)));
}
