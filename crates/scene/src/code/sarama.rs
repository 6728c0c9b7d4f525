//! A sarama handler, or without a group a goroutine for each `PartitionConsumer`.

use super::failure::{Attempt, Language, Site};
use super::librdkafka::{call, write_worker};
use super::{Listing, listed, names, quoted};
use offsetlab_sim::config::CommitStyle;
use offsetlab_sim::view::LoopLine::{Close, Commit, Poll, Process, Returned, Revoke, Write};
use offsetlab_sim::view::{Program, Reads};
use std::collections::BTreeMap;

/// How the code reaches the offset manager.
struct Offsets {
    mark: &'static str,
    commit: &'static str,
}

pub(super) fn write(code: &mut Listing, program: &Program) {
    if !program.auto_commit {
        code.add("cfg.Consumer.Offsets.AutoCommit.Enable = false");
    }
    match &program.reads {
        Reads::Topics(topics) => handler(code, program, topics),
        Reads::Partitions(places) => standalone(code, program, places),
        Reads::Pattern(_) => unreachable!("sarama refuses a pattern"),
    }
    if program.has_workers {
        write_worker(code, program, None);
    }
}

fn handler(code: &mut Listing, program: &Program, topics: &[String]) {
    code.add("for ctx.Err() == nil {");
    if let [topic] = topics
        && topic.len() <= 8
    {
        code.main(Poll, format!("group.Consume(ctx, []string{{{}}}, h)", quoted(topic)));
    } else {
        code.add(format!("topics := []string{{{}}}", names(topics))).main(Poll, "group.Consume(ctx, topics, h)");
    }
    code.add("}").add("");
    if program.commit == CommitStyle::External {
        code.add("func (h) Setup(session) error {").add("return seekToStored(session)").add("}");
    } else {
        code.add("func (h) Setup(session) error { return nil }");
    }

    let mark = match program.off_by_one {
        true => "session.MarkOffset(…, msg.Offset, \"\")",
        false => "session.MarkMessage(msg, \"\")",
    };
    let offsets = Offsets { mark, commit: "session.Commit()" };
    code.add("").begin_core().add("func (h) ConsumeClaim(session, claim) error {");
    if program.ignores_session_end {
        code.claim(Poll, "for msg := range claim.Messages() {");
        handle(code, program, Site::Claim { watches: false }, &offsets);
    } else {
        // A select alone picks at random among the cases that are ready, and so would take a few records more.
        code.add("for session.Context().Err() == nil {").claim(Poll, "select {");
        code.add("case <-session.Context().Done():").add("case msg, ok := <-claim.Messages():");
        code.add("if !ok { return nil }");
        handle(code, program, Site::Claim { watches: true }, &offsets);
        code.add("}");
    }
    code.add("}").claim(Returned, "return nil").add("}").add("");

    if program.commit_on_revoke {
        code.add("func (h) Cleanup(session) error {").main(Revoke, offsets.commit).add("return nil").add("}");
    } else {
        code.add("func (h) Cleanup(session) error { return nil }");
    }
}

fn standalone(code: &mut Listing, program: &Program, places: &BTreeMap<String, Vec<u32>>) {
    for (topic, numbers) in places {
        code.add(format!("for _, p := range []int32{{{}}} {{", listed(numbers)));
        code.add(format!("go read({}, p)", quoted(topic))).add("}");
    }
    code.main(Poll, "<-ctx.Done()").main(Close, "manager.Close()");
    code.add("").begin_core().add("func read(topic string, p int32) {");
    if program.commit == CommitStyle::External {
        code.add("next := storedOffset(topic, p)");
    } else {
        code.add("offsets, _ := manager.ManagePartition(topic, p)").add("next, _ := offsets.NextOffset()");
    }
    code.add("pc, _ := c.ConsumePartition(topic, p, next)").claim(Poll, "for msg := range pc.Messages() {");
    let mark = match program.off_by_one {
        true => "offsets.MarkOffset(msg.Offset, \"\")",
        false => "offsets.MarkOffset(msg.Offset+1, \"\")",
    };
    handle(code, program, Site::Claim { watches: false }, &Offsets { mark, commit: "manager.Commit()" });
    code.add("}").claim(Returned, "}");
}

fn handle(code: &mut Listing, program: &Program, site: Site, offsets: &Offsets) {
    match program.commit {
        CommitStyle::Before => _ = code.add(offsets.mark).claim(Commit, offsets.commit),
        CommitStyle::Transactional => _ = code.add("h.mutex.Lock()").add("producer.BeginTxn()"),
        _ => {}
    }
    if program.has_workers {
        code.claim(Process, "jobs <- msg");
    } else {
        Attempt { program, language: Language::Go, site, call: call(program) }.write(code);
    }
    match program.commit {
        CommitStyle::Auto | CommitStyle::Never => code.add(offsets.mark),
        CommitStyle::Sync | CommitStyle::SyncEach => code.add(offsets.mark).claim(Commit, offsets.commit),
        CommitStyle::Async => code.add(offsets.mark).add(format!("go {}", offsets.commit)),
        CommitStyle::Transactional => {
            code.claim(Commit, "producer.AddMessageToTxn(msg, …)").claim(Write, "producer.CommitTxn()");
            code.add("h.mutex.Unlock()")
        }
        CommitStyle::Before | CommitStyle::External => code,
    };
}
