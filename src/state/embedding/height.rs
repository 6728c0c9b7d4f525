//! How tall an iframe has to be. It has one height at every width, so that is what its figure needs on a phone.
//!
//! The figure fits itself to its frame, so an estimate that is off only makes the drawing tighter or looser.

use super::SIDE_BY_SIDE;
use crate::state::{Controls, Panel, State};
use crate::words;
use offsetlab_scene::group::{self, ButtonRoom};
use offsetlab_scene::{Room, offsets};
use offsetlab_sim::scenario::presentation::{Control, Part, Scene};
use offsetlab_sim::view::{MOST_TAPES, Viewport};

/// What a drawing has of a screen 375 px wide.
const PHONE: Room = Room { width: 315.0, height: None };
const BUTTONS: ButtonRoom = ButtonRoom { all: 110.0, few: 110.0, restart: 70.0, touch: true };
/// The sentence, the group's heading, the legend and the foot.
const TRIMMINGS: f64 = 250.0;
/// A row of controls for a finger.
const ROW: f64 = 48.0;
/// A line of a caption, and the letters that it holds.
const CAPTION_LINE: f64 = 20.0;
const CAPTION_LETTERS: usize = 45;
/// A listing that is as long as it gets before it scrolls, and the figures of its goroutines.
const CODE_PANEL: f64 = 470.0;
/// A figure that is only a picture: its usual body, and one of the rows that it may have more of.
const PICTURE: f64 = 210.0;
const PICTURE_ROW: f64 = 27.0;
const PICTURE_ROWS: usize = 12;
/// Past this it is better to scroll inside the frame.
const MOST: f64 = 1400.0;

impl State {
    pub(super) fn frame_height(&self) -> usize {
        let height = match self.embedding.controls {
            Controls::None => self.picture_height(),
            Controls::Simple => self.stage_height(),
            Controls::Full => MOST,
        };
        (height.min(MOST) as usize).next_multiple_of(10)
    }

    fn caption_height(&self) -> f64 {
        let caption = self.run.scenario().presentation().caption.get(self.language.current);
        caption.chars().count().div_ceil(CAPTION_LETTERS) as f64 * CAPTION_LINE
    }

    /// On a phone the assignors stand one under another.
    fn picture_height(&self) -> f64 {
        let chosen = &self.embedding;
        let view = self.run.scenario().presentation();
        let assignors = if view.assignors.is_empty() { SIDE_BY_SIDE.len() } else { view.assignors.len() };
        let rows = self.run.partition_count().min(PICTURE_ROWS) as f64 * PICTURE_ROW + ROW;
        let body = match chosen.scene {
            Scene::Offsets if view.queue => 2.0 * PICTURE,
            Scene::Offsets | Scene::Brokers => rows.max(PICTURE),
            Scene::Assignment if chosen.shows_assignors() => 0.8 * PICTURE,
            Scene::Assignment => PICTURE,
            // This one has more lines in a wide column.
            Scene::Protocol => 1.5 * PICTURE,
        };
        1.25 * ROW + self.caption_height() + body * if chosen.shows_assignors() { assignors as f64 } else { 1.0 }
    }

    fn stage_height(&self) -> f64 {
        let chosen = &self.embedding;
        let options = offsets::Options { room: PHONE, is_compact: true, ..Default::default() };
        let slots = |partitions, end| options.slots(partitions, end);
        let frame = self.run.frame(&Viewport { group: self.group(), slots: Some(&slots), search: "", focus: None });
        let picture = &frame.picture;
        let scene = match chosen.scene {
            Scene::Offsets if picture.partitions().count() > MOST_TAPES => {
                offsets::lay_out(&frame, options).height + 2.0 * ROW
            }
            Scene::Offsets => offsets::lay_out(&frame, options).height,
            Scene::Assignment | Scene::Protocol | Scene::Brokers => 300.0,
        };
        let cards = group::lay_out(&frame, PHONE, BUTTONS, &words::catalogue()).least_height;
        let neighbours = picture.groups.len().saturating_sub(1) as f64 * ROW;

        let control = |control: &Control| match control {
            Control::Assignor | Control::Commit => ROW,
            Control::Playback => 1.25 * ROW,
            _ => 0.0,
        };
        let panel = |part: &Part| match part {
            Part::Totals => ROW,
            Part::Producers => picture.producers.len() as f64 * 1.25 * ROW,
            Part::Log => 200.0,
            Part::Code => CODE_PANEL,
            _ => 0.0,
        };
        let tabs = chosen.panels.iter().filter_map(|&part| Panel::of(part)).count();
        let dock = [0.0, 170.0, 170.0 + ROW][tabs.min(2)];
        let parts: f64 = chosen.named_controls.iter().map(control).chain(chosen.panels.iter().map(panel)).sum();
        TRIMMINGS + scene + cards + neighbours + dock + parts + self.caption_height()
    }
}
