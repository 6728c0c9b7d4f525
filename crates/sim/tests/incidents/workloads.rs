//! Random arrivals and processing times, held to what probability and queueing theory say of them.

use crate::played;
use offsetlab_sim::report::GroupReport;
use offsetlab_sim::time::{MILLISECOND, SECOND};
use offsetlab_sim::{Report, Run, Scenario};
use serde_json::{Value, json};

/// One consumer that already holds the one partition, and a network that takes no time worth counting.
fn single_server(producer: Value, group: Value, duration: &str) -> Value {
    let mut scenario = json!({
        "version": 1, "duration": duration, "cluster": { "latency": "1us" },
        "topics": [{ "name": "t", "partitions": 1 }],
        "producers": [{ "name": "p", "topic": "t", "config": { "linger.ms": 0 } }],
        "groups": [{ "name": "g", "topics": ["t"], "committed": { "t": [0] }, "consumers": [{ "owns": { "t": [0] } }] }],
    });
    for (list, fields) in [("producers", producer), ("groups", group)] {
        scenario[list][0].as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    }
    scenario
}

fn group_after(scenario: &Value) -> GroupReport {
    let scenario = Scenario::parse(&scenario.to_string()).unwrap();
    let mut run = Run::lean(scenario.clone());
    run.seek(scenario.duration());
    run.report().groups["g"].clone()
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found - expected).abs() <= share * expected, "{found} is not within {share} of {expected}");
}

#[test]
fn poisson_arrivals_at_one_consumer_wait_as_pollaczek_and_khinchine_say() {
    let sigma = (400.0f64 / 80.0).ln() / 2.326_348;
    let tail_mean = 80.0 * (sigma * sigma / 2.0).exp();
    let tail = (json!({ "p50": "80ms", "p99": "400ms" }), tail_mean, tail_mean * tail_mean * (sigma * sigma).exp());
    let constant = (json!("100ms"), 100.0, 100.0 * 100.0);
    for (process_time, mean, mean_square) in [constant, tail] {
        for rate in [3.0, 7.0] {
            let producer = json!({ "rate": rate, "arrivals": "poisson" });
            let group = group_after(&single_server(producer, json!({ "process_time": process_time }), "6h"));
            let each_ms = rate / 1000.0;
            let expected = mean + each_ms * mean_square / (2.0 * (1.0 - each_ms * mean));
            assert_near(group.latency_ms.unwrap().mean, expected, 0.03);
        }
    }
}

#[test]
fn even_arrivals_below_capacity_never_queue() {
    let group = json!({ "process_time": "100ms", "slo": "101ms" });
    let group = group_after(&single_server(json!({ "rate": 9 }), group, "10m"));
    let latency = group.latency_ms.unwrap();
    assert_eq!((latency.p50, latency.p99, group.late), (100.0, 100.0, 0));
}

#[test]
fn a_backlog_has_the_latencies_of_its_places_in_the_queue() {
    let mut scenario = single_server(json!({}), json!({ "process_time": "10ms", "slo": "7505ms" }), "20s");
    scenario["topics"][0]["records"] = 1000.into();
    let group = group_after(&scenario);
    let latency = group.latency_ms.unwrap();
    assert_eq!(
        (latency.p50, latency.p99, latency.max.floor(), latency.mean.floor()),
        (5000.0, 9900.0, 10000.0, 5005.0)
    );
    assert_eq!(group.late, 250);

    scenario["timeline"] = json!([{ "at": "15s", "seek": { "group": "g", "topic": "t", "to": 0 } }]);
    let again = group_after(&scenario);
    assert!(again.duplicates > 400);
    assert_eq!((again.latency_ms, again.late), (group.latency_ms, group.late));

    scenario["duration"] = "5ms".into();
    assert_eq!(group_after(&scenario).latency_ms, None);
}

#[test]
fn a_tail_has_its_two_percentiles() {
    // With a thread for every record, a latency is just that record's own time.
    let group = json!({ "process_time": { "p50": "20ms", "p99": "2s" }, "workers": 1000 });
    let latency = group_after(&single_server(json!({ "rate": 100 }), group, "20m")).latency_ms.unwrap();
    assert_near(latency.p50, 20.0, 0.03);
    assert_near(latency.p99, 2000.0, 0.06);
    assert_near(latency.mean, 142.0, 0.06);
}

#[test]
fn a_record_takes_the_same_time_whoever_reads_it_and_another_under_another_seed() {
    let times = |change: &dyn Fn(&mut Value)| {
        let group = json!({ "process_time": { "p50": "20ms", "p99": "2s" }, "workers": 1000 });
        let mut scenario = single_server(json!({}), group, "5m");
        scenario["timeline"] = json!([{ "at": "20s", "produce": { "producer": "p", "count": 100 } }]);
        change(&mut scenario);
        group_after(&scenario).latency_ms.unwrap().max
    };
    let usual = times(&|_| {});
    assert_eq!(times(&|scenario| scenario["groups"][0]["consumers"] = json!([{ "name": "other" }])), usual);
    let another_topic = json!({ "name": "a", "partitions": 3 });
    assert_eq!(times(&|scenario| scenario["topics"].as_array_mut().unwrap().insert(0, another_topic.clone())), usual);
    assert_ne!(times(&|scenario| scenario["seed"] = 1.into()), usual);
}

fn sent_by(producer: Value, top: Value, seconds: &[u64]) -> Vec<u64> {
    let mut scenario = single_server(producer, json!({ "consumers": 0 }), "1h");
    scenario.as_object_mut().unwrap().extend(top.as_object().unwrap().clone());
    let mut run = Run::lean(Scenario::parse(&scenario.to_string()).unwrap());
    let sent = |second: &u64| {
        run.seek(second * SECOND);
        run.report().producers["p"].sent
    };
    seconds.iter().map(sent).collect()
}

#[test]
fn a_profile_sends_the_area_under_it() {
    let points = [(10, 4), (20, 4), (30, 24), (30, 0), (40, 0), (50, 10)];
    let profile: Value = points.iter().map(|(at, rate)| json!({ "at": format!("{at}s"), "rate": rate })).collect();
    let seconds = [10, 20, 25, 30, 40, 50, 60];
    for top in [json!({}), json!({ "resolution": "200ms" })] {
        assert_eq!(sent_by(json!({ "profile": profile }), top, &seconds), [40, 80, 125, 220, 220, 270, 370]);
    }
    let timeline = json!({ "timeline": [{ "at": "25s", "configure_producer": { "name": "p", "rate": 1 } }] });
    assert_eq!(sent_by(json!({ "profile": profile }), timeline, &[60]), [125 + 35]);
}

#[test]
fn poisson_counts_vary_as_much_as_their_mean_and_are_the_same_at_any_resolution() {
    let producer = json!({ "rate": 20, "arrivals": "poisson" });
    let seconds = Vec::from_iter(0..=3000);
    let sent = sent_by(producer.clone(), json!({}), &seconds);
    let counts = || sent.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
    assert_near(counts().sum::<f64>() / 3000.0, 20.0, 0.02);
    assert_near(counts().map(|count| (count - 20.0).powi(2)).sum::<f64>() / 3000.0, 20.0, 0.1);
    assert_eq!(sent_by(producer, json!({ "resolution": "500ms" }), &seconds), sent);
}

#[test]
fn a_resolution_keeps_the_owners_the_generations_and_each_partitions_share() {
    for keys in
        [json!(5), json!(2000), json!(1_000_000), json!({ "hot": 8, "a": 1, "b": 1 }), json!(["a", "b", "c"]), json!(0)]
    {
        let mut scenario = json!({
            "version": 1, "duration": "80s",
            "topics": [{ "name": "t", "partitions": 8 }],
            "producers": [{ "name": "p", "topic": "t", "rate": 500, "keys": keys }],
            "groups": [{ "name": "g", "topics": ["t"], "consumers": 3, "process_time": "500us" }],
            "timeline": [
                { "at": "10s", "crash_consumer": { "group": "g", "name": "c1" } },
                { "at": "30130ms", "configure_producer": { "name": "p", "rate": 800 } },
                { "at": "65s", "add_consumer": { "group": "g" } },
            ],
        });
        let exact = played(&scenario.to_string()).report();
        scenario["resolution"] = "200ms".into();
        let coarse = played(&scenario.to_string()).report();
        let ours = &coarse.groups["g"];
        let theirs = &exact.groups["g"];
        assert_eq!((&ours.members, ours.generation), (&theirs.members, theirs.generation), "{keys}");
        assert_near(ours.processed as f64, theirs.processed as f64, 0.01);
        let ends = |report: &Report| Vec::from_iter(report.topics["t"].partitions.values().map(|log| log.log_end));
        for (ours, theirs) in ends(&coarse).into_iter().zip(ends(&exact)) {
            assert_near(ours as f64, theirs as f64, 0.04);
        }
    }
}

#[test]
fn a_resolution_neither_smooths_a_queue_away_nor_makes_one() {
    let round_robin = json!({ "Producer.Partitioner": "NewRoundRobinPartitioner" });
    for (rate, mut producer) in [
        (120, json!({ "keys": 100_000, "arrivals": "poisson" })),
        (120, json!({ "keys": 3000, "arrivals": "poisson" })),
        (120, json!({ "spread": [1, 1, 1, 1] })),
        (120, json!({ "client": "sarama" })),
        (120, json!({ "client": "sarama", "config": round_robin })),
        (120, json!({ "client": "librdkafka" })),
        (16, json!({ "client": "librdkafka" })),
        (120, json!({})),
    ] {
        producer
            .as_object_mut()
            .unwrap()
            .extend([("name", json!("p")), ("topic", json!("t")), ("rate", json!(rate))].map(|(k, v)| (k.into(), v)));
        let each = format!("{}us", 3_700_000 / rate);
        let mut scenario = json!({
            "version": 1, "duration": "20m", "topics": [{ "name": "t", "partitions": 4 }], "producers": [producer],
            "groups": [{ "name": "g", "topics": ["t"], "consumers": 4, "process_time": each }],
        });
        let exact = group_after(&scenario).latency_ms.unwrap().p99;
        scenario["resolution"] = "200ms".into();
        let coarse = group_after(&scenario).latency_ms.unwrap().p99;
        assert!((coarse - exact).abs() <= 200.0 + exact / 10.0, "{coarse} against {exact} for {producer}");
    }
}

#[test]
fn a_resolution_fails_no_record_that_the_exact_run_delivers() {
    let mut slow = single_server(json!({ "rate": 5000, "record_bytes": 1000 }), json!({ "consumers": 0 }), "5m");
    slow["cluster"]["latency"] = "20ms".into();
    slow["resolution"] = "1m".into();
    let mut crashed = single_server(json!({ "rate": 1000 }), json!({ "consumers": 0 }), "1m");
    crashed["resolution"] = "1s".into();
    crashed["timeline"] = json!([{ "at": "10300ms", "crash_producer": { "name": "p" } }]);
    for scenario in [slow, crashed] {
        let producer = &played(&scenario.to_string()).report().producers["p"];
        assert!(producer.failed == 0 && producer.acked >= 10_000, "{producer:?}");
    }
}

#[test]
fn a_record_that_is_deleted_after_its_fetch_keeps_its_latency() {
    let latency = |topic: Value| {
        let mut scenario = single_server(json!({ "rate": 100, "keys": 5 }), json!({ "process_time": "50ms" }), "4m");
        scenario["cluster"]["config"] = json!({ "log.retention.check.interval.ms": 5000 });
        scenario["topics"][0]["config"] = topic;
        scenario["timeline"] = json!([{ "at": "10s", "produce": { "producer": "p", "count": 5000 } }]);
        group_after(&scenario).latency_ms.unwrap()
    };
    let kept = latency(json!({}));
    let deleted = latency(json!({ "retention.ms": 10_000, "segment.ms": 5000 }));
    assert!(kept.p99 > 200_000.0);
    assert_near(deleted.p99, kept.p99, 0.05);
    assert_near(deleted.mean, kept.mean, 0.05);
}

#[test]
fn a_compacted_topic_keeps_its_keys_at_a_resolution() {
    let run = played(
        r#"
        version = 1
        duration = "3m"
        resolution = "1s"
        topics = [{ name = "t", partitions = 1, config = { "cleanup.policy" = "compact", "segment.ms" = 10000 } }]
        producers = [{ name = "p", topic = "t", rate = 20, keys = 4 }]
        timeline = [
          { at = "1m", configure_producer = { name = "p", rate = 0 } },
          { at = "2m", add_group = { name = "g", topics = ["t"], consumers = 1, config.auto.offset.reset = "earliest" } },
        ]
        "#,
    );
    assert!((4..400).contains(&run.report().groups["g"].processed));
}

#[test]
fn jitter_moves_an_action_among_the_heartbeats_and_never_delays_one() {
    for protocol in ["classic", "consumer"] {
        let paused = |seed: u64, jitter: bool| {
            let scenario = json!({
                "version": 1, "duration": "60s", "seed": seed, "jitter": jitter,
                "topics": [{ "name": "t", "partitions": 4 }],
                "groups": [{ "name": "g", "topics": ["t"], "consumers": 2, "config": { "group.protocol": protocol } }],
                "timeline": [{ "at": "40s", "stop_consumer": { "group": "g", "name": "c1" } }],
            });
            let mut run = Run::lean(Scenario::parse(&scenario.to_string()).unwrap());
            run.seek(40 * SECOND);
            let before = run.report().groups["g"].paused_ms;
            run.seek(60 * SECOND);
            (run.report().groups["g"].paused_ms - before) / 2 * MILLISECOND
        };
        assert!((1..5).all(|seed| paused(seed, false) == paused(0, false)));
        let waits = Vec::from_iter((0..40).map(|seed| paused(seed, true)));
        let interval = if protocol == "classic" { 3 * SECOND } else { 5 * SECOND };
        let least = *waits.iter().min().unwrap();
        let most = *waits.iter().max().unwrap();
        assert!(least < interval / 5 && (interval * 4 / 5..interval + 50 * MILLISECOND).contains(&most), "{waits:?}");
    }
}

#[test]
fn the_history_of_latency_adds_up_after_thinning_and_after_a_fork() {
    let group = json!({ "process_time": { "p50": "20ms", "p99": "200ms" } });
    let scenario = single_server(json!({ "rate": 20, "arrivals": "poisson" }), group, "30m");
    let mut run = played(&scenario.to_string());
    let whole = |run: &Run| {
        let report = run.report().groups["g"].latency_ms.unwrap();
        let id = run.group_named("g").unwrap();
        let drawn = run.timeline(id, 1, 1).latency[0].1.unwrap();
        assert_eq!([drawn.p50, drawn.p99].map(|time| time as f64 / 1000.0), [report.p50, report.p99]);
        report.p99
    };
    let calm = whole(&run);
    run.seek(600 * SECOND);
    run.act(&json!({ "outage": { "group": "g", "for": "1m" } })).unwrap();
    run.seek(1800 * SECOND);
    assert!(whole(&run) > 20.0 * calm);
}
