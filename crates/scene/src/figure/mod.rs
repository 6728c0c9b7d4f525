//! Any scene as a figure: a headline over a picture that is as small as its subject.
//!
//! The page, the exports and the command line all draw figures here. A figure is a function of its runs' present
//! moment, and whatever moves from one moment to the next is a keyed shape with a place.

mod brokers;
mod headline;
mod offsets;
mod protocol;

use crate::block::Block;
use crate::offsets::legend::Key;
use crate::{Point, Shape, group, text};
use headline::Headline;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::view::{Frame, Viewport};
use offsetlab_sim::{Run, Scenario, ScenarioError, compare};

/// What a figure needs around it, for the marks that reach over its edges.
pub const MARGIN: f64 = 11.0;
const HEADLINE: f64 = 24.0;
const HEADLINE_SIZE: f64 = 13.5 * text::BOLD;
const COLUMN_HEAD: f64 = 20.0;
const GAP: f64 = 16.0;
/// The height that a group's cards aim for: alone or side by side, and under others.
const CARDS: f64 = 190.0;
const STACKED_CARDS: f64 = 130.0;

#[derive(Clone, Copy)]
pub struct Figure<'a> {
    /// One run, or one for each of [`variants`], all at the same moment.
    pub runs: &'a [&'a Run],
    /// By default, the first.
    pub group: Option<&'a str>,
    pub scene: Scene,
    /// Without the [`MARGIN`].
    pub width: f64,
    /// The width to keep clear at the end of the headline, for a button.
    pub corner: f64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    pub shapes: Vec<Shape>,
    pub height: f64,
    /// In full, even where the shapes have room for less.
    pub headline: String,
    /// The text alternative, which begins with the headline.
    pub text: String,
}

/// The scenario under each of its `view.assignors`, or nothing if it lists none. They are given to this group, or else
/// to its first.
pub fn variants_of_group(scenario: &Scenario, group: Option<&str>) -> Result<Vec<Scenario>, ScenarioError> {
    let view = scenario.presentation();
    let document = scenario.document();
    let added = document["timeline"].as_array().into_iter().flatten().map(|entry| &entry["add_group"]);
    let first =
        document["groups"].as_array().into_iter().flatten().chain(added).find_map(|group| group["name"].as_str());
    let Some(group) = group.or(first) else { return Ok(Vec::new()) };
    view.assignors.iter().map(|assignor| compare::vary(scenario, group, "assignor", assignor)).collect()
}

/// One run's present moment.
struct Moment<'a> {
    run: &'a Run,
    frame: Frame,
    words: &'a Catalogue,
}

impl Figure<'_> {
    pub fn draw(&self, words: &Catalogue) -> Drawing {
        let moment = |&run: &&'_ Run| {
            let viewport = Viewport { group: run.group_or_first(self.group), slots: None, search: "", focus: None };
            run.frame(&viewport)
        };
        let moments: Vec<_> = self.runs.iter().map(|run| Moment { run, frame: moment(run), words }).collect();
        let (wordings, body) = match &moments[..] {
            [] => return Drawing::default(),
            [one] => self.alone(one),
            several => self.side_by_side(several, words),
        };
        let headline = wordings[0].clone();
        let line = Shape::text("subheading", 0.0, 14.0, fitted(wordings, HEADLINE_SIZE, self.width - self.corner));
        let mut whole = Block { shapes: vec![line.keyed("headline")], height: HEADLINE, text: vec![headline.clone()] };
        whole.add("body", body);
        let sentences: Vec<_> = whole.text.iter().map(|line| format!("{}.", line.trim_end_matches('.'))).collect();
        Drawing { shapes: whole.shapes, height: whole.height.ceil(), headline, text: sentences.join(" ") }
    }

    /// The wordings of its headline, and its body.
    fn alone(&self, moment: &Moment) -> (Vec<String>, Block) {
        let asks_for_queue = self.scene == Scene::Offsets && moment.run.scenario().presentation().queue;
        match asks_for_queue.then(|| offsets::ways(moment, self.width)).flatten() {
            Some(ways) => (vec![say!(moment.words, "ways.headline")], ways),
            None => (Headline::of(moment, self.scene).wordings(moment.words), self.body(moment, self.width, CARDS)),
        }
    }

    fn body(&self, moment: &Moment, width: f64, cards: f64) -> Block {
        match self.scene {
            Scene::Offsets => offsets::draw(moment, width, cards),
            Scene::Assignment => group::bare::draw(&moment.frame, width, cards, moment.words),
            Scene::Protocol => protocol::draw(moment, width),
            Scene::Brokers => brokers::draw(moment, width),
        }
    }

    /// The wordings of the headline that they share, and the runs in as many columns as there is room for.
    fn side_by_side(&self, moments: &[Moment], words: &Catalogue) -> (Vec<String>, Block) {
        let has_only_cards =
            |moment| self.scene == Scene::Assignment || self.scene == Scene::Offsets && !offsets::has_tapes(moment);
        let least = if moments.iter().all(has_only_cards) { 196.0 } else { 310.0 };
        let most = (((self.width + GAP) / (least + GAP)) as usize).clamp(1, moments.len());
        // Four stand two and two, not three and one.
        let columns = moments.len().div_ceil(moments.len().div_ceil(most));
        let width = (self.width + GAP) / columns as f64 - GAP;
        let cards = if columns < moments.len() { STACKED_CARDS } else { CARDS };

        let headlines: Vec<_> = moments.iter().map(|moment| Headline::of_group(moment)).collect();
        let mut all = Block::default();
        let mut top = 0.0;
        for (index, (moment, headline)) in moments.iter().zip(&headlines).enumerate() {
            if index > 0 && index % columns == 0 {
                top = all.height + 6.0;
            }
            let mut column = column_head(headline, width, words);
            column.add("body", self.body(moment, width, cards));
            all.add_at(&index.to_string(), Point::new((index % columns) as f64 * (width + GAP), top), column);
        }
        let shared =
            headlines[0].subject.iter().filter(|_| headlines.iter().all(|one| one.subject == headlines[0].subject));
        let general = say!(words, "figure.assignors", count = moments.len());
        (shared.cloned().chain([general]).collect(), all)
    }
}

/// The assignor's name, and what has come of the rebalance under it.
fn column_head(headline: &Headline, width: f64, words: &Catalogue) -> Block {
    let name = headline.name.clone().unwrap_or_default();
    let size = 12.0 * text::BOLD;
    let outcome =
        text::shortened(headline.outcome.as_deref().unwrap_or_default(), size, width - text::width(&name, size) - 6.0);
    let shapes = vec![
        Shape::text("strong", 1.0, 12.0, name).keyed("name"),
        Shape::text("strong alert end", width - 1.0, 12.0, outcome).keyed("outcome"),
    ];
    Block { shapes, height: COLUMN_HEAD, text: vec![headline.wordings(words).swap_remove(0)] }
}

/// The first wording that fits, or else the last one cut short.
fn fitted(wordings: Vec<String>, size: f64, room: f64) -> String {
    let last = text::shortened(wordings.last().map_or("", String::as_str), size, room);
    text::first_fitting(wordings, size, room).unwrap_or(last)
}

fn key_entry(key: Key, words: &Catalogue) -> (Shape, String) {
    (key.swatch(), say!(words, key.label()))
}
