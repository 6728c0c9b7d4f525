//! Many partitions as a map of squares, each always in the same place.

use crate::chip::stripes;
use crate::grid::{Grid, Square, lettering};
use crate::names::{hue, initials};
use crate::squares::Squares;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::view::{Frame, PartId, PartitionView};
use std::collections::BTreeSet;

const LEVELS: u64 = 5;
/// Lag below this is not worth a warm colour, however it compares with the rest.
const CALM_LAG: u64 = 50;
/// Up to this many topics each begin a line, under their names.
const NAMED_TOPICS: usize = 12;
const SHARED: &str = "square-shared";
const NAME_WIDTH: f64 = 64.0;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colouring {
    #[default]
    Owner,
    Lag,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Map {
    pub rect: Rect,
    pub shapes: Vec<Shape>,
    pub(super) least_height: f64,
    squares: Vec<(PartId, Rect)>,
}

impl Map {
    /// The partition at a point of the map.
    pub fn part_at(&self, point: Point) -> Option<PartId> {
        self.squares.iter().find(|(_, square)| square.inset(-1.0).contains(point)).map(|(part, _)| *part)
    }

    /// With the largest squares that fit, or else taller than it was asked to be.
    pub(crate) fn lay_out(frame: &Frame, within: Rect, colouring: Colouring) -> Self {
        let topics = &frame.picture.topics;
        let is_named = (2..=NAMED_TOPICS).contains(&topics.len());
        let blocks: Vec<(&str, Vec<(bool, &PartitionView)>)> = match is_named {
            true => topics
                .iter()
                .map(|topic| (&*topic.name, topic.partitions.iter().map(|view| (topic.subscribed, view)).collect()))
                .collect(),
            false => vec![("", frame.picture.partitions().map(|(topic, view)| (topic.subscribed, view)).collect())],
        };
        let longest = blocks.iter().map(|block| text::width(block.0, 11.0) + 8.0).fold(0.0, f64::max);
        let left = if is_named { longest.min(NAME_WIDTH) } else { 0.0 };
        let columns = |pitch: f64| (((within.width - left) / pitch) as usize).max(1);
        let block_height = |count: usize, pitch: f64| (count.div_ceil(columns(pitch)) as f64 * pitch).max(11.0) + 3.0;
        let height = |pitch: f64| blocks.iter().map(|block| block_height(block.1.len(), pitch)).sum::<f64>();
        let pitch = (4..=46).rev().map(f64::from).find(|&pitch| height(pitch) <= within.height).unwrap_or(4.0);

        let mut grid = Grid { pitch, ..Grid::default() };
        let mut top = 0.0;
        for (name, partitions) in &blocks {
            grid.labels.extend(is_named.then(|| {
                Shape::text("note", 0.0, top + pitch.min(20.0) / 2.0 + 3.0, text::shortened(name, 11.0, left - 6.0))
            }));
            grid.place(partitions.iter().copied(), Point::new(left, top), columns(pitch));
            top += block_height(partitions.len(), pitch);
        }
        Self { least_height: height(4.0), ..Self::paint(frame, grid, Rect { height: top, ..within }, colouring) }
    }

    /// As tall as it takes to name every topic.
    pub(super) fn whole(frame: &Frame, within: Rect, colouring: Colouring) -> Self {
        let (grid, height) = Grid::of_every_topic(&frame.picture, within.width);
        Self::paint(frame, grid, Rect { height, ..within }, colouring)
    }

    fn paint(frame: &Frame, mut grid: Grid, rect: Rect, colouring: Colouring) -> Self {
        let worst = frame.picture.partitions().map(|(_, view)| view.behind).max().unwrap_or(0).max(CALM_LAG);
        let has_moves = frame.found.is_none() && frame.picture.partitions().any(|(_, view)| view.has_moved());
        let found: Option<BTreeSet<PartId>> = frame.found.as_ref().map(|found| found.parts.iter().copied().collect());
        let mut layers = Squares::default();
        let is_lettered = grid.is_lettered();
        for &Square { subscribed, view, rect: square } in &grid.squares {
            let class = match (colouring, view.owner) {
                _ if found.as_ref().is_some_and(|found| !found.contains(&view.part)) => "square-dim".into(),
                _ if view.offline || (subscribed && (view.is_stalled || view.owner.is_none())) => "square-dead".into(),
                (Colouring::Owner, _) if view.sharers.len() > 1 => SHARED.into(),
                (Colouring::Owner, Some(seat)) if has_moves && !view.has_moved() => {
                    format!("square {} stayed", hue(seat))
                }
                (Colouring::Owner, Some(seat)) => format!("square {}", hue(seat)),
                (Colouring::Owner, None) => "square-dim".into(),
                (Colouring::Lag, _) => format!("heat-{}", (view.behind * LEVELS / (worst + 1)).min(LEVELS - 1)),
            };
            if is_lettered {
                let ink =
                    if class.starts_with("square ") && !class.ends_with("stayed") { "on-square" } else { "on-heat" };
                let owner = frame.picture.consumers().iter().find(|consumer| Some(consumer.seat) == view.owner);
                let name = match view.sharers.len() {
                    0 | 1 => owner.map(|owner| initials(&owner.name)),
                    count => Some(format!("×{count}")),
                };
                grid.labels.extend(lettering(square, view, name, ink));
            }
            match view.has_moved() && class != "square-dim" {
                true if is_lettered => layers.add("square-moved wide".into(), square),
                true => layers.mark_moved(square),
                false => {}
            }
            if class == SHARED {
                // Whole squares of stripes would dazzle, and hide their letters.
                let height = (square.height / 3.0).min(5.0);
                let foot = Rect { y: square.bottom() - height, height, ..square };
                let stripes = stripes(view.sharers.iter().map(|sharer| sharer.seat), foot);
                layers.add(class, Rect { height: square.height - height, ..square });
                stripes.into_iter().for_each(|(seat, stripe)| layers.add(format!("square {}", hue(seat)), stripe));
            } else {
                layers.add(class, square);
            }
        }
        Self {
            rect,
            shapes: vec![layers.draw(), Shape::group("", grid.labels)],
            least_height: rect.height,
            squares: grid.squares.iter().map(|square| (square.view.part, square.rect)).collect(),
        }
    }
}
