//! What a consumer knows of the cluster, and when it asks again.

use super::{Consumer, Context, Standing};
use crate::model::facts::ConsumerFact;
use crate::model::net::{Address, ConsumerTimer, backoff};
use crate::protocol::{CorrelationId, Metadata, Request, TopicId};
use crate::time::Micros;
use std::rc::Rc;

#[derive(Clone, Default)]
pub(crate) struct KnownMetadata {
    pub(super) latest: Rc<Metadata>,
    /// When it will ask again.
    pub due: Micros,
    /// When it first had an answer.
    beat: Option<Micros>,
    /// The latest request, while it is out.
    asking: Option<CorrelationId>,
    /// It neither joins nor assigns before it has an answer.
    is_required: bool,
    /// It asks no sooner than this, however much it doubts what it knows.
    rests_until: Micros,
    /// Requests in a row that brought no news.
    fruitless: u64,
}

impl KnownMetadata {
    pub(super) fn is_required(&self) -> bool {
        self.is_required
    }

    pub(super) fn was_never_sought(&self) -> bool {
        self.beat.is_none() && !self.is_required
    }

    pub(super) fn is_awaited(&self) -> bool {
        self.asking.is_some()
    }
}

impl Consumer {
    /// It has a topic to deal with that it may know nothing of.
    pub(super) fn require_metadata(&mut self, cx: &mut Context) {
        self.process.metadata.is_required = true;
        self.ask_metadata(cx);
    }

    /// A partition has no leader that it knows of.
    pub(super) fn doubt_metadata(&mut self, cx: &mut Context) {
        let metadata = &self.process.metadata;
        if metadata.is_awaited() {
            return;
        }
        if metadata.rests_until <= cx.now() {
            self.ask_metadata(cx);
        } else if metadata.rests_until < metadata.due {
            self.refresh_metadata_at(metadata.rests_until, cx);
        }
    }

    pub(super) fn on_metadata_due(&mut self, cx: &mut Context) {
        if self.process.metadata.due <= cx.now() && !self.process.metadata.is_awaited() {
            self.ask_metadata(cx);
        }
    }

    fn ask_metadata(&mut self, cx: &mut Context) {
        self.process.metadata.asking = Some(self.ask(Address::AnyBroker, Request::Metadata { creates: None }, cx));
    }

    fn refresh_metadata_at(&mut self, at: Micros, cx: &mut Context) {
        self.process.metadata.due = at;
        self.wake_at(at, ConsumerTimer::Metadata, cx);
    }

    /// None is a request that failed.
    pub(super) fn on_metadata(&mut self, correlation: CorrelationId, answer: Option<&Rc<Metadata>>, cx: &mut Context) {
        let metadata = &mut self.process.metadata;
        if metadata.asking.take_if(|latest| *latest == correlation).is_none() {
            return;
        }
        let is_news = answer.is_some_and(|answer| *answer != metadata.latest);
        metadata.fruitless = if is_news { 0 } else { metadata.fruitless + 1 };
        let rests_until = cx.now() + backoff(self.config.retry_backoff, metadata.fruitless);
        metadata.rests_until = rests_until;
        match answer {
            Some(answer) => self.learn(answer.clone(), cx),
            None => self.refresh_metadata_at(rests_until, cx),
        }
    }

    pub(super) fn learn(&mut self, metadata: Rc<Metadata>, cx: &mut Context) {
        for holding in self.process.holdings.iter_mut().filter(|holding| holding.leader.is_none()) {
            holding.leader = metadata.leader(holding.part);
        }
        let old = std::mem::replace(&mut self.process.metadata.latest, metadata);
        self.process.metadata.is_required = false;
        let age = self.config.metadata_max_age;
        let beat = self.process.metadata.beat.get_or_insert(cx.now());
        let since_beat = (cx.now() - *beat) % age;
        let left = if self.library().refreshes_on_a_timer() { age - since_beat } else { age };
        self.refresh_metadata_at(cx.now() + left, cx);
        if !Rc::ptr_eq(&old.topics, &self.process.metadata.latest.topics) {
            self.match_pattern(cx);
        }
        if self.missing_topic().is_some() && self.library().seeks_missing_topics() {
            self.refresh_metadata_at(self.process.metadata.rests_until.max(cx.now()), cx);
        }
        if let Some(joined) = self.process.unassigned_join.take() {
            self.sync(&joined, cx);
        }
        self.notice_partitions(cx);
    }

    /// It does not act on new partitions in the middle of a join, which will take them in anyway.
    pub(super) fn notice_partitions(&mut self, cx: &mut Context) {
        let process = &mut self.process;
        let topics = &process.metadata.latest.topics;
        let is_outdated = |known: &mut Vec<(TopicId, usize)>| {
            known.iter().any(|&(topic, count)| topics.partitions(topic).len() != count)
        };
        if process.standing == Standing::Member && process.assigned_from.take_if(is_outdated).is_some() {
            process.must_rejoin = true;
            self.note(ConsumerFact::NoticedPartitions, cx);
        }
    }

    pub(super) fn partition_counts(&self, topics: impl Iterator<Item = TopicId>) -> Vec<(TopicId, usize)> {
        topics.map(|topic| (topic, self.process.metadata.latest.topics.partitions(topic).len())).collect()
    }
}
