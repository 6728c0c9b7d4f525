//! What a line says.

use super::script::consumers;
use super::share;
use offsetlab_sim::config::GroupType;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::msg;
use offsetlab_sim::protocol::{Api, ErrorCode, Expulsion, Membership, PartId, Peer, Request, Response};
use offsetlab_sim::view::EventKind;
use offsetlab_sim::view::protocol::{Exchange, Leg, Names, Passage, Sequence, What};
use std::collections::BTreeSet;

/// More consumers than this are counted instead of named.
const MOST_NAMED: usize = 3;

/// An entry without its consumer and its details. Only entries with the same gist can share a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Gist {
    Message(Arrow),
    Abandoned(Api, ErrorCode),
    State,
    Coordinator,
    Expelled(Expulsion),
    Healed,
    Reads,
    Stops,
    Loses,
    Event(EventKind, &'static str),
    Quiet,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Arrow {
    pub api: Api,
    pub leg: Leg,
    pub error: Option<ErrorCode>,
    pub course: Course,
    /// The other end, if that is not the coordinator.
    pub elsewhere: Option<Peer>,
    /// It releases, rejects or renews records, or delivers them again.
    pub stands_out: bool,
    /// The key of its label, which tells a leader's message from a follower's.
    wording: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Course {
    Whole,
    /// It gets no further than the cut.
    HeldUp,
    /// It goes on from there.
    Resumed,
    Unanswered,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Label {
    pub text: Message,
    /// For where the line above says the rest.
    pub short: Option<Message>,
}

impl Gist {
    /// None for an entry that only changes a lifeline.
    pub fn of(sequence: &Sequence, what: &What) -> Option<Self> {
        let arrow = |index: usize, leg: Leg| {
            let exchange = &sequence.exchanges[index];
            let course = match exchange.leg(leg)?.1 {
                _ if matches!(what, What::Arrived(..)) => Course::Resumed,
                Passage::Direct if exchange.is_unanswered => Course::Unanswered,
                Passage::Direct => Course::Whole,
                Passage::Stalled | Passage::Late(_) => Course::HeldUp,
            };
            Some(Self::Message(Arrow {
                api: exchange.api,
                leg,
                error: exchange.error().filter(|_| leg == Leg::Response),
                course,
                elsewhere: (!exchange.is_with_coordinator).then_some(exchange.peer),
                stands_out: share::stands_out(exchange, leg),
                wording: message(&sequence.names, exchange, leg).text.key,
            }))
        };
        Some(match *what {
            What::Sent(index, leg) | What::Arrived(index, leg) => arrow(index, leg)?,
            What::Abandoned(index) => {
                Self::Abandoned(sequence.exchanges[index].api, sequence.exchanges[index].abandoned?.1)
            }
            What::State { .. } => Self::State,
            What::Coordinator(_) => Self::Coordinator,
            What::Expelled { cause, .. } => Self::Expelled(cause),
            What::Healed { .. } => Self::Healed,
            What::Reads { .. } => Self::Reads,
            What::Stops { .. } => Self::Stops,
            What::Loses { .. } => Self::Loses,
            What::Event { kind, ref message, .. } => Self::Event(kind, message.key),
            What::Quiet(_) => Self::Quiet,
            What::Cut { .. } | What::Started { .. } | What::Ended { .. } => return None,
        })
    }

    pub fn can_be_shared(self) -> bool {
        match self {
            Self::Message(arrow) => !arrow.stands_out,
            _ => !matches!(self, Self::State | Self::Coordinator | Self::Event(..) | Self::Quiet),
        }
    }

    pub fn is_about_reading(self) -> bool {
        matches!(self, Self::Reads | Self::Stops | Self::Loses)
    }

    pub fn is_trouble(self) -> bool {
        match self {
            // It is only the first step of every join.
            Self::Message(Arrow { error: Some(ErrorCode::MemberIdRequired), course: Course::Whole, .. }) => false,
            Self::Message(Arrow { error, course, .. }) => {
                error.is_some() || matches!(course, Course::HeldUp | Course::Unanswered)
            }
            Self::Abandoned(..) | Self::Expelled(_) => true,
            _ => false,
        }
    }
}

impl From<Message> for Label {
    fn from(text: Message) -> Self {
        Self { text, short: None }
    }
}

pub(super) fn who<'a>(sequence: &Sequence, whats: impl Iterator<Item = &'a What>) -> Vec<String> {
    let ids: BTreeSet<_> = whats.flat_map(|what| consumers(sequence, what)).collect();
    ids.into_iter().map(|id| sequence.names.consumer(id).into()).collect()
}

pub(super) fn parts_of(what: &What) -> &[PartId] {
    match what {
        What::Reads { parts, .. } | What::Stops { parts, .. } | What::Loses { parts, .. } => parts,
        _ => &[],
    }
}

/// Their ranges if those are few, and otherwise their number.
fn partitions(names: &Names, parts: &[PartId]) -> Arg {
    match names.ranges(parts) {
        ranges if ranges.len() <= 3 && ranges.concat().len() <= 30 => ranges.into(),
        _ => msg!("card.partitions", count = parts.len()).into(),
    }
}

impl Label {
    pub fn answer(api: Api, short: Message) -> Self {
        Self { text: msg!("line.answer", api = api.name(), answer = short.clone()), short: Some(short) }
    }

    /// Of entries that have the same gist.
    pub fn of<'a>(sequence: &Sequence, whats: impl Iterator<Item = &'a What> + Clone) -> Self {
        let names = &sequence.names;
        let first = whats.clone().next().expect("a line has an entry");
        let about = |message: Message| {
            let who = who(sequence, whats.clone());
            let subject = match who.len() {
                count if count > MOST_NAMED => msg!("line.consumers", count = count).into(),
                _ => who.clone().into(),
            };
            message.with("subject", subject).with("who", who.into())
        };
        let parts = || {
            let parts: BTreeSet<PartId> = whats.clone().flat_map(parts_of).copied().collect();
            partitions(names, &Vec::from_iter(parts))
        };
        let shares = names.group_type == GroupType::Share;
        Self::from(match *first {
            What::Sent(..) | What::Arrived(..) => {
                let mut each = whats.map(|what| of_arrow(sequence, what));
                let (first, shared) = each.next().expect("a line has an entry");
                return if each.all(|(label, _)| label == first) { first } else { shared };
            }
            What::Abandoned(index) => {
                let Exchange { api, abandoned, .. } = &sequence.exchanges[index];
                msg!("line.answer", api = api.name(), answer = abandoned.map_or("", |(_, error)| error.name()))
            }
            What::State { state, .. } => msg!("format.value", value = state.name()),
            What::Coordinator(Some(broker)) if shares => msg!("line.share_coordinator", broker = Names::broker(broker)),
            What::Coordinator(None) if shares => msg!("line.no_share_coordinator"),
            What::Coordinator(Some(broker)) => msg!("line.coordinator", broker = Names::broker(broker)),
            What::Coordinator(None) => msg!("line.no_coordinator"),
            What::Expelled { cause, .. } => about(match cause {
                Expulsion::SessionExpired { timeout } => msg!("line.session_expired", time = Arg::Duration(timeout)),
                Expulsion::MissedJoin => msg!("line.missed_join"),
                Expulsion::RevocationOverdue => msg!("line.revocation_overdue"),
            }),
            What::Healed { .. } => about(msg!("line.healed")),
            What::Reads { .. } if shares => about(msg!("line.shares", partitions = parts())),
            What::Stops { .. } if shares => about(msg!("line.stops_sharing", partitions = parts())),
            What::Loses { .. } if shares => about(msg!("line.loses_share", partitions = parts())),
            What::Reads { .. } => about(msg!("line.reads", partitions = parts())),
            What::Stops { .. } => about(msg!("line.stops", partitions = parts())),
            What::Loses { .. } => about(msg!("line.loses", partitions = parts())),
            What::Event { ref message, .. } => message.clone(),
            What::Quiet(ref quiet) if quiet.empty_fetches > 0 => {
                msg!("line.share_routine", heartbeats = quiet.heartbeats, fetches = quiet.empty_fetches)
            }
            What::Quiet(ref quiet) => match (quiet.heartbeats, quiet.commits) {
                (heartbeats, 0) => msg!("line.heartbeats", heartbeats = heartbeats),
                (0, commits) => msg!("line.commits", commits = commits),
                (heartbeats, commits) => msg!("line.routine", heartbeats = heartbeats, commits = commits),
            },
            What::Cut { .. } | What::Started { .. } | What::Ended { .. } => unreachable!("it has no line"),
        })
    }
}

/// A message's own label, and the one for a line on which others differ from it in their details.
fn of_arrow(sequence: &Sequence, what: &What) -> (Label, Label) {
    let (What::Sent(index, leg) | What::Arrived(index, leg)) = *what else { unreachable!("it is a message") };
    let exchange = &sequence.exchanges[index];
    let api = sequence.exchanges[index].api.name();
    let bare = if leg == Leg::Request { msg!("format.value", value = api) } else { msg!("line.response", api = api) };
    let own = message(&sequence.names, exchange, leg);
    let remark = |key| (msg!(key, message = own.text.clone()).into(), msg!(key, message = bare.clone()).into());
    match (what, exchange.leg(leg).map(|(_, passage)| passage)) {
        (What::Arrived(..), _) => remark("line.arrives"),
        (_, Some(Passage::Stalled | Passage::Late(_))) => remark("line.held_up"),
        _ if exchange.is_unanswered => remark("line.unanswered"),
        _ => (own, bare.into()),
    }
}

fn message(names: &Names, exchange: &Exchange, leg: Leg) -> Label {
    let api = exchange.api.name();
    match (leg, &exchange.request, &exchange.response) {
        (Leg::Request, Some(request), _) if matches!(exchange.api, Api::ShareFetch | Api::ShareAcknowledge) => {
            share::of_request(names, &request.body)
        }
        (Leg::Request, Some(request), _) => of_request(names, exchange, &request.body).into(),
        (Leg::Response, _, Some(response)) => of_response(names, exchange, &response.body),
        _ => msg!("format.value", value = api).into(),
    }
}

fn of_request(names: &Names, exchange: &Exchange, request: &Request) -> Message {
    let api = request.api().name();
    match request {
        Request::SyncGroup { assignments, .. } if !assignments.is_empty() => msg!("line.with_assignment", api = api),
        Request::ConsumerGroupHeartbeat { from, subscription } => match from.generation {
            Membership::JOIN => msg!("line.join", api = api),
            Membership::LEAVE | Membership::STEP_AWAY => msg!("line.leave", api = api),
            _ if exchange.is_routine || exchange.is_troubled() => msg!("format.value", value = api),
            _ => msg!("line.owning", api = api, partitions = partitions(names, &subscription.owned.parts)),
        },
        Request::ShareGroupHeartbeat { .. } if exchange.is_joining() => msg!("line.join", api = api),
        Request::ShareGroupHeartbeat { .. } if request.leaves() => msg!("line.leave", api = api),
        _ => msg!("format.value", value = api),
    }
}

fn of_response(names: &Names, exchange: &Exchange, response: &Response) -> Label {
    let api = response.api().name();
    let shortened = |short| Label::answer(response.api(), short);
    match response {
        Response::Error(_, error) => shortened(msg!("format.value", value = error.name())),
        Response::FindCoordinator(broker) => shortened(msg!("term.broker", broker = Names::broker(*broker))),
        Response::JoinGroup(joined) => {
            let leads = joined.leader.is_some_and(|leader| leader.consumer == exchange.id.consumer);
            let key = if leads { "line.you_lead" } else { "line.generation" };
            msg!(key, api = api, n = joined.generation.to_string()).into()
        }
        Response::ConsumerGroupHeartbeat { epoch: epoch @ 1.., assignment }
        | Response::ShareGroupHeartbeat { epoch: epoch @ 1.., assignment }
            if !exchange.is_routine =>
        {
            shortened(msg!("line.epoch", n = epoch.to_string(), partitions = partitions(names, assignment)))
        }
        Response::ShareFetch(_) | Response::ShareAcknowledge(_) => share::of_response(names, exchange, response),
        Response::Done(_) | Response::ConsumerGroupHeartbeat { .. } | Response::ShareGroupHeartbeat { .. } => {
            msg!("line.done", api = api).into()
        }
        _ => msg!("line.response", api = api).into(),
    }
}
