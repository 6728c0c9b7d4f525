//! A consumer's settings as the few lines of code that would behave that way.

use offsetlab_sim::view::LoopLine::{self, Close, Commit, Nowhere, Poll, Process, Revoke};
use serde_json::Value;
use yew::prelude::*;
use yew_autoprops::autoprops;

type Lines = Vec<(LoopLine, String)>;

#[autoprops]
#[component]
pub fn PollLoop(settings: &Value, current: &LoopLine) -> Html {
    let lines = match settings["client"].as_str() {
        Some("java") => java(settings),
        Some("sarama") => sarama(settings),
        _ => librdkafka(settings),
    };
    html! {
        <pre class="listing" tabindex="0">
            for (role, line) in lines {
                <@{if role == *current && role != Nowhere { "mark" } else { "span" }} class="line">{line}</@>
            }
        </pre>
    }
}

/// The lines whose condition holds.
fn keep(lines: &[(bool, LoopLine, &str)]) -> Lines {
    lines.iter().filter(|line| line.0).map(|&(_, role, line)| (role, line.to_owned())).collect()
}

fn java(settings: &Value) -> Lines {
    let is = |style: &str| settings["commit"] == style;
    let next = if settings["off_by_one"] == true { "record.offset()" } else { "record.offset() + 1" };
    let offsets = if settings["off_by_one"] == true { "lastOffsets" } else { "" };
    let process =
        if settings["workers"] != 0 { "    pool.submit(() -> process(record));" } else { "    process(record);" };
    keep(&[
        (settings["commit_on_revoke"] == true, Revoke, "onPartitionsRevoked(p) { consumer.commitSync(); }"),
        (is("external"), Nowhere, "onPartitionsAssigned(p) { seekToStored(p); }"),
        (true, Nowhere, "while (running) {"),
        (true, Poll, "  var records = consumer.poll(timeout);"),
        (is("before"), Commit, &format!("  consumer.commitSync({offsets});")),
        (is("transactional"), Nowhere, "  producer.beginTransaction();"),
        (true, Nowhere, "  for (var record : records) {"),
        (!is("transactional") && !is("external"), Process, process),
        (is("transactional"), Process, "    producer.send(process(record));"),
        (is("external"), Process, &format!("    db.save(process(record), {next});")),
        (is("sync-each"), Commit, &format!("    consumer.commitSync(at({next}));")),
        (true, Nowhere, "  }"),
        (is("sync"), Commit, &format!("  consumer.commitSync({offsets});")),
        (
            is("async"),
            Commit,
            if settings["retry_async"] == true {
                "  consumer.commitAsync(resendOnError);"
            } else {
                "  consumer.commitAsync();"
            },
        ),
        (is("transactional"), Commit, "  producer.sendOffsetsToTransaction(…);"),
        (is("transactional"), Commit, "  producer.commitTransaction();"),
        (true, Nowhere, "}"),
        (true, Close, "consumer.close();"),
    ])
}

fn commits_by_hand(settings: &Value) -> bool {
    ["sync", "async", "sync-each"].iter().any(|style| settings["commit"] == *style)
}

fn process_in_go(settings: &Value) -> &'static str {
    match settings["commit"].as_str() {
        _ if settings["workers"] != 0 => "  jobs <- msg",
        Some("external") => "  db.Save(process(msg), msg.Offset+1)",
        Some("transactional") => "  inTransaction(process, msg)",
        _ => "  process(msg)",
    }
}

fn sarama(settings: &Value) -> Lines {
    let first = settings["commit"] == "before";
    keep(&[
        (true, Poll, "for msg := range claim.Messages() {"),
        (first, Commit, "  session.MarkMessage(msg, \"\"); session.Commit()"),
        (true, Process, process_in_go(settings)),
        (commits_by_hand(settings) || settings["commit"] == "auto", Nowhere, "  session.MarkMessage(msg, \"\")"),
        (commits_by_hand(settings), Commit, "  session.Commit()"),
        (true, Nowhere, "}"),
        (true, Revoke, "handler.Cleanup(session)"),
    ])
}

fn librdkafka(settings: &Value) -> Lines {
    keep(&[
        (true, Nowhere, "for running {"),
        (true, Poll, "  msg, _ := consumer.ReadMessage(timeout)"),
        (settings["commit"] == "before", Commit, "  consumer.CommitMessage(msg)"),
        (true, Process, process_in_go(settings)),
        (settings["config"]["enable.auto.offset.store"] == "false", Nowhere, "  consumer.StoreMessage(msg)"),
        (commits_by_hand(settings), Commit, "  consumer.CommitMessage(msg)"),
        (true, Nowhere, "}"),
        (true, Close, "consumer.Close()"),
    ])
}
