//! The scene on show as a small SVG, still or animated: the file that `offsetlab render` writes.

use crate::state::player::{BATCH, SLICE};
use crate::state::{Effect, End, Place, State, stretch};
use crate::words;
use offsetlab_scene::film::{Filming, Highlight, Order, USUAL_WIDTH};
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::time::Micros;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq)]
pub enum FigureExport {
    Still,
    /// Between two times, as they were typed.
    Animated([String; 2]),
    Cancel,
}

#[derive(Default)]
pub struct FigureFile {
    /// The stretch that Share offers. It stays as it was when Share opened, while the run plays on.
    pub offer: (Highlight, Range<Micros>),
    /// With the name of its file.
    filming: Option<(&'static str, Filming)>,
}

impl FigureFile {
    pub const PLACE: Place = Place::Form("share.figure");

    /// None unless a file is being drawn.
    pub fn percent(&self) -> Option<u64> {
        self.filming.as_ref().map(|(_, filming)| filming.percent())
    }
}

impl State {
    pub(in crate::state) fn offer_stretch(&mut self) {
        self.figure_file.offer = Highlight::of(&self.run, self.group());
    }

    /// A new file takes the place of one that is being drawn.
    pub(in crate::state) fn export_figure(&mut self, export: FigureExport) {
        self.screen.reply = None;
        self.figure_file.filming = None;
        let now = self.destined_time();
        let (name, stretch) = match export {
            FigureExport::Still => ("offset-lab-still.svg", Ok(now..now)),
            FigureExport::Animated(ends) => {
                ("offset-lab-animated.svg", stretch::read(&ends, End::To).map_err(|(_, why)| why))
            }
            FigureExport::Cancel => return,
        };
        match stretch.and_then(|stretch| self.begin_filming(stretch)) {
            Ok(filming) => self.figure_file.filming = Some((name, filming)),
            Err(refusal) => self.screen.reply = Some((FigureFile::PLACE, refusal)),
        }
    }

    fn begin_filming(&self, stretch: Range<Micros>) -> Result<Filming, Message> {
        let (scenario, group) = self.shared().ok_or(msg!("error.cannot_rename"))?;
        // The chosen group may have gone since, and then the first is on show.
        let group =
            group.filter(|_| self.screen.group.as_deref().and_then(|name| self.run.group_named(name)).is_some());
        Filming::new(&scenario, Order { scene: self.scene(), group, stretch, width: USUAL_WIDTH, theme: None })
    }

    pub(in crate::state) fn work_on_figure_file(&mut self) {
        let began = self.now();
        let words = words::catalogue();
        while self.figure_file.filming.is_some() && self.now() - began < SLICE {
            if let Some((name, filming)) = self.figure_file.filming.take_if(|(_, filming)| filming.work(BATCH, &words))
            {
                self.effects.push(Effect::Save { name, media_type: "image/svg+xml", text: filming.finish(&words) });
            }
        }
    }
}
