//! The lines from producers to partitions and from partitions to their readers, and the records that run along them.

use crate::group::Panel;
use crate::names::hue;
use crate::offsets::Offsets;
use crate::shape::path_data;
use crate::{Point, Shape};
use offsetlab_sim::Cut;
use offsetlab_sim::time::Micros;
use offsetlab_sim::view::{Assignee, Flow, FlowKind, Frame, Seat};

const MOST_DOTS: usize = 60;

/// Where the two drawings lie on a surface that covers both.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    pub offsets: Point,
    /// Where links leave the partitions' side.
    pub ports: f64,
    /// None where the panel is not beside the tapes.
    pub panel: Option<Point>,
}

/// A record or an acknowledgement, to be sent along a path once.
#[derive(Clone, Debug, PartialEq)]
pub struct Dot {
    pub key: String,
    pub class: String,
    pub path: String,
}

/// A line that leaves and arrives level.
fn curve(from: Point, to: Point) -> String {
    let middle = (from.x + to.x) / 2.0;
    path_data(&[('M', &[from.x, from.y]), ('C', &[middle, from.y, middle, to.y, to.x, to.y])])
}

pub fn draw(frame: &Frame, offsets: &Offsets, panel: &Panel, at: Placement, flows: &[Flow]) -> (Vec<Shape>, Vec<Dot>) {
    let mut feeds = Vec::new();
    let mut wires = Vec::new();
    let mut ports = Vec::new();
    let mut dots = Vec::new();
    for row in offsets.rows.iter().filter(|_| offsets.map.is_none()) {
        let Some((topic, view)) = frame.picture.partition(row.part) else { continue };
        let y = at.offsets.y + row.rect.y + row.middle();
        let mut send = |kind: FlowKind, class: &str, path: &dyn Fn() -> String| {
            let mut times: Vec<Micros> =
                flows.iter().filter(|flow| (flow.part, flow.kind) == (row.part, kind)).map(|flow| flow.at).collect();
            times.dedup();
            dots.extend(times.into_iter().map(|time| Dot {
                key: format!("{} {kind:?} {time}", row.part),
                class: class.into(),
                path: path(),
            }));
        };
        for &(producer, card) in &offsets.producers {
            if frame.picture.producers.iter().any(|known| (known.id, known.topic) == (producer, topic.id)) {
                let from = Point::new(at.offsets.x + card.right(), at.offsets.y + card.middle());
                let to = Point::new(at.offsets.x + row.rect.x - 5.0, y);
                feeds.push(Shape::path("feed", curve(from, to)));
                send(FlowKind::Write { producer }, "dot", &|| curve(from, to));
                send(FlowKind::Ack { producer }, "dot ack", &|| curve(to, from));
            }
        }

        let Some(origin) = at.panel.filter(|_| panel.takes_links && topic.subscribed) else { continue };
        let port = Point::new(at.ports, y);
        let card_of = |seat: Seat| {
            let card = panel.cards.iter().find(|card| card.seat == seat)?;
            Some((seat, Point::new(origin.x + card.rect.x, origin.y + card.rect.middle())))
        };
        if let Some((seat, card)) = view.target.and_then(card_of) {
            feeds.push(Shape::path(&format!("target {}", hue(seat)), curve(port, card)));
        }
        // Without an owner the link is still there, drawn in to its port, so that it is seen to go and to come.
        let linked: Vec<_> = view.assignees().filter_map(|one| Some((one, card_of(one.seat)?.1))).collect();
        if linked.is_empty() {
            wires.push(Shape::path("loose", curve(port, port)).keyed(row.part));
        }
        for (index, &(Assignee { seat, is_read, .. }, card)) in linked.iter().enumerate() {
            let is_cut =
                panel.cards.iter().any(|card| card.seat == seat && matches!(card.cut, Some(Cut::Brokers | Cut::All)));
            let look = match (is_cut, is_read) {
                (true, _) => " cut",
                (false, true) => "",
                (false, false) => " unread",
            };
            send(FlowKind::Read { consumer: seat.id }, &format!("dot {}", hue(seat)), &|| curve(port, card));
            let key = if index == 0 { row.part.to_string() } else { format!("{} {}", row.part, seat.id) };
            wires.push(Shape::path(&format!("wire {}{look}", hue(seat)), curve(port, card)).keyed(key));
        }
        let class = match linked[..] {
            [(only, _)] if view.is_read => format!("port {}", hue(only.seat)),
            [_, _, ..] if view.is_read => "port".into(),
            _ => "port open".into(),
        };
        ports.push(Shape::circle(&class, port, 4.5));
    }
    dots.truncate(MOST_DOTS);
    (vec![Shape::group("", feeds), Shape::group("stretching", wires), Shape::group("", ports)], dots)
}
