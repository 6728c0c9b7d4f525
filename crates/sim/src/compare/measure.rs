//! The rows of the table: each figure's median and spread over the seeds, and which variant clearly wins it.

use super::{Column, Comparison, Outcome};
use crate::message::{Arg, Catalogue, Message};
use crate::msg;
use crate::time::MILLISECOND;
use serde_json::{Map, Value, json};
use strum::VariantArray;

/// With fewer runs of each, two equal variants' spreads are apart too often.
const ENOUGH_SEEDS: usize = 3;
/// Spreads are apart when the higher begins more than this many hundredths above the lower, which rounding
/// then cannot hide.
const GAP: u128 = 10;

/// Lower is better in each.
#[derive(Clone, Copy, Debug, PartialEq, VariantArray)]
pub enum Measure {
    P99,
    P50,
    Mean,
    Max,
    Late,
    OutOfOrder,
    Recovery,
    Paused,
    PeakLag,
    FinalLag,
    Moved,
    Revoked,
    Rebalances,
    Balance,
    Duplicates,
    Lost,
    Skipped,
    DeadLettered,
}

/// A count, or a time in microseconds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Figure {
    Of(u64),
    /// The group did not recover, or finished no record. It is worse than any number.
    Absent,
}

impl Figure {
    pub fn number(self) -> Option<u64> {
        if let Self::Of(number) = self { Some(number) } else { None }
    }

    pub(super) fn is_clearly_below(self, other: Self) -> bool {
        match (self, other) {
            (Self::Of(low), Self::Of(high)) => u128::from(low) * (100 + GAP) < u128::from(high) * 100,
            _ => self < other,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub least: Figure,
    /// The lower one of an even number, so that it is always some run's figure.
    pub median: Figure,
    pub most: Figure,
}

impl Measure {
    /// Its field in JSON, and the key of its label.
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::P99 => ("latency_p99_ms", "compare.latency_tail"),
            Self::P50 => ("latency_p50_ms", "compare.latency_median"),
            Self::Mean => ("latency_mean_ms", "compare.latency_mean"),
            Self::Max => ("latency_max_ms", "compare.latency_max"),
            Self::Late => ("late", "compare.late"),
            Self::OutOfOrder => ("out_of_order", "compare.out_of_order"),
            Self::Recovery => ("recovery_ms", "compare.recovery"),
            Self::Paused => ("paused_ms", "compare.paused"),
            Self::PeakLag => ("peak_lag", "compare.peak_lag"),
            Self::FinalLag => ("final_lag", "compare.final_lag"),
            Self::Moved => ("partitions_moved", "compare.moved"),
            Self::Revoked => ("partitions_revoked", "compare.revoked"),
            Self::Rebalances => ("rebalances", "compare.rebalances"),
            Self::Balance => ("balance", "compare.balance"),
            Self::Duplicates => ("duplicates", "compare.duplicates"),
            Self::Lost => ("lost", "compare.lost"),
            Self::Skipped => ("skipped", "compare.skipped"),
            Self::DeadLettered => ("dead_lettered", "compare.dead_lettered"),
        }
    }

    pub fn label(self) -> Message {
        msg!(self.names().1)
    }

    fn is_latency(self) -> bool {
        matches!(self, Self::P99 | Self::P50 | Self::Mean | Self::Max)
    }

    fn is_time(self) -> bool {
        self.is_latency() || matches!(self, Self::Recovery | Self::Paused)
    }

    pub fn of(self, outcome: &Outcome) -> Figure {
        let number = match self {
            Self::P99 => outcome.latency.map(|latency| latency.p99),
            Self::P50 => outcome.latency.map(|latency| latency.p50),
            Self::Mean => outcome.latency.map(|latency| latency.mean),
            Self::Max => outcome.latency.map(|latency| latency.max),
            Self::Late => outcome.late,
            Self::OutOfOrder => Some(outcome.out_of_order),
            Self::Recovery => outcome.recovery_ms.map(|time| time * MILLISECOND),
            Self::Paused => Some(outcome.paused_ms.saturating_mul(MILLISECOND)),
            Self::PeakLag => Some(outcome.peak_lag),
            Self::FinalLag => Some(outcome.final_lag),
            Self::Moved => Some(outcome.partitions_moved),
            Self::Revoked => Some(outcome.partitions_revoked),
            Self::Rebalances => Some(outcome.rebalances),
            // Partitions are whole, so a gap of one is as even as they get.
            Self::Balance => Some((outcome.balance[1] - outcome.balance[0]).saturating_sub(1)),
            Self::Duplicates => Some(outcome.duplicates),
            Self::Lost => Some(outcome.lost),
            Self::Skipped => Some(outcome.skipped),
            Self::DeadLettered => Some(outcome.dead_lettered),
        };
        number.map_or(Figure::Absent, Figure::Of)
    }

    pub fn show(self, figure: Figure) -> Message {
        match figure {
            Figure::Of(time) if self.is_time() => {
                let unit = if time < 100 * MILLISECOND { 1 } else { MILLISECOND };
                msg!("format.value", value = Arg::Duration(time.saturating_add(unit / 2) / unit * unit))
            }
            Figure::Of(count) => msg!("format.value", value = count),
            Figure::Absent if self == Self::Recovery => msg!("compare.not_recovered"),
            Figure::Absent => msg!("format.value", value = "–"),
        }
    }

    fn to_json(self, figure: Figure) -> Value {
        match figure {
            Figure::Of(time) if self.is_latency() => (time as f64 / MILLISECOND as f64).into(),
            Figure::Of(time) if self.is_time() => (time / MILLISECOND).into(),
            Figure::Of(count) => count.into(),
            Figure::Absent if self == Self::Late => 0.into(),
            Figure::Absent => Value::Null,
        }
    }
}

impl Column {
    /// None before its first run is in.
    pub fn spread(&self, measure: Measure) -> Option<Spread> {
        let mut figures: Vec<Figure> = self.outcomes().map(|outcome| measure.of(outcome)).collect();
        figures.sort();
        Some(Spread { least: *figures.first()?, median: figures[(figures.len() - 1) / 2], most: *figures.last()? })
    }

    /// The median run's fewest and most partitions for a member, and those of all runs.
    fn balance(&self) -> Option<[[u64; 2]; 2]> {
        let mut all: Vec<[u64; 2]> = self.outcomes().map(|outcome| outcome.balance).collect();
        all.sort_by_key(|[fewest, most]| (most - fewest, *most));
        let widest = [all.iter().map(|loads| loads[0]).min()?, all.iter().map(|loads| loads[1]).max()?];
        Some([all[(all.len() - 1) / 2], widest])
    }

    /// The median in words, and the spread unless every run reads the same.
    pub fn cell(&self, measure: Measure, words: &Catalogue) -> Option<(String, Option<String>)> {
        let range = |least: String, most: String| match least.rsplit_once('\u{a0}') {
            _ if least == most => least,
            Some((number, unit)) if measure.is_time() && most.rsplit('\u{a0}').next() == Some(unit) => {
                format!("{number}–{most}")
            }
            _ if measure.is_time() => format!("{least} – {most}"),
            _ => format!("{least}–{most}"),
        };
        let [median, spread] = if measure == Measure::Balance {
            self.balance()?.map(|[fewest, most]| range(words.count(fewest), words.count(most)))
        } else {
            let Spread { least, median, most } = self.spread(measure)?;
            let [least, median, most] = [least, median, most].map(|figure| words.text(&measure.show(figure)));
            [median, range(least, most)]
        };
        let spread = (spread != median).then_some(spread);
        Some((median, spread))
    }

    pub fn is_mostly_unrecovered(&self) -> bool {
        self.spread(Measure::Recovery).is_some_and(|spread| spread.median == Figure::Absent)
    }

    pub(super) fn unrecovered_runs(&self) -> usize {
        self.outcomes().filter(|outcome| outcome.recovery_ms.is_none()).count()
    }

    /// The worst that it may have done. Records that are still waiting are in no latency, and could be any.
    fn worst(&self, measure: Measure) -> Option<Figure> {
        let is_partial = (measure.is_latency() || measure == Measure::Late) && self.unrecovered_runs() > 0;
        self.spread(measure).map(|spread| if is_partial { Figure::Absent } else { spread.most })
    }
}

impl Comparison {
    /// The worst that a column may have done beside the others, which may have taken their time over records that this one archived.
    pub(super) fn worst(&self, column: &Column, measure: Measure) -> Option<Figure> {
        let is_speed = measure.is_latency() || matches!(measure, Measure::Late | Measure::Recovery);
        column.worst(measure).map(|worst| if is_speed && self.gives_up_more(column) { Figure::Absent } else { worst })
    }

    /// The rows of its table.
    pub fn measures(&self) -> impl Iterator<Item = Measure> {
        let mut rows = Vec::from_iter(Measure::VARIANTS.iter().copied().filter(|&measure| self.shows(measure)));
        if self.backlog().is_some() {
            rows.sort_by_key(|&measure| (measure != Measure::FinalLag, measure != Measure::PeakLag));
        }
        rows.into_iter()
    }

    /// Whether it rests on the age of a backlog, which no scenario gives.
    fn is_unknown(&self, measure: Measure) -> bool {
        (measure.is_latency() || measure == Measure::Late) && self.backlog().is_some()
    }

    /// There is no latency without traffic, and nothing is late without an `slo`.
    pub fn shows(&self, measure: Measure) -> bool {
        let mut outcomes = self.runnable().flat_map(Column::outcomes).peekable();
        match measure {
            Measure::Revoked | Measure::Mean | Measure::Max => false,
            _ if self.is_unknown(measure) => false,
            Measure::Skipped => outcomes.any(|outcome| outcome.skipped > 0),
            Measure::Late => outcomes.any(|outcome| outcome.late.is_some()),
            Measure::OutOfOrder => outcomes.any(|outcome| outcome.out_of_order > 0),
            // A consumer group gives a record up only when its application says so.
            Measure::DeadLettered => outcomes.any(|outcome| outcome.dead_lettered > 0) && self.has_share_group(),
            _ if measure.is_latency() => outcomes.peek().is_none() || outcomes.any(|outcome| outcome.latency.is_some()),
            _ => true,
        }
    }

    /// Whether there are enough runs to tell a difference from luck.
    pub(super) fn can_judge(&self) -> bool {
        self.is_complete() && self.question.seeds >= ENOUGH_SEEDS && self.runnable().count() > 1
    }

    /// Late records are counted against each variant's own `slo`, so they compare only if all have one.
    pub(super) fn is_judged(&self, measure: Measure) -> bool {
        let has_slo = |outcome: &Outcome| outcome.late.is_some();
        self.can_judge()
            && !self.is_unknown(measure)
            && (measure != Measure::Late || self.runnable().flat_map(Column::outcomes).all(has_slo))
    }

    /// Whether each of the column's runs did clearly better than every run of every other.
    pub fn is_best(&self, column: &Column, measure: Measure) -> bool {
        let others = self.runnable().filter(|other| !std::ptr::eq(*other, column));
        let runner_up = others.filter_map(|other| Some(other.spread(measure)?.least)).min();
        self.is_judged(measure)
            && self.worst(column, measure).zip(runner_up).is_some_and(|(a, b)| a.is_clearly_below(b))
    }

    /// A row for each variant that has run.
    pub fn to_json(&self) -> Value {
        let row = |column: &Column| {
            let mut row = json!({ "value": column.variant.name });
            let mut spreads = Map::new();
            let mut best = Vec::new();
            for &measure in Measure::VARIANTS {
                let field = measure.names().0;
                let Spread { least, median, most } = column.spread(measure)?;
                let [median, spread] = match measure {
                    Measure::Balance => column.balance()?.map(Value::from),
                    _ => [measure.to_json(median), [least, most].map(|end| measure.to_json(end)).into()],
                };
                row[field] = median;
                spreads.insert(field.into(), spread);
                best.extend(self.is_best(column, measure).then_some(field));
            }
            row["spread"] = spreads.into();
            row["best"] = best.into();
            Some(row)
        };
        self.runnable().filter_map(row).collect()
    }
}
