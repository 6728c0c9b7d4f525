//! Where no number of consumers clears the lag in time, the answer names what is in the way.

use crate::diagnosis::{Given, table};
use crate::evidence::{a_minute_apart, fixture, slow_member};
use crate::{answers, paste, words};
use offsetlab_sim::time::{DAY, MINUTE, Micros, SECOND};

#[track_caller]
fn assert_verdict(text: &str, given: Given, time: Micros, phrases: &[&str]) {
    let words = words();
    let (verdict, _) = paste(text).study(&answers(given)).unwrap().clear_within(time, &words, &|_, _| ()).unwrap();
    let said = format!("{}. {}", words.text(&verdict), words.detail(&verdict));
    assert!(phrases.iter().all(|phrase| said.contains(phrase)) && !said.contains('{'), "{said}");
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
