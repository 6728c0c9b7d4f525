//! A share group's tapes, chips and figures.

use crate::*;
use offsetlab_scene::Room;
use offsetlab_scene::figure::{Drawing, Figure};
use offsetlab_scene::group::{self, ButtonRoom};
use offsetlab_scene::offsets::legend::{self, Key};
use offsetlab_scene::offsets::{self, Options, Ways};
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::view::{Frame, Look, MarkerKind, Tape, Viewport};

/// A share group `g` on one partition, whose consumers `c1`, `c2` and so on take these times over a record.
fn scenario(records: u64, times: &[&str]) -> Value {
    let consumer = |(n, time)| json!({ "name": format!("c{n}"), "owns": { "t": [0] }, "process_time": time });
    let config =
        json!({ "share.acquire.mode": "record_limit", "max.poll.records": 1, "share.partition.max.record.locks": 100 });
    json!({
        "version": 1,
        "topics": [{ "name": "t", "partitions": 1, "records": records }],
        "groups": [{
            "name": "g", "type": "share", "topics": ["t"], "committed": { "t": [0] }, "config": config,
            "consumers": Vec::from_iter((1..).zip(times).map(consumer)),
        }],
    })
}

fn at(scenario: &Value, seconds: f64) -> Run {
    let mut run = Run::new(Scenario::parse(&scenario.to_string()).unwrap());
    run.seek((seconds * SECOND as f64) as u64);
    run
}

fn frame(run: &Run, slots: usize) -> Frame {
    run.frame(&Viewport { group: run.group_named("g"), slots: Some(&|_, _| slots), search: "", focus: None })
}

fn tape(run: &Run, slots: usize) -> Tape {
    frame(run, slots).tapes.remove(0).1
}

fn looks(tape: &Tape) -> Vec<Look> {
    tape.cells.iter().map(|cell| cell.look).collect()
}

fn figure(run: &Run) -> Drawing {
    Figure { runs: &[run], group: Some("g"), scene: Scene::Offsets, width: 360.0, corner: 0.0 }.draw(&words())
}

fn values<'a>(shapes: &'a [Shape], attribute: &str) -> Vec<&'a str> {
    having(shapes, attribute).into_iter().filter_map(|shape| shape.attribute(attribute)).collect()
}

fn keys(tape: &Tape) -> Vec<Key> {
    legend::of_tapes([tape].into_iter(), false)
}

#[test]
fn quick_records_overtake_a_slow_one_inside_the_window() {
    use Look::*;
    let run = at(&scenario(6, &["20s", "4s"]), 9.0);
    let tape = tape(&run, 12);
    assert_eq!(looks(&tape), [Acquired, Acknowledged, Acknowledged, Acquired, Unread, Unread]);
    let markers = Vec::from_iter(tape.markers.iter().map(|marker| (marker.kind, marker.offset.0)));
    assert_eq!(markers, [(MarkerKind::WindowStart, 0), (MarkerKind::WindowEnd, 4)]);
    let locks = tape.cells.iter().filter_map(|cell| cell.lock).map(|lock| (lock.holder.hue, lock.left / SECOND));
    assert_eq!(Vec::from_iter(locks), [(0, 22), (1, 30)]);
    assert_eq!(keys(&tape), [Key::Look(Acknowledged), Key::Look(Acquired), Key::Look(Unread), Key::Window]);

    let drawing = figure(&run);
    assert_eq!(values(&drawing.shapes, "data-holder"), ["c1", "c2"]);
    assert_eq!(drawing.headline, "g: 2 consumers, lag 4");
    assert!(drawing.text.contains("start 0; end 3; c1 holds 0; c2 holds 3"), "{}", drawing.text);
}

#[test]
fn a_batch_stays_locked_while_it_is_processed_and_keeps_its_holder_when_folded() {
    use Look::*;
    let mut batches = scenario(30, &["1s"]);
    batches["groups"][0]["config"]["max.poll.records"] = 4.into();
    assert_eq!(looks(&tape(&at(&batches, 2.5), 30))[..5], [Unacknowledged, Unacknowledged, Acquired, Acquired, Unread]);

    let mut crowded = scenario(30, &["1s"; 3]);
    crowded["groups"][0]["config"]["max.poll.records"] = 4.into();
    let tape = tape(&at(&crowded, 2.5), 4);
    assert_eq!(looks(&tape), [Acquired, Acquired, Acquired, Unread]);
    assert_eq!(Vec::from_iter(tape.cells.iter().filter_map(|cell| Some(cell.lock?.holder.hue))), [0, 1, 2]);
}

#[test]
fn a_record_whose_lock_ends_comes_back_with_its_count_and_is_archived_at_the_limit() {
    let mut slow = scenario(1, &["40s"]);
    slow["groups"][0]["config"]["share.delivery.count.limit"] = 2.into();
    let seen = [10.0, 35.0, 45.0, 75.0].map(|seconds| {
        let tape = tape(&at(&slow, seconds), 8);
        (tape.cells[0].look, tape.cells[0].deliveries, keys(&tape).contains(&Key::Deliveries))
    });
    // At 45 s it has been processed once, which says nothing of the delivery in hand.
    let expected =
        [(Look::Acquired, 1, false), (Look::Returned, 1, false), (Look::Acquired, 2, true), (Look::Archived, 0, false)];
    assert_eq!(seen, expected);
}

#[test]
fn the_window_is_called_full_only_while_records_wait_for_it() {
    for (records, seconds, is_full) in [(150, 0.2, false), (150, 10.0, true), (100, 10.0, false), (150, 21.0, false)] {
        let run = at(&scenario(records, &["20s", "10ms"]), seconds);
        assert_eq!(keys(&tape(&run, 12)).contains(&Key::FullWindow), is_full, "{records} at {seconds}");
        assert_eq!(figure(&run).text.contains("end 99: the window is full"), is_full);
    }
}

#[test]
fn folding_spares_the_locked_records() {
    let mut run = at(&scenario(400, &["9s", "2.3s", "70ms"]), 0.0);
    for tenths in 1..200 {
        run.seek(tenths * SECOND / 10);
        let held = |slots| Vec::from_iter(tape(&run, slots).cells.into_iter().filter(|cell| cell.lock.is_some()));
        assert_eq!(held(9), held(400), "at {tenths}");
        assert!(!held(9).is_empty());
    }
}

#[test]
fn a_row_without_room_for_pins_writes_the_holder_in_the_record() {
    let mut wide = scenario(3, &["20s"]);
    wide["topics"].as_array_mut().unwrap().push(json!({ "name": "u", "partitions": 11 }));
    let options = Options { room: Room { width: 600.0, height: None }, ..Options::default() };
    let shapes = offsets::lay_out(&frame(&at(&wide, 1.0), 12), options).rows[0].draw(&words());
    let label = |cell: &Shape| cell.children.iter().find(|part| part.tag == "text").unwrap().text.clone();
    assert_eq!(Vec::from_iter(having(&shapes, "data-offset").into_iter().map(label)), ["c1", "1", "2"]);
    assert!(values(&shapes, "data-holder").is_empty());
}

#[test]
fn each_sharer_has_a_chip_and_only_the_crashed_one_is_struck_out() {
    let mut run = at(&scenario(50, &["1s"; 3]), 2.0);
    run.act(&json!({ "crash_consumer": { "group": "g", "name": "c1" } })).unwrap();
    run.seek(4 * SECOND);
    let panel = group::lay_out(&frame(&run, 12), Room { width: 480.0, height: None }, ButtonRoom::default(), &words());
    let state = |chip: &Shape| {
        (chip.attribute("data-owner").unwrap().to_owned(), chip.attribute("class").unwrap().contains("absentee"))
    };
    let mut chips = Vec::from_iter(having(&panel.chips, "data-chip").into_iter().map(state));
    chips.sort();
    assert_eq!(chips, [("c1".into(), true), ("c2".into(), false), ("c3".into(), false)]);
    assert!(panel.cards.iter().all(|card| card.summary.contains("t-0")));
    assert_eq!(figure(&run).headline, "g: c1 is down");
    let drawn = format!("{:?} {:?}", panel, figure(&run)).replace("data-owner", "").replace("\"owner", "");
    for word in ["owner", "owns", "commit", "generation", "position"] {
        assert!(!drawn.contains(word), "{word}");
    }
}

#[test]
fn the_queue_has_lost_what_the_share_group_has_acknowledged_and_the_logs_have_not() {
    let mut both = scenario(6, &["20s", "4s"]);
    let log = json!({
        "name": "log", "topics": ["t"], "committed": { "t": [0] }, "process_time": "2s",
        "consumers": [{ "name": "r", "owns": { "t": [0] } }],
    });
    both["groups"].as_array_mut().unwrap().push(log);
    assert!(!figure(&at(&both, 9.0)).text.contains("A queue"));
    both["view"] = json!({ "queue": true });
    let run = at(&both, 9.0);
    assert!(figure(&run).text.ends_with("An acknowledged message is gone. 4 left."));

    let ways = Ways::lay_out(&run, &frame(&run, 12), 700.0, &words()).unwrap();
    let rows = ways.rows.iter().map(|way| {
        let is_gone = |cell: &&Shape| cell.attribute("class").unwrap().contains("look-gone");
        let gone = having(&way.shapes, "data-offset").into_iter().filter(is_gone);
        let gone = Vec::from_iter(gone.filter_map(|cell| cell.attribute("data-offset")));
        (way.group.as_deref(), gone, values(&way.shapes, "data-holder"))
    });
    let expected = [
        (Some("log"), vec![], vec!["r"]),
        (Some("g"), vec![], vec!["c1", "c2"]),
        (None, vec!["1", "2"], vec!["c1", "c2"]),
    ];
    assert_eq!(Vec::from_iter(rows), expected);
}

#[test]
fn a_lane_has_all_who_read_the_partition_at_each_time() {
    let mut run = at(&scenario(50, &["1s"; 3]), 2.0);
    run.act(&json!({ "crash_consumer": { "group": "g", "name": "c2" } })).unwrap();
    run.seek(4 * SECOND);
    let lane = run.timeline(run.group_named("g").unwrap(), 100, 1).lanes.remove(0);
    let hues = lane.sharers.iter().map(|(at, seats)| (at / SECOND, Vec::from_iter(seats.iter().map(|seat| seat.hue))));
    assert_eq!(Vec::from_iter(hues), [(0, vec![0, 1, 2]), (2, vec![0, 2])]);
}
