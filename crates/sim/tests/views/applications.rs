use crate::*;
use offsetlab_sim::message::Arg;
use offsetlab_sim::view::LoopLine;

fn sentence(run: &Run) -> &'static str {
    run.situation(Some(GroupId::new(0))).message.key
}

/// The sentences of the next seconds, each once.
fn sentences(run: &mut Run, seconds: u64) -> Vec<&'static str> {
    let mut said = Vec::new();
    for _ in 0..seconds * 10 {
        run.seek(run.now() + SECOND / 10);
        said.push(sentence(run));
    }
    said.dedup();
    said
}

fn with_backlog(partitions: u64) -> Value {
    json!({ "topics": [{ "name": "t", "partitions": partitions, "records": 1000 }], "producers": [] })
}

fn from_start(mut group: Value) -> Value {
    group["consumers"] = 1.into();
    group["config"]["auto.offset.reset"] = "earliest".into();
    group
}

#[test]
fn only_a_retry_that_sleeps_in_a_loop_is_said_to_hold_up_other_partitions() {
    for (client, pause, expected) in
        [("java", false, "now.retry_blocks"), ("java", true, "now.retry"), ("sarama", false, "now.retry")]
    {
        let retry = json!({ "attempts": 3, "backoff": "10s", "pause": pause });
        let mut top = with_backlog(2);
        top["timeline"] =
            json!([{ "at": "0s", "poison": { "topic": "t", "partition": 0, "offset": 0, "fails": true } }]);
        let mut run = opening(from_start(json!({ "client": client, "retry": retry, "process_time": "1ms" })), top, 8);
        assert_eq!(sentence(&run), expected, "{client}");
        assert_eq!(run.report().groups["g"].processed == 0, expected == "now.retry_blocks", "{client}");
        let said = sentences(&mut run, 40);
        assert!(!said.contains(&"now.poison") && !said.last().unwrap().starts_with("now.retry"), "{client}: {said:?}");
    }
}

#[test]
fn a_handler_is_said_to_ignore_the_end_only_if_it_does_and_for_as_long_as_it_takes() {
    for (ignores, expected) in [(true, "now.handler_ignores_end"), (false, "now.handler_finishing")] {
        let settings = json!({ "client": "sarama", "ignores_session_end": ignores, "process_time": "700ms" });
        let mut run = opening(from_start(settings), with_backlog(1), 10);
        act(&mut run, "stop_consumer", "c1");
        let situation = run.situation(Some(GroupId::new(0)));
        assert_eq!(situation.message.key, expected);
        let (Some(&Arg::Count(count)), before) = (situation.message.arg("count"), run.report().groups["g"].processed)
        else {
            panic!("{situation:?}")
        };
        assert_eq!(count, if ignores { 257 } else { 1 });
        run.seek(situation.until.unwrap() + 1);
        assert_eq!(run.report().groups["g"].processed, before + count);
        assert_ne!(sentence(&run), expected);
    }
}

#[test]
fn each_partition_has_a_goroutine_at_a_line_of_its_own() {
    let mut top = json!({ "topics": [{ "name": "t", "partitions": 3, "records": [1000, 1, 1] }], "producers": [] });
    top["timeline"] = json!([{ "at": "0s", "poison": { "topic": "t", "partition": 2, "offset": 0, "fails": true } }]);
    let lines = |client| {
        let run = opening(from_start(json!({ "client": client })), top.clone(), 10);
        Vec::from_iter(run.goroutines(group(&run).consumers[0].seat.id).iter().map(|g| (g.line, g.buffered)))
    };
    assert_eq!(lines("sarama"), [(LoopLine::Process, 256), (LoopLine::Poll, 0), (LoopLine::BackOff, 0)]);
    assert_eq!(lines("java"), []);
}

#[test]
fn a_pause_is_shown_until_it_is_resumed_or_forgotten() {
    for (client, is_kept) in [("java", false), ("spring", true), ("sarama", true), ("librdkafka", true)] {
        let mut run = opening(json!({ "consumers": 1, "client": client }), json!({}), 10);
        run.act(&json!({ "pause_consumer": { "group": "g", "name": "c1", "partition": 0 } })).unwrap();
        wait(&mut run, 10);
        let is_shown = |run: &Run| [sentence(run) == "now.paused", partitions(run)[0].is_paused];
        assert_eq!((is_shown(&run), partitions(&run)[1].is_paused), ([true; 2], false), "{client}");
        act(&mut run, "add_consumer", "c2");
        wait(&mut run, 20);
        assert_eq!(is_shown(&run), [is_kept; 2], "{client}");
        act(&mut run, "resume_consumer", "c1");
        wait(&mut run, 10);
        assert_eq!(is_shown(&run), [false; 2], "{client}");
    }
}

#[test]
fn a_consumer_that_assigns_is_no_zombie_and_reads_on_when_the_members_have_gone() {
    let mut run = opening(json!({ "consumers": 1 }), json!({}), 10);
    run.act(&json!({ "add_consumer": { "group": "g", "name": "tool", "assign": { "t": [0] } } })).unwrap();
    wait(&mut run, 20);
    let [member, tool] = [0, 1].map(|place| Some(group(&run).consumers[place].seat));
    assert_eq!(partitions(&run)[0].owner, member);
    assert!(["status.caught_up", "status.processing"].contains(&group(&run).consumers[1].status.key));
    assert!(run.report().groups["g"].duplicates > 0 && run.report().groups["g"].commits_failed > 0);
    act(&mut run, "stop_consumer", "c1");
    wait(&mut run, 20);
    assert_eq!((sentence(&run), partitions(&run)[0].owner, partitions(&run)[1].owner), ("now.standalone", tool, None));
}

#[test]
fn a_new_topic_is_unnoticed_until_the_refresh_that_the_sentence_names() {
    let settings = json!({ "topics": null, "pattern": "t.*", "config": { "metadata.max.age.ms": 60_000 } });
    let mut run = opening(settings, json!({}), 10);
    for name in ["t2", "not-t"] {
        run.act(&json!({ "add_topic": { "name": name, "partitions": 1 } })).unwrap();
    }
    let situation = run.situation(Some(GroupId::new(0)));
    assert_eq!(situation.message.arg("partitions"), Some(&Arg::List(vec!["t2-0".into()])));
    let owner = |run: &Run| run.report().groups["g"].offsets["t2"][&0].owner.clone();
    run.seek(situation.until.unwrap());
    assert_eq!((sentence(&run), owner(&run)), ("now.unnoticed", None));
    wait(&mut run, 10);
    assert!(sentence(&run) != "now.unnoticed" && owner(&run).is_some());
}

#[test]
fn acting_in_the_past_keeps_a_topic_that_a_subscription_waits_for() {
    let timeline = json!([{ "at": "20s", "add_topic": { "name": "late", "partitions": 2 } }]);
    let mut run = opening(json!({ "topics": ["late"] }), json!({ "timeline": timeline }), 30);
    run.seek(15 * SECOND);
    assert_eq!(sentence(&run), "now.missing_topic");
    act(&mut run, "stop_consumer", "c2");
    wait(&mut run, 15);
    assert_eq!(run.report().groups["g"].members["c1"]["late"], [0, 1]);
}

#[test]
fn each_client_names_a_failed_commit_in_its_own_way() {
    let names =
        [("java", "CommitFailedException"), ("sarama", "ErrUnknownMemberId"), ("librdkafka", "ERR_UNKNOWN_MEMBER_ID")];
    for (client, expected) in names {
        let mut run = opening(json!({}), json!({}), 10);
        run.act(&json!({ "add_consumer": { "group": "g", "client": client, "assign": { "t": [0] } } })).unwrap();
        wait(&mut run, 20);
        let failed = run.events().find(|event| event.message.key == "event.commit_failed").unwrap();
        assert_eq!(failed.message.arg("exception"), Some(&Arg::Text(expected.into())));
    }
}
