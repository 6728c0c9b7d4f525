//! A figure as one self-contained SVG file: a still of one moment, or a film of a stretch that loops with no script.
//!
//! The file is a function of its [`Order`] and its language. It is made from runs of its own, so the page and the
//! command line write the same bytes.

mod cues;
mod file;
mod reel;
mod style;
mod writer;

pub use cues::Highlight;
pub use style::Scheme;

use crate::block::Block;
use crate::figure::{self, Drawing, Figure};
use cues::{Cue, Scout};
use file::{Alternative, Footage, MARGIN};
use offsetlab_sim::message::{Catalogue, Message};
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::{Micros, format_clock};
use offsetlab_sim::view::{GroupId, Tone};
use offsetlab_sim::{Run, Scenario, msg};
use std::ops::{Range, RangeInclusive};

/// That of a column of text.
pub const USUAL_WIDTH: u32 = 700;
pub const WIDTHS: RangeInclusive<u32> = 320..=2000;

/// Of playback, which lingers and hurries. The model's time is in `Micros`.
type Milliseconds = u64;

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub scene: Scene,
    /// By default, the one that the scenario shows first.
    pub group: Option<String>,
    /// An empty one is a still.
    pub stretch: Range<Micros>,
    pub width: u32,
    /// Without one, the file follows its viewer's.
    pub theme: Option<Scheme>,
}

enum Stage {
    Approaching,
    Scouting(Scout),
    Drawing,
}

/// A file on its way.
pub struct Filming {
    order: Order,
    /// The one whose steps are lingered on, besides the cluster's.
    group: Option<GroupId>,
    runs: Vec<Run>,
    stage: Stage,
    /// Those yet to be drawn, the next one last.
    cues: Vec<Cue>,
    footage: Footage,
    /// The steps so far, in words.
    story: Vec<String>,
    latest: Drawing,
}

/// Where an item is in a list, which gains it if need be.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Filming {
    pub fn new(scenario: &Scenario, mut order: Order) -> Result<Self, Message> {
        order.group = order.group.or_else(|| scenario.presentation().group.clone());
        let mut scenarios =
            figure::variants_of_group(scenario, order.group.as_deref()).map_err(|error| error.message())?;
        if scenarios.is_empty() {
            scenarios.push(scenario.clone());
        }
        let runs: Vec<Run> = scenarios.into_iter().map(|scenario| Run::begun(scenario, 1)).collect();
        let group = match &order.group {
            Some(name) => Some(*runs[0].groups_called(name).first().ok_or(msg!("film.unknown_group", name = name))?),
            None => runs[0].first_group(),
        };
        if group.is_none() && matches!(order.scene, Scene::Assignment | Scene::Protocol) {
            return Err(msg!("film.no_group"));
        }
        let footage = Footage::new(order.width.into());
        let (cues, story, latest) = Default::default();
        let group = group.filter(|_| order.scene != Scene::Brokers);
        Ok(Self { order, group, runs, stage: Stage::Approaching, cues, footage, story, latest })
    }

    /// Does a bounded share of the work, and says whether all of it is done.
    pub fn work(&mut self, budget: u64, words: &Catalogue) -> bool {
        let stretch = self.order.stretch.clone();
        let target = self.cues.last().map_or(stretch.start, |cue| cue.at);
        let mut have_arrived = || self.runs.iter_mut().all(|run| run.work_towards(target, budget));
        match &mut self.stage {
            Stage::Approaching if have_arrived() => {
                let scouts = if stretch.is_empty() { Vec::new() } else { self.runs.clone() };
                self.stage = Stage::Scouting(Scout::new(scouts, stretch));
            }
            Stage::Approaching => {}
            Stage::Scouting(scout) => {
                if let Some(cues) = scout.work(budget, self.group) {
                    self.cues = cues.into_iter().rev().collect();
                    self.stage = Stage::Drawing;
                }
            }
            Stage::Drawing if self.cues.is_empty() => return true,
            Stage::Drawing => {
                if let Some(cue) = self.cues.pop_if(|_| have_arrived()) {
                    self.draw(cue, words);
                }
            }
        }
        false
    }

    /// How much of the simulated time has been played, out of 100. The stretch is played twice.
    pub fn percent(&self) -> u64 {
        let Range { start, end } = self.order.stretch;
        let scouted = match &self.stage {
            Stage::Approaching => 0,
            Stage::Scouting(scout) => scout.played(self.runs.len()),
            Stage::Drawing => end - start,
        };
        (self.runs[0].now() + scouted) * 100 / (2 * end - start).max(1)
    }

    fn figure(&self, words: &Catalogue) -> Drawing {
        let runs = self.runs.iter().collect::<Vec<_>>();
        let group = self.order.group.as_deref();
        let width = f64::from(self.order.width) - 2.0 * MARGIN;
        match group.filter(|name| self.group.is_some() && runs[0].group_named(name).is_none()) {
            // A figure would show another group in its place.
            Some(name) => {
                let absent = say!(words, "error.unknown_group", name = name);
                let Block { shapes, height, .. } = Block::note(absent.clone(), width);
                Drawing { shapes, height, headline: absent.clone(), text: absent }
            }
            None => Figure { runs: &runs, group, scene: self.order.scene, width, corner: 0.0 }.draw(words),
        }
    }

    fn draw(&mut self, Cue { at, step }: Cue, words: &Catalogue) {
        let mut drawing = self.figure(words);
        // Side by side, only what the timeline does is true of every run.
        let caption = step.map(|step| match self.runs.len() == 1 || step.tone == Tone::Action {
            true => words.text(&step.message),
            false => String::new(),
        });
        let told = self.footage.add(at, caption, std::mem::take(&mut drawing.shapes), drawing.height);
        self.story.extend(told.map(|step| format!("{} {}.", format_clock(at), step.trim_end_matches('.'))));
        self.latest = drawing;
    }

    /// Does whatever work is left.
    pub fn finish(mut self, words: &Catalogue) -> String {
        while !self.work(u64::MAX, words) {}
        let [from, until] = [self.order.stretch.start, self.order.stretch.end].map(format_clock);
        let moment = say!(words, "film.moment", time = &until, text = self.latest.text);
        let opening = (!self.order.stretch.is_empty()).then(|| say!(words, "film.stretch", from = from, until = until));
        let description = opening.into_iter().chain(self.story).chain([moment]).collect::<Vec<_>>().join(" ");
        self.footage.write(self.order.theme, &Alternative { title: self.latest.headline, description })
    }
}
