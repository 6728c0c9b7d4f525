//! The Java client's poll loop.

use super::failure::{self, Attempt, Language, Site};
use super::{Listing, listed, names, quoted};
use offsetlab_sim::config::CommitStyle;
use offsetlab_sim::view::LoopLine::{Close, Commit, Poll, Process, Revoke, Write};
use offsetlab_sim::view::{Program, Reads};

pub(super) fn write(code: &mut Listing, program: &Program) {
    if !program.auto_commit {
        code.add("props.put(\"enable.auto.commit\", false);");
    }
    subscribe(code, program);
    code.add("").begin_core().add("while (running) {");
    if failure::pauses(program) {
        code.add("consumer.resume(duePartitions());");
    }
    code.main(Poll, "var records = consumer.poll(timeout);");
    batch(code, program);
    code.add("}").main(Close, "consumer.close();");

    if failure::pauses(program) {
        code.add("").add("void retryLater(record, ms) {").add("var partition = partitionOf(record);");
        code.add("consumer.seek(partition, record.offset());").add("consumer.pause(List.of(partition));");
        code.add("due.put(partition, now() + ms);").add("}");
    }
    if program.has_workers && failure::is_shown(program) {
        code.add("").add("void work(record) {");
        Attempt { program, language: Language::Java, site: Site::Worker, call: "process(record)" }.write(code);
        code.add("}");
    }
    if program.commit_on_revoke {
        code.add("").add("void onPartitionsRevoked(partitions) {");
        code.main(Revoke, format!("consumer.commitSync({});", offsets(program))).add("}");
    }
    if seeks_in_listener(program) {
        code.add("").add("void onPartitionsAssigned(partitions) {").add("seekToStored(partitions);").add("}");
    }
}

fn seeks_in_listener(program: &Program) -> bool {
    program.commit == CommitStyle::External && !matches!(program.reads, Reads::Partitions(_))
}

pub(super) fn subscribe(code: &mut Listing, program: &Program) {
    let listener = if program.commit_on_revoke || seeks_in_listener(program) { ", this" } else { "" };
    match &program.reads {
        Reads::Topics(topics) => code.add(format!("consumer.subscribe(List.of({}){listener});", names(topics))),
        Reads::Pattern(pattern) => {
            code.add(format!("var pattern = Pattern.compile({});", quoted(pattern)));
            code.add(format!("consumer.subscribe(pattern{listener});"))
        }
        Reads::Partitions(places) => {
            let each = places.iter().map(|(topic, numbers)| format!("{}, {}", quoted(topic), listed(numbers)));
            code.add(format!("consumer.assign(partitions({}));", listed(each)))
        }
    };
    if program.commit == CommitStyle::External && !seeks_in_listener(program) {
        code.add("seekToStored(consumer.assignment());");
    }
}

/// The argument of a commit that names its offsets itself, and gets them wrong.
fn offsets(program: &Program) -> &'static str {
    if program.off_by_one { "lastOffsets" } else { "" }
}

fn next_offset(program: &Program) -> &'static str {
    if program.off_by_one { "record.offset()" } else { "record.offset() + 1" }
}

/// The expression that processes a record, and that leaves the result where the commit style wants it.
pub(super) fn call(program: &Program) -> String {
    match program.commit {
        CommitStyle::Transactional => "processAndSend(record)".into(),
        CommitStyle::External => format!("saveWithOffset(record, {})", next_offset(program)),
        _ => "process(record)".into(),
    }
}

fn batch(code: &mut Listing, program: &Program) {
    let commit_sync = format!("consumer.commitSync({});", offsets(program));
    match program.commit {
        CommitStyle::Before => _ = code.main(Commit, &commit_sync),
        CommitStyle::Transactional => _ = code.add("producer.beginTransaction();"),
        _ => {}
    }
    code.add(format!("{}for (var record : records) {{", if failure::needs_label(program) { "next: " } else { "" }));
    if failure::pauses(program) {
        code.add("if (isPaused(record)) continue;");
    }
    if program.has_workers {
        let task = if failure::is_shown(program) { "work" } else { "process" };
        code.main(Process, format!("pool.submit(() -> {task}(record));"));
    } else {
        Attempt { program, language: Language::Java, site: Site::PollLoop, call: &call(program) }.write(code);
    }
    if program.commit == CommitStyle::SyncEach {
        code.add(format!("var offsets = at({});", next_offset(program))).main(Commit, "consumer.commitSync(offsets);");
    }
    code.add("}");
    match program.commit {
        CommitStyle::Sync => code.main(Commit, commit_sync),
        CommitStyle::Async => code.add(match (program.off_by_one, program.retry_async) {
            (false, false) => "consumer.commitAsync();",
            (false, true) => "consumer.commitAsync(resendOnError);",
            (true, false) => "consumer.commitAsync(lastOffsets, null);",
            (true, true) => "consumer.commitAsync(lastOffsets, resendOnError);",
        }),
        CommitStyle::Transactional => {
            code.main(Commit, "producer.sendOffsetsToTransaction(…);").main(Write, "producer.commitTransaction();")
        }
        _ => code,
    };
}
