//! Frames merged into one tree. What a frame shares with the one before is kept once, with the frames that show it.

use super::style::{Cascade, Context};
use crate::{Point, Shape};
use std::collections::BTreeMap;
use std::ops::Range;

/// A position in hundredths of a pixel and a scale in hundredths, so that sums of them are exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub at: [i64; 2],
    pub scale: i64,
}

impl Place {
    pub const ORIGIN: Self = Self { at: [0, 0], scale: 100 };

    fn of((Point { x, y }, scale): (Point, f64)) -> Self {
        let [x, y, scale] = [x, y, scale].map(|value| (value * 100.0).round() as i64);
        Self { at: [x, y], scale }
    }

    fn less(self, [x, y]: [i64; 2]) -> Self {
        Self { at: [self.at[0] - x, self.at[1] - y], ..self }
    }
}

/// How long something takes to reach a new place, as the page's styles have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gait {
    /// It was out of sight, so there is nothing to follow.
    Jump,
    Slide,
    Travel,
}

/// From this frame on, something is at a place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stop {
    pub frame: usize,
    pub place: Place,
    pub gait: Gait,
}

/// What makes a shape the same as one in the frame before.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Identity {
    /// Something that is drawn, as markup without a class, and its paint.
    Mark { tag: &'static str, attributes: String, text: String, paint: usize },
    /// Something that holds others.
    Holder { tag: &'static str, attributes: String, name: Name },
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Name {
    Key(String),
    /// With nothing in it to follow, it is another one when it is elsewhere.
    Fixed(Place),
    /// It is known by its order among those whose children move in the same way.
    Nameless(Gait),
}

pub(super) struct Node {
    pub identity: Identity,
    /// Tells apart those of one frame that have the same identity.
    twin: usize,
    /// From the first that shows it to the last. A mark is in all of them.
    pub frames: Range<usize>,
    pub stops: Vec<Stop>,
    /// A shift of all the children at once. When a tape slides, it is the only thing that has to move.
    pub pan: Vec<Stop>,
    pub children: Vec<Node>,
}

/// A shape with its styles worked out.
#[derive(PartialEq)]
pub(super) struct Cel {
    identity: Identity,
    place: Place,
    /// That of its children.
    gait: Gait,
    has_keys: bool,
    children: Vec<Cel>,
}

impl Cel {
    /// None if there is nothing to see or to follow. Tooltips go too, since an image has no pointer.
    pub fn of(shape: &Shape, parent: Context, cascade: &mut Cascade) -> Option<Self> {
        if shape.tag == "title" || (shape.tag == "text" && shape.text.is_empty()) {
            return None;
        }
        let context = cascade.enter(parent, shape);
        let tag = shape.tag;
        let place = shape.place.map_or(Place::ORIGIN, Place::of);
        let travels = shape.attribute("class").is_some_and(|class| class.contains("travelling"));
        let gait = if travels { Gait::Travel } else { Gait::Slide };
        let (attributes, children) = if matches!(tag, "g" | "svg") {
            (attributes(shape), shape.children.iter().filter_map(|child| Self::of(child, context, cascade)).collect())
        } else {
            let text = shape.text.clone();
            let paint = cascade.paint(context)?;
            let identity = Identity::Mark { tag, attributes: attributes(shape), text, paint };
            let mark = Self { identity, place: Place::ORIGIN, gait, has_keys: false, children: Vec::new() };
            if shape.place.is_none() {
                return Some(mark);
            }
            (String::new(), vec![mark])
        };
        let has_keys = shape.key.is_some() || children.iter().any(|child: &Self| child.has_keys);
        let name = match &shape.key {
            Some(key) => Name::Key(key.clone()),
            None if shape.place.is_some() && !has_keys => Name::Fixed(place),
            None => Name::Nameless(gait),
        };
        let identity = Identity::Holder { tag: if tag == "svg" { tag } else { "g" }, attributes, name };
        Some(Self { identity, place, gait, has_keys, children })
    }

    pub fn size(&self) -> usize {
        self.children.iter().map(Self::size).sum::<usize>()
            + usize::from(matches!(self.identity, Identity::Mark { .. }))
    }
}

/// Those that the styles have not taken over, and that say more than a default. A chip keeps its name.
fn attributes(shape: &Shape) -> String {
    let is_needed = |name: &str, value: &str| match name {
        "class" | "font-size" => false,
        "x" | "y" | "cx" | "cy" | "rx" => value != "0",
        _ => name == "data-chip" || !name.starts_with("data-"),
    };
    let needed = shape.attributes.iter().filter(|(name, value)| is_needed(name, value));
    needed.map(|(name, value)| format!(" {name}=\"{}\"", crate::shape::escape(value.trim_end()))).collect()
}

fn go(stops: &mut Vec<Stop>, stop: Stop) {
    if stops.last().is_none_or(|last| last.place != stop.place) {
        stops.push(stop);
    }
}

impl Node {
    /// Each frame is one cel that holds all the others.
    pub fn of<'a>(frames: impl IntoIterator<Item = &'a Cel>) -> Self {
        let mut root = None;
        for (frame, cel) in frames.into_iter().enumerate() {
            root.get_or_insert_with(|| Self::new(cel, 0, frame)).show(cel, frame, cel.place, Gait::Jump);
        }
        root.expect("a film has a frame")
    }

    fn new(cel: &Cel, twin: usize, frame: usize) -> Self {
        let (stops, pan, children) = Default::default();
        Self { identity: cel.identity.clone(), twin, frames: frame..frame, stops, pan, children }
    }

    fn is_mark(&self) -> bool {
        matches!(self.identity, Identity::Mark { .. })
    }

    fn show(&mut self, cel: &Cel, frame: usize, place: Place, gait: Gait) {
        let gait = if self.frames.end == frame { gait } else { Gait::Jump };
        self.frames.end = frame + 1;
        if self.is_mark() {
            return;
        }
        go(&mut self.stops, Stop { frame, place, gait });
        let found = self.find(&cel.children, frame);
        let pan = if cel.gait == Gait::Slide { self.pan_for(&cel.children, &found, frame) } else { [0, 0] };
        go(&mut self.pan, Stop { frame, place: Place { at: pan, ..Place::ORIGIN }, gait: cel.gait });

        // A new child goes straight after the one that is drawn before it.
        let mut additions = Vec::new();
        let mut next = 0;
        for (child, (twin, index)) in cel.children.iter().zip(found) {
            let place = child.place.less(pan);
            match index.filter(|&index| index >= next || !self.children[index].is_mark()) {
                Some(index) => {
                    self.children[index].show(child, frame, place, cel.gait);
                    next = next.max(index + 1);
                }
                None => {
                    let mut node = Self::new(child, twin, frame);
                    node.show(child, frame, place, cel.gait);
                    additions.push((next, node));
                }
            }
        }
        for (index, node) in additions.into_iter().rev() {
            self.children.insert(index, node);
        }
    }

    /// For each cel, which twin it is and which child it was. A mark that has been away begins anew.
    fn find(&self, cels: &[Cel], frame: usize) -> Vec<(usize, Option<usize>)> {
        let mut known = BTreeMap::new();
        for (index, child) in self.children.iter().enumerate() {
            if !child.is_mark() || child.frames.end == frame {
                known.insert((&child.identity, child.twin), index);
            }
        }
        let mut seen = BTreeMap::new();
        let find = |cel| {
            let Cel { identity, .. }: &Cel = cel;
            let twin = *seen.entry(identity).and_modify(|twin| *twin += 1).or_insert(0);
            (twin, known.get(&(identity, twin)).copied())
        };
        cels.iter().map(find).collect()
    }

    /// The shift that leaves most children where they were. Only those with a key can make up for one.
    fn pan_for(&self, cels: &[Cel], found: &[(usize, Option<usize>)], frame: usize) -> [i64; 2] {
        if !cels.iter().all(|cel| cel.has_keys) {
            return [0, 0];
        }
        let mut votes = BTreeMap::new();
        for (cel, (_, index)) in cels.iter().zip(found) {
            let child = index.map(|index| &self.children[index]).filter(|child| child.frames.end == frame);
            if let Some(last) = child.and_then(|child| child.stops.last()) {
                *votes.entry(cel.place.less(last.place.at).at).or_insert(0) += 1;
            }
        }
        let voters: usize = votes.values().sum();
        let is_clear = |&(_, count): &(_, usize)| count > 1 && 2 * count > voters;
        let present = self.pan.last().map_or([0, 0], |stop| stop.place.at);
        votes.into_iter().find(is_clear).map_or(present, |(pan, _)| pan)
    }
}
