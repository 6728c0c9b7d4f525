//! kafka_exporter's metrics, in Prometheus's text format.

use super::clean::Line;
use crate::facts::{Clock, Facts, Offsets, Snapshot};
use crate::ids::{Place, is_plain_name, is_topic_name};
use offsetlab_sim::msg;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Metric {
    Committed,
    Lag,
    Members,
    Start,
    End,
}

const METRICS: [(&str, Metric); 5] = [
    ("kafka_consumergroup_current_offset", Metric::Committed),
    ("kafka_consumergroup_lag", Metric::Lag),
    ("kafka_consumergroup_members", Metric::Members),
    ("kafka_topic_partition_oldest_offset", Metric::Start),
    ("kafka_topic_partition_current_offset", Metric::End),
];
/// How the names of the other metrics in a scrape begin.
const NEIGHBOURS: [&str; 6] = ["kafka_", "go_", "process_", "promhttp_", "scrape_", "up{"];

/// One scrape, as far as it has been read.
#[derive(Default)]
pub(super) struct Scrape {
    clock: Option<Clock>,
    /// The time last seen outside the metrics.
    next_clock: Option<Clock>,
    first_line: usize,
    /// With all their labels. One that comes again begins the next scrape.
    series: BTreeSet<String>,
    metrics: BTreeSet<Metric>,
    /// By group and partition, either of which a metric may lack.
    values: BTreeMap<(String, Option<Place>, Metric), i64>,
    /// The groups that have two values for one thing, as from two clusters.
    ambiguous: BTreeSet<String>,
}

impl Scrape {
    /// Returns how many lines it has read.
    pub fn read(&mut self, lines: &[Line], facts: &mut Facts) -> Option<usize> {
        let text = lines[0].text.trim();
        let line = lines[0].number;
        let metric = text.split_once('{').and_then(|(name, _)| METRICS.iter().find(|(known, _)| *known == name));
        let Some(&(_, metric)) = metric else {
            self.next_clock = lines[0].clock.filter(|clock| !clock.is_logged).or(self.next_clock);
            let is_sample = text.rsplit_once(' ').is_some_and(|(head, value)| {
                (head.contains('}') || !head.contains([' ', '=', ':'])) && value.parse::<f64>().is_ok()
            });
            let is_neighbour = is_sample && NEIGHBOURS.iter().any(|start| text.starts_with(start));
            return is_neighbour.then(|| facts.skip(line, "skipped.metrics")).map(|()| 1);
        };
        let (series, rest) = text.split_at(text.rfind('}')? + 1);
        // Prometheus's own page puts a space after each label, and may put the value on the next line.
        let (rest, taken) = if rest.is_empty() { (lines.get(1)?.text.as_str(), 2) } else { (rest, 1) };
        let mut words = rest.split_whitespace();
        let sample = format!("{} {}\n", series.replace("\", ", "\",").replace(",}", "}"), words.next()?);
        let (_, family) = nom_openmetrics::parser::family(&sample).ok()?;
        let sample = family.samples.first()?;
        let label = |name: &str| sample.labels().iter().find(|label| label.name == name).map(|label| &label.value);
        let group = match metric {
            Metric::Start | Metric::End => "",
            _ => label("consumergroup").filter(|name| is_plain_name(name))?,
        };
        let place = match metric {
            Metric::Members => None,
            _ => Some((label("topic").filter(|name| is_topic_name(name))?.clone(), label("partition")?.parse().ok()?)),
        };
        // Above this a float no longer holds every whole number.
        let value = Some(sample.number()).filter(|value| value.fract() == 0.0 && value.abs() < 9e15)? as i64;
        // A time between two different metrics may be only a prompt's.
        let is_later = self.next_clock.is_some() && lines[0].clock.is_none() && self.metrics.contains(&metric);
        if self.series.contains(series) || is_later {
            self.finish(facts);
        }
        if self.series.is_empty() {
            self.first_line = line;
            self.clock = words.next().and_then(Clock::of_timestamp).or(lines[0].clock).or(self.next_clock);
        }
        self.next_clock = None;
        self.metrics.insert(metric);
        self.series.insert(series.into());
        if self.values.insert((group.into(), place, metric), value).is_some_and(|other| other != value) {
            self.ambiguous.insert(group.into());
            facts.note(line, msg!("doubt.several_exporters"));
        }
        lines[..taken].iter().for_each(|line| facts.recognise(line.number, "read.metrics"));
        Some(taken)
    }

    /// Makes a snapshot of each group.
    pub fn finish(&mut self, facts: &mut Facts) {
        self.series.clear();
        self.metrics.clear();
        let mut values = std::mem::take(&mut self.values);
        let ambiguous = std::mem::take(&mut self.ambiguous);
        values.retain(|(group, ..), _| !ambiguous.contains(group));
        let mut snapshots: BTreeMap<&str, BTreeMap<Place, Offsets>> = BTreeMap::new();
        for ((group, place, _), &value) in values.iter().filter(|((group, ..), _)| !group.is_empty()) {
            let Some(place) = place else {
                facts.scraped.entry(group.clone()).or_default().stated_members = u32::try_from(value).ok();
                continue;
            };
            let get = |group: &str, metric| values.get(&(group.into(), Some(place.clone()), metric)).copied();
            // The exporter gives -1 for both where nothing is committed.
            let committed = get(group, Metric::Committed);
            let lag = get(group, Metric::Lag).filter(|&lag| lag >= 0);
            let end = get("", Metric::End).or(committed.filter(|&at| at >= 0).zip(lag).map(|(at, lag)| at + lag));
            let committed = committed.or(end.zip(lag).map(|(end, lag)| end - lag));
            let [committed, start, end] =
                [committed, get("", Metric::Start), end].map(|offset| u64::try_from(offset?).ok());
            snapshots.entry(group).or_default().insert(place.clone(), Offsets { committed, start, end });
        }
        if !values.is_empty() && snapshots.values().flat_map(BTreeMap::values).all(|offsets| offsets.end.is_none()) {
            facts.note(self.first_line, msg!("doubt.few_metrics"));
        }
        for (name, offsets) in snapshots {
            let snapshot = Snapshot { clock: self.clock, offsets, ..Snapshot::default() };
            let group = facts.scraped.entry(name.into()).or_default();
            group.join_disjoint_snapshots();
            let previous = group.latest.replace(snapshot);
            group.earliest = group.earliest.take().or(previous);
        }
    }
}
