//! Logs as people cut, sort and mix them, and the lines that could be mistaken for something else.

use crate::logs::{capture, case, lanes, observed, overview, said, tried};
use crate::{paste, words};

fn id(number: u32) -> String {
    format!("consumer-g-1-{number:08}-7c55-4f0a-9d53-2f6a1c0e8b47")
}

fn at(second: u32) -> String {
    format!("2026-03-04 {:02}:{:02}:{:02}.000", 9 + second / 3600, second / 60 % 60, second % 60)
}

fn java(second: u32, thread: u32, text: &str) -> String {
    format!("{} INFO [Consumer clientId=consumer-g-{thread}, groupId=g] {text}\n", at(second))
}

fn joins(second: u32, thread: u32, generation: u32, member: u32) -> String {
    let generation = format!("Generation{{generationId={generation}, memberId='{}', protocol='range'}}", id(member));
    java(second, thread, &format!("Successfully joined group with generation {generation}"))
        + &java(second, thread, &format!("Adding newly assigned partitions: t-{thread}"))
}

fn overruns(second: u32, thread: u32, member: u32) -> String {
    let leave = format!(
        "Member {} sending LeaveGroup request to coordinator b due to consumer poll timeout has expired.",
        id(member)
    );
    java(second, thread, "consumer poll timeout has expired. This means") + &java(second, thread, &leave)
}

fn broker(second: u32, text: &str) -> String {
    format!("[{}] INFO [GroupCoordinator 1]: {text}\n", at(second))
}

/// The coordinator's log of members that arrive, or close if their numbers are negative.
fn moves(steps: &[(u32, i32)]) -> String {
    let step = |(&(second, member), generation): (&(u32, i32), u32)| {
        let reason = match member {
            0.. => format!("Adding new member {} with group instance id None", id(member.unsigned_abs())),
            _ => format!(
                "Removing member {} on LeaveGroup; client reason: the consumer is being closed",
                id(member.unsigned_abs())
            ),
        };
        broker(second, &format!("Preparing to rebalance group g in state Stable (reason: {reason})"))
            + &broker(second + 1, &format!("Stabilized group g generation {generation}"))
    };
    steps.iter().zip(1..).map(step).collect()
}

const DOUBT: &str = "Group coordinator b is unavailable or invalid due to cause: session timed out without receiving a heartbeat response";
const REFUSAL: &str = "Offset commit failed on partition t-1 at offset 5: The coordinator is not aware of this member.";

#[test]
fn a_warning_and_its_leave_are_one_overrun() {
    assert_eq!(lanes(&overruns(0, 1, 1)), ["consumer-g-1: overrun"]);
    assert_eq!(lanes(&(overruns(0, 1, 1) + &overruns(400, 1, 2))), ["consumer-g-1: overrun overrun"]);
    let old = java(0, 1, "Successfully joined group with generation 4") + &overruns(300, 1, 1);
    assert_eq!(lanes(&old), ["consumer-g-1: overrun"]);
}

#[test]
fn a_client_that_doubts_its_session_may_keep_it() {
    let doubt = joins(0, 1, 5, 1) + &java(100, 1, DOUBT);
    let kept = doubt.clone() + &joins(110, 1, 6, 1);
    assert_eq!(
        (lanes(&kept), observed(&overview(&kept))),
        (vec!["consumer-g-1:".into()], vec!["coordinator-unreachable".into()])
    );
    assert!(said(&kept, 0).contains("unless the whole process was paused") && !said(&kept, 0).contains("ended"));
    assert_eq!(observed(&overview(&(doubt + &joins(110, 1, 7, 2)))), ["session-expired"]);
}

#[test]
fn the_newest_line_may_come_first() {
    let text = case("l01-java-poll-eviction.log");
    let backwards: String = text.lines().rev().map(|line| format!("{line}\n")).collect();
    assert_eq!(said(&backwards, 0), said(&text, 0));
}

#[test]
fn pods_that_are_mixed_under_one_client_id_are_not_blamed_for_one_another() {
    let text = [
        joins(0, 1, 1, 1),
        joins(0, 1, 1, 2),
        overruns(300, 1, 1),
        java(302, 1, "(Re-)joining group"),
        joins(303, 1, 2, 2),
    ]
    .concat();
    assert_eq!(lanes(&text), ["consumer-g-1#1: overrun", "consumer-g-1#2:"]);
    assert!(!said(&text, 0).contains("up to") && overview(&text)["next"].to_string().contains("one client id"));
}

#[test]
fn an_exception_belongs_to_the_thread_that_is_out() {
    let exception =
        format!("{} ERROR failed\nCommitFailedException: since the group has already rebalanced\n", at(350));
    let text = [joins(0, 1, 1, 1), joins(0, 2, 1, 2), overruns(300, 1, 1), joins(303, 2, 2, 2), exception].concat();
    assert_eq!(lanes(&text), ["consumer-g-1: overrun", "consumer-g-2:"]);
    assert!(said(&text, 0).contains("up to 50 s after the deadline"));
}

#[test]
fn only_the_same_consumers_next_line_times_the_work() {
    let start = format!("max.poll.interval.ms=300000\n{}", overruns(0, 1, 1));
    let rejoin = |second| java(second, 1, "(Re-)joining group");
    assert!(said(&(start.clone() + &rejoin(60)), 0).contains("took up to 360 s"));
    for later in [java(59, 1, "Subscribed to topic(s): t") + &rejoin(60), java(14_400, 1, REFUSAL), rejoin(0)] {
        assert!(!said(&(start.clone() + &later), 0).contains("took"), "{later}");
    }
    // Two threads that stall together, long after they were assigned together, do not show the limit.
    let stall =
        [joins(0, 1, 1, 1), joins(0, 2, 1, 2), overruns(3000, 1, 1), overruns(3000, 2, 2), rejoin(3060)].concat();
    assert!(said(&stall, 0).contains("up to 60 s after the deadline"));
}

#[test]
fn librdkafkas_error_is_timed_in_any_zone_and_counts_without_its_warning() {
    let error = "Application maximum poll interval (300000ms) exceeded by 9ms";
    let warning = format!("%4|1772614800.000|MAXPOLL|rdkafka#consumer-1| [thrd:main]: {error}: leaving group\n");
    for hour in ["09", "11", "04"] {
        assert!(said(&format!("{warning}2026/03/04 {hour}:01:35 {error}"), 0).contains("took up to 395 s"), "{hour}");
    }
    assert_eq!(
        observed(&overview(&format!("KafkaError{{code=_MAX_POLL_EXCEEDED,str=\"{error}\"}}"))),
        ["poll-overrun"]
    );
}

#[test]
fn another_brokers_failure_is_not_the_coordinators() {
    let line = |second: u32, text| format!("%3|{}.000|FAIL|rdkafka#consumer-1| {text}\n", 1_772_614_800 + second);
    let other = "b1:9092/1: Connect to ipv4#192.0.2.1:9092 failed: Connection refused";
    let text = line(0, "GroupCoordinator: b2:9092: Disconnected") + &line(5, other) + &line(95, other);
    assert!(words().text(&paste(&text).facts().unwrap_err()).starts_with("These log lines show no member"));
}

#[test]
fn each_refusal_and_each_new_id_counts() {
    assert!(said(&[0, 3600, 7200].map(|second| java(second, 1, REFUSAL)).concat(), 0).contains("3 times"));
    let killed = joins(0, 1, 1, 1) + &joins(600, 1, 3, 2) + &joins(1200, 1, 5, 3);
    assert!(said(&killed, 0).contains("came back under a new member id twice"));
}

#[test]
fn deploys_are_told_from_loops_and_from_scaling() {
    let after_start = |steps: &[(u32, i32)]| moves(&[&[(0, 1), (2, 2)], steps].concat());
    let rolling = [(900, -1), (905, 3), (940, -2), (945, 4)];
    let twice = [&rolling[..], &[(2100, -3), (2105, 5), (2140, -4), (2145, 6)]].concat();
    let surge = [(900, 3), (902, 4), (930, -1), (940, -2)];
    for steps in [&rolling[..], &twice, &surge] {
        let text = after_start(steps);
        assert!(said(&text, 0).contains("2 members were replaced in turn") && said(&text, 0).contains("4 generations"));
        assert_eq!(observed(&overview(&text)), ["rolling-deploy"]);
        assert_eq!(tried(&text).len(), 2);
    }
    let hourly = [(3600, -1), (3605, 3), (7200, -3), (7205, 4), (10_800, -4), (10_805, 5)];
    assert!(said(&after_start(&hourly), 0).contains("left and came back 3 times"));
    assert!(said(&after_start(&[(900, -1), (900, -2), (910, 3), (910, 4)]), 0).contains("were restarted"));
    assert_eq!(observed(&overview(&after_start(&[(900, -2), (30_000, 3)]))), [""; 0]);
}

#[test]
fn the_coordinator_shows_a_twin() {
    let old = id(1).replace("consumer-g-1", "node7");
    let new = id(2).replace("consumer-g-1", "node7");
    let text = broker(
        0,
        &format!(
            "Static member with groupInstanceId=node7 and unknown member id joins group g in Stable state. Replacing previously mapped member {old} with this"
        ),
    ) + &broker(
        2,
        &format!(
            "Request memberId={old} for static member with groupInstanceId=node7 is fenced by current memberId={new}"
        ),
    );
    assert_eq!(
        (observed(&overview(&text)), lanes(&text)),
        (vec!["instance-fenced".into()], vec!["consumer: fenced".into()])
    );
}

#[test]
fn a_name_that_may_be_a_hosts_is_not_shown() {
    let overrun = overruns(0, 1, 1);
    let texts = [
        overrun.replace("clientId=consumer-g-1", "instanceId=node7, clientId=consumer-g-node7"),
        broker(0, &format!("Member {} in group g has failed", id(1).replace("consumer-g-1", "node7"))),
        overrun.lines().map(|line| format!("node7 | {line}\n")).collect(),
        overrun.replace("consumer-g-1", "api-7d9f8b6c5d-x2k4p"),
    ];
    for text in texts {
        let out = format!("{}{}{}", overview(&text), paste(&text).facts().unwrap(), tried(&text)[0].1);
        assert!(!out.contains("node7") && !out.contains("x2k4p"), "{out}");
    }
}

#[test]
fn json_may_be_an_array_or_hold_an_exception() {
    let records: Vec<_> =
        (joins(0, 1, 1, 1) + &overruns(300, 1, 1)).lines().map(|line| serde_json::json!({ "message": line })).collect();
    assert_eq!(lanes(&serde_json::json!(records).to_string()), ["consumer-g-1: overrun"]);
    let thrown = serde_json::json!({ "message": "failed", "stack_trace": "CommitFailedException: since the group has already rebalanced\n\tat a.B" });
    assert_eq!(observed(&overview(&thrown.to_string())), ["member-dropped"]);
}

#[test]
fn a_pasted_heartbeat_that_is_too_close_explains_an_expiry() {
    let log = &capture("session-expired.java.3.9")[0];
    let text = format!("{log}session.timeout.ms=10000\nheartbeat.interval.ms=9900");
    assert!(said(&text, 0).contains("Heartbeats go only every 9.9 s") && !said(log, 0).contains("Heartbeats go"));
}

#[test]
fn the_run_slows_the_member_that_the_table_shows_under_that_id() {
    let row = |number| format!("g t {number} 5 5 0 {} /192.0.2.1 consumer-g-1\n", id(number));
    let text = (0..3).map(row).collect::<String>() + &overruns(0, 1, 2);
    assert!(
        said(&text, 0).starts_with("consumer-g-1#3 missed") && tried(&text)[0].1.contains("consumer-g-1#3 overran")
    );
}
