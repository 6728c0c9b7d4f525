//! A script as a Mermaid sequence diagram.

use super::label::{Arrow, Course, Gist};
use super::row::peer_name;
use super::{Lane, Line, Script};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::protocol::Peer;
use offsetlab_sim::time::{Micros, format_exact_clock};
use offsetlab_sim::view::protocol::{Leg, Names};
use std::collections::BTreeMap;
use std::fmt::Write;

/// A page is wider than a panel.
pub const MERMAID_LANES: usize = 12;
const COORDINATOR: &str = "K";

/// Whatever Mermaid could take for syntax, markup or a directive becomes an entity code, which it prints as it is.
fn escaped(text: &str) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || " _-–.,()×'?!/=+“”«»".contains(c);
    // Mermaid looks for these anywhere in a line that has a colon after them.
    let has_keyword = ["wrap", "style", "classdef"].iter().any(|keyword| text.to_lowercase().contains(keyword));
    let mut out = String::new();
    for c in text.chars().map(|c| if c.is_control() || c.is_whitespace() { ' ' } else { c }) {
        match is_plain(c) || (c == ':' && !has_keyword) {
            true => out.push(c),
            false => _ = write!(out, "#{};", u32::from(c)),
        }
    }
    out
}

/// Participants go by ids of our own, so that no name of a user's can be a keyword or clash with another.
fn lane_id(lane: usize) -> String {
    format!("M{}", lane + 1)
}

fn peer_id(peer: Option<Peer>) -> String {
    match peer {
        None => COORDINATOR.into(),
        Some(Peer::AnyBroker) => "B".into(),
        Some(Peer::Broker(id) | Peer::Coordinator(id)) => format!("B{}", Names::broker(id)),
    }
}

pub fn mermaid(script: &Script, words: &Catalogue) -> String {
    let elsewhere = |line: &Line| match line.gist {
        Gist::Message(Arrow { elsewhere: peer @ Some(_), .. }) => Some((peer_id(peer), peer_name(peer, words))),
        _ => None,
    };
    let brokers: BTreeMap<String, String> = script.lines.iter().filter_map(elsewhere).collect();
    let lanes = script.lanes.iter().enumerate().map(|(index, lane)| match lane {
        Lane::One(consumer) => (lane_id(index), script.sequence.names.consumer(*consumer).into()),
        Lane::Crowd(crowd) => (lane_id(index), say!(words, "line.others", count = crowd.len())),
    });
    let mut out = String::from("sequenceDiagram\n");
    for (id, name) in brokers.into_iter().chain([(COORDINATOR.into(), say!(words, "coordinator.title"))]).chain(lanes) {
        _ = writeln!(out, "    participant {id} as {}", escaped(&name));
    }
    for line in &script.lines {
        let label = escaped(&(words.text(&line.label.text) + &line.tally(Micros::MAX, words)));
        let timed = format!("{} {label}", format_exact_clock(line.key.at));
        match (line.gist, &line.lanes[..]) {
            (Gist::Message(arrow), lanes) => {
                for &lane in lanes {
                    let client = lane_id(lane);
                    let server = peer_id(arrow.elsewhere);
                    let tip = if arrow.course == Course::HeldUp { "x" } else { ">>" };
                    _ = match arrow.leg {
                        Leg::Request => writeln!(out, "    {client}-{tip}{server}: {label}"),
                        Leg::Response => writeln!(out, "    {server}--{tip}{client}: {label}"),
                    };
                }
            }
            (Gist::Quiet, [.., last]) => _ = writeln!(out, "    Note over {COORDINATOR},{}: {label}", lane_id(*last)),
            (_, []) => _ = writeln!(out, "    Note over {COORDINATOR}: {timed}"),
            (_, [only]) => _ = writeln!(out, "    Note over {}: {timed}", lane_id(*only)),
            (_, [first, .., last]) => {
                _ = writeln!(out, "    Note over {},{}: {timed}", lane_id(*first), lane_id(*last))
            }
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(escaped("JoinGroup: generation 2, you lead"), "JoinGroup: generation 2, you lead");
        assert_eq!(escaped("a;\nK->>M1: <b>#9;"), "a#59; K-#62;#62;M1: #60;b#62;#35;9#59;");
        assert_eq!(escaped("%%{init}%% $$x$$"), "#37;#37;#123;init#125;#37;#37; #36;#36;x#36;#36;");
        assert_eq!(escaped("nowrap: style a:b"), "nowrap#58; style a#58;b");
    }
}
