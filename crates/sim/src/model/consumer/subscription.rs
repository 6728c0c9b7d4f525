//! What a consumer reads when it names no list of topics: those that match a pattern, or partitions of its choosing.

use super::{Consumer, Context, Standing};
use crate::config::Source;
use crate::model::facts::ConsumerFact;
use crate::protocol::{PartId, Terms, TopicId};
use std::rc::Rc;

impl Consumer {
    /// Brings its subscription up to date with the topics that it knows of.
    pub(super) fn match_pattern(&mut self, cx: &mut Context) {
        let Some(pattern) = self.config.app.pattern() else { return };
        let known = self.process.metadata.latest.topics.list.iter_enumerated();
        let matching = known.filter(|(_, topic)| !topic.partitions.is_empty() && pattern.matches(&topic.name));
        let topics: Vec<TopicId> = matching.map(|(id, _)| id).collect();
        if topics == self.terms.topics {
            return;
        }
        self.terms = Rc::new(Terms { topics, ..Terms::clone(&self.terms) });
        if self.process.standing == Standing::Member && !self.process.must_rejoin {
            self.note(ConsumerFact::NoticedTopics, cx);
        }
        self.announce_subscription(cx);
    }

    pub(super) fn announce_subscription(&mut self, cx: &mut Context) {
        self.process.must_rejoin = true;
        if !self.config.is_classic() {
            self.send_consumer_group_heartbeat(cx);
        }
    }

    pub(super) fn knows_any_topic(&self) -> bool {
        self.terms.topics.iter().any(|&topic| !self.process.metadata.latest.topics.partitions(topic).is_empty())
    }

    /// Whether it has looked, and found no topic for its pattern.
    pub fn matches_nothing(&self) -> bool {
        let has_looked = !self.process.metadata.latest.topics.list.is_empty();
        has_looked && self.config.app.pattern().is_some() && self.terms.topics.is_empty()
    }

    /// A topic that it names, and that did not exist when it last asked.
    pub fn missing_topic(&self) -> Option<TopicId> {
        let known = &self.process.metadata.latest.topics;
        let named = self.config.app.topics.iter().filter(|_| !known.list.is_empty());
        named.copied().find(|&topic| known.partitions(topic).is_empty())
    }

    /// `assign()`, once it has heard of the partitions. Whether `poll()` may go on to hand over records.
    pub(super) fn tend_standalone(&mut self, cx: &mut Context) -> bool {
        let Source::Assign(places) = &self.config.app.source else { unreachable!("it subscribes") };
        if self.process.standing == Standing::Outside && !self.process.metadata.is_required() {
            let known = &self.process.metadata.latest.topics;
            let part = |&(topic, number): &(TopicId, u32)| known.partitions(topic).get(number as usize).copied();
            let mut parts: Vec<PartId> = places.iter().filter_map(part).collect();
            parts.sort_unstable();
            self.process.standing = Standing::Standalone;
            self.process.must_rejoin = false;
            self.take(&parts, cx);
        }
        true
    }
}
