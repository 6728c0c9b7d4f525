//! A chip for each of a consumer's threads, beside the line that it is on. Lengths are in characters of the listing.

use super::{Listing, Thread};
use crate::names::{initials, prefixes};
use offsetlab_sim::view::{ConsumerView, GoroutineView, LoopLine, Offset, Picture};
use std::collections::BTreeMap;

/// What the narrowest panel holds.
const LINE_LENGTH: f64 = 51.0;
const MOST_LANES: usize = 6;
/// A chip's padding and the gap after it.
const CHIP_MARGIN: f64 = 1.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Pin {
    /// It lasts for as long as the thread does, so that the chip travels.
    pub key: String,
    pub label: String,
    pub thread: Thread,
    pub doing: LoopLine,
    pub line: usize,
    /// From the right edge.
    pub inset: f64,
    pub width: f64,
    /// The partitions that it stands for, or the consumer.
    pub names: Vec<String>,
}

/// One goroutine's figures.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub label: String,
    pub goroutine: GoroutineView,
    pub committed: Option<Offset>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Threads {
    pub pins: Vec<Pin>,
    pub columns: Vec<Column>,
    /// The least width at which no chip covers any code.
    pub width: f64,
}

fn length(text: &str) -> f64 {
    text.chars().count() as f64
}

/// Under the labels that the group's panel gives their partitions.
fn columns(goroutines: Vec<GoroutineView>, picture: &Picture) -> Vec<Column> {
    let topics: Vec<_> = picture.topics.iter().filter(|topic| topic.subscribed).collect();
    let prefixes = prefixes(&topics.iter().map(|topic| &*topic.name).collect::<Vec<_>>());
    let labelled = topics.iter().zip(&prefixes);
    let views: BTreeMap<_, _> = labelled
        .flat_map(|(topic, prefix)| topic.partitions.iter().map(move |view| (view.part, (prefix, view))))
        .collect();
    let column = |goroutine: GoroutineView| {
        let known = views.get(&goroutine.part);
        Column {
            label: known.map_or(goroutine.partition.clone(), |(prefix, view)| format!("{prefix}{}", view.number)),
            committed: known.and_then(|(_, view)| view.committed),
            goroutine,
        }
    };
    goroutines.into_iter().map(column).collect()
}

impl Threads {
    pub fn of(listing: &Listing, consumer: &ConsumerView, goroutines: Vec<GoroutineView>, picture: &Picture) -> Self {
        let longest = |thread| {
            let lines = listing.lines.iter().filter(|line| line.stops.iter().any(|stop| stop.0 == thread));
            lines.map(|line| length(&line.text)).fold(0.0, f64::max)
        };
        let label = initials(&consumer.name);
        let columns = columns(goroutines, picture);
        let main_width = length(&label) + CHIP_MARGIN;
        let mut pins = Vec::from_iter(listing.line_of(Thread::Main, consumer.line).map(|line| Pin {
            key: "main".into(),
            label,
            thread: Thread::Main,
            doing: consumer.line,
            line,
            inset: 0.0,
            width: main_width,
            names: vec![consumer.name.clone()],
        }));

        let fold = length(&format!("+{}", columns.len()));
        let pitch = columns.iter().map(|column| length(&column.label)).fold(fold, f64::max) + CHIP_MARGIN;
        let lanes = (((LINE_LENGTH - longest(Thread::Claim)) / pitch) as usize).clamp(2, MOST_LANES).min(columns.len());
        let mut by_line = BTreeMap::<usize, Vec<usize>>::new();
        for (index, column) in columns.iter().enumerate().filter(|_| consumer.running) {
            if let Some(line) = listing.line_of(Thread::Claim, column.goroutine.line) {
                by_line.entry(line).or_default().push(index);
            }
        }
        for (line, here) in by_line {
            let pin = |lane: usize, key: String, label: String, members: &[usize]| Pin {
                key,
                label,
                thread: Thread::Claim,
                doing: columns[members[0]].goroutine.line,
                line,
                inset: (lanes - 1 - lane) as f64 * pitch,
                width: pitch,
                names: members.iter().map(|&index| columns[index].goroutine.partition.clone()).collect(),
            };
            let (single, folded) = here.split_at(if here.len() > lanes { lanes - 1 } else { here.len() });
            for (place, &index) in single.iter().enumerate() {
                // With a lane for each, a chip only goes up and down.
                let lane = if columns.len() == lanes { index } else { place };
                let column = &columns[index];
                pins.push(pin(lane, format!("claim {}", column.goroutine.partition), column.label.clone(), &[index]));
            }
            if !folded.is_empty() {
                pins.push(pin(lanes - 1, format!("fold {line}"), format!("+{}", folded.len()), folded));
            }
        }
        // An element that changes places with another stops gliding.
        pins.sort_by(|a, b| a.key.cmp(&b.key));
        let width = (longest(Thread::Main) + main_width).max(longest(Thread::Claim) + lanes as f64 * pitch);
        Self { pins, columns, width }
    }
}
