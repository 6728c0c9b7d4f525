//! A reel as markup and the CSS that plays it.
//!
//! Without the CSS animations the markup is one whole frame, the last. That is what a viewer gets who has asked for
//! less motion, and a program that plays none.

use super::cues::TICK;
use super::reel::{Gait, Identity, Node, Place, Stop};
use super::style::{Paint, Scheme};
use super::{Milliseconds, index_in};
use crate::number;
use crate::shape::escape;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

/// When each frame begins, and last when the film ends.
pub(super) struct Timing {
    pub starts: Vec<Milliseconds>,
}

/// A class for each thing in a table: the table's letter, then the thing's place in it.
#[derive(Default)]
struct Tables {
    paints: Vec<usize>,
    starts: Vec<Milliseconds>,
    lengths: Vec<Milliseconds>,
    /// The starts of what stays until the end.
    finales: Vec<Milliseconds>,
    motions: Vec<String>,
    outlines: Vec<String>,
}

pub(super) struct Writer<'a> {
    timing: &'a Timing,
    /// How often each mark comes up. A frequent one is defined once.
    uses: BTreeMap<&'a Identity, usize>,
    tables: Tables,
    body: String,
}

fn class(table: char, index: usize) -> String {
    const DIGITS: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let rests = std::iter::successors(Some(index), |rest| Some(rest / DIGITS.len()).filter(|&rest| rest > 0));
    [table].into_iter().chain(rests.map(|rest| DIGITS[rest % DIGITS.len()].into())).collect()
}

impl Place {
    /// With `px` for CSS, and no unit for an attribute.
    fn transform(self, unit: &str) -> String {
        let [x, y, scale] = [self.at[0], self.at[1], self.scale].map(|value| number(value as f64 / 100.0));
        let down = if self.at[1] == 0 { String::new() } else { format!(",{y}{unit}") };
        let scale = if self.scale == 100 { String::new() } else { format!(" scale({scale})") };
        format!("translate({x}{unit}{down}){scale}")
    }
}

impl Node {
    fn marks(&self) -> Vec<&Self> {
        match self.identity {
            Identity::Mark { .. } => vec![self],
            Identity::Holder { .. } => self.children.iter().flat_map(Self::marks).collect(),
        }
    }
}

impl Timing {
    fn frames(&self) -> Range<usize> {
        0..self.starts.len() - 1
    }

    /// The end tells most: it has the outcome, and marks what has moved.
    fn poster(&self) -> usize {
        self.frames().end - 1
    }

    fn length(&self) -> Milliseconds {
        self.starts[self.frames().end]
    }

    pub fn seconds(&self) -> String {
        seconds(self.length())
    }

    /// Rounded up, so that what goes is still there when what replaces it comes.
    fn percent(&self, time: Milliseconds) -> String {
        format!("{}%", number((time * 10_000).div_ceil(self.length()) as f64 / 100.0))
    }

    /// A slide is over within a tick. So a pan, and a child that makes up for it, are never cut short and cancel exactly.
    fn arrival(&self, stop: &Stop, leaves: Milliseconds) -> Milliseconds {
        let instant = self.length().div_ceil(5000);
        let takes = match stop.gait {
            Gait::Jump => instant,
            Gait::Slide => TICK - 20,
            Gait::Travel => 700,
        };
        (self.starts[stop.frame] + takes).min(leaves - instant)
    }

    fn keyframes(&self, stops: &[Stop]) -> String {
        let mut rests: Vec<(Place, String)> = Vec::new();
        for (index, stop) in stops.iter().enumerate() {
            let leaves = stops.get(index + 1).map_or(self.length(), |next| self.starts[next.frame]);
            let arrives = if index == 0 { 0 } else { self.arrival(stop, leaves) };
            let times = format!("{},{}", self.percent(arrives), self.percent(leaves));
            match rests.iter_mut().find(|rest| rest.0 == stop.place) {
                Some((_, earlier)) => *earlier += &format!(",{times}"),
                None => rests.push((stop.place, times)),
            }
        }
        rests.iter().map(|(place, times)| format!("{times}{{transform:{}}}", place.transform("px"))).collect()
    }
}

fn seconds(time: Milliseconds) -> String {
    format!("{}s", number(time as f64 / 1000.0))
}

impl<'a> Writer<'a> {
    pub fn new(layers: &'a [Node], timing: &'a Timing) -> Self {
        let mut uses = BTreeMap::new();
        for mark in layers.iter().flat_map(Node::marks) {
            *uses.entry(&mark.identity).or_default() += 1;
        }
        Self { timing, uses, tables: Tables::default(), body: String::new() }
    }

    pub fn markup(&mut self, layer: &Node) -> String {
        self.node(layer, &self.timing.frames());
        std::mem::take(&mut self.body)
    }

    /// For what is there throughout, and so was given as one frame.
    pub fn fixture(&mut self, layer: &Node) -> String {
        self.node(layer, &layer.frames);
        std::mem::take(&mut self.body)
    }

    /// The classes that show something in these frames alone. Few starts and lengths serve for all that comes and goes.
    fn shown_in(&mut self, frames: &Range<usize>) -> String {
        let [from, to] = [frames.start, frames.end].map(|frame| self.timing.starts[frame]);
        // A length is rounded up, which would carry the last frame over into the first.
        if from > 0 && to == self.timing.length() {
            return class('f', index_in(&mut self.tables.finales, from));
        }
        let length = class('l', index_in(&mut self.tables.lengths, to - from));
        let start = (from > 0).then(|| class('s', index_in(&mut self.tables.starts, from)));
        let hidden = (!frames.contains(&self.timing.poster())).then(|| "h".into());
        [length].into_iter().chain(start).chain(hidden).collect::<Vec<_>>().join(" ")
    }

    /// `shown` is the frames that the parent is shown in.
    fn children(&mut self, parent: &Node, shown: &Range<usize>) {
        // Each child that has marks, how many, and their frames if all have the same.
        let survey = |child| {
            let marks = Node::marks(child);
            let frames = &marks.first()?.frames;
            Some((child, marks.len(), marks.iter().all(|mark| mark.frames == *frames).then_some(frames)))
        };
        let children: Vec<_> = parent.children.iter().filter_map(survey).collect();
        for run in children.chunk_by(|a, b| a.2 == b.2) {
            let marks: usize = run.iter().map(|child| child.1).sum();
            let together = run[0].2.filter(|&frames| frames != shown && marks > 2);
            if let Some(frames) = together {
                let classes = self.shown_in(frames);
                _ = write!(self.body, "<g class=\"{classes}\">");
            }
            for (child, ..) in run {
                self.node(child, together.unwrap_or(shown));
            }
            self.body.extend(together.map(|_| "</g>"));
        }
    }

    fn node(&mut self, node: &Node, shown: &Range<usize>) {
        match &node.identity {
            Identity::Mark { tag, attributes, text, paint } => {
                let own = class('p', index_in(&mut self.tables.paints, *paint));
                let timed = (node.frames != *shown).then(|| self.shown_in(&node.frames));
                let both = timed.iter().fold(own.clone(), |own, timed| format!("{own} {timed}"));
                _ = if !text.is_empty() {
                    write!(self.body, "<{tag}{attributes} class=\"{both}\">{}</{tag}>", escape(text))
                } else if self.uses.get(&node.identity) > Some(&2) {
                    let id =
                        class('o', index_in(&mut self.tables.outlines, format!("{tag}{attributes} class=\"{own}\"")));
                    let classes = timed.map(|timed| format!(" class=\"{timed}\"")).unwrap_or_default();
                    write!(self.body, "<use href=\"#{id}\"{classes}/>")
                } else {
                    write!(self.body, "<{tag}{attributes} class=\"{both}\"/>")
                };
            }
            Identity::Holder { tag, attributes, .. } => {
                let own = self.placing(&node.stops);
                let pan = self.placing(&node.pan);
                let layers = match *tag {
                    "g" => vec![("g", format!("{attributes}{own}")), ("g", pan)],
                    _ => vec![("g", own), (tag, attributes.clone()), ("g", pan)],
                };
                let layers = layers.iter().filter(|(_, attributes)| !attributes.is_empty());
                self.body.extend(layers.clone().map(|(tag, attributes)| format!("<{tag}{attributes}>")));
                self.children(node, shown);
                self.body.extend(layers.rev().map(|(tag, _)| format!("</{tag}>")));
            }
        }
    }

    /// The attributes that put a group at its last stop, and take it to the others.
    fn placing(&mut self, stops: &[Stop]) -> String {
        let place = stops.last().map_or(Place::ORIGIN, |stop| stop.place);
        let mut attributes = String::new();
        if place != Place::ORIGIN {
            _ = write!(attributes, " transform=\"{}\"", place.transform(""));
        }
        if stops.len() > 1 {
            let motion = index_in(&mut self.tables.motions, self.timing.keyframes(stops));
            _ = write!(attributes, " class=\"{}\"", class('m', motion));
        }
        attributes
    }

    pub fn definitions(&self) -> String {
        let define = |(index, outline)| format!("<{outline} id=\"{}\"/>", class('o', index));
        self.tables.outlines.iter().enumerate().map(define).collect()
    }

    /// One rule for each declaration that `scheme` has and `base` has not, with all the classes that have it.
    pub fn colours(&self, paints: &[Paint], scheme: Scheme, base: Option<Scheme>) -> String {
        let mut rules: BTreeMap<String, String> = BTreeMap::new();
        for (index, paint) in self.tables.paints.iter().map(|&paint| &paints[paint]).enumerate() {
            for (name, value) in paint.values(scheme) {
                if base.is_none_or(|base| paint.values(base).get(name) != Some(value)) {
                    *rules.entry(format!("{name}:{value}")).or_default() += &format!(",.{}", class('p', index));
                }
            }
        }
        rules.iter().map(|(declaration, classes)| format!("{}{{{declaration}}}", &classes[1..])).collect()
    }

    pub fn animations(&self) -> String {
        let timing = self.timing;
        let tables = &self.tables;
        let length = self.timing.seconds();
        let mut css = format!("svg *{{animation:{length} step-end infinite}}");
        for (index, &shown) in tables.lengths.iter().enumerate() {
            let name = class('l', index);
            let end = timing.percent(shown);
            _ = write!(css, "@keyframes {name}{{0%{{visibility:visible}}{end},to{{visibility:hidden}}}}");
            _ = write!(css, ".{name}{{animation-name:{name}}}");
        }
        for (index, &start) in tables.finales.iter().enumerate() {
            let name = class('f', index);
            // Rounded down, so that it is there before what it replaces goes.
            let start = number((start * 10_000 / timing.length()) as f64 / 100.0);
            _ = write!(css, "@keyframes {name}{{0%{{visibility:hidden}}{start}%,to{{visibility:visible}}}}");
            _ = write!(css, ".{name}{{animation-name:{name}}}");
        }
        // Set back by a whole loop, each is under way from the first moment.
        for (index, start) in tables.starts.iter().enumerate() {
            _ = write!(css, ".{}{{animation-delay:-{}}}", class('s', index), seconds(timing.length() - start));
        }
        for (index, keyframes) in tables.motions.iter().enumerate() {
            let name = class('m', index);
            _ = write!(css, "@keyframes {name}{{{keyframes}}}.{name}{{animation:{name} {length} infinite}}");
        }
        css
    }
}
