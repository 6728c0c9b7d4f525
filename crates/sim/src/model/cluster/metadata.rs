//! What the cluster says about itself, and what it does for the coordinators that run in its brokers.

use super::{Cluster, Partition, Topic};
use crate::key::Key;
use crate::model::net::{ClusterNotice, CoordinatorNotice, Notice, Outbox, ReplyTo};
use crate::protocol::{
    Api, ErrorCode, GroupId, IsolationLevel, Metadata, OffsetSpec, PartId, PartitionOffset, Request, Response,
    TopicMetadata, Topics,
};
use crate::scenario::plan::TopicLayout;
use std::rc::Rc;

impl Cluster {
    pub(super) fn on_request(&mut self, reply_to: ReplyTo, request: &Request, out: &mut Outbox) {
        let response = match *request {
            Request::Metadata { creates } => {
                if let Some(topic) = creates.filter(|&topic| self.topics[topic].is_dead_letter_to_be()) {
                    self.create_topic(topic, &TopicLayout::dead_letter(self.brokers.len()), out);
                }
                Response::Metadata(self.metadata())
            }
            // The controller goes on naming a crashed broker until it has fenced it.
            Request::FindCoordinator { group } => match self.partitions[self.homes[group]].leader {
                Some(broker) => Response::FindCoordinator(broker),
                None => Response::Error(Api::FindCoordinator, ErrorCode::CoordinatorNotAvailable),
            },
            Request::ListOffsets { ref parts, spec, isolation } => {
                let led = parts.iter().filter(|&&part| self.live_leader(part) == Some(reply_to.server.broker()));
                Response::ListOffsets(led.map(|&part| self.list_offset(part, spec, isolation)).collect())
            }
            Request::ShareFetch(ref fetch) => return self.on_share_fetch(reply_to, fetch, out),
            Request::ShareAcknowledge { session, ref acknowledgements } => {
                return self.on_share_acknowledge(reply_to, session, acknowledgements, out);
            }
            _ => unreachable!("{} is for a coordinator", request.api().name()),
        };
        out.respond(reply_to, response);
    }

    pub(super) fn list_offset(&self, part: PartId, spec: OffsetSpec, isolation: IsolationLevel) -> PartitionOffset {
        let partition = &self.partitions[part];
        let log = &partition.log;
        let end = partition.visible_end(isolation);
        let offset = match spec {
            OffsetSpec::Earliest => log.start,
            OffsetSpec::Latest => end,
            OffsetSpec::Timestamp(time) => log.offset_at(time).min(end),
        };
        PartitionOffset { part, offset: offset.max(log.start), epoch: log.epoch() }
    }

    pub(in crate::model) fn metadata(&mut self) -> Rc<Metadata> {
        let topics = self.topic_list();
        let leaders = || self.partitions.iter().map(|partition| partition.leader).collect();
        self.metadata.get_or_insert_with(|| Rc::new(Metadata { topics, leaders: leaders() })).clone()
    }

    fn topic_list(&mut self) -> Rc<Topics> {
        let describe = |topic: &Topic| TopicMetadata {
            name: topic.name.clone(),
            hash: topic.hash,
            partitions: topic.partitions.clone(),
        };
        let list = || self.topics.iter().map(describe).collect();
        let place = |partition: &Partition| (partition.topic, partition.number);
        let places = || self.partitions.iter().map(place).collect();
        self.topic_list.get_or_insert_with(|| Rc::new(Topics { list: list(), places: places() })).clone()
    }

    /// There are other partitions than there were. Coordinators hear of it at once, and clients when they ask.
    pub(super) fn announce_topics(&mut self, out: &mut Outbox) {
        self.topic_list = None;
        self.metadata = None;
        for group in self.homes.indices() {
            out.notify(Notice::Coordinator(group, CoordinatorNotice::Topics(self.topic_list())));
        }
    }

    pub(super) fn tell_coordinators(&self, part: PartId, notice: CoordinatorNotice, out: &mut Outbox) {
        for (group, _) in self.homes.iter_enumerated().filter(|&(_, &home)| home == part) {
            out.notify(Notice::Coordinator(group, notice.clone()));
        }
    }

    pub(super) fn on_notice(&mut self, group: GroupId, notice: ClusterNotice, out: &mut Outbox) {
        match notice {
            ClusterNotice::Append(count) => {
                let home = self.homes[group];
                let log = &mut self.partitions[home].log;
                out.notify(Notice::Coordinator(group, CoordinatorNotice::Appended { base: log.end }));
                log.push(count, Key::UNKNOWN, None, out.now);
                self.after_append(home, out);
            }
            ClusterNotice::AddOffsetsToTxn(producer) => self.add_offsets_to_transaction(group, producer, out),
            ClusterNotice::StartSharing(part, offset) => self.start_share_partition(group, part, offset),
        }
    }
}
