use crate::*;
use offsetlab_sim::compare::settings_for;
use offsetlab_sim::message::Arg;
use offsetlab_sim::protocol::ConsumerId;
use offsetlab_sim::protocol::GroupId;
use offsetlab_sim::view::{Presence, Timeout, Tone, Viewport, Wait};

#[test]
fn when_the_sentence_says_what_moved_the_partitions_are_there_and_marked() {
    for (assignor, unowned) in [("range", 6), ("sticky", 6), ("cooperative-sticky", 2), ("kip-848", 2)] {
        let mut run = opening(settings_for("assignor", assignor), json!({}), 20);
        act(&mut run, "add_consumer", "c3");
        let mut ever_unowned = std::collections::BTreeSet::new();
        let moved = loop {
            let phase = run.play_towards(60 * SECOND, u64::MAX, &|event| event.tone == Tone::Phase);
            ever_unowned.extend(partitions(&run).iter().filter(|p| p.owner.is_none()).map(|p| p.part));
            assert!(run.now() < 60 * SECOND, "{assignor} never finished");
            if let Some(phase) = phase.filter(|phase| phase.message.key == "event.moved") {
                break phase.message.arg("count").cloned();
            }
        };
        let marked = |run: &Run| partitions(run).iter().filter(|partition| partition.has_moved()).count() as u64;
        assert!(partitions(&run).iter().all(|partition| partition.owner.is_some()), "{assignor}");
        assert_eq!((Some(Arg::Count(marked(&run))), ever_unowned.len()), (moved.clone(), unowned), "{assignor}");
        wait(&mut run, 60);
        assert_eq!(Some(Arg::Count(marked(&run))), moved, "{assignor} keeps its marks");
        act(&mut run, "add_consumer", "c4");
        run.seek(run.now() + SECOND / 10);
        assert_eq!(marked(&run), 0, "{assignor} drops its marks at the next change");
    }
}

#[test]
fn a_crashed_member_keeps_its_partitions_while_its_session_counts_down() {
    let mut run = opening(json!({}), json!({}), 20);
    assert!(group(&run).consumers.iter().all(|consumer| consumer.countdown.is_none()));
    act(&mut run, "crash_consumer", "c2");
    assert_eq!(group(&run).coordinator.wait, None, "it cannot know yet");
    wait(&mut run, 20);
    let view = group(&run);
    let countdown = view.consumers[1].countdown.unwrap();
    assert_eq!(
        (countdown.timeout, Some(run.now() + countdown.left)),
        (Timeout::Session, run.situation(Some(GroupId::new(0))).until)
    );
    assert_eq!((view.coordinator.wait, view.coordinator.awaited), (Some(Wait::Heartbeat), vec![ConsumerId::new(1)]));
    assert_eq!(partitions(&run).iter().filter(|partition| partition.is_stalled).count(), 3);
    wait(&mut run, 40);
    assert!(group(&run).consumers[1].has_gone);
}

#[test]
fn the_poll_interval_counts_down_only_when_a_batch_comes_close_to_it() {
    let backlog = json!({ "topics": [{ "name": "t", "partitions": 1, "records": 30 }], "producers": [] });
    for (each, expected) in [("1s", Some(Timeout::Poll)), ("200ms", None)] {
        let config = json!({ "auto.offset.reset": "earliest", "max.poll.interval.ms": 20_000 });
        let run = opening(json!({ "consumers": 1, "process_time": each, "config": config }), backlog.clone(), 5);
        let consumer = &group(&run).consumers[0];
        assert_eq!((consumer.status.key, consumer.countdown.map(|c| c.timeout)), ("status.processing", expected));
    }
}

#[test]
fn a_cooperative_rebalance_is_one_entry_of_two_rounds() {
    // Without records nobody is busy, which could take a third round.
    let mut run = opening(settings_for("assignor", "cooperative-sticky"), json!({ "producers": [] }), 20);
    act(&mut run, "add_consumer", "c3");
    wait(&mut run, 20);
    act(&mut run, "stop_consumer", "c1");
    wait(&mut run, 20);
    assert_eq!(run.rebalances(GroupId::new(0)).iter().map(|id| id.rounds).collect::<Vec<_>>(), [1, 2, 1]);
    let presences =
        |index| run.rebalance(GroupId::new(0), index).unwrap().members.iter().map(|m| m.presence).collect::<Vec<_>>();
    assert_eq!(presences(1), [Presence::Stayed, Presence::Stayed, Presence::Joined]);
    assert_eq!(presences(2), [Presence::Left, Presence::Stayed, Presence::Stayed]);
    run.seek(19 * SECOND);
    assert_eq!(run.rebalances(GroupId::new(0)).len(), 1);
}

#[test]
fn search_finds_a_partition_by_each_of_its_names_and_a_consumer_with_none() {
    let topics = json!([{ "name": "t", "partitions": 250 }, { "name": "U", "partitions": 250 }]);
    let run = opening(json!({ "consumers": 251 }), json!({ "topics": topics, "producers": [] }), 10);
    let search = |search: &str| {
        let found =
            run.frame(&Viewport { group: Some(GroupId::new(0)), slots: None, search, focus: None }).found.unwrap();
        (found.parts.iter().map(|&part| run.place_of(part).unwrap()).collect::<Vec<_>>(), found.consumers)
    };
    for text in ["P216", " p216 ", "216"] {
        assert_eq!(search(text).0, [("t", 216), ("U", 216)], "{text}");
    }
    for text in ["u-21", "U  P21"] {
        assert_eq!(search(text).0, [("U", 21)], "{text}");
    }
    let idle = group(&run).consumers.into_iter().find(|consumer| consumer.partitions.is_empty()).unwrap().name;
    assert_eq!(search(&idle), (vec![], vec![idle]));
    assert_eq!(search("nothing"), (vec![], vec![]));
}

#[test]
fn no_card_contradicts_its_chips_or_its_protocol() {
    for assignor in ["range", "cooperative-sticky", "kip-848"] {
        let mut run = opening(settings_for("assignor", assignor), json!({}), 20);
        act(&mut run, "add_consumer", "c3");
        while run.now() < 35 * SECOND {
            run.seek(run.now() + 500);
            let picture = run.picture(Some(GroupId::new(0)));
            for consumer in picture.consumers() {
                let has_chips = picture.partitions().any(|(_, partition)| partition.owner == Some(consumer.seat));
                assert!(!(has_chips && consumer.status.key == "status.idle"), "{assignor} at {}", run.now());
                assert!(!(assignor == "kip-848" && consumer.status.key == "status.waiting_for"), "nobody rejoins");
            }
        }
    }
}
