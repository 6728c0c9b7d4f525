//! A moment as one self-contained SVG, from the same drawings as the page.

use crate::chart::Chart;
use crate::group::{self, ButtonRoom};
use crate::links::{self, Placement};
use crate::offsets::{self, Colouring, Options, tape};
use crate::protocol::Script;
use crate::{Point, Rect, Room, STYLES, Shape, assignment, number, text};
use offsetlab_sim::Run;
use offsetlab_sim::message::{Catalogue, Message};
use offsetlab_sim::view::{Frame, GroupId, Owners, Rebalance, Viewport};

const WIDTH: f64 = 1200.0;
const MARGIN: f64 = 24.0;
const SCENE_WIDTH: f64 = 720.0;
const PANEL_X: f64 = 810.0;
const CHART_HEIGHT: f64 = 160.0;
const MOST_LINES: usize = 36;

pub struct Poster<'a> {
    pub run: &'a Run,
    pub group: Option<GroupId>,
    pub sentence: &'a Message,
    /// Shown in place of the offsets, at a step and against the current owners.
    pub working: Option<(&'a Rebalance, Option<usize>, Option<&'a Owners>)>,
    /// Shown in place of the offsets, up to the present.
    pub script: Option<&'a Script>,
    pub colouring: Colouring,
    pub is_dark: bool,
}

impl Poster<'_> {
    pub fn svg(&self, words: &Catalogue) -> String {
        let mut options = Options {
            room: Room { width: SCENE_WIDTH, height: None },
            colouring: self.colouring,
            ..Options::default()
        };
        let slots = move |partitions, end| options.slots(partitions, end);
        let frame = self.run.frame(&Viewport { group: self.group, slots: Some(&slots), search: "", focus: None });

        let headline = text::shortened(&words.text(self.sentence), 15.0 * text::BOLD, WIDTH - 2.0 * MARGIN);
        let mut shapes = vec![Shape::text("heading", MARGIN, 36.0, headline)];
        let detail = text::wrapped(&words.detail(self.sentence), 12.0, WIDTH - 2.0 * MARGIN);
        let top = 56.0 + detail.len() as f64 * 16.0;
        shapes.extend(
            detail
                .into_iter()
                .zip(0..)
                .map(|(line, index)| Shape::text("status", MARGIN, 56.0 + f64::from(index) * 16.0, line)),
        );

        let (scene_at, panel_at) = (Point::new(MARGIN, top), Point::new(PANEL_X, top + 34.0));
        let panel = group::lay_out(
            &frame,
            Room { width: WIDTH - MARGIN - PANEL_X, height: None },
            ButtonRoom::default(),
            words,
        );
        let (scene, scene_height) = match (self.working, self.script) {
            (_, Some(script)) => script.still(SCENE_WIDTH, frame.now, MOST_LINES, words),
            (Some((rebalance, step, current)), None) => {
                let drawn = assignment::lay_out(rebalance, step, current, options.room, words);
                let title = Shape::text(
                    "heading",
                    0.0,
                    22.0,
                    text::shortened(&words.text(&assignment::title(rebalance)), 16.0, SCENE_WIDTH),
                );
                (vec![title, Shape::group("", drawn.shapes).at(Point::new(0.0, 34.0))], drawn.height + 34.0)
            }
            (None, None) => {
                options.has_links = panel.takes_links;
                let offsets = offsets::lay_out(&frame, options);
                let placement =
                    Placement { offsets: scene_at, ports: MARGIN + SCENE_WIDTH + 14.0, panel: Some(panel_at) };
                shapes.extend(links::draw(&frame, &offsets, &panel, placement, &[]).0);
                draw_offsets(&frame, offsets, words)
            }
        };
        shapes.push(Shape::group("", scene).at(scene_at));
        let mut y = (scene_at.y + scene_height).max(panel_at.y + panel.height) + 16.0;
        if let Some(group) = &frame.picture.group {
            shapes.push(Shape::text(
                "heading",
                PANEL_X,
                top + 22.0,
                text::shortened(&group.name, 16.0, WIDTH - MARGIN - PANEL_X),
            ));
            shapes.push(Shape::group("", draw_panel(panel)).at(panel_at));
            let timeline = self.run.timeline(group.id, 400, 12);
            let chart = Chart::of(&timeline, self.run.frontier(), WIDTH - 2.0 * MARGIN, CHART_HEIGHT);
            let drawn = chart.draw(&timeline, words).into_iter().chain([chart.playhead(frame.now)]);
            shapes.push(Shape::group("", drawn.collect()).at(Point::new(MARGIN, y)));
            y += CHART_HEIGHT;
        }

        let height = y + MARGIN;
        let backdrop = [
            Shape::title(words.text(self.sentence)),
            Shape { text: STYLES.into(), ..Shape::new("style", "", &[]) },
            Shape::rect("paper", Rect::new(0.0, 0.0, WIDTH, height), 0.0),
        ];
        let root =
            Shape::new("svg", if self.is_dark { "lab dark" } else { "lab" }, &[("width", WIDTH), ("height", height)]);
        let mut out = String::new();
        Shape { children: backdrop.into_iter().chain(shapes).collect(), ..root }
            .with("xmlns", "http://www.w3.org/2000/svg")
            .with("viewBox", format!("0 0 {WIDTH} {}", number(height)))
            .write_xml(&mut out);
        out
    }
}

fn draw_panel(panel: group::Panel) -> Vec<Shape> {
    let cards = panel.cards.into_iter().map(|card| (card.rect, card.shapes));
    let pieces = [panel.coordinator].into_iter().chain(cards).chain(panel.roster);
    pieces
        .map(|(rect, shapes)| Shape::group("", shapes).at(rect.corner()))
        .chain(panel.lines)
        .chain(panel.gone.shapes)
        .chain(panel.chips)
        .collect()
}

/// With the headings and the legend that the page writes itself, and the height of it all.
fn draw_offsets(frame: &Frame, offsets: offsets::Offsets, words: &Catalogue) -> (Vec<Shape>, f64) {
    let mut shapes = Vec::new();
    for (topic, (_, heading, _)) in frame.picture.topics.iter().zip(&offsets.topics) {
        shapes.push(Shape::text(
            "heading",
            0.0,
            heading.y + 22.0,
            text::shortened(&topic.name, 16.0, SCENE_WIDTH - 100.0),
        ));
        shapes.push(Shape::text(
            "note end",
            SCENE_WIDTH - offsets.lag_inset,
            heading.y + 22.0,
            say!(words, "chart.lag"),
        ));
    }
    shapes.extend(offsets.map.map(|map| Shape::group("", map.shapes).at(map.rect.corner())));
    shapes.extend(offsets.rows.iter().map(|row| Shape::group("", row.draw(words)).at(row.rect.corner())));
    let (mut x, mut y) = (0.0, offsets.height + 8.0);
    for look in tape::legend(frame.tapes.iter().flat_map(|(_, tape)| &tape.cells), false) {
        let label = say!(words, look.label());
        let width = 42.0 + text::width(&label, 11.0);
        if x + width > SCENE_WIDTH {
            (x, y) = (0.0, y + 20.0);
        }
        shapes.push(tape::swatch(look).at(Point::new(x, y)));
        shapes.push(Shape::text("note", x + 25.0, y + 11.0, label));
        x += width;
    }
    (shapes, y + 16.0)
}
