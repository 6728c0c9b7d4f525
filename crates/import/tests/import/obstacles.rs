//! Where no number of consumers clears the lag in time, the answer names what is in the way.

use crate::diagnosis::{Given, table};
use crate::evidence::{QUARKUS, a_minute_apart, apart, fixture, replaced, scraped, slow_member};
use crate::{answers, paste, scenario, words};
use offsetlab_sim::Run;
use offsetlab_sim::time::{DAY, MINUTE, Micros, SECOND};

#[track_caller]
fn assert_verdict(text: &str, given: Given, time: Micros, phrases: &[&str]) -> String {
    let words = words();
    let (verdict, _) = paste(text).study(&answers(given)).unwrap().clear_within(time, &words, &|_, _| ()).unwrap();
    let said = format!("{}. {}", words.text(&verdict), words.detail(&verdict)).replace('\u{a0}', " ");
    assert!(phrases.iter().all(|phrase| said.contains(phrase)) && !said.contains('{'), "{said}");
    said
}

fn backlog(partitions: u32, committed: u64, end: u64) -> String {
    table(&(0..partitions).map(|number| ("t", number, committed, end, (number % 2) as u8)).collect::<Vec<_>>())
}

#[test]
fn one_sarama_member_is_enough() {
    let given = [("rate", "200"), ("process_time", "25ms")];
    assert_verdict(&fixture("sarama-describe"), &given, 10 * MINUTE, &["1 consumer clears"]);
}

#[test]
fn a_poll_overrun_is_named_with_the_batch_that_cures_it() {
    let text = a_minute_apart(&backlog(20, 0, 1000), &backlog(20, 5, 1006));
    let phrases = ["The poll overrun", "max.poll.records defaults to 500", "max.poll.records=24 they clear it"];
    assert_verdict(&text, &[], DAY / 8, &phrases);
}

#[test]
fn the_wait_for_a_rebalance_is_named() {
    // The members are inside batches of 200 s when the others ask to join, and a partition is 400 s of work.
    let given = [("rate", "0"), ("process_time", "400ms")];
    assert_verdict(&backlog(12, 0, 1000), &given, 8 * MINUTE, &["The wait for a rebalance"]);
    assert_verdict(&backlog(12, 0, 1000), &given, 5 * MINUTE, &["No number", "allow more time"]);
}

#[test]
fn the_simulators_cap_is_named() {
    let given = [("rate", "0"), ("process_time", "10ms")];
    assert_verdict(&backlog(5100, 0, 1000), &given, 15 * SECOND, &["cap of 5,000 consumers"]);
}

#[test]
fn a_partition_that_outruns_its_reader_and_a_slow_member_are_named() {
    let at =
        |minutes: u64| table(&[("t", 0, 3000 * minutes, 6000 * minutes, 1), ("t", 1, 300 * minutes, 300 * minutes, 2)]);
    assert_verdict(&a_minute_apart(&at(1), &at(2)), &[], 10 * MINUTE, &["cannot outpace what arrives on t-0,"]);
    assert_verdict(&slow_member(), &[], 10 * MINUTE, &["A slow member", "belongs to m1"]);
}

#[test]
fn a_quick_topic_is_not_given_a_slow_ones_pace() {
    let slow = ("slow", 30_000, 600, 300, 1);
    let fast = |lag, owner| ("fast", lag, 60_000, 60_000, owner);
    let own_readers = apart(60, &[slow, fast(20, 2)]);
    assert_verdict(&own_readers, &[], 10 * MINUTE, &["most of all on slow-0", "what arrives on slow-0, so"]);
    let mut run = Run::lean(scenario(&own_readers, &[]));
    run.seek(MINUTE);
    assert!(run.report().groups["g"].pending < 32_000);

    let both_lag = apart(60, &[slow, ("fast", 90_000, 50_000, 60_000, 2)]);
    for text in [apart(60, &[slow, fast(20, 1)]), both_lag] {
        assert_verdict(&text, &[], 10 * MINUTE, &["A run cannot tell", "slow-0"]);
    }
    assert_verdict(&own_readers, &[("process_time", "100us")], 10 * MINUTE, &["1 consumer clears"]);
}

#[test]
fn goroutines_at_unlike_paces_get_no_average() {
    let text = apart(60, &[("t", 100_000, 6000, 30_000, 1), ("t", 100_000, 6000, 5000, 1)]);
    assert_verdict(&text, &[("client", "sarama")], 10 * MINUTE, &["A run cannot tell"]);
}

#[test]
fn a_verdict_states_its_guesses() {
    let text = backlog(2, 0, 1000);
    assert_verdict(
        &text,
        &[],
        MINUTE,
        &["if records arrive at the assumed 10 a second and each takes the assumed 10 ms."],
    );
    assert_verdict(&text, &[("rate", "500")], MINUTE, &["No number", "if a record takes the assumed 10 ms."]);
    assert_verdict(&text, &[("process_time", "1ms")], MINUTE, &["if records arrive at the assumed 10 a second."]);
    assert!(!assert_verdict(&text, &[("rate", "5"), ("process_time", "1ms")], MINUTE, &[]).contains("assume"));
}

#[test]
fn a_loop_or_a_stall_has_to_be_cured_first_if_there_is_one() {
    let rows = [("t", 30_000, 6000, 0, 1)];
    assert_verdict(&replaced(&rows), &[], MINUTE, &["The rebalance loop has to be cured first", "assumed 10 ms"]);
    assert_verdict(&apart(60, &rows), &[], MINUTE, &["The stall on t-0 has to be cured first"]);
    let empty = |end| format!("Consumer group 'g' has no active members.\n{}g t 0 0 {end} {end} - - -\n", table(&[]));
    let said = assert_verdict(&a_minute_apart(&empty(200), &empty(800)), &[], MINUTE, &["1 consumer clears"]);
    assert!(!said.contains("stall") && !said.contains("moves"), "{said}");
}

#[test]
fn a_group_that_falls_behind_in_its_metrics_does_so_in_the_run() {
    let behind = ("t", 30_000, 6000, 2000, 0);
    let fine = ("t", 40, 6000, 6000, 0);
    assert_verdict(&scraped(2, &[behind; 4]), &[], 10 * MINUTE, &["cannot outpace", "assumed 15 ms"]);
    assert_verdict(&scraped(2, &[behind, behind, fine, fine]), &[], 10 * MINUTE, &["A run cannot tell"]);
}

#[test]
fn quarkus_is_not_held_up_by_a_batch() {
    let text = a_minute_apart(&backlog(20, 0, 1000), &backlog(20, 5, 1006)) + QUARKUS;
    assert_verdict(&text, &[], DAY / 8, &["consumers clear the lag"]);
}
