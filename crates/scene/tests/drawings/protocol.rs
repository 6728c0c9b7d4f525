use crate::*;
use offsetlab_scene::protocol::{Columns, Lane, Script, mermaid};
use offsetlab_scene::text;
use offsetlab_sim::protocol::{GroupId, TracedKind};
use offsetlab_sim::time::Micros;
use offsetlab_sim::view::protocol::{Folding, Presence};

/// Six partitions on three brokers, with a group that is stable by 20 s, when `actions` are taken.
fn scripted(assignor: &str, consumers: usize, actions: Value) -> Run {
    let mut group = settings_for("assignor", assignor);
    group["name"] = "g".into();
    group["topics"] = json!(["t"]);
    group["consumers"] = consumers.into();
    let scenario = json!({
        "version": 1,
        "cluster": { "brokers": 3 },
        "topics": [{ "name": "t", "partitions": 6.max(2 * consumers), "replication_factor": 3 }],
        "producers": [{ "name": "p", "topic": "t", "rate": 5, "keys": 100 }],
        "groups": [group],
    });
    let mut run = Run::new(Scenario::parse(&scenario.to_string()).unwrap());
    run.seek(20 * SECOND);
    for (action, fields) in actions.as_object().unwrap() {
        run.act(&json!({ action: fields })).unwrap();
    }
    run.seek(120 * SECOND);
    run
}

fn joined(assignor: &str, consumers: usize) -> Run {
    scripted(assignor, consumers, json!({ "add_consumer": { "group": "g" } }))
}

pub fn script(run: &Run, from: Micros, folding: Folding) -> Script {
    Script::whole(run.sequence(&run.stretch(GroupId::new(0), from, run.now()), folding), 6)
}

/// What a screen reader is told from 20 s on.
fn told(run: &Run) -> Vec<String> {
    let script = script(run, 20 * SECOND, Folding::Routine);
    let words = words();
    let columns = Columns::new(&script, 750.0);
    (0..script.lines.len()).map(|index| script.row(index, &columns, run.now(), &words).text).collect()
}

#[track_caller]
pub fn assert_in_order(lines: &[String], wanted: &[&str]) {
    let mut rest = lines.iter();
    for text in wanted {
        assert!(rest.any(|line| line.contains(text)), "no “{text}” in its place in\n{}", lines.join("\n"));
    }
}

pub fn texts(shapes: &[Shape]) -> Vec<&Shape> {
    shapes.iter().flat_map(|shape| if shape.tag == "text" { vec![shape] } else { texts(&shape.children) }).collect()
}

#[test]
fn an_eager_rebalance_stops_everyone_and_folds_its_routine_away() {
    let lines = told(&joined("range", 2));
    let steps = [
        "c3 started",
        "c3 to the coordinator: JoinGroup",
        "the group is PreparingRebalance",
        "to c1, c2: Heartbeat: REBALANCE_IN_PROGRESS",
        "c1 stops reading P0–P2",
        "c1 to the coordinator: JoinGroup",
        "the group is CompletingRebalance",
        "generation 2, you lead",
        "SyncGroup, with the assignment",
        "the group is Stable",
        "c1, c2, c3 start on P0–P5",
        "heartbeats and",
    ];
    assert_in_order(&lines, &steps);
    assert!(lines.len() < 40 && !lines.iter().any(|line| line.contains("Heartbeat: OK")), "{lines:#?}");
}

#[test]
fn a_cooperative_rebalance_takes_two_rounds_and_only_what_moves() {
    let lines = told(&joined("cooperative-sticky", 2));
    assert_in_order(&lines, &["generation 2", "c1, c2 stop reading P4–P5", "generation 3", "c3 starts on P4–P5"]);
    assert_eq!(lines.iter().filter(|line| line.contains(" reading ")).count(), 1, "{lines:#?}");
}

#[test]
fn under_kip_848_only_the_heartbeats_that_change_something_are_shown() {
    let lines = told(&joined("kip-848", 2));
    let steps = [
        "c3 to the coordinator: ConsumerGroupHeartbeat: join",
        "the group is Reconciling",
        "c1 stops reading",
        "c1 to the coordinator: ConsumerGroupHeartbeat: has",
        "the group is Stable",
        "c3 starts on",
    ];
    assert_in_order(&lines, &steps);
    assert!(lines.len() < 40 && !lines.iter().any(|line| line.contains("JoinGroup")), "{lines:#?}");
}

#[test]
fn a_crash_is_followed_by_silence_until_the_session_expires() {
    let lines = told(&scripted("range", 2, json!({ "crash_consumer": { "group": "g", "name": "c2" } })));
    assert_in_order(&lines, &["c2 crashed", "c2 stops reading P3–P5", "heartbeats", "The session of c2 expires"]);
    assert!(!lines.iter().any(|line| line.contains("c2 to the coordinator")), "{lines:#?}");
}

#[test]
fn a_refused_commit_is_not_routine() {
    let lines = told(&scripted("range", 2, json!({ "fail_commit": { "group": "g", "name": "c2" } })));
    assert_in_order(&lines, &["c2 to the coordinator: OffsetCommit", "OffsetCommit: "]);
    assert!(!lines.iter().any(|line| line.contains("c1 to the coordinator")), "{lines:#?}");
}

#[test]
fn members_find_a_coordinator_that_has_moved() {
    let broker = joined("range", 2).picture(Some(GroupId::new(0))).group.unwrap().coordinator.broker;
    let lines = told(&scripted("range", 2, json!({ "stop_broker": { "id": broker } })));
    assert_in_order(&lines, &["shut down", "becomes the coordinator", "FindCoordinator: broker"]);
    assert!(!lines.iter().any(|line| line.contains("stops reading")), "{lines:#?}");
}

#[test]
fn a_zombie_loses_its_partitions_and_hears_of_it_only_when_the_cut_heals() {
    let cut = json!({ "disconnect": { "group": "g", "name": "c2", "from": "coordinator", "for": "60s" } });
    let lines = told(&scripted("range", 2, cut));
    let steps = [
        "c2 is cut off from the coordinator for",
        "held up",
        "REQUEST_TIMED_OUT",
        "The session of c2 expires",
        "c2 loses P3–P5",
        "c2 is connected again",
        "c2 to the coordinator: JoinGroup",
    ];
    assert_in_order(&lines, &steps);
    assert!(lines.len() < 80 && lines.iter().filter(|line| line.contains("is cut")).count() == 1, "{lines:#?}");
}

#[test]
fn two_hundred_members_take_four_lanes_and_a_few_screens() {
    for assignor in ["range", "cooperative-sticky", "kip-848"] {
        let run = joined(assignor, 200);
        let script = script(&run, 20 * SECOND, Folding::Routine);
        let lines = told(&run);
        let names = &script.sequence.names;
        assert!(matches!(&script.lanes[..], [.., Lane::One(last), Lane::Crowd(crowd)]
            if names.consumer(*last) == "c201" && crowd.len() == 198));
        assert!(lines.len() < 110, "{assignor}: {lines:#?}");
    }
}

#[test]
fn unfolded_every_message_is_on_one_line() {
    for (assignor, consumers) in [("range", 3), ("kip-848", 3), ("cooperative-sticky", 30)] {
        let run = joined(assignor, consumers);
        let trace = run.trace("g", 0, run.now());
        let sent =
            trace.iter().filter(|one| matches!(one.kind, TracedKind::Request { .. } | TracedKind::Response { .. }));
        let script = script(&run, 0, Folding::Nothing);
        assert_eq!(script.lines.iter().map(|line| line.messages()).sum::<usize>(), sent.count(), "{assignor}");
    }
}

#[test]
fn a_lifeline_says_what_the_panel_says_of_the_same_moment() {
    for (seed, assignor) in (0..12).flat_map(|seed| ["range", "cooperative-sticky", "kip-848"].map(|name| (seed, name)))
    {
        let mut run = rebalancing(seed, assignor);
        let mut rng = Rng::with_seed(seed);
        for action in ["crash_consumer", "start_consumer", "stop_consumer", "start_consumer"] {
            run.act(&json!({ action: { "group": "g", "name": "c2" } })).unwrap();
            run.seek(run.now() + rng.u64(1..50_000) * 1000 + 1);
            let sequence =
                run.sequence(&run.stretch(GroupId::new(0), rng.u64(..run.now()), run.now()), Folding::Routine);
            let mut standing = sequence.opening.clone();
            sequence.entries.iter().for_each(|entry| standing.apply(&entry.what, &sequence.exchanges));
            let picture = run.picture(Some(GroupId::new(0)));
            assert_eq!(standing.state, picture.group.as_ref().unwrap().state);
            for consumer in picture.consumers() {
                let reads = picture.partitions().any(|(_, view)| view.is_read && view.owner == Some(consumer.seat));
                let presence = standing.presence(consumer.seat.id);
                assert_eq!(presence == Presence::Reading, reads, "{assignor}, seed {seed}: {}", consumer.name);
                assert_eq!(presence == Presence::NotRunning, !consumer.running, "{assignor}, seed {seed}");
            }
        }
    }
}

#[test]
fn every_line_fits_its_width_and_has_an_account() {
    let words = words();
    for (seed, assignor) in (0..8).flat_map(|seed| ["range", "kip-848"].map(|name| (seed, name))) {
        let mut run = rebalancing(seed, assignor);
        run.seek(50 * SECOND);
        let script = script(&run, 0, Folding::Routine);
        for (index, width) in (0..script.lines.len()).flat_map(|index| [340.0, 480.0, 750.0].map(|one| (index, one))) {
            let row = script.row(index, &Columns::new(&script, width), run.now(), &words);
            for label in
                texts(&row.shapes).iter().filter(|one| one.attribute("class").is_some_and(|c| c.contains("said")))
            {
                let left: f64 = label.attribute("x").unwrap().parse().unwrap();
                assert!(left + text::width(&label.text, 11.5) <= width, "{}", label.text);
            }
            let account = script.account(index, &words).paragraphs.concat();
            assert!(!account.contains('{') && !row.text.contains('{'), "{account} {}", row.text);
        }
    }
}

#[test]
fn mermaid_has_a_statement_a_line_whatever_the_names_are() {
    let name = "end; K->>K: <b>%%";
    let run = scripted("range", 1, json!({ "add_consumer": { "group": "g", "name": name } }));
    let text = mermaid(&script(&run, 0, Folding::Routine), &words());
    assert!(text.contains("participant M2 as end#59; K-#62;#62;K: #60;b#62;#37;#37;\n"), "{text}");
    assert!(text.contains("    M2->>K: JoinGroup\n") && !text.contains(['<', '%']), "{text}");
}
