//! A message's fields under the names of Kafka's protocol, each with what it is for.

use super::share::span;
use offsetlab_sim::message::{Arg, Catalogue};
use offsetlab_sim::protocol::{
    Acknowledgement, AcquireMode, AcquiredRecords, ErrorCode, Membership, OffsetSpec, PartId, PartitionOffset, Request,
    Response, Terms,
};
use offsetlab_sim::time::{MILLISECOND, Micros, format_exact_clock};
use offsetlab_sim::view::protocol::Names;

const MOST_ITEMS: usize = 12;

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    /// A list has an item a line.
    pub value: String,
    pub meaning: String,
}

struct Sheet<'a> {
    names: &'a Names,
    words: &'a Catalogue,
    fields: Vec<Field>,
}

impl Sheet<'_> {
    fn add(&mut self, name: &str, value: impl ToString, meaning: &'static str) {
        self.fields.push(Field { name: name.into(), value: value.to_string(), meaning: say!(self.words, meaning) });
    }

    fn list(&mut self, name: &str, items: Vec<String>, meaning: &'static str) {
        let shown = items[..items.len().min(MOST_ITEMS)].join("\n");
        let value = match items.len() {
            0 => "[]".into(),
            1..=MOST_ITEMS => shown,
            count => say!(self.words, "format.and_more", items = shown, count = count - MOST_ITEMS),
        };
        self.add(name, value, meaning);
    }

    fn ranges(&self, parts: &[PartId]) -> String {
        if parts.is_empty() {
            "[]".into()
        } else {
            say!(self.words, "format.value", value = Arg::List(self.names.ranges(parts)))
        }
    }

    fn partitions(&mut self, name: &str, parts: &[PartId], meaning: &'static str) {
        self.add(name, self.ranges(parts), meaning);
    }

    fn offsets(&mut self, name: &str, offsets: &[PartitionOffset], meaning: &'static str) {
        let item = |one: &PartitionOffset| format!("{}: {}", self.names.partition(one.part), one.offset);
        self.list(name, offsets.iter().map(item).collect(), meaning);
    }

    fn timeout(&mut self, name: &str, time: Micros, meaning: &'static str) {
        self.add(name, time / MILLISECOND, meaning);
    }

    fn member(&mut self, from: &Membership) {
        self.add("member_id", format!("\"{}\"", from.member_id), "wire.member_id");
        self.instance(from);
    }

    fn instance(&mut self, from: &Membership) {
        if let Some(instance) = &from.instance_id {
            self.add("group_instance_id", format!("\"{instance}\""), "wire.instance_id");
        }
    }

    fn topics(&mut self, name: &str, terms: &Terms) {
        self.list(name, terms.topics.iter().map(|&topic| self.names.topic(topic).into()).collect(), "wire.topics");
    }

    fn acknowledgements(&mut self, all: &[Acknowledgement]) {
        let item = |said: &Acknowledgement| {
            format!("{}: {} {}", self.names.partition(said.part), span(&said.offsets), said.kind.name())
        };
        self.list("acknowledgement_batches", all.iter().map(item).collect(), "wire.acknowledgements");
    }

    /// Left out where no partition has one.
    fn errors(&mut self, name: &str, errors: impl Iterator<Item = (PartId, ErrorCode)>, meaning: &'static str) {
        let items =
            Vec::from_iter(errors.map(|(part, error)| format!("{}: {}", self.names.partition(part), error.name())));
        if !items.is_empty() {
            self.list(name, items, meaning);
        }
    }

    fn generation(&mut self, from: &Membership) {
        self.add("generation_id", from.generation, "wire.generation");
        self.member(from);
    }
}

pub(super) fn of_request(request: &Request, names: &Names, words: &Catalogue) -> Vec<Field> {
    let mut sheet = Sheet { names, words, fields: Vec::new() };
    match request {
        Request::Metadata { creates } => {
            sheet.add("allow_auto_topic_creation", creates.is_some(), "wire.creates");
        }
        Request::FindCoordinator { .. } => sheet.add("key", format!("\"{}\"", names.group), "wire.key"),
        Request::ListOffsets { parts, spec, .. } => {
            sheet.partitions("partitions", parts, "wire.asked");
            let timestamp = match spec {
                OffsetSpec::Earliest => "-2".into(),
                OffsetSpec::Latest => "-1".into(),
                OffsetSpec::Timestamp(time) => format_exact_clock(*time),
            };
            sheet.add("timestamp", timestamp, "wire.timestamp");
        }
        Request::JoinGroup { from, subscription, is_new } => {
            let terms = &subscription.terms;
            if *is_new {
                sheet.add("member_id", "\"\"", "wire.no_member_id");
                sheet.instance(from);
            } else {
                sheet.member(from);
            }
            sheet.list("protocols", terms.assignors.iter().map(|one| one.name().into()).collect(), "wire.protocols");
            sheet.topics("topics", terms);
            sheet.partitions("owned_partitions", &subscription.owned.parts, "wire.owned");
            sheet.timeout("session_timeout_ms", terms.session_timeout, "wire.session_timeout");
            sheet.timeout("rebalance_timeout_ms", terms.rebalance_timeout, "wire.rebalance_timeout");
        }
        Request::SyncGroup { from, assignments } => {
            let shares = assignments
                .iter()
                .map(|(to, parts)| format!("{}: {}", names.consumer(to.consumer), sheet.ranges(parts)));
            sheet.list("assignments", shares.collect(), "wire.assignments");
            sheet.generation(from);
        }
        Request::Heartbeat { from } => sheet.generation(from),
        Request::LeaveGroup { from } => sheet.member(from),
        Request::ConsumerGroupHeartbeat { from, subscription } => {
            sheet.add("member_epoch", from.generation, "wire.member_epoch");
            sheet.partitions("topic_partitions", &subscription.owned.parts, "wire.reported");
            sheet.member(from);
            if from.generation == Membership::JOIN {
                sheet.topics("subscribed_topic_names", &subscription.terms);
                sheet.timeout("rebalance_timeout_ms", subscription.terms.rebalance_timeout, "wire.revocation_timeout");
            }
        }
        Request::OffsetCommit { from, offsets } => {
            sheet.offsets("committed_offset", offsets, "wire.committed");
            sheet.add("generation_id_or_member_epoch", from.generation, "wire.generation");
            sheet.member(from);
        }
        Request::TxnOffsetCommit { from, offsets, producer } => {
            sheet.offsets("committed_offset", offsets, "wire.committed");
            sheet.add("producer_epoch", producer.epoch, "wire.producer_epoch");
            sheet.generation(from);
        }
        Request::OffsetFetch { parts } => sheet.partitions("partitions", parts, "wire.asked"),
        Request::ShareGroupHeartbeat { from, subscription } => {
            sheet.add("member_epoch", from.generation, "wire.share_epoch");
            sheet.member(from);
            if from.generation == Membership::JOIN {
                sheet.topics("subscribed_topic_names", &subscription.terms);
            }
        }
        Request::ShareFetch(fetch) => {
            sheet.acknowledgements(&fetch.acknowledgements);
            sheet.partitions("topics", &fetch.parts, "wire.session_partitions");
            sheet.add("max_records", fetch.max_records, "wire.max_records");
            let mode = match fetch.mode {
                AcquireMode::BatchOptimized => 0,
                AcquireMode::RecordLimit => 1,
            };
            sheet.add("share_acquire_mode", mode, "wire.acquire_mode");
            sheet.timeout("max_wait_ms", fetch.max_wait, "wire.max_wait");
            sheet.add("share_session_epoch", fetch.session.epoch, "wire.session_epoch");
        }
        Request::ShareAcknowledge { session, acknowledgements } => {
            sheet.acknowledgements(acknowledgements);
            sheet.add("share_session_epoch", session.epoch, "wire.session_epoch");
        }
    }
    sheet.fields
}

pub(super) fn of_response(response: &Response, names: &Names, words: &Catalogue) -> Vec<Field> {
    let mut sheet = Sheet { names, words, fields: Vec::new() };
    match response {
        Response::Metadata(metadata) => {
            // The first is `__consumer_offsets`, which no consumer asks about.
            let topics = metadata.topics.list.iter().skip(1).filter(|topic| !topic.partitions.is_empty());
            let items = topics.map(|topic| format!("{}: {}", topic.name, topic.partitions.len()));
            sheet.list("topics", items.collect(), "wire.partition_counts");
        }
        Response::FindCoordinator(broker) => sheet.add("node_id", Names::broker(*broker), "wire.node_id"),
        Response::ListOffsets(offsets) => sheet.offsets("offset", offsets, "wire.listed"),
        Response::JoinGroup(joined) => {
            sheet.add("generation_id", joined.generation, "wire.new_generation");
            sheet.add("protocol_name", joined.assignor.name(), "wire.protocol_name");
            sheet.add("leader", joined.leader.map_or("\"\"", |leader| names.consumer(leader.consumer)), "wire.leader");
            let members = joined.members.iter().map(|(member, _)| names.consumer(member.consumer).into());
            sheet.list("members", members.collect(), "wire.members");
            if joined.skip_assignment {
                sheet.add("skip_assignment", true, "wire.skip_assignment");
            }
        }
        Response::SyncGroup(parts) => sheet.partitions("assignment", parts, "wire.assignment"),
        Response::ShareGroupHeartbeat { epoch, assignment } => {
            sheet.add("member_epoch", epoch, "wire.new_share_epoch");
            sheet.partitions("assignment", assignment, "wire.shared");
        }
        Response::ShareFetch(fetched) => {
            sheet.errors("acknowledge_error_code", fetched.refused.iter().copied(), "wire.refused");
            let not_led = fetched.not_led.iter().map(|&part| (part, ErrorCode::NotLeaderOrFollower));
            sheet.errors("error_code", not_led, "wire.not_led");
            let item = |one: &AcquiredRecords| {
                format!("{}: {}, delivery_count {}", names.partition(one.part), span(&one.offsets), one.delivery_count)
            };
            sheet.list("acquired_records", fetched.acquired.iter().map(item).collect(), "wire.acquired");
        }
        Response::ShareAcknowledge(refused) if !refused.is_empty() => {
            sheet.errors("error_code", refused.iter().copied(), "wire.refused");
        }
        Response::ConsumerGroupHeartbeat { epoch, assignment } => {
            sheet.add("member_epoch", epoch, "wire.new_epoch");
            sheet.partitions("assignment", assignment, "wire.allowed");
        }
        Response::OffsetFetch(offsets) => {
            let items = offsets.iter().map(|(part, committed)| {
                let offset = committed.map_or("-1".into(), |committed| committed.offset.to_string());
                format!("{}: {offset}", names.partition(*part))
            });
            sheet.list("committed_offset", items.collect(), "wire.fetched");
        }
        Response::Done(_) | Response::ShareAcknowledge(_) => sheet.add("error_code", "NONE", "format.empty"),
        Response::Error(_, error) => sheet.add("error_code", error.name(), "format.empty"),
    }
    sheet.fields
}
