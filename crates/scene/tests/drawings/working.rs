use crate::*;
use offsetlab_scene::{Room, assignment};
use offsetlab_sim::compare::ASSIGNORS;
use offsetlab_sim::protocol::GroupId;
use offsetlab_sim::view::{Assignor, Rebalance};
use std::collections::BTreeMap;

type Owners = BTreeMap<String, String>;

fn settled(seed: u64, assignor: &str) -> (Rebalance, Owners) {
    settle(rebalancing(seed, assignor))
}

fn settle(mut run: Run) -> (Rebalance, Owners) {
    run.seek(90 * SECOND);
    let mut owners = Owners::new();
    for (member, topics) in run.report().to_json()["groups"]["g"]["members"].as_object().unwrap() {
        for (topic, numbers) in topics.as_object().unwrap() {
            owners.extend(numbers.as_array().unwrap().iter().map(|n| (format!("{topic}-{n}"), member.clone())));
        }
    }
    (run.rebalance(GroupId::new(0), run.rebalances(GroupId::new(0)).len() - 1).unwrap(), owners)
}

/// On whose box each chip of an assignor's column lies.
fn displayed(rebalance: &Rebalance, step: Option<usize>, assignor: &str) -> Owners {
    let drawn = assignment::lay_out(rebalance, step, None, Room { width: 750.0, height: Some(380.0) }, &words());
    let columns = having(&drawn.shapes, "data-assignor");
    let column = columns.iter().find(|column| column.attribute("data-assignor") == Some(assignor)).unwrap();
    let owner =
        |chip: &Shape| ["data-partition", "data-goes-to"].map(|name| chip.attribute(name).unwrap().into()).into();
    having(&column.children, "data-goes-to").into_iter().map(owner).collect()
}

#[test]
fn the_displayed_working_ends_in_the_real_assignment() {
    for (seed, assignor) in (0..60).flat_map(|seed| ASSIGNORS.map(|assignor| (seed, assignor))) {
        let (rebalance, real) = settled(seed, assignor);
        let name = rebalance.in_use().assignor.name();
        assert!(!real.is_empty() && displayed(&rebalance, Some(0), name).is_empty(), "{assignor}, seed {seed}");
        for step in [Some(assignment::steps(&rebalance)), None] {
            assert_eq!(displayed(&rebalance, step, name), real, "{assignor}, seed {seed}, step {step:?}");
        }
    }
}

#[test]
fn what_range_and_round_robin_would_give_is_what_they_give() {
    for (seed, other) in (0..40).flat_map(|seed| [(seed, "range"), (seed, "roundrobin")]) {
        assert_eq!(displayed(&settled(seed, "sticky").0, None, other), settled(seed, other).1, "{other}, seed {seed}");
    }
}

#[test]
fn sarama_and_librdkafka_show_their_own_sticky_working() {
    let ports = [
        ("sarama", "sticky", Assignor::SaramaSticky),
        ("sarama", "cooperative-sticky", Assignor::SaramaCooperativeSticky),
        ("librdkafka", "cooperative-sticky", Assignor::LibrdkafkaCooperativeSticky),
    ];
    for (seed, (client, name, assignor)) in (0..20).flat_map(|seed| ports.map(|port| (seed, port))) {
        let (rebalance, real) = settle(rebalancing_with(seed, name, client));
        assert_eq!(rebalance.in_use().assignor, assignor);
        assert_eq!(displayed(&rebalance, None, name), real, "{assignor:?}, seed {seed}");
    }
}

#[test]
fn a_librdkafka_group_is_shown_every_round_of_the_sticky_assignor_that_it_has() {
    let mut most_rounds = 0;
    for seed in 0..20 {
        let (rebalance, real) = settle(rebalancing_with(seed, "range", "librdkafka"));
        assert!(displayed(&rebalance, None, "cooperative-sticky").keys().eq(real.keys()), "seed {seed}");
        most_rounds = most_rounds.max(rebalance.workings[2].rounds.len());
    }
    assert!(most_rounds > 1);
}

#[test]
fn only_saramas_sticky_working_is_said_to_be_left_to_chance() {
    let says_so = |client, assignor| {
        let mut run = rebalancing_with(0, assignor, client);
        run.seek(90 * SECOND);
        let first = run.rebalance(GroupId::new(0), 0).unwrap();
        assignment::lay_out(&first, None, None, Room { width: 750.0, height: None }, &words())
            .caption
            .contains("sarama")
    };
    assert!(says_so("sarama", "sticky"));
    assert!(!says_so("sarama", "range") && !says_so("java", "sticky") && !says_so("librdkafka", "cooperative-sticky"));
}

#[test]
fn the_table_has_every_move() {
    for (seed, assignor) in (0..20).flat_map(|seed| ASSIGNORS.map(|assignor| (seed, assignor))) {
        let mut run = rebalancing(seed, assignor);
        run.seek(29 * SECOND);
        let before = run.report().to_json()["groups"]["g"]["partitions_moved"].as_u64().unwrap();
        run.seek(90 * SECOND);
        let moved = run.report().to_json()["groups"]["g"]["partitions_moved"].as_u64().unwrap() - before;
        let rebalance = run.rebalance(GroupId::new(0), run.rebalances(GroupId::new(0)).len() - 1).unwrap();
        let column = rebalance.workings.iter().position(|working| working.in_use).unwrap();
        let listed = assignment::transfers(&rebalance).iter().filter(|row| row.to[column].is_some()).count();
        assert_eq!(listed as u64, moved, "{assignor}, seed {seed}");
    }
}
