//! What a long run holds, in bytes on the heap. The count is of the whole process, so the tests take turns.

use offsetlab_sim::time::SECOND;
use offsetlab_sim::{Run, Scenario};
use peak_alloc::PeakAlloc;
use serde_json::{Value, json};
use std::sync::{Mutex, MutexGuard, PoisonError};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

fn turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn compacted(mut producer: Value, segment_ms: u64) -> Run {
    producer["name"] = "p".into();
    producer["topic"] = "t".into();
    let scenario = json!({
        "version": 1,
        "cluster": { "config": { "log.cleaner.backoff.ms": 2000 } },
        "topics": [{ "name": "t", "partitions": 2, "config": { "cleanup.policy": "compact", "segment.ms": segment_ms } }],
        "producers": [producer],
    });
    Run::lean(Scenario::parse(&scenario.to_string()).unwrap())
}

fn peak_until(run: &mut Run, seconds: u64) -> usize {
    HEAP.reset_peak_usage();
    run.seek(seconds * SECOND);
    HEAP.peak_usage()
}

#[test]
fn a_compacted_topic_levels_off() {
    let _turn = turn();
    for (keys, segment_ms) in [(1000, 600_000), (1000, 25_000), (1_000_000_000, 600_000), (2_000_000, 25_000)] {
        let mut run = compacted(json!({ "rate": 20_000, "keys": keys }), segment_ms);
        let early = peak_until(&mut run, 60);
        let late = peak_until(&mut run, 180);
        assert!(late < early * 3 / 2 && late < 100 << 20, "{keys} keys: {early} bytes, then {late}");
    }
}

#[test]
fn compaction_keeps_exactly_the_latest_of_each_key_in_a_log_too_long_for_full_detail() {
    let _turn = turn();
    let mut run = compacted(json!({ "rate": 20_000, "keys": 500 }), 30_000);
    let mut act = |seconds, action| {
        run.seek(seconds * SECOND);
        run.act(&action).unwrap();
    };
    act(0, json!({ "produce": { "producer": "p", "key": "only once" } }));
    act(20, json!({ "configure_producer": { "name": "p", "rate": 0 } }));
    // These roll the segments, and are all that the active ones hold.
    for partition in 0..2 {
        act(40, json!({ "produce": { "producer": "p", "key": "last", "partition": partition } }));
    }
    let config = json!({ "auto.offset.reset": "earliest" });
    act(50, json!({ "add_group": { "name": "g", "topics": ["t"], "consumers": 1, "config": config } }));
    run.seek(120 * SECOND);
    let group = &run.report().groups["g"];
    assert_eq!((group.processed, group.pending), (1 + 500 + 2, 0));
}

#[test]
fn a_hundred_million_records_at_once_wait_for_room_in_the_buffer() {
    let _turn = turn();
    let burst = json!({ "at": "1s", "produce": { "producer": "p", "count": 10_000_000 } });
    let scenario = json!({
        "version": 1,
        "topics": [{ "name": "t", "partitions": 12 }],
        "producers": [{ "name": "p", "topic": "t", "keys": 1000 }],
        "timeline": vec![burst; 10],
    });
    let mut run = Run::lean(Scenario::parse(&scenario.to_string()).unwrap());
    let peak = peak_until(&mut run, 5);
    assert!(peak < 40 << 20 && run.report().producers["p"].acked > 1_000_000, "{peak} bytes");
}
