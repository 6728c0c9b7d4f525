//! A Spring Kafka listener, its error handler, and the loop that its container runs.

use super::{Listing, Thread, java, listed, names, quoted};
use offsetlab_sim::config::{CommitStyle, OnError};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::time::MILLISECOND;
use offsetlab_sim::view::LoopLine::{BackOff, Close, Commit, Poll, Process, Revoke, Write};
use offsetlab_sim::view::{Program, Reads};

pub(super) fn write(code: &mut Listing, program: &Program, words: &Catalogue) {
    configure(code, program);
    handle_errors(code, program);
    code.add("").begin_core();
    listener(code, program);
    code.add("").add(format!("// {}", say!(words, "listing.container")));
    container(code, program);
    if program.commit_on_revoke {
        code.add("").add("void onPartitionsRevokedBeforeCommit(…) {").main(Revoke, "consumer.commitSync();").add("}");
    }
    if program.commit == CommitStyle::External {
        code.add("").add("void onPartitionsAssigned(partitions, seeker) {");
        code.add("seekToStored(partitions, seeker);").add("}");
    }
}

fn configure(code: &mut Listing, program: &Program) {
    code.add(match program.commit {
        CommitStyle::Auto => "props.put(\"enable.auto.commit\", true);",
        CommitStyle::Sync => "containerProps.setAckMode(AckMode.BATCH);",
        CommitStyle::SyncEach => "containerProps.setAckMode(AckMode.RECORD);",
        CommitStyle::Async => "containerProps.setSyncCommits(false);",
        CommitStyle::Transactional => "containerProps.setKafkaAwareTransactionManager(tm);",
        CommitStyle::Before | CommitStyle::External | CommitStyle::Never => {
            "containerProps.setAckMode(AckMode.MANUAL);"
        }
    });
}

fn handle_errors(code: &mut Listing, program: &Program) {
    let back_off = match program.tries {
        None => "new FixedBackOff(1000, UNLIMITED_ATTEMPTS)".into(),
        Some(tries) if tries.multiplier > 1.0 => {
            code.add(format!(
                "var backOff = new ExponentialBackOff({}, {});",
                tries.backoff / MILLISECOND,
                tries.multiplier
            ));
            code.add(format!("backOff.setMaxAttempts({});", tries.attempts - 1));
            "backOff".into()
        }
        Some(tries) => format!("new FixedBackOff({}, {})", tries.backoff / MILLISECOND, tries.attempts - 1),
    };
    let pauses = program.tries.is_none_or(|tries| tries.pauses);
    let recoverer = match program.on_error {
        OnError::DeadLetter => Some("new DeadLetterPublishingRecoverer(kafka, toDlq)"),
        OnError::Retry if program.tries.is_some() => Some("retryEverySecond"),
        OnError::Retry | OnError::Skip => pauses.then_some("null"),
    };
    code.add("var errorHandler = new DefaultErrorHandler(");
    if let Some(recoverer) = recoverer {
        code.add(format!("  {recoverer},"));
    }
    if pauses {
        code.add(format!("  {back_off},")).add("  pauseOnlyThatPartition);");
    } else {
        code.add(format!("  {back_off});"));
    }
    code.add("factory.setCommonErrorHandler(errorHandler);");
}

fn listener(code: &mut Listing, program: &Program) {
    match &program.reads {
        Reads::Topics(topics) if topics.len() == 1 => code.add(format!("@KafkaListener(topics = {})", names(topics))),
        Reads::Topics(topics) => code.add(format!("@KafkaListener(topics = {{{}}})", names(topics))),
        Reads::Pattern(pattern) => code.add(format!("@KafkaListener(topicPattern = {})", quoted(pattern))),
        Reads::Partitions(places) => {
            code.add("@KafkaListener(topicPartitions = {");
            for (topic, numbers) in places {
                code.add(format!("@TopicPartition(topic = {},", quoted(topic)));
                code.add(format!("  partitions = \"{}\"),", listed(numbers)));
            }
            code.add("})")
        }
    };
    if program.commit == CommitStyle::Before {
        code.add("void listen(record, consumer) {").main(Commit, "consumer.commitSync();");
    } else {
        code.add("void listen(record) {");
    }
    let call = if program.has_workers { "pool.submit(() -> process(record))".into() } else { java::call(program) };
    code.main(Process, format!("{call};")).add("}");
}

fn container(code: &mut Listing, program: &Program) {
    let is_transactional = program.commit == CommitStyle::Transactional;
    let done = if program.off_by_one { "lastOffsets" } else { "processed" };
    code.add("while (isRunning()) {").main(Poll, "var records = consumer.poll(timeout);");
    if is_transactional {
        code.add("producer.beginTransaction();");
    }
    code.add("for (var record : records) {").add("try {");
    code.add(if program.commit == CommitStyle::Before { "listen(record, consumer);" } else { "listen(record);" });
    if program.commit == CommitStyle::SyncEach {
        code.main(Commit, format!("consumer.commitSync({done});"));
    }
    code.add("} catch (RuntimeException e) {").main(BackOff, "errorHandler.handleRemaining(…);");
    if !is_transactional {
        code.stop(Thread::Main, Write);
    }
    code.add("break;").add("}").add("}");
    match program.commit {
        CommitStyle::Sync => code.main(Commit, format!("consumer.commitSync({done});")),
        CommitStyle::Async => code.add(format!("consumer.commitAsync({done}, callback);")),
        CommitStyle::Transactional => {
            code.main(Commit, "producer.sendOffsetsToTransaction(…);").main(Write, "producer.commitTransaction();")
        }
        _ => code,
    };
    code.add("}").main(Close, "consumer.close();");
}
