//! A poll loop in confluent-kafka-go, which wraps librdkafka.

use super::failure::{self, Attempt, Language, Site};
use super::{Listing, listed, names, quoted};
use offsetlab_sim::config::CommitStyle;
use offsetlab_sim::view::LoopLine::{Close, Commit, Poll, Process, Revoke, Write};
use offsetlab_sim::view::{Program, Reads};

const STORE: &str = "consumer.StoreMessage(msg)";

pub(super) fn write(code: &mut Listing, program: &Program) {
    if !program.auto_commit {
        code.add("config[\"enable.auto.commit\"] = false");
    }
    if !program.stores_on_delivery {
        code.add("config[\"enable.auto.offset.store\"] = false");
    }
    subscribe(code, program);
    code.add("").begin_core();
    if failure::needs_label(program) {
        code.add("next:");
    }
    code.add("for running {");
    if failure::pauses(program) {
        code.add("consumer.Resume(duePartitions())");
    }
    code.main(Poll, "msg, err := consumer.ReadMessage(timeout)").add("if err != nil { continue }");
    handle(code, program);
    code.add("}").main(Close, "consumer.Close()");

    if failure::pauses(program) {
        code.add("").add("func retryLater(msg, wait) {").add("at := []kafka.TopicPartition{msg.TopicPartition}");
        code.add("consumer.Pause(at)").add("consumer.SeekPartitions(at)").add("resumeAfter(at, wait)").add("}");
    }
    if program.has_workers {
        write_worker(code, program, (!program.stores_on_delivery).then_some(STORE));
    }
    if has_callback(program) {
        code.add("").add("func onRebalance(consumer, event) error {").add("switch event.(type) {");
        if program.commit_on_revoke {
            code.add("case kafka.RevokedPartitions:").main(Revoke, commit(program, "consumer.Commit()"));
        } else {
            code.add("case kafka.AssignedPartitions:").add("assignAtStored(event)");
        }
        code.add("}").add("return nil").add("}");
    }
}

/// A pool's goroutine, with what it does after each record.
pub(super) fn write_worker(code: &mut Listing, program: &Program, then: Option<&str>) {
    code.add("").add("func worker() {").add("for msg := range jobs {");
    Attempt { program, language: Language::Go, site: Site::Worker, call: "process(msg)" }.write(code);
    if let Some(line) = then {
        code.add(line);
    }
    code.add("}").add("}");
}

/// The expression that processes a record, and that leaves the result where the commit style wants it.
pub(super) fn call(program: &Program) -> &'static str {
    match program.commit {
        CommitStyle::Transactional => "processAndSend(msg)",
        CommitStyle::External if program.off_by_one => "saveWithOffset(msg, msg.Offset)",
        CommitStyle::External => "saveWithOffset(msg, msg.Offset+1)",
        _ => "process(msg)",
    }
}

fn has_callback(program: &Program) -> bool {
    let seeks = program.commit == CommitStyle::External && !matches!(program.reads, Reads::Partitions(_));
    program.commit_on_revoke || seeks
}

fn subscribe(code: &mut Listing, program: &Program) {
    let callback = if has_callback(program) { "onRebalance" } else { "nil" };
    match &program.reads {
        Reads::Topics(topics) if topics.len() == 1 => {
            code.add(format!("consumer.Subscribe({}, {callback})", names(topics)))
        }
        Reads::Topics(topics) => {
            code.add(format!("topics := []string{{{}}}", names(topics)));
            code.add(format!("consumer.SubscribeTopics(topics, {callback})"))
        }
        Reads::Pattern(pattern) => {
            let whole = if pattern.contains('|') { format!("^({pattern})$") } else { format!("^{pattern}$") };
            code.add(format!("consumer.Subscribe({}, {callback})", quoted(&whole)))
        }
        Reads::Partitions(places) => {
            let each = places.iter().map(|(topic, numbers)| format!("{}, {}", quoted(topic), listed(numbers)));
            let place = if program.commit == CommitStyle::External { "atStored" } else { "partitions" };
            code.add(format!("consumer.Assign({place}({}))", listed(each)))
        }
    };
}

/// Only a commit that names its offsets can get them wrong.
fn commit<'a>(program: &Program, right: &'a str) -> &'a str {
    if program.off_by_one { "consumer.CommitOffsets(lastOffsets)" } else { right }
}

fn handle(code: &mut Listing, program: &Program) {
    let commit_stored = commit(program, "consumer.Commit()");
    match program.commit {
        CommitStyle::Before => _ = code.main(Commit, commit_stored),
        CommitStyle::Transactional => _ = code.add("producer.BeginTransaction()"),
        _ => {}
    }
    if program.has_workers {
        code.main(Process, "jobs <- msg");
    } else {
        Attempt { program, language: Language::Go, site: Site::PollLoop, call: call(program) }.write(code);
        if !program.stores_on_delivery {
            code.add(STORE);
        }
    }
    match program.commit {
        CommitStyle::Sync => code.main(Commit, commit_stored),
        CommitStyle::SyncEach => code.main(Commit, commit(program, "consumer.CommitMessage(msg)")),
        // The Go wrapper has no call that does not wait.
        CommitStyle::Async if program.retry_async => code.add("go commitAndResend(storedOffsets())"),
        CommitStyle::Async => code.add(format!("go {commit_stored}")),
        CommitStyle::Transactional => {
            code.main(Commit, "producer.SendOffsetsToTransaction(…)").main(Write, "producer.CommitTransaction(ctx)")
        }
        _ => code,
    };
}
