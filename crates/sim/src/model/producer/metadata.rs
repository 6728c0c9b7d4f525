//! What a producer knows of the cluster, and when it asks again.

use super::Producer;
use crate::model::net::{Address, Message, Outbox};
use crate::protocol::{CorrelationId, Metadata, Request, TopicId};
use crate::time::Micros;
use std::rc::Rc;

#[derive(Clone, Default)]
pub(super) struct KnownMetadata {
    pub latest: Rc<Metadata>,
    /// The request that is out.
    asking: Option<Asking>,
    /// It asks no sooner than this, however much it doubts what it knows.
    rests_until: Micros,
    due: Micros,
}

#[derive(Clone, Copy)]
struct Asking {
    /// The topic that a `send()` is waiting for.
    about: Option<TopicId>,
}

impl KnownMetadata {
    #[inline]
    pub fn due(&self) -> Option<Micros> {
        self.asking.is_none().then_some(self.due)
    }

    /// Something suggests that a leader has moved.
    pub fn doubt(&mut self) {
        self.due = self.due.min(self.rests_until);
    }
}

impl Producer {
    /// A new process knows no topic.
    pub(super) fn forget_metadata(&mut self, out: &Outbox) {
        self.metadata = KnownMetadata { due: out.now + self.config.metadata_max_age, ..KnownMetadata::default() };
        self.routes.iter_mut().for_each(|route| route.is_known = false);
    }

    pub(super) fn ask_metadata(&mut self, about: Option<TopicId>, out: &mut Outbox) {
        if self.metadata.asking.is_some() {
            return;
        }
        if out.now < self.metadata.rests_until && self.metadata.due <= self.metadata.rests_until {
            return;
        }
        self.metadata.asking = Some(Asking { about });
        // Only a dead-letter topic is left for its first record to create.
        let request = Request::Metadata { creates: about.filter(|_| self.owner.is_some()) };
        out.send(self.address(), Address::AnyBroker, Message::Request(CorrelationId::default(), Rc::new(request)));
    }

    pub(super) fn on_metadata(&mut self, metadata: Rc<Metadata>, out: &mut Outbox) {
        let about = self.metadata.asking.take().expect("it asked").about;
        if let Some(burst) = self.blocked.front_mut().filter(|burst| Some(burst.topic) == about) {
            burst.has_waited = true;
        }
        // The records that are due were sent by what it knew until now.
        self.make_records(out.now, out);
        self.learn(metadata, about, out);
    }

    /// No broker is up.
    pub(super) fn on_metadata_refused(&mut self, out: &Outbox) {
        self.metadata.asking = None;
        self.metadata.rests_until = out.now + self.pause();
        self.metadata.due = self.metadata.rests_until;
    }

    pub(super) fn learn(&mut self, metadata: Rc<Metadata>, about: Option<TopicId>, out: &mut Outbox) {
        let old = std::mem::replace(&mut self.metadata.latest, metadata);
        self.metadata.due = out.now + self.config.metadata_max_age;
        self.metadata.rests_until = out.now + self.config.retry_backoff.min(self.config.metadata_max_age);
        self.update_routes(about);
        if !Rc::ptr_eq(&old, &self.metadata.latest) {
            self.list_queues_anew(out);
        }
    }
}
