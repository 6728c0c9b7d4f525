//! One frame of the run, laid out in the room that the page has for it. Every part of the stage is drawn from it.

use super::card_controls::CardControls;
use crate::state::{Dialog, Size, State};
use crate::words;
use offsetlab_scene::group::{self, Panel};
use offsetlab_scene::offsets::legend::{self, Key};
use offsetlab_scene::offsets::{self, Offsets, Options, Ways};
use offsetlab_scene::{Rect, Room};
use offsetlab_sim::scenario::presentation::{Part, Scene};
use offsetlab_sim::view::{Frame, MOST_TAPES, Viewport};
use std::rc::Rc;

/// The least width of a scene that has the producers beside its tapes.
const ROOM_FOR_PRODUCERS: f64 = 560.0;

/// From this width the page fits itself to the window's height. It takes in a laptop's screen at a zoom of 150%.
const LANDSCAPE: f64 = 860.0;

#[derive(PartialEq)]
pub struct Layout {
    pub frame: Rc<Frame>,
    /// None in another scene, or until its area has been measured.
    pub offsets: Option<Offsets>,
    /// In their place, where a share group is compared with a queue.
    pub ways: Option<Ways>,
    pub panel: Panel,
    pub options: Options,
    /// What the legend explains.
    pub keys: Vec<Key>,
    /// The markers that the page's tapes have no room to name.
    pub marks: Vec<Key>,
    /// Whether the stage takes the height of the window, or else the height of what is in it.
    pub fills: bool,
}

/// On a phone the controls that are used most stay under the thumb.
pub fn has_thumb_bar(state: &State) -> bool {
    state.host.app && state.is_full() && state.size() == Size::Narrow
}

/// On a phone the scene's legend and producers would push the group off the first screen.
pub fn has_footnotes(state: &State) -> bool {
    state.size() == Size::Narrow && state.lesson.is_none()
}

pub fn is_map(frame: &Frame) -> bool {
    frame.picture.partitions().count() > MOST_TAPES
}

impl Layout {
    pub fn of(state: &State) -> Self {
        let areas = state.screen.areas;
        let words = words::catalogue();
        let has_window = state.host.framed || state.is_teaching() || (state.host.app && state.host.width >= LANDSCAPE);
        // The queue belongs right under the tape that it is compared with.
        let fills = has_window && !state.shows(Part::Queue);
        let room = |area: Rect| Room { width: area.width, height: fills.then_some(area.height) };
        let scene = areas.scene.filter(|_| state.scene() == Scene::Offsets && state.shows(Part::Scene));
        let mut options = Options {
            room: areas.scene.map(room).unwrap_or_default(),
            has_producers: state.has_panel(Part::Producers)
                && state.run.has_producers()
                && state.size() == Size::Wide
                && areas.scene.is_none_or(|area| area.width >= ROOM_FOR_PRODUCERS),
            has_links: false,
            is_compact: state.size() == Size::Narrow && !state.shows(Part::Queue),
            is_still: false,
            hides_lag: state.lesson.is_some() && !state.has_counter("lag"),
            colouring: state.screen.colouring,
        };
        let slots = move |partitions, end| options.slots(partitions, end);
        let mut frame = state.run.frame(&Viewport {
            group: state.group(),
            slots: scene.map(|_| &slots as _),
            search: &state.screen.search,
            focus: match state.screen.dialog {
                Some(Dialog::Record(part, offset)) => Some((part, offset)),
                _ => None,
            },
        });
        let compared = scene.filter(|_| state.shows(Part::Queue));
        let ways = compared.and_then(|area| Ways::lay_out(&state.run, &frame, area.width, &words));
        if !state.shows(Part::Neighbours) {
            frame.neighbours.clear();
        }
        let buttons = CardControls::of(state).room(state.host.touch);
        let panel = areas.group.map(|area| group::lay_out(&frame, room(area), buttons, &words)).unwrap_or_default();
        options.has_links = panel.takes_links && state.size() != Size::Narrow && state.shows(Part::Group);
        let offsets = scene.filter(|_| ways.is_none()).map(|_| offsets::lay_out(&frame, options));
        // A lesson explains what reading looks like once somebody reads.
        let has_usual =
            frame.picture.group.is_some() && (state.lesson.is_none() || !frame.picture.consumers().is_empty());
        let keys = match &ways {
            Some(ways) => ways.keys.clone(),
            None => legend::of_tapes(frame.tapes.iter().map(|(_, tape)| tape), has_usual),
        };
        let is_named = offsets.iter().flat_map(|offsets| &offsets.rows).all(|row| row.metrics.labelled);
        let lacks_names = !is_named && state.host.app && state.lesson.is_none();
        let marks = legend::of_markers(frame.tapes.iter().map(|(_, tape)| tape).filter(|_| lacks_names));
        Self { frame: Rc::new(frame), offsets, ways, panel, options, keys, marks, fills }
    }

    /// What a drawing's area must have. One that fills the window asks only for its least.
    pub fn need(&self, height: f64, least_height: f64) -> f64 {
        if self.fills { least_height } else { height }
    }
}
