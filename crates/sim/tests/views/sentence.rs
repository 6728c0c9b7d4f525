use crate::*;
use offsetlab_sim::message::Arg;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::protocol::GroupId;
use offsetlab_sim::view::Mishap;

#[test]
fn a_group_that_drains_a_replay_is_not_falling_behind() {
    let reset = json!({ "reset_offsets": { "group": "g", "topic": "t", "to": "earliest" } });
    let seek = json!({ "seek": { "group": "g", "topic": "t", "to": "earliest" } });
    for (rewind, downtime) in [(&reset, Some(0)), (&reset, Some(30)), (&seek, None)] {
        let mut run = opening(json!({}), json!({}), 120);
        if downtime.is_some() {
            ["c1", "c2"].into_iter().for_each(|name| act(&mut run, "stop_consumer", name));
            wait(&mut run, 5);
        }
        run.act(rewind).unwrap();
        if let Some(downtime) = downtime {
            wait(&mut run, downtime);
            ["c1", "c2"].into_iter().for_each(|name| act(&mut run, "start_consumer", name));
        }
        wait(&mut run, 12);
        let mut said = Vec::new();
        for _ in 0..100 {
            said.push(run.situation(Some(GroupId::new(0))).message.key);
            wait(&mut run, 1);
        }
        assert!(said.contains(&"now.catching_up") && !said.contains(&"now.falling_behind"), "{downtime:?} {said:?}");
    }
}

#[test]
fn acknowledged_records_that_vanish_are_the_news_with_the_total_that_is_reported() {
    let producers = json!([{ "name": "p", "topic": "t", "rate": 50, "keys": 100, "config": { "acks": 1 } }]);
    let coordinator = opening(json!({}), json!({}), 10).report().groups["g"].coordinator.unwrap();
    let mut run = opening(json!({ "process_time": "1ms" }), json!({ "producers": producers }), 10);
    for id in (1..=3).filter(|&id| id != coordinator) {
        run.act(&json!({ "slow_broker": { "id": id, "by": "2s" } })).unwrap();
    }
    wait(&mut run, 10);
    run.act(&json!({ "crash_broker": { "id": coordinator } })).unwrap();
    wait(&mut run, 10);
    let moved = run.events().rfind(|event| event.message.key == "event.coordinator_moved").unwrap();
    let lost = Arg::Count(run.report().producers["p"].acked_lost);
    for situation in [run.situation(Some(GroupId::new(0))), run.situation_at(Some(GroupId::new(0)), moved)] {
        assert_eq!((situation.message.key, situation.message.arg("count")), ("now.vanished", Some(&lost)));
    }
    wait(&mut run, 20);
    assert_ne!(run.situation(Some(GroupId::new(0))).message.key, "now.vanished");
}

#[test]
fn another_assignor_is_tried_on_only_the_partitions_that_the_leader_knew() {
    let topics = json!({ "topics": [{ "name": "t", "partitions": 2 }], "producers": [] });
    let mut run = opening(json!({ "consumers": 1 }), topics, 10);
    run.act(&json!({ "add_partitions": { "topic": "t", "total": 4 } })).unwrap();
    wait(&mut run, 10);
    act(&mut run, "add_consumer", "c2");
    wait(&mut run, 10);
    // Sticky would move one too, so there is no difference to mention.
    let moved = run.events().rfind(|event| event.message.key == "event.moved").unwrap();
    assert_eq!(moved.message.to_string(), "Generation 2: 1 of 2 partitions moved");
    assert_eq!(moved.message.arg("aside"), Some(&offsetlab_sim::msg!("format.empty").into()));
}

#[test]
fn a_large_cluster_still_gives_the_cause_of_duplicates_and_losses() {
    let topics = json!({ "topics": [{ "name": "t", "partitions": 200 }] });
    for (commit, each, mishap) in [("auto", "10ms", Mishap::Duplicated), ("before", "5s", Mishap::Lost)] {
        let mut run = opening(json!({ "commit": commit, "process_time": each }), topics.clone(), 19);
        act(&mut run, "crash_consumer", "c1");
        wait(&mut run, 400);
        let causes: Vec<String> =
            run.incidents(GroupId::new(0), mishap).iter().map(|incident| incident.cause.to_string()).collect();
        assert!(!causes.is_empty() && causes.iter().all(|cause| cause.contains("the owner crashed")), "{causes:?}");
    }
}

#[test]
fn the_sentence_names_whom_the_coordinator_waits_for_and_a_crash_that_holds_it_up() {
    let mut run = opening(json!({}), json!({}), 12);
    act(&mut run, "add_consumer", "c3");
    let mut checked = 0;
    while run.now() < 18 * SECOND {
        run.seek(run.now() + SECOND / 20);
        let message = run.situation(Some(GroupId::new(0))).message;
        let view = group(&run);
        if ["now.busy_member", "now.preparing"].contains(&message.key) {
            let awaited = view.coordinator.awaited.iter().map(|&id| run.consumer(id).name).collect::<Vec<_>>();
            assert_eq!(message.arg("who"), Some(&awaited.into()));
            checked += 1;
        }
    }
    assert!(checked > 0);
    let says_held_up = |run: &Run| {
        Catalogue::english().detail(&run.situation(Some(GroupId::new(0))).message).contains("rebalance waits")
    };
    act(&mut run, "crash_consumer", "c2");
    wait(&mut run, 5);
    assert!(!says_held_up(&run));
    act(&mut run, "add_consumer", "c4");
    wait(&mut run, 5);
    assert!(says_held_up(&run));
}

#[test]
fn a_consumer_that_will_overrun_its_poll_interval_is_not_catching_up() {
    let backlog = json!({ "topics": [{ "name": "t", "partitions": 1, "records": 2000 }], "producers": [] });
    for (records, is_catching_up) in [(500, false), (50, true)] {
        let config = json!({ "auto.offset.reset": "earliest", "max.poll.records": records });
        let run = opening(json!({ "consumers": 1, "process_time": "1s", "config": config }), backlog.clone(), 200);
        assert_eq!(run.situation(Some(GroupId::new(0))).message.key == "now.catching_up", is_catching_up, "{records}");
    }
}

#[test]
fn a_cut_is_described_by_what_it_stops_and_by_what_comes_first() {
    for (from, length, said) in [
        ("coordinator", "20s", ["now.cut_off_briefly", "status.caught_up", "", ""]),
        ("coordinator", "70s", ["now.cut_off", "status.caught_up", "now.cut_zombie", "status.unaware"]),
        ("brokers", "70s", ["now.cut_from_brokers", "status.cut_off", "now.cut_from_brokers", "status.cut_off"]),
        ("all", "70s", ["now.cut_off", "status.cut_off", "now.cut_zombie", "status.unaware"]),
    ] {
        let text = format!(
            "version = 1\ntopics = [{{ name = 't', partitions = 2 }}]\n\
             groups = [{{ name = 'g', topics = ['t'], consumers = 2 }}]\n\
             timeline = [{{ at = '10s', disconnect = {{ group = 'g', name = 'c2', from = '{from}', for = '{length}' }} }}]"
        );
        let mut run = Run::new(offsetlab_sim::Scenario::parse(&text).unwrap());
        let mut at = |seconds| {
            run.seek(seconds * SECOND);
            let c2 = run.picture(run.group_named("g")).group.unwrap().consumers.remove(1);
            if c2.cut.is_some() { [run.situation(run.group_named("g")).message.key, c2.status.key] } else { [""; 2] }
        };
        assert_eq!([at(15), at(70)].concat(), said, "{from} for {length}");
    }
}

#[test]
fn the_switch_to_kip_848_is_told_as_a_restart_and_the_next_rebalance_is_not() {
    let id = Some(GroupId::new(0));
    let keys_over = |run: &mut Run, seconds: u64| -> Vec<&str> {
        let step = |_| {
            run.seek(run.now() + SECOND / 10);
            run.situation(id).message.key
        };
        (0..10 * seconds).map(step).collect()
    };
    for at in 20..26 {
        let mut run = opening(json!({ "consumers": 3 }), json!({}), at);
        run.act(&json!({ "configure_group": { "group": "g", "config": { "group.protocol": "consumer" } } })).unwrap();
        let during = keys_over(&mut run, 30);
        assert!(during.contains(&"now.switching"), "{at}: {during:?}");
        assert!(!during.iter().any(|key| ["now.assigning", "now.reconciling"].contains(key)), "{at}: {during:?}");
        run.act(&json!({ "add_consumer": { "group": "g" } })).unwrap();
        let after = keys_over(&mut run, 20);
        assert!(after.contains(&"now.handing_over") && !after.contains(&"now.switching"), "{at}: {after:?}");
    }
}
