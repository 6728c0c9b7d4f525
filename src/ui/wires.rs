//! The links between producers, partitions and consumers, and the dots on them.
//!
//! They follow the layout and move on every frame, so they are drawn straight into the DOM and not through Yew.

use super::{Size, find, find_all};
use crate::draw::{curve, hue, number};
use crate::state::State;
use offsetlab_sim::Run;
use offsetlab_sim::time::{MILLISECOND, Micros};
use offsetlab_sim::view::{FlowKind, GroupId, PartId};
use web_sys::Element;
use yew::prelude::*;

/// How long a dot takes on screen. The message that it stands for took the cluster's latency.
const TRAVEL: Micros = 450 * MILLISECOND;
const MOST_DOTS: usize = 60;

type Point = (f64, f64);

/// Children of one SVG group, reused from frame to frame, with the attributes last given to each.
#[derive(Default)]
struct Layer {
    parent: Option<Element>,
    children: Vec<(Element, [String; 2])>,
}

impl Layer {
    /// Each path is a class and its data.
    fn show(&mut self, paths: Vec<[String; 2]>) {
        let Some(parent) = &self.parent else { return };
        self.children.drain(paths.len().min(self.children.len())..).for_each(|(child, _)| child.remove());
        for (index, path) in paths.into_iter().enumerate() {
            if index == self.children.len() {
                let Ok(child) = gloo::utils::document().create_element_ns(Some("http://www.w3.org/2000/svg"), "path")
                else {
                    return;
                };
                _ = parent.append_child(&child);
                self.children.push((child, Default::default()));
            }
            let (child, shown) = &mut self.children[index];
            for ((name, old), new) in
                ["class", "d"].into_iter().zip(shown).zip(path).filter(|((_, old), new)| *old != new)
            {
                _ = child.set_attribute(name, &new);
                *old = new;
            }
        }
    }

    fn attach(&mut self, parent: Option<Element>) {
        if self.parent != parent {
            *self = Self { parent, children: Vec::new() };
        }
    }
}

#[derive(Default)]
pub struct Wires {
    links: Layer,
    dots: Layer,
    parts: Vec<PartId>,
    writes: Vec<((usize, PartId), (Point, Point))>,
    reads: Vec<(PartId, (Point, Point, String))>,
    shows_acks: bool,
}

pub fn canvas() -> Html {
    html! { <div class="wires" aria-hidden="true"><svg class="links" /><svg class="dots" /></div> }
}

/// Only what is on screen is listed, which is too little to need a map.
fn lookup<K: PartialEq, V>(entries: &[(K, V)], key: K) -> Option<&V> {
    entries.iter().find(|entry| entry.0 == key).map(|entry| &entry.1)
}

fn dot(class: String, (x, y): Point) -> [String; 2] {
    [class, format!("M{} {}h0", number(x), number(y))]
}

/// Draws the links to where things now are.
pub fn lay(state: &mut State) {
    let root = state.host.root.clone();
    let layer = |selector| root.query_selector(selector).ok().flatten();
    state.wires.links.attach(layer(".links"));
    state.wires.dots.attach(layer(".dots"));
    let (size, mut paths, mut parts) = (state.size(), Vec::new(), Vec::new());
    let (mut writes, mut reads) = (Vec::new(), Vec::new());
    if let Some((stage, panel)) =
        find(&root, ".stage").zip(find(&root, ".topics:not(.overview)")).filter(|_| size > Size::Narrow)
    {
        let origin = stage.get_bounding_client_rect();
        // Each element's id, its left and right edges, and the height of its middle.
        let places = |attribute: &str, inner: Option<&str>| -> Vec<(usize, [f64; 3])> {
            let place = |element: Element| {
                let id = element.get_attribute(attribute)?.parse().ok()?;
                let rect = inner
                    .and_then(|inner| element.query_selector(inner).ok()?)
                    .unwrap_or(element)
                    .get_bounding_client_rect();
                Some((
                    id,
                    [
                        rect.left() - origin.left(),
                        rect.right() - origin.left(),
                        rect.top() + rect.height() / 2.0 - origin.top(),
                    ],
                ))
            };
            find_all(&stage, &format!("[{attribute}]")).into_iter().filter_map(place).collect()
        };
        let (rows, cards, producers) =
            (places("data-part", Some(".lag")), places("data-consumer", None), places("data-producer", None));
        let panel = panel.get_bounding_client_rect();
        let (left, right) = (panel.left() - origin.left(), panel.right() - origin.left());
        let picture = state.run.picture(state.group());
        for topic in &picture.topics {
            for partition in &topic.partitions {
                let Some(&[_, _, y]) = lookup(&rows, partition.part) else { continue };
                parts.push(partition.part);
                for &(id, [_, x, from]) in producers.iter().filter(|(id, _)| {
                    size == Size::Wide && picture.producers.iter().any(|p| (p.id, p.topic) == (*id, topic.id))
                }) {
                    paths.push(["feed".into(), curve((x, from), (left, y))]);
                    writes.push(((id, partition.part), ((x, from), (left, y))));
                }
                let owner = if partition.is_read { "wire" } else { "wire unread" };
                for (seat, class) in [(partition.target, "wire target"), (partition.owner, owner)] {
                    let Some((seat, &[x, _, to])) = seat.and_then(|seat| Some((seat, lookup(&cards, seat.id)?))) else {
                        continue;
                    };
                    paths.push([format!("{class} {}", hue(seat)), curve((right, y), (x, to))]);
                    if class != "wire target" {
                        paths.push(dot(format!("dot plug {}", hue(seat)), (right, y)));
                        reads.push((partition.part, ((right, y), (x, to), hue(seat))));
                    }
                }
            }
        }
    }
    let (group, wires) = (state.group(), &mut state.wires);
    wires.links.show(paths);
    (wires.parts, wires.writes, wires.reads) = (parts, writes, reads);
    wires.shows_acks = state.screen.panel == Some("brokers");
    wires.move_dots(&state.run, group, state.player.speed);
}

impl Wires {
    pub fn move_dots(&mut self, run: &Run, group: Option<GroupId>, speed: f64) {
        let travel = TRAVEL as f64 * speed.max(1.0);
        let along = |(from, to): (Point, Point), t: f64| {
            // The same cubic as the link's own.
            let (x, y) = (1.5 * t - 1.5 * t * t + t * t * t, 3.0 * t * t - 2.0 * t * t * t);
            (from.0 + (to.0 - from.0) * x, from.1 + (to.1 - from.1) * y)
        };
        let flows = run.flows(group, &self.parts, 2 * travel as Micros).into_iter().filter_map(|flow| {
            let t = (run.now() - flow.at) as f64 / travel;
            Some(match flow.kind {
                FlowKind::Write { producer } if t < 1.0 => {
                    dot("dot".into(), along(*lookup(&self.writes, (producer, flow.part))?, t))
                }
                FlowKind::Ack { producer } if t >= 1.0 && self.shows_acks => {
                    dot("dot ack".into(), along(*lookup(&self.writes, (producer, flow.part))?, 2.0 - t))
                }
                FlowKind::Read if t < 1.0 => {
                    let (from, to, hue) = lookup(&self.reads, flow.part)?;
                    dot(format!("dot {hue}"), along((*from, *to), t))
                }
                _ => return None,
            })
        });
        let dots = flows.take(MOST_DOTS).collect();
        self.dots.show(dots);
    }
}
