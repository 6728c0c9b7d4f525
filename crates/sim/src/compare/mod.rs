//! One run replayed with a single setting varied, on identical traffic.

mod vary;

use crate::message::{Arg, Message};
use crate::time::{MILLISECOND, MINUTE, Micros, parse_duration};
use crate::view::GroupState;
use crate::{Run, Scenario, msg};
use serde::Serialize;
use serde_json::Value;
pub use vary::{settings_for, vary};

pub use crate::scenario::presentation::ASSIGNORS;

/// What can be varied by name, and the values tried unless others are given.
pub const DIMENSIONS: [(&str, &[&str]); 6] = [
    ("assignor", &ASSIGNORS),
    ("commit", &["auto", "sync", "async", "sync-each", "before"]),
    ("static", &["false", "true"]),
    ("session.timeout.ms", &["6000", "10000", "45000"]),
    ("consumers", &["1", "2", "3", "6", "12"]),
    ("client", &["java", "sarama", "librdkafka"]),
];
pub const MOST_COLUMNS: usize = 8;

/// One column of the table.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Outcome {
    pub value: String,
    pub partitions_moved: u64,
    pub partitions_revoked: u64,
    pub rebalances: u64,
    /// The fewest and the most partitions that a member ends with.
    pub balance: [u64; 2],
    pub paused_ms: u64,
    pub peak_lag: u64,
    pub final_lag: u64,
    /// The longest time from a partition losing its reader until all have one and the backlog is back where it
    /// was. None if the run ends before that.
    pub recovery_ms: Option<u64>,
    pub duplicates: u64,
    pub lost: u64,
    pub skipped: u64,
}

impl Outcome {
    pub fn measure(run: &Run, group: &str, value: &str) -> Option<Self> {
        let id = run.group_named(group)?;
        let (totals, group) = (run.world.group_totals(id), &run.world.groups[id]);
        let loads = || group.described().members().values().map(|member| member.assigned().len() as u64);
        let samples = || run.history.samples.iter().filter_map(|groups| groups.get(id));
        // A record a partition may be in hand at any moment.
        let slack = run.world.tracked(id).count() as u64;
        let (mut longest, mut upset, mut calm_backlog) = (0, 0, 0);
        for sample in samples().skip_while(|sample| sample.unread > 0) {
            if sample.unread > 0 || (upset > 0 && sample.backlog > calm_backlog + slack) {
                upset += run.history.period;
                longest = upset.max(longest);
            } else {
                (upset, calm_backlog) = (0, sample.backlog);
            }
        }
        Some(Self {
            value: value.into(),
            partitions_moved: totals.partitions_moved,
            partitions_revoked: totals.partitions_revoked,
            rebalances: totals.rebalances,
            balance: [loads().min().unwrap_or(0), loads().max().unwrap_or(0)],
            paused_ms: totals.paused_ms,
            peak_lag: samples().map(|sample| sample.lag).max().unwrap_or(0),
            final_lag: totals.lag,
            recovery_ms: (upset == 0).then_some(longest / 1000),
            duplicates: totals.duplicates,
            lost: totals.lost,
            skipped: totals.skipped,
        })
    }
}

/// One column being run. Its rebalances count from when the group has first formed, because the protocols differ in
/// how they start an empty group, and that would drown out what they do to a running one.
pub struct Trial {
    pub run: Run,
    group: String,
    value: String,
    end: Micros,
    /// The figures at the moment that the group had formed, or was first acted on.
    formed: Option<Outcome>,
    first_action: Micros,
}

impl Trial {
    const LOOK_EVERY: Micros = 100 * MILLISECOND;
    const FORMS_WITHIN: Micros = 10 * MINUTE;

    pub fn new(variant: Scenario, group: &str, value: &str, end: Micros) -> Self {
        let entries = variant.document()["timeline"].as_array().into_iter().flatten();
        let is_ours = |entry: &&Value| entry.as_object().into_iter().flatten().any(|(_, body)| body["group"] == group);
        let times = entries.filter(is_ours).filter_map(|entry| parse_duration(entry["at"].as_str()?));
        let first_action = times.min().unwrap_or(Micros::MAX);
        let formed = (first_action == 0).then(Outcome::default);
        Self { run: Run::lean(variant), group: group.into(), value: value.into(), end, formed, first_action }
    }

    /// Does a bounded share of the run, and says whether it is over.
    pub fn work(&mut self, budget: u64) -> bool {
        if self.formed.is_some() || self.run.now() >= self.end.min(Self::FORMS_WITHIN) {
            return self.run.work_towards(self.end, budget);
        }
        let look_at = (self.run.now() + 1).next_multiple_of(Self::LOOK_EVERY).min(self.first_action - 1).min(self.end);
        if self.run.work_towards(look_at, budget) && (look_at + 1 == self.first_action || self.is_settled()) {
            self.formed = Some(Outcome::measure(&self.run, &self.group, "").unwrap_or_default());
        }
        false
    }

    fn is_settled(&self) -> bool {
        self.run.group_named(&self.group).is_some_and(|id| {
            let latest = self.run.history.samples.last().and_then(|groups| groups.get(id));
            self.run.world.groups[id].described().state() == GroupState::Stable
                && latest.is_some_and(|sample| sample.unread == 0)
        })
    }

    pub fn outcome(&self) -> Option<Outcome> {
        let (mut outcome, formed) = (Outcome::measure(&self.run, &self.group, &self.value)?, self.formed.clone());
        let formed = formed.unwrap_or_default();
        outcome.partitions_moved = outcome.partitions_moved.saturating_sub(formed.partitions_moved);
        outcome.partitions_revoked = outcome.partitions_revoked.saturating_sub(formed.partitions_revoked);
        outcome.rebalances = outcome.rebalances.saturating_sub(formed.rebalances);
        outcome.paused_ms = outcome.paused_ms.saturating_sub(formed.paused_ms);
        Some(outcome)
    }
}

/// A row of the table. Lower is better.
pub struct Measure {
    pub label: &'static str,
    /// The message that says which column did best and worst, and what drives it.
    finding: &'static str,
    pub score: fn(&Outcome) -> u64,
    pub show: fn(&Outcome) -> Message,
}

fn shown(value: Arg) -> Message {
    msg!("format.value", value = value)
}

fn millis(ms: u64) -> Message {
    shown(Arg::Duration(ms * 1000 as Micros))
}

macro_rules! counted {
    ($label:expr, $finding:expr, $field:ident) => {
        Measure { label: $label, finding: $finding, score: |o| o.$field, show: |o| shown(o.$field.into()) }
    };
}

pub const MEASURES: [Measure; 10] = [
    counted!("compare.moved", "compare.why_moved", partitions_moved),
    counted!("compare.rebalances", "", rebalances),
    Measure {
        label: "compare.balance",
        finding: "compare.why_balance",
        score: |o| o.balance[1] - o.balance[0],
        show: |o| {
            shown(if o.balance[0] == o.balance[1] {
                o.balance[0].into()
            } else {
                format!("{}–{}", o.balance[0], o.balance[1]).into()
            })
        },
    },
    Measure {
        label: "compare.paused",
        finding: "compare.why_paused",
        score: |o| o.paused_ms.div_ceil(100),
        show: |o| millis(o.paused_ms),
    },
    counted!("compare.peak_lag", "", peak_lag),
    counted!("compare.final_lag", "compare.why_lag", final_lag),
    Measure {
        label: "compare.recovery",
        finding: "",
        score: |o| o.recovery_ms.unwrap_or(u64::MAX),
        show: |o| o.recovery_ms.map_or(msg!("compare.never"), millis),
    },
    counted!("compare.duplicates", "compare.why_duplicates", duplicates),
    counted!("compare.lost", "compare.why_lost", lost),
    counted!("compare.skipped", "compare.why_skipped", skipped),
];

/// Where the columns differ by more than a tenth: a headline from the figures, and what drives that figure.
pub fn findings(outcomes: &[Outcome], setting: &str) -> Vec<Message> {
    let finding = |measure: &Measure| {
        let (best, worst) =
            (outcomes.iter().min_by_key(|o| (measure.score)(o))?, outcomes.iter().max_by_key(|o| (measure.score)(o))?);
        let (low, high) = ((measure.score)(best), (measure.score)(worst));
        let named = |score| {
            outcomes.iter().filter(|o| (measure.score)(o) == score).map(|o| o.value.clone()).collect::<Vec<_>>()
        };
        // A small lag is chance, unless what varies is the offset that gets committed.
        let is_noise =
            measure.finding == "compare.why_lag" && high < 100 && !["commit", "off_by_one"].contains(&setting);
        let key = match measure.finding {
            "compare.why_paused" if setting != "assignor" => "compare.why_paused_otherwise",
            "compare.why_moved" if setting != "assignor" => "compare.why_moved_otherwise",
            key => key,
        };
        (!key.is_empty() && (high - low) * 10 > high && !is_noise).then(|| {
            msg!(key, best = named(low), low = (measure.show)(best), worst = named(high), high = (measure.show)(worst))
        })
    };
    let found: Vec<Message> = MEASURES.iter().filter_map(finding).collect();
    if found.is_empty() { vec![msg!("compare.alike")] } else { found }
}
