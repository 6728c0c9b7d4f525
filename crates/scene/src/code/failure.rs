//! Processing one record, with its retries and what follows the last of them.

use super::{Listing, Thread};
use offsetlab_sim::config::{CommitStyle, OnError};
use offsetlab_sim::time::{MILLISECOND, Micros, SECOND};
use offsetlab_sim::view::{LoopLine, Program, Tries};

/// How long an application that counts no more tries waits before the next.
const STEADY_WAIT: Micros = SECOND;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    Java,
    Go,
}

/// Where the record is processed, which decides how it can wait.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Site {
    /// It has to go on polling, and so waits for long only by pausing the partition.
    PollLoop,
    /// It never waits for a record beyond its tries. If it `answers` for each, it can give one back.
    ShareLoop {
        answers: bool,
    },
    Worker,
    /// A sarama goroutine, whose sleep ends with its session if it `watches` that.
    Claim {
        watches: bool,
    },
}

pub(super) struct Attempt<'a> {
    pub program: &'a Program,
    pub language: Language,
    pub site: Site,
    /// The expression that does the work.
    pub call: &'a str,
}

/// Code for a failure would only be in the way while nothing is said about one, and none can happen.
pub(super) fn is_shown(program: &Program) -> bool {
    program.meets_failures || program.tries.is_some() || program.on_error != OnError::Retry
}

/// Whether the poll loop pauses partitions for their failed records.
pub(super) fn pauses(program: &Program) -> bool {
    let is_wanted = program.on_error == OnError::Retry || program.tries.is_some_and(|tries| tries.pauses);
    is_shown(program) && is_wanted && !program.has_workers
}

/// Whether it leaves the loop of its tries for the next record, which takes a label.
pub(super) fn needs_label(program: &Program) -> bool {
    pauses(program) && program.tries.is_some_and(|tries| !tries.pauses)
}

impl Language {
    fn pick<T>(self, java: T, go: T) -> T {
        if self == Self::Java { java } else { go }
    }

    fn statement(self, text: &str) -> String {
        format!("{text}{}", self.pick(";", ""))
    }

    fn when(self, condition: &str) -> String {
        self.pick(format!("if ({condition}) {{"), format!("if {condition} {{"))
    }

    fn duration(self, time: Micros) -> String {
        match self {
            Self::Java => (time / MILLISECOND).to_string(),
            Self::Go if time == 0 => "0".into(),
            Self::Go if time == SECOND => "time.Second".into(),
            Self::Go if time.is_multiple_of(SECOND) => format!("{}*time.Second", time / SECOND),
            Self::Go if time.is_multiple_of(MILLISECOND) => format!("{}*time.Millisecond", time / MILLISECOND),
            Self::Go => format!("{time}*time.Microsecond"),
        }
    }
}

impl Attempt<'_> {
    pub fn write(&self, code: &mut Listing) {
        let program = self.program;
        let language = self.language;
        let sleeps = self.sleeps();
        match program.tries {
            _ if !is_shown(program) => self.at(code, LoopLine::Process, &language.statement(self.call)),
            Some(tries) if sleeps || !tries.pauses => self.counting_loop(code, tries),
            None if sleeps && program.on_error == OnError::Retry => {
                let fails = self.fails();
                self.at(
                    code,
                    LoopLine::Process,
                    &language.pick(format!("while ({fails}) {{"), format!("for {fails} {{")),
                );
                self.sleep(code, &language.duration(STEADY_WAIT));
                code.add("}");
            }
            tries => {
                self.at(code, LoopLine::Process, &language.when(&self.fails()));
                if let Some(tries) = tries {
                    code.add(language.pick("int n = countFailure(record);", "n := countFailure(msg)"));
                    code.add(language.when(&format!("n < {}", tries.attempts)));
                    self.retry_later(code, &self.wait(tries));
                    code.add("}");
                }
                self.give_up(code);
                code.add("}");
            }
        }
    }

    /// Whether it can sleep for as long as a record goes on failing.
    fn sleeps(&self) -> bool {
        matches!(self.site, Site::Worker | Site::Claim { .. })
    }

    fn counting_loop(&self, code: &mut Listing, tries: Tries) {
        let language = self.language;
        let fails = self.fails();
        let head = language.pick(format!("for (int n = 1; {fails}; n++) {{"), format!("for n := 1; {fails}; n++ {{"));
        self.at(code, LoopLine::Process, &head);
        let mut wait = self.wait(tries);
        if self.sleeps() && self.program.on_error == OnError::Retry {
            code.add(language.pick(format!("long wait = {wait};"), format!("wait := {wait}")));
            code.add(language.when(&format!("n >= {}", tries.attempts)));
            code.add(language.statement(&format!("wait = {}", language.duration(STEADY_WAIT))));
            wait = "wait".into();
        } else {
            code.add(language.when(&format!("n == {}", tries.attempts)));
            self.give_up(code);
            if self.program.on_error != OnError::Retry || self.site != Site::PollLoop {
                code.add(language.statement("break"));
            }
        }
        code.add("}");
        self.sleep(code, &wait);
        code.add("}");
    }

    /// A worker's place is not known, so it has no stops.
    fn at(&self, code: &mut Listing, doing: LoopLine, line: &str) {
        match self.site {
            Site::PollLoop | Site::ShareLoop { .. } => code.main(doing, line),
            Site::Claim { .. } => code.add(line).stop(Thread::Claim, doing),
            Site::Worker => code.add(line),
        };
    }

    fn record(&self) -> &'static str {
        self.language.pick("record", "msg")
    }

    fn fails(&self) -> String {
        self.language.pick(format!("!{}", self.call), format!("{} != nil", self.call))
    }

    fn wait(&self, tries: Tries) -> String {
        let first = self.language.duration(tries.backoff);
        if tries.multiplier > 1.0 { format!("grow({first}, {}, n)", tries.multiplier) } else { first }
    }

    fn sleep(&self, code: &mut Listing, wait: &str) {
        if self.site == (Site::Claim { watches: true }) {
            code.add("select {").stop(Thread::Claim, LoopLine::BackOff).add(format!("case <-time.After({wait}):"));
            code.add("case <-session.Context().Done():").add("return nil").add("}");
        } else {
            let line = self.language.pick(format!("Thread.sleep({wait});"), format!("time.Sleep({wait})"));
            self.at(code, LoopLine::BackOff, &line);
        }
    }

    fn retry_later(&self, code: &mut Listing, wait: &str) {
        code.add(self.language.statement(&format!("retryLater({}, {wait})", self.record())));
        code.add(self.language.statement(if needs_label(self.program) { "continue next" } else { "continue" }));
    }

    fn give_up(&self, code: &mut Listing) {
        let say = |function| self.language.statement(&format!("{function}({})", self.record()));
        match self.program.on_error {
            OnError::Retry if self.site == (Site::ShareLoop { answers: true }) => _ = code.add("answer = RELEASE;"),
            OnError::DeadLetter if self.site == (Site::ShareLoop { answers: true }) => _ = code.add("answer = REJECT;"),
            _ if matches!(self.site, Site::ShareLoop { .. }) => _ = code.add(say("logSkipped")),
            OnError::Retry => self.retry_later(code, &self.language.duration(STEADY_WAIT)),
            OnError::Skip => _ = code.add(say("logSkipped")),
            // In a transaction it is waited for with the rest.
            OnError::DeadLetter if self.program.commit == CommitStyle::Transactional => _ = code.add(say("sendToDlq")),
            OnError::DeadLetter => self.at(code, LoopLine::Write, &say("sendToDlq")),
        }
    }
}
