//! Reading the settings that have been checked.

use super::{Dialect, Properties};
use crate::protocol::IsolationLevel;
use crate::time::{FOREVER, MILLISECOND, Micros, parse_duration};

/// Reads checked properties, falling back on the client's defaults. One that the client lacks lies dormant.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a>(pub &'a Properties, pub Dialect);

impl<'a> Lookup<'a> {
    pub fn given(self, name: &str) -> Option<&'a str> {
        debug_assert!(self.1.scope.key(name).is_some(), "{name} is not a modelled key");
        self.0.get(name).filter(|_| self.1.heeds(name)).map(String::as_str)
    }

    pub fn is_set(self, name: &str) -> bool {
        self.given(name).is_some()
    }

    pub fn text(self, name: &str) -> &'a str {
        self.given(name).unwrap_or_else(|| self.1.default(name))
    }

    pub fn flag(self, name: &str) -> bool {
        self.text(name) == "true"
    }

    pub fn isolation(self, name: &str) -> IsolationLevel {
        if self.text(name) == "read_committed" {
            IsolationLevel::ReadCommitted
        } else {
            IsolationLevel::ReadUncommitted
        }
    }

    /// Negative means unlimited.
    pub fn number(self, name: &str) -> u64 {
        self.text(name).parse().unwrap_or(u64::MAX)
    }

    pub fn time(self, name: &str, unit: Micros) -> Micros {
        self.number(name).saturating_mul(unit).min(FOREVER)
    }

    pub fn millis(self, name: &str) -> Micros {
        // librdkafka lingers for fractions of a millisecond.
        parse_duration(&format!("{}ms", self.text(name))).unwrap_or(FOREVER)
    }

    /// For something that repeats, where no wait at all would stop the clock.
    pub fn period(self, name: &str) -> Micros {
        self.millis(name).max(MILLISECOND)
    }

    /// For a timer that 0 turns off, except in Java, where it then never waits.
    pub fn period_or_never(self, name: &str) -> Micros {
        if self.millis(name) == 0 && !self.1.client.is_java() { FOREVER } else { self.period(name) }
    }
}
