//! What one line means, for someone who has clicked on it.

use super::fields::{self, Field};
use super::label::{Arrow, Course, Gist, parts_of};
use super::row::peer_name;
use super::{Line, Script};
use offsetlab_sim::config::GroupType;
use offsetlab_sim::message::{Arg, Catalogue};
use offsetlab_sim::msg;
use offsetlab_sim::protocol::{AcknowledgeType, Api, ErrorCode, GroupState, Peer};
use offsetlab_sim::time::format_exact_clock;
use offsetlab_sim::view::protocol::{Exchange, Leg, Names, What};
use std::collections::BTreeSet;

const MOST_READERS: usize = 12;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Account {
    pub title: String,
    /// When, and from whom to whom.
    pub route: String,
    pub paragraphs: Vec<String>,
    pub fields: Vec<Field>,
    /// Whether it carries what an assignor has worked out.
    pub has_assignment: bool,
}

impl Script {
    pub fn account(&self, index: usize, words: &Catalogue) -> Account {
        let line = &self.lines[index];
        let names = &self.sequence.names;
        let title = words.text(&line.label.text);
        let mut account = Account { title, route: format_exact_clock(line.key.at), ..Account::default() };
        let shares = names.group_type == GroupType::Share;
        match (line.gist, self.first(line), self.exchange(line)) {
            (Gist::Message(arrow), _, Some(exchange)) => return self.account_of_message(line, arrow, exchange, words),
            (Gist::Abandoned(_, error), ..) => account.paragraphs.push(say!(words, error_meaning(error))),
            (Gist::Quiet, ..) => account.paragraphs.push(say!(words, "account.routine")),
            (_, &What::State { state, generation }, _) if shares => {
                account.paragraphs.push(say!(words, share_state_meaning(state)));
                account.paragraphs.push(say!(words, "account.epoch", n = generation.to_string()));
            }
            (_, &What::State { state, generation }, _) => {
                account.paragraphs.push(say!(words, state_meaning(state)));
                account.paragraphs.push(say!(words, "account.generation", n = generation.to_string()));
            }
            _ => account.paragraphs.push(words.detail(&line.label.text)),
        }
        for what in self.whats(line).filter(|_| line.gist.is_about_reading()).take(MOST_READERS) {
            let name = self.sequence.consumer_of(what).map_or("", |consumer| names.consumer(consumer)).into();
            let value = say!(words, "format.value", value = names.ranges(parts_of(what)));
            account.fields.push(Field { name, value, meaning: String::new() });
        }
        account.paragraphs.retain(|paragraph| !paragraph.is_empty());
        account
    }

    fn account_of_message(&self, line: &Line, arrow: Arrow, exchange: &Exchange, words: &Catalogue) -> Account {
        let names = &self.sequence.names;
        let api = arrow.api.name();
        let peer = match (arrow.elsewhere, exchange.peer) {
            (None, Peer::Coordinator(broker)) => say!(words, "account.coordinator", broker = Names::broker(broker)),
            (elsewhere, _) => peer_name(elsewhere, words),
        };
        let consumer = names.consumer(exchange.id.consumer);
        let time = format_exact_clock(line.key.at);
        let (title, route, fields) = match arrow.leg {
            Leg::Request => (
                say!(words, "account.request", api = api),
                format!("{time} · {consumer} → {peer}"),
                exchange.request.as_ref().map(|sent| fields::of_request(&sent.body, names, words)),
            ),
            Leg::Response => (
                say!(words, "line.response", api = api),
                format!("{time} · {peer} → {consumer}"),
                exchange.response.as_ref().map(|sent| fields::of_response(&sent.body, names, words)),
            ),
        };
        let meaning = msg!(api_meaning(arrow.api));
        let mut paragraphs = vec![match (arrow.leg, arrow.error) {
            (Leg::Request, _) => words.text(&meaning),
            (Leg::Response, None) if arrow.api == Api::ShareFetch && exchange.acquired().is_empty() => {
                say!(words, "account.no_records")
            }
            (Leg::Response, None) => words.detail(&meaning),
            (Leg::Response, Some(error)) => say!(words, error_meaning(error)),
        }];
        if arrow.leg == Leg::Request {
            let kinds = BTreeSet::from_iter(exchange.acknowledgements().iter().map(|said| said.kind));
            paragraphs.extend(kinds.into_iter().map(|kind| say!(words, acknowledgement_meaning(kind))));
        }
        let since = |leg| exchange.leg(leg).map(|(sent, _)| Arg::Duration(line.key.at.saturating_sub(sent)));
        paragraphs.extend(match (arrow.course, arrow.leg) {
            (Course::HeldUp, _) => Some(say!(words, "account.held_up")),
            (Course::Unanswered, _) => Some(say!(words, "account.unanswered")),
            (Course::Resumed, leg) => since(leg).map(|time| say!(words, "account.late", time = time)),
            (Course::Whole, Leg::Response) => {
                since(Leg::Request).map(|time| say!(words, "account.waited", time = time))
            }
            (Course::Whole, Leg::Request) => None,
        });
        if let [_, .., last] = line.times[..] {
            let count = line.messages();
            let until = format_exact_clock(last);
            paragraphs.push(say!(words, "account.many", count = count, who = self.who(line), time = until));
        }
        let has_assignment = arrow.api == Api::SyncGroup && arrow.leg == Leg::Response && arrow.error.is_none();
        Account { title, route, paragraphs, fields: fields.unwrap_or_default(), has_assignment }
    }
}

/// A pair: what the request is for, and what a successful response says.
fn api_meaning(api: Api) -> &'static str {
    match api {
        Api::Metadata => "api.metadata",
        Api::FindCoordinator => "api.find_coordinator",
        Api::ListOffsets => "api.list_offsets",
        Api::JoinGroup => "api.join_group",
        Api::SyncGroup => "api.sync_group",
        Api::Heartbeat => "api.heartbeat",
        Api::LeaveGroup => "api.leave_group",
        Api::ConsumerGroupHeartbeat => "api.consumer_group_heartbeat",
        Api::OffsetCommit => "api.offset_commit",
        Api::TxnOffsetCommit => "api.txn_offset_commit",
        Api::OffsetFetch => "api.offset_fetch",
        Api::ShareGroupHeartbeat => "api.share_group_heartbeat",
        Api::ShareFetch => "api.share_fetch",
        Api::ShareAcknowledge => "api.share_acknowledge",
    }
}

fn error_meaning(error: ErrorCode) -> &'static str {
    match error {
        ErrorCode::NotCoordinator => "code.not_coordinator",
        ErrorCode::CoordinatorNotAvailable => "code.coordinator_not_available",
        ErrorCode::CoordinatorLoadInProgress => "code.coordinator_load_in_progress",
        ErrorCode::MemberIdRequired => "code.member_id_required",
        ErrorCode::RebalanceInProgress => "code.rebalance_in_progress",
        ErrorCode::IllegalGeneration => "code.illegal_generation",
        ErrorCode::UnknownMemberId => "code.unknown_member_id",
        ErrorCode::FencedInstanceId => "code.fenced_instance_id",
        ErrorCode::UnreleasedInstanceId => "code.unreleased_instance_id",
        ErrorCode::GroupMaxSizeReached => "code.group_max_size_reached",
        ErrorCode::InconsistentGroupProtocol => "code.inconsistent_group_protocol",
        ErrorCode::FencedMemberEpoch => "code.fenced_member_epoch",
        ErrorCode::StaleMemberEpoch => "code.stale_member_epoch",
        ErrorCode::InvalidProducerEpoch => "code.invalid_producer_epoch",
        ErrorCode::UnstableOffsetCommit => "code.unstable_offset_commit",
        ErrorCode::NotLeaderOrFollower => "code.not_leader_or_follower",
        ErrorCode::InvalidRecordState => "code.invalid_record_state",
        ErrorCode::ShareSessionNotFound => "code.share_session_not_found",
        ErrorCode::RequestTimedOut => "code.request_timed_out",
        ErrorCode::NetworkException => "code.network_exception",
    }
}

fn acknowledgement_meaning(kind: AcknowledgeType) -> &'static str {
    match kind {
        AcknowledgeType::Accept => "account.accept",
        AcknowledgeType::Release => "account.release",
        AcknowledgeType::Reject => "account.reject",
        AcknowledgeType::Renew => "account.renew",
    }
}

fn share_state_meaning(state: GroupState) -> &'static str {
    match state {
        GroupState::Empty => "phase.share_empty",
        GroupState::Stable => "phase.share_stable",
        _ => state_meaning(state),
    }
}

fn state_meaning(state: GroupState) -> &'static str {
    match state {
        GroupState::Empty => "phase.empty",
        GroupState::PreparingRebalance => "phase.preparing",
        GroupState::CompletingRebalance => "phase.completing",
        GroupState::Assigning => "phase.assigning",
        GroupState::Reconciling => "phase.reconciling",
        GroupState::Stable => "phase.stable",
        GroupState::Dead => "phase.dead",
    }
}
