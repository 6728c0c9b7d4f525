//! A moment as one self-contained SVG, from the same drawings as the page.
//!
//! Nobody can scroll or search a picture. So it grows until every topic and partition has a place, and wherever it
//! shows the details of only some, it says which.

mod brokers;
mod sheet;
mod tapes;

use crate::chart::{Chart, latency};
use crate::figure::Figure;
use crate::group::{self, ButtonRoom};
use crate::links::{self, Placement};
use crate::offsets::{self, Colouring, Options};
use crate::protocol::Script;
use crate::{Point, Rect, Room, STYLES, Shape, assignment, number, text};
use offsetlab_sim::Run;
use offsetlab_sim::message::{Catalogue, Message};
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::format_clock;
use offsetlab_sim::view::{Frame, GroupId, Owners, Rebalance, Viewport};
use sheet::{HEADING, NOTE, STATUS, Sheet};

const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 24.0;
const SCENE_WIDTH: f64 = 720.0;
const PANEL_X: f64 = 810.0;
const PANEL_WIDTH: f64 = WIDTH - MARGIN - PANEL_X;
const LATENCY_HEIGHT: f64 = 130.0;
const MOST_LINES: usize = 36;
/// The chart has a lane for each of this many partitions, and otherwise for a sample of half as many.
const MOST_LANES: usize = 48;
/// The largest canvas that every browser gives. Firefox and Chromium limit its side, and Safari on iOS its area.
const CANVAS_SIDE: f64 = 16_384.0;
const CANVAS_AREA: f64 = 4096.0 * 4096.0;

pub struct Poster<'a> {
    pub run: &'a Run,
    pub group: Option<GroupId>,
    pub sentence: &'a Message,
    pub scene: Shown<'a>,
    pub is_dark: bool,
}

/// The scene beside the group.
#[derive(Clone, Copy)]
pub enum Shown<'a> {
    Offsets(Colouring),
    /// A rebalance, if there has been one, at a step and against the current owners.
    Assignment(Option<(&'a Rebalance, Option<usize>, Option<&'a Owners>)>),
    /// The messages up to the present.
    Protocol(Option<&'a Script>),
    Brokers,
}

pub struct Image {
    pub svg: String,
    pub width: f64,
    pub height: f64,
}

/// How many pixels a PNG gives to each unit of an image: two, or as many as a canvas can hold.
pub fn pixel_ratio(width: f64, height: f64) -> f64 {
    (CANVAS_AREA / (width * height)).sqrt().min(CANVAS_SIDE / width.max(height)).min(2.0)
}

impl Poster<'_> {
    pub fn draw(&self, words: &Catalogue) -> Image {
        let mut sheet = Sheet::new(WIDTH - 2.0 * MARGIN);
        sheet.write(HEADING, &words.text(self.sentence));
        sheet.write(STATUS, &words.detail(self.sentence));
        sheet.skip(12.0);
        let stage = self.stage(words);
        sheet.add(stage.shapes, stage.height);
        if let Some(group) = self.group {
            sheet.skip(16.0);
            self.add_chart(&mut sheet, group, words);
        }

        let height = (sheet.height + 2.0 * MARGIN).ceil();
        let children = vec![
            Shape::title(words.text(self.sentence)),
            Shape { text: self.description(words), ..Shape::new("desc", "", &[]) },
            Shape { text: STYLES.into(), ..Shape::new("style", "", &[]) },
            Shape::rect("paper", Rect::new(0.0, 0.0, WIDTH, height), 0.0),
            Shape::group("", sheet.shapes).at(Point::new(MARGIN, MARGIN)),
        ];
        let root =
            Shape::new("svg", if self.is_dark { "lab dark" } else { "lab" }, &[("width", WIDTH), ("height", height)]);
        let mut svg = String::new();
        Shape { children, ..root }
            .with("xmlns", "http://www.w3.org/2000/svg")
            .with("role", "img")
            .with("viewBox", format!("0 0 {WIDTH} {}", number(height)))
            .write_xml(&mut svg);
        Image { svg, width: WIDTH, height }
    }

    /// What the figure of the same scene says to someone who cannot see it.
    fn description(&self, words: &Catalogue) -> String {
        let scene = match self.scene {
            Shown::Offsets(_) => Scene::Offsets,
            Shown::Assignment(_) => Scene::Assignment,
            Shown::Protocol(_) => Scene::Protocol,
            Shown::Brokers => Scene::Brokers,
        };
        let group = self.group.map(|group| self.run.group_name(group));
        let text = Figure { runs: &[self.run], group, scene, width: SCENE_WIDTH, corner: 0.0 }.draw(words).text;
        say!(words, "film.moment", time = format_clock(self.run.now()), text = text)
    }

    /// The scene, and the group beside it.
    fn stage(&self, words: &Catalogue) -> Sheet {
        let room = Room { width: SCENE_WIDTH, height: None };
        let options = Options { room, is_still: true, ..Options::default() };
        let slots = move |partitions, end| options.slots(partitions, end);
        let frame = self.run.frame(&Viewport { group: self.group, slots: Some(&slots), search: "", focus: None });
        let panel = group::lay_out(&frame, Room { width: PANEL_WIDTH, height: None }, ButtonRoom::default(), words);
        let panel_at = Point::new(PANEL_X - MARGIN, 34.0);

        let mut sheet = Sheet::new(SCENE_WIDTH);
        match self.scene {
            Shown::Offsets(_) if frame.picture.topics.is_empty() => sheet.write(STATUS, &say!(words, "topic.none")),
            Shown::Offsets(colouring) => {
                let offsets = offsets::lay_out(&frame, Options { has_links: panel.takes_links, colouring, ..options });
                let placement =
                    Placement { offsets: Point::default(), ports: SCENE_WIDTH + 14.0, panel: Some(panel_at) };
                sheet.shapes.extend(links::draw(&frame, &offsets, &panel, placement, &[]).0);
                tapes::add(&mut sheet, &frame, offsets, colouring, words);
            }
            Shown::Assignment(Some((rebalance, step, current))) => {
                let drawn = assignment::lay_out(rebalance, step, current, room, words);
                sheet.skip(8.0);
                sheet.write(HEADING, &words.text(&assignment::title(rebalance)));
                sheet.skip(6.0);
                sheet.add(drawn.shapes, drawn.height);
            }
            Shown::Assignment(None) => sheet.write(STATUS, &say!(words, "assignment.none")),
            Shown::Protocol(Some(script)) if script.present(frame.now) > 0 => {
                let (shapes, height) = script.still(SCENE_WIDTH, frame.now, MOST_LINES, words);
                sheet.add(shapes, height);
            }
            Shown::Protocol(_) => sheet.write(STATUS, &say!(words, "protocol.none")),
            Shown::Brokers => brokers::add(&mut sheet, self.run, &frame, words),
        }
        add_panel(&mut sheet, &frame, panel, panel_at);
        sheet
    }

    fn add_chart(&self, sheet: &mut Sheet, group: GroupId, words: &Catalogue) {
        let picture = self.run.picture(Some(group));
        let count = picture.partitions().filter(|(topic, _)| topic.subscribed).count();
        let timeline = self.run.timeline(group, 400, if count > MOST_LANES { MOST_LANES / 2 } else { MOST_LANES });
        let chart = Chart::of(&timeline, self.run.frontier(), sheet.width, Chart::full_height(&timeline));
        let drawn = chart.draw(&timeline, words).into_iter().chain([chart.playhead(self.run.now())]);
        sheet.add(drawn.collect(), chart.height);
        if timeline.lanes.len() < count {
            sheet.skip(4.0);
            sheet.write(NOTE, &say!(words, "poster.lanes", shown = timeline.lanes.len(), count = count));
        }
        let Some(totals) = picture.group.map(|group| group.totals).filter(|totals| totals.latency_ms.is_some()) else {
            return;
        };
        let timeline = self.run.timeline(group, latency::stretches(sheet.width, chart.end), 1);
        let figures = latency::figures(&totals, timeline.slo, words);
        let figures = Vec::from_iter(figures.iter().map(|figure| format!("{} {}", figure.label, figure.value)));
        sheet.skip(12.0);
        sheet.write(STATUS, &say!(words, "poster.latency", figures = figures.join(" · ")));
        let chart = Chart { height: LATENCY_HEIGHT, ..chart };
        let drawn = chart.draw_latency(&timeline, words).into_iter().chain([chart.playhead(self.run.now())]);
        sheet.add(drawn.collect(), chart.height);
    }
}

fn add_panel(sheet: &mut Sheet, frame: &Frame, panel: group::Panel, at: Point) {
    let Some(group) = &frame.picture.group else { return };
    let cards = panel.cards.into_iter().map(|card| (card.rect, card.shapes));
    let pieces = [panel.coordinator].into_iter().chain(cards).chain(panel.roster);
    let pieces = pieces.map(|(rect, shapes)| Shape::group("", shapes).at(rect.corner()));
    let shapes = pieces.chain(panel.lines).chain(panel.gone.shapes).chain(panel.chips).collect();
    let name = Shape::text("heading", at.x, 22.0, text::abridged(&group.name, 16.0, PANEL_WIDTH));
    sheet.shapes.extend([name, Shape::group("", shapes).at(at)]);
    sheet.height = sheet.height.max(at.y + panel.height);
}
