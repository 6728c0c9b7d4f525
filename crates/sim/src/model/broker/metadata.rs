//! What the cluster says about itself, and what it does for the coordinators that run in its brokers.

use crate::key::Key;
use crate::model::World;
use crate::model::net::{ClusterNotice, CoordinatorNotice, Notice};
use crate::protocol::{GroupId, PartId, TopicMetadata, Topics};
use std::rc::Rc;

impl World {
    pub(in crate::model) fn topic_list(&mut self) -> Rc<Topics> {
        let describe =
            |topic: &super::Topic| TopicMetadata { name: topic.name.clone(), partitions: topic.partitions.clone() };
        let list = || self.topics.iter().map(describe).collect();
        let places = || self.partitions.iter().map(|partition| (partition.topic, partition.number)).collect();
        self.topic_list.get_or_insert_with(|| Rc::new(Topics { list: list(), places: places() })).clone()
    }

    pub(super) fn notice_partitions(&mut self, topic: usize) {
        self.topic_list = None;
        self.net.note(crate::model::facts::Fact::Partitions(topic));
        for group in 0..self.groups.len() {
            let topics = self.topic_list();
            self.net.notify(Notice::Coordinator(group, CoordinatorNotice::Topics(topics)));
        }
    }

    pub(super) fn tell_coordinators(&mut self, home: PartId, notice: CoordinatorNotice) {
        for (id, _) in self.groups.iter().enumerate().filter(|(_, group)| group.home == home) {
            self.net.notify(Notice::Coordinator(id, notice.clone()));
        }
    }

    pub(in crate::model) fn on_cluster_notice(&mut self, group: GroupId, notice: ClusterNotice) {
        match notice {
            ClusterNotice::Append(count) => {
                let home = self.groups[group].home;
                let log = &mut self.partitions[home].log;
                self.net.notify(Notice::Coordinator(group, CoordinatorNotice::Appended { base: log.end }));
                log.push(count, Key::UNKNOWN, None, self.net.now);
                self.after_append(home);
            }
            ClusterNotice::AddOffsetsToTxn(producer) => {
                let may_write = self.transactions[producer.transaction].accepts(producer.epoch);
                if may_write {
                    self.transactions[producer.transaction].group = Some(group);
                    self.begin_transaction(producer.transaction);
                }
                self.net.notify(Notice::Coordinator(group, CoordinatorNotice::Verified { may_write }));
            }
        }
    }
}
