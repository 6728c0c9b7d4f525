//! What only a figure does: being nothing but a picture, repeating a stretch, and showing assignors side by side.

mod looping;
mod side_by_side;
mod survey;
#[cfg(test)]
mod tests;

use super::State;
use super::player::SLICE;
use offsetlab_scene::figure::{Figure, MARGIN};
use offsetlab_sim::Run;
use offsetlab_sim::scenario::presentation::Scene;

/// The element's border and the picture's margin, on both sides.
const FRAME: f64 = 2.0 * (1.0 + MARGIN);
const LEAST_WIDTH: f64 = 200.0;
/// For the pause button.
const CORNER: f64 = 26.0;

#[derive(Default)]
pub struct FigureState {
    looping: looping::Looping,
    side_by_side: side_by_side::SideBySide,
    survey: survey::Survey,
    /// Counts the runs that have been opened.
    opened: usize,
}

/// All that a picture's layout goes by, other than the moment. While this stays the same, it never gets shorter.
#[derive(Clone, Debug, PartialEq)]
pub struct Framing {
    opened: usize,
    group: Option<String>,
    scene: Scene,
    pub width: f64,
    corner: f64,
    language: &'static str,
}

impl Framing {
    pub fn figure<'a>(&'a self, runs: &'a [&'a Run]) -> Figure<'a> {
        Figure { runs, group: self.group.as_deref(), scene: self.scene, width: self.width, corner: self.corner }
    }
}

impl State {
    /// Whether the element shows the compact drawing, with no controls, in place of the stage.
    pub fn is_picture(&self) -> bool {
        let view = self.run.scenario().presentation();
        let is_bare =
            view.controls.as_ref().is_some_and(Vec::is_empty) && view.panels.as_ref().is_some_and(Vec::is_empty);
        let suggests_it = view.controls.is_none() && (self.host.loops || !view.assignors.is_empty());
        self.lesson.is_none()
            && match self.host.controls.as_deref() {
                Some("none") => true,
                Some("full") => false,
                Some(_) => is_bare,
                None => !self.host.app && (is_bare || suggests_it),
            }
    }

    pub fn framing(&self) -> Framing {
        Framing {
            opened: self.figure.opened,
            group: self.screen.group.clone(),
            scene: self.scene(),
            width: (self.host.width - FRAME).max(LEAST_WIDTH),
            corner: if self.stretch().is_some() { CORNER } else { 0.0 },
            language: self.language.current,
        }
    }

    /// Whether every run on show has got to where it was sent.
    pub fn is_settled(&self) -> bool {
        self.player.seeking.is_none() && self.is_in_step()
    }

    /// For a run that is new to the screen.
    pub(super) fn begin_figure(&mut self) {
        self.figure = FigureState { opened: self.figure.opened + 1, ..FigureState::default() };
    }

    /// After anything that may have changed the scenario or the attributes.
    pub(super) fn refresh_figure(&mut self) {
        self.refresh_side_by_side();
        self.refresh_survey();
    }

    pub(super) fn has_figure_work(&self) -> bool {
        !self.is_in_step() || self.figure.survey.is_under_way()
    }

    pub(super) fn work_on_figure(&mut self) {
        let until = self.now() + SLICE;
        self.keep_in_step(until);
        self.work_on_survey(until);
    }
}
