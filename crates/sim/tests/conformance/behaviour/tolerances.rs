//! How far the model may be from a recording, as the scenario states it in lines like `# tolerance: callback_ms = 500`.
//!
//! `# tolerance for sarama:` on a later line takes its place when that client plays the scenario.
//! They are comments so that the file stays an ordinary scenario.

use std::collections::BTreeMap;

/// The tolerance for when a callback or an exception comes. Any other is named by a path in the report.
pub const CALLBACK_MS: &str = "callback_ms";

/// The tolerance for how many polls a share consumer takes to get the same records.
pub const POLLS: &str = "polls";

pub struct Tolerances(BTreeMap<String, u64>);

impl Tolerances {
    pub fn stated_in(scenario: &str) -> Self {
        let parse = |line: &str| {
            let (field, amount) = line.split_once(" = ")?;
            Some((field.to_owned(), amount.parse().ok()?))
        };
        let lines = scenario.lines().filter_map(|line| line.strip_prefix("# tolerance: "));
        Self(lines.map(|line| parse(line).unwrap_or_else(|| panic!("not a tolerance: {line}"))).collect())
    }

    /// A field that the scenario does not name has to be equal.
    pub fn allow(&self, field: &str, real: u64, model: u64) -> bool {
        real.abs_diff(model) <= self.0.get(field).copied().unwrap_or(0)
    }

    pub fn report_fields(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str).filter(|field| ![CALLBACK_MS, POLLS].contains(field))
    }
}
