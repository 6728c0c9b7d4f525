//! The loop of a `KafkaShareConsumer`.

use super::failure::{self, Attempt, Language, Site};
use super::{Listing, java};
use offsetlab_sim::config::CommitStyle;
use offsetlab_sim::time::MILLISECOND;
use offsetlab_sim::view::LoopLine::{Close, Commit, Poll};
use offsetlab_sim::view::{Program, Sharing};

const COMMIT: &str = "consumer.commitSync();";

pub(super) fn write(code: &mut Listing, program: &Program, sharing: Sharing) {
    // Once the whole batch has been accepted, there is nothing left to say about a record.
    let answers = sharing.is_explicit && program.commit != CommitStyle::Before;
    if sharing.is_explicit {
        code.add("props.put(\"share.acknowledgement.mode\",").add("  \"explicit\");");
    }
    code.add("var consumer = new KafkaShareConsumer<>(props);");
    java::subscribe(code, program);
    code.add("").begin_core().add("while (running) {").main(Poll, "var records = consumer.poll(timeout);");
    if program.commit == CommitStyle::Before {
        if sharing.is_explicit {
            code.add("records.forEach(consumer::acknowledge);");
        }
        code.main(Commit, COMMIT);
    }

    code.add("for (var record : records) {");
    let may_fail = failure::is_shown(program);
    if answers && may_fail {
        code.add("var answer = ACCEPT;");
    }
    let call = if sharing.renews_every.is_some() { "work(record)" } else { "process(record)" };
    Attempt { program, language: Language::Java, site: Site::ShareLoop { answers }, call }.write(code);
    if answers {
        code.add(format!("consumer.acknowledge(record, {});", if may_fail { "answer" } else { "ACCEPT" }));
    }
    if program.commit == CommitStyle::SyncEach {
        code.main(Commit, COMMIT);
    }
    code.add("}");
    match program.commit {
        CommitStyle::Sync => code.main(Commit, COMMIT),
        CommitStyle::Async => code.add("consumer.commitAsync();"),
        _ => code,
    };
    code.add("}").main(Close, "consumer.close();");

    if let Some(every) = sharing.renews_every {
        code.add("").add("boolean work(record) {").add("var task = pool.submit(() -> process(record));");
        code.add(format!("while (!isDoneBeforeTick(task, {})) {{", every / MILLISECOND));
        if answers {
            code.add("for (var held : unfinished(records)) {").add("consumer.acknowledge(held, RENEW);");
            code.add("}").add(COMMIT);
        }
        code.add("consumer.poll(Duration.ZERO);").add("}").add("return task.get();").add("}");
    }
}
