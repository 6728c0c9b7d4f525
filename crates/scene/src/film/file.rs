//! Drawn frames as one SVG file: how long each is on show, what is left out to keep it small, and what goes round it.

use super::Milliseconds;
use super::cues::TICK;
use super::reel::{Cel, Node};
use super::style::{Cascade, Context, Scheme};
use super::writer::{Timing, Writer};
use crate::shape::escape;
use crate::{Point, Rect, Shape, number, text};
use offsetlab_sim::time::{Micros, SECOND, format_clock};

/// Around the drawing.
pub(super) const MARGIN: f64 = 14.0;
/// Under the drawing, for the caption, the clock and the bar.
const FOOT: f64 = 34.0;
const CLOCK_WIDTH: f64 = 52.0;
/// Long enough for a chip to arrive and a headline to be read.
const LINGER: Milliseconds = 1500;
/// For an instant two frames overlap. This keeps that off the round times at which a tool would take a snapshot.
const OFFBEAT: Milliseconds = 10;
const LAST_FRAME: Milliseconds = 2000;
/// What a film of so many marks a frame and so long a stretch may take. A larger one may take more, up to a limit.
const USUAL_BYTES: f64 = 59_500.0;
const USUAL_MARKS: f64 = 300.0;
const USUAL_STRETCH: Micros = 30 * SECOND;
const MOST_BYTES: f64 = 400_000.0;
/// A file that takes more than it may is written again with only one tick in so many.
const SPACINGS: [usize; 9] = [1, 2, 3, 4, 5, 6, 8, 10, 16];

struct Frame {
    at: Micros,
    /// For a step that playback lingers on, the words for it, which may be none.
    caption: Option<String>,
    cel: Cel,
}

pub(super) struct Footage {
    cascade: Cascade,
    root: Context,
    frames: Vec<Frame>,
    width: f64,
    /// Of the tallest drawing.
    height: f64,
}

/// What a file says to someone who cannot see it.
pub(super) struct Alternative {
    pub title: String,
    pub description: String,
}

impl Footage {
    pub fn new(width: f64) -> Self {
        let mut cascade = Cascade::new();
        let root = cascade.enter(Cascade::OUTSIDE, &Shape::new("svg", "lab", &[]));
        Self { cascade, root, frames: Vec::new(), width, height: 0.0 }
    }

    /// Returns the words that are shown with it.
    pub fn add(&mut self, at: Micros, caption: Option<String>, shapes: Vec<Shape>, height: f64) -> Option<String> {
        let cel = self.cel(Shape::group("", shapes).at(Point::new(MARGIN, MARGIN)));
        // There is no lingering on a step that this scene does not show.
        let caption = caption.filter(|_| self.frames.last().is_none_or(|last| last.cel != cel));
        self.frames.push(Frame { at, caption: caption.clone(), cel });
        self.height = self.height.max(height);
        caption.filter(|caption| !caption.is_empty())
    }

    fn cel(&mut self, group: Shape) -> Cel {
        Cel::of(&group, self.root, &mut self.cascade).expect("a group is always kept")
    }

    fn allowance(&self) -> usize {
        let marks = self.frames.iter().map(|frame| frame.cel.size()).max().unwrap_or(0) as f64 / USUAL_MARKS;
        let length = (self.frames[self.frames.len() - 1].at - self.frames[0].at) as f64 / USUAL_STRETCH as f64;
        (USUAL_BYTES * marks.max(1.0) * length.max(1.0)).min(MOST_BYTES) as usize
    }

    pub fn write(mut self, theme: Option<Scheme>, alternative: &Alternative) -> String {
        let mut svg = String::new();
        let allowance = self.allowance();
        for spacing in SPACINGS {
            svg = self.write_every(spacing, theme, alternative);
            if svg.len() <= allowance {
                break;
            }
        }
        svg
    }

    /// The frames that are kept when only one tick in `spacing` is. A tick that goes leaves its time to the one before.
    fn cut(&self, spacing: usize) -> (Vec<usize>, Timing) {
        let mut kept = Vec::new();
        let mut starts = Vec::new();
        let mut time = OFFBEAT;
        let mut ticks = 0;
        for (index, frame) in self.frames.iter().enumerate() {
            let is_last = index + 1 == self.frames.len();
            if is_last || frame.caption.is_some() || ticks % spacing == 0 {
                kept.push(index);
                starts.push(if index == 0 { 0 } else { time });
            }
            time += match frame.caption {
                _ if is_last => LAST_FRAME,
                Some(_) => LINGER,
                None => TICK,
            };
            ticks = if frame.caption.is_some() { 0 } else { ticks + 1 };
        }
        starts.push(time);
        (kept, Timing { starts })
    }

    fn write_every(&mut self, spacing: usize, theme: Option<Scheme>, alternative: &Alternative) -> String {
        let (kept, timing) = self.cut(spacing);
        let moves = kept.len() > 1;
        let (width, height) = (self.width, (self.height + 2.0 * MARGIN + if moves { FOOT } else { 0.0 }).ceil());
        let track = Rect::new(MARGIN, height - MARGIN - 3.0, width - 2.0 * MARGIN, 3.0);
        let surround = |Frame { at, caption, .. }: &Frame| {
            let paper = Shape::rect("paper edged", Rect::new(0.0, 0.0, width, height), 0.0);
            let clock = format_clock(*at).split('.').next().unwrap_or_default().into();
            let caption = text::shortened(caption.as_deref().unwrap_or_default(), 12.0, track.width - CLOCK_WIDTH);
            let y = track.y - 7.0;
            let foot = [Shape::text("status", track.x, y, caption), Shape::text("note end", track.right(), y, clock)];
            Shape::group("", [paper].into_iter().chain(foot.into_iter().filter(|_| moves)).collect())
        };
        let surrounds: Vec<Shape> = kept.iter().map(|&index| surround(&self.frames[index])).collect();
        let surrounds: Vec<Cel> = surrounds.into_iter().map(|shape| self.cel(shape)).collect();
        let bar = |class| Shape::group("", vec![Shape::rect(class, track.local(), 0.0)]);
        let [unplayed, played] = ["unplayed", "played"].map(|class| Node::of([&self.cel(bar(class))]));

        let layers = [Node::of(&surrounds), Node::of(kept.iter().map(|&index| &self.frames[index].cel))];
        let mut writer = Writer::new(&layers, &timing);
        let mut body = layers.each_ref().map(|layer| writer.markup(layer)).concat();
        let family = self.cascade.value(self.root, "font-family");
        let mut css = format!("text{{font-family:{family};font-variant-numeric:tabular-nums}}");
        if moves {
            let [unplayed, played] = [&unplayed, &played].map(|bar| writer.fixture(bar));
            let x = number(track.x);
            let y = number(track.y);
            let length = timing.seconds();
            body += &format!("<g transform=\"translate({x},{y})\">{unplayed}<g class=\"bar\">{played}</g></g>");
            css += &format!(
                ".h{{visibility:hidden}}@media (prefers-reduced-motion:no-preference){{{}\
                 @keyframes bar{{0%{{transform:scaleX(0)}}}}.bar{{animation:bar {length} linear infinite}}}}",
                writer.animations()
            );
        }
        let paints = &self.cascade.paints;
        let mut colours = writer.colours(paints, theme.unwrap_or(Scheme::Light), None);
        if theme.is_none() {
            let dark = writer.colours(paints, Scheme::Dark, Some(Scheme::Light));
            colours += &format!("@media (prefers-color-scheme:dark){{{dark}}}");
        }
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" role=\"img\">\n<title>{}</title>\n<desc>{}</desc>\n\
             <style>{colours}{css}</style>\n<defs>{}</defs>\n{body}\n</svg>\n",
            escape(&alternative.title),
            escape(&alternative.description),
            writer.definitions(),
        )
    }
}
