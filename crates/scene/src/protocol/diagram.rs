//! Where a diagram's columns are, and its parts other than the rows: the heads of the lanes and the coordinator's band.

use super::label::Gist;
use super::{Lane, Script};
use crate::chip::face;
use crate::names::hue;
use crate::{Point, Rect, Shape, text};
use offsetlab_sim::config::GroupType;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::protocol::GroupState;
use offsetlab_sim::time::{Micros, format_exact_clock};
use std::ops::Range;

pub(super) const TIME_SIZE: f64 = 10.5;
pub(crate) const ROW: f64 = 24.0;
const WIDE_BAND: f64 = 134.0;
const NARROW_BAND: f64 = 10.0;
/// Below this width the states are named in rows of their own, and the band is only a stripe.
const ROOM_FOR_BAND: f64 = 600.0;
/// Between the band and the first lane, if there is room.
const LABEL_ROOM: f64 = 250.0;
/// Most of a share group's labels begin after a broker's name.
const SHARE_LABEL_ROOM: f64 = 320.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Columns {
    pub width: f64,
    pub band: Range<f64>,
    /// The first lane, and the distance to the next.
    pub(super) first: f64,
    pub(super) pitch: f64,
}

/// A stretch of rows in which the group is in one state.
#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    pub lines: Range<usize>,
    pub class: &'static str,
    /// Empty where the rows say it.
    pub name: String,
}

pub(super) fn state_class(state: Option<GroupState>) -> &'static str {
    match state {
        None => "down",
        Some(GroupState::Stable) => "good",
        Some(GroupState::Empty | GroupState::Dead) => "",
        Some(_) => "busy",
    }
}

impl Columns {
    pub const HEAD_HEIGHT: f64 = 32.0;

    pub fn new(script: &Script, width: f64) -> Self {
        let digits = format_exact_clock(script.span.end).replace(|c: char| c.is_ascii_digit(), "0");
        let left = text::width(&digits, TIME_SIZE).ceil() + 4.0;
        let band = left..left + if width >= ROOM_FOR_BAND { WIDE_BAND } else { NARROW_BAND };
        let count = script.lanes.len().max(1) as f64;
        let room = width - band.end;
        let label_room = match script.sequence.names.group_type {
            GroupType::Consumer => LABEL_ROOM,
            GroupType::Share => SHARE_LABEL_ROOM,
        };
        let pitch = ((room - label_room) / (count - 0.2)).clamp(36.0, 130.0).floor();
        let first = (width - (count - 0.2) * pitch).min(band.end + label_room + 40.0).floor();
        Self { width, band, first, pitch }
    }

    pub(super) fn lane(&self, index: usize) -> f64 {
        self.first + index as f64 * self.pitch
    }

    pub(super) fn names_states(&self) -> bool {
        self.band.end - self.band.start > NARROW_BAND
    }
}

impl Script {
    pub(super) fn lane_class(&self, lane: usize) -> String {
        match self.lanes[lane] {
            Lane::One(consumer) => hue(self.sequence.names.seat(consumer)),
            Lane::Crowd(_) => String::new(),
        }
    }

    pub fn head(&self, columns: &Columns, words: &Catalogue) -> Vec<Shape> {
        let title = say!(words, "coordinator.title");
        let middle = Columns::HEAD_HEIGHT / 2.0;
        let width = (text::width(&title, 12.0 * text::BOLD) + 16.0).max(columns.band.end - columns.band.start);
        let desk = Rect::new(columns.band.start, middle - 12.0, width, 24.0);
        let mut shapes = vec![
            Shape::rect("desk", desk, 7.0),
            Shape::text("strong middle", desk.x + width / 2.0, middle + 4.0, title),
        ];
        for (index, lane) in self.lanes.iter().enumerate() {
            let centre = Point::new(columns.lane(index), middle);
            let names = &self.sequence.names;
            shapes.push(match lane {
                Lane::One(consumer) => face(names.seat(*consumer), names.consumer(*consumer), centre, 13.0),
                Lane::Crowd(crowd) => {
                    let choices = [say!(words, "line.others", count = crowd.len())];
                    let label = text::first_fitting(choices, 11.0 * text::BOLD, 2.0 * columns.pitch - 50.0)
                        .filter(|label| text::width(label, 11.0 * text::BOLD) / 2.0 + 8.0 < columns.width - centre.x)
                        .unwrap_or(format!("+{}", crowd.len()));
                    let width = text::width(&label, 11.0 * text::BOLD) + 10.0;
                    let pill = Rect::new(centre.x - width / 2.0, middle - 12.0, width, 24.0);
                    let label = Shape::text("", centre.x, middle + 4.0, label);
                    Shape::group("crowd", vec![Shape::rect("", pill, 12.0), label])
                }
            });
        }
        shapes
    }

    pub fn bands(&self, columns: &Columns, words: &Catalogue) -> Vec<Band> {
        let mut bands: Vec<Band> = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            match bands.last_mut() {
                Some(band) if !self.opens_band(index) => band.lines.end += 1,
                _ => {
                    let name = line.after.state.map_or_else(|| say!(words, "line.down"), |state| state.name().into());
                    let name = if columns.names_states() { name } else { String::new() };
                    bands.push(Band { lines: index..index + 1, class: state_class(line.after.state), name });
                }
            }
        }
        bands
    }

    fn opens_band(&self, index: usize) -> bool {
        self.lines[index].gist == Gist::State || self.lines[index].after.state != self.before(index).state
    }

    /// A change of state takes no room where the band says it beside the rows that follow.
    pub(super) fn height_of(&self, index: usize, columns: &Columns) -> f64 {
        let is_followed = index + 1 < self.lines.len() && !self.opens_band(index + 1);
        let is_prompt = || self.lines[index + 1].key.at / 1000 == self.lines[index].key.at / 1000;
        if self.lines[index].gist == Gist::State && columns.names_states() && is_followed && is_prompt() {
            0.0
        } else {
            ROW
        }
    }

    /// The last `count` lines that have happened, as one still picture, and its height.
    pub(crate) fn still(&self, width: f64, now: Micros, count: usize, words: &Catalogue) -> (Vec<Shape>, f64) {
        let columns = Columns::new(self, width);
        let end = self.present(now);
        let mut shapes = vec![Shape::group("", self.head(&columns, words)).keyed("head")];
        let mut y = Columns::HEAD_HEIGHT;
        let name = |index: usize| format!("{} {}", self.lines[index].key.at, self.lines[index].key.turn);
        for band in self.bands(&columns, words) {
            let lines = band.lines.start.max(end.saturating_sub(count))..band.lines.end.min(end);
            let rows: Vec<_> = lines.map(|index| (name(index), self.row(index, &columns, now, words))).collect();
            let height: f64 = rows.iter().map(|(_, row)| row.height).sum();
            if height > 0.0 {
                let rect = Rect::new(columns.band.start, y + 1.0, columns.band.end - columns.band.start, height - 2.0);
                let parts =
                    vec![Shape::rect("", rect, 5.0), Shape::text("", rect.x + rect.width / 2.0, y + 16.0, band.name)];
                let key = format!("band {}", name(band.lines.start));
                shapes.push(Shape::group(&format!("state {}", band.class), parts).keyed(key));
            }
            for (name, row) in rows {
                shapes.push(Shape::group("", row.shapes).keyed(name).at(Point::new(0.0, y)));
                y += row.height;
            }
        }
        (shapes, y)
    }
}
