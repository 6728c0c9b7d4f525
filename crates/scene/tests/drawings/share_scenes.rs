//! A share group in the Protocol and Assignment scenes, and in the code listing.

use crate::protocol::{assert_in_order, script};
use crate::*;
use offsetlab_scene::code::{Listing, Thread};
use offsetlab_scene::protocol::{Columns, Life, mermaid};
use offsetlab_scene::{Room, assignment};
use offsetlab_sim::protocol::{ConsumerId, GroupId};
use offsetlab_sim::time::MILLISECOND;
use offsetlab_sim::view::LoopLine;
use offsetlab_sim::view::protocol::Folding;
use std::collections::BTreeSet;

/// Each partition has three records, and the first record of all is poisoned in this way.
fn sharing(partitions: u32, changes: Value, mut poison: Value) -> Run {
    let mut group = json!({
        "name": "g", "type": "share", "topics": ["t"], "consumers": 1, "process_time": "1s", "commit": "sync",
        "config": { "share.auto.offset.reset": "earliest", "share.delivery.count.limit": 2 },
    });
    group.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    poison["topic"] = "t".into();
    poison["partition"] = 0.into();
    poison["offset"] = 0.into();
    let scenario = json!({
        "version": 1, "topics": [{ "name": "t", "partitions": partitions, "records": 3 }], "groups": [group],
        "timeline": [{ "at": "0s", "poison": poison }],
    });
    Run::new(Scenario::parse(&scenario.to_string()).unwrap())
}

/// Each line, and whether it is drawn as unusual or as trouble.
fn told(run: &mut Run, seconds: u64) -> Vec<String> {
    run.seek(seconds * SECOND);
    let script = script(run, 0, Folding::Routine);
    let words = words();
    let columns = Columns::new(&script, 750.0);
    let line = |index| {
        let row = script.row(index, &columns, run.now(), &words);
        let drawn = format!("{:?}", row.shapes);
        let tone = ["said unusual", "said bad"].into_iter().find(|tone| drawn.contains(tone));
        format!("{} [{}]", row.text, tone.map_or("plain", |tone| &tone[5..]))
    };
    (0..script.lines.len()).map(line).collect()
}

#[test]
fn records_have_lines_and_what_is_unusual_stands_out() {
    let mut run = sharing(1, json!({}), json!({ "fails": true }));
    let lines = told(&mut run, 30);
    let steps = [
        "ShareGroupHeartbeat: join",
        "epoch 3, assigned P0",
        "ShareFetch: open session",
        "ShareFetch: acquired P0 offsets 0–2 [plain]",
        "c1 to broker 1: ShareAcknowledge: RELEASE P0 offset 0 + ACCEPT P0 offsets 1–2 [unusual]",
        "ShareFetch: P0 offset 0 again, delivery 2 [unusual]",
        "archived",
        "empty fetches",
    ];
    assert_in_order(&lines, &steps);
    assert!(!lines.concat().contains("no records"), "{lines:#?}");
    assert_eq!(lines.concat().matches("the group is Stable").count(), 1);
    let text = mermaid(&script(&run, 0, Folding::Routine), &words());
    assert!(text.contains("B1-->>M1: ShareFetch: acquired P0 offsets 0–2"), "{text}");
}

#[test]
fn a_late_acknowledgement_is_refused_and_a_renewed_one_is_not() {
    let slow = json!({ "process_time": "31s" });
    let lines = told(&mut sharing(1, json!({}), slow.clone()), 40);
    assert_in_order(&lines, &["The lock ran out on 3 records", "ShareAcknowledge: INVALID_RECORD_STATE [bad]"]);
    let lines = told(&mut sharing(1, json!({ "renew": "20s" }), slow), 40);
    assert_in_order(&lines, &["RENEW P0 offsets 0–2 [unusual]", "ACCEPT P0 offsets 0–2 [plain]"]);
    assert!(!lines.concat().contains("[bad]"), "{lines:#?}");
}

#[test]
fn a_fetch_that_the_leader_may_still_hold_is_not_unanswered() {
    let mut run = sharing(1, json!({ "config": { "fetch.max.wait.ms": 20000 } }), json!({ "fails": true }));
    assert!(!told(&mut run, 20).concat().contains("unanswered"));
}

#[test]
fn everyone_who_shares_a_partition_is_reading_and_nothing_speaks_of_commits() {
    let mut run = sharing(1, json!({ "consumers": 3 }), json!({ "fails": true }));
    run.seek(30 * SECOND);
    assert_eq!(script(&run, 20 * SECOND, Folding::Routine).looks().0, [Life::Reading]);
    run.act(&json!({ "crash_consumer": { "group": "g", "name": "c2" } })).unwrap();
    assert_in_order(&told(&mut run, 90), &["c2 crashed", "c2 stops reading P0", "session of c2 expires"]);
    let script = script(&run, 0, Folding::Nothing);
    for account in (0..script.lines.len()).map(|index| script.account(index, &words())) {
        let said = format!("{account:?}");
        assert!(!["commit", "owner", "no progress", "KIP-848"].iter().any(|word| said.contains(word)), "{said}");
    }
}

#[test]
fn the_simple_assignors_working_ends_in_the_real_assignment_and_counts_the_same_moves() {
    for (partitions, members) in (1..=5).flat_map(|partitions| (2..=7).map(move |members| (partitions, members))) {
        let mut run = sharing(partitions, json!({ "consumers": members }), json!({ "fails": true }));
        run.seek(30 * SECOND);
        for change in
            [json!({ "add_consumer": { "group": "g" } }), json!({ "stop_consumer": { "group": "g", "name": "c1" } })]
        {
            let earlier = run.report().groups["g"].partitions_moved;
            run.act(&change).unwrap();
            run.seek(run.now() + 30 * SECOND);
            let group = GroupId::new(0);
            let report = run.report().to_json()["groups"]["g"].take();
            let rebalance = run.rebalance(group, run.rebalances(group).len() - 1).unwrap();
            let drawn = assignment::lay_out(&rebalance, None, None, Room { width: 750.0, height: None }, &words());
            let pair =
                |chip: &Shape| ["data-goes-to", "data-partition"].map(|name| chip.attribute(name).unwrap().to_owned());
            let shown: BTreeSet<_> = having(&drawn.shapes, "data-goes-to").into_iter().map(pair).collect();
            let real = report["members"].as_object().unwrap().iter().flat_map(|(member, topics)| {
                topics["t"].as_array().into_iter().flatten().map(|number| [member.clone(), format!("t-{number}")])
            });
            assert_eq!(shown, real.collect(), "{partitions} {members} {change}");
            assert_eq!(having(&drawn.shapes, "data-assignor").len(), 1);
            let tally =
                crate::protocol::texts(&drawn.shapes).into_iter().find(|text| text.attribute("class") == Some("tally"));
            let moved = report["partitions_moved"].as_u64().unwrap() - earlier;
            assert_eq!(tally.unwrap().text, moved.to_string(), "{partitions} {members} {change}");
            assert!(!run.rebalance(group, 0).unwrap().topics.is_empty());
        }
    }
}

#[test]
fn a_share_consumers_chip_is_on_a_line_for_what_it_does() {
    let retries = [json!("-"), json!({ "attempts": 2, "backoff": "100ms" })];
    for (commit, (on_error, answer)) in
        ["auto", "sync", "async", "sync-each", "before"].into_iter().flat_map(|commit| {
            [("retry", "RELEASE"), ("skip", "logSkipped"), ("dead-letter", "REJECT")].map(|one| (commit, one))
        })
    {
        for (retry, renew) in retries.iter().zip(["-", "5s"]) {
            let settings = json!({ "commit": commit, "on_error": on_error, "retry": retry, "renew": renew, "process_time": "50ms" });
            let mut run = sharing(1, settings.clone(), json!({ "fails": true }));
            let id = ConsumerId::new(0);
            run.seek(5 * SECOND);
            let program = run.program(id);
            let mut seen = Vec::new();
            let listing = Listing::of(&program, &words());
            let text = Vec::from_iter(listing.lines.iter().map(|line| &*line.text)).join("\n");
            assert_eq!(text.matches('{').count(), text.matches('}').count(), "{text}");
            assert_eq!(text.contains("acknowledge"), program.sharing.unwrap().is_explicit, "{text}");
            assert_eq!(text.contains("RENEW"), renew != "-" && commit != "before", "{text}");
            assert!(text.contains(if commit == "before" { "logSkipped" } else { answer }), "{text}");
            while run.now() < 6 * SECOND {
                run.seek(run.now() + MILLISECOND);
                let doing = run.consumer(id).line;
                let line = &listing.lines[listing.line_of(Thread::Main, doing).unwrap()];
                assert!(line.stops.contains(&(Thread::Main, doing)), "{doing:?} in {settings}");
                seen.push(doing);
            }
            assert_eq!(seen.contains(&LoopLine::Commit), !["auto", "async"].contains(&commit), "{settings}");
        }
    }
}
