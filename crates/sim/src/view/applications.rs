//! The sentences about what an application is doing, as against its group.

use super::{GroupId, Situation, Tone};
use crate::config::{CommitStyle, OnError};
use crate::message::Message;
use crate::model::consumer::{Activity, Session};
use crate::msg;
use crate::run::Simulation;

impl Simulation {
    /// A sarama member whose handler has been told to stop and has not.
    pub(super) fn slow_handler(&self, id: GroupId) -> Option<Situation> {
        self.groups[id].consumers.iter().map(|&id| &self.consumers[id]).find_map(|consumer| {
            let process = consumer.process();
            let mut parts = Vec::new();
            let mut count = 0;
            let mut done = self.now();
            for (holding, task) in process.closing_claims() {
                parts.push(holding.part);
                count += holding.unread() + task.left();
                let in_hand_until = task.busy_until().unwrap_or(self.now());
                let unread = holding.fetched.saturating_sub(holding.unread())..holding.fetched;
                done = done.max(in_hand_until.saturating_add(consumer.time_for(holding.part, unread, &self.cluster)));
            }
            let key = match process.session {
                _ if count == 0 || process.lost || !self.is_member(process.member) => return None,
                Session::Open => "now.claims_draining",
                _ if consumer.config().app.ignores_session_end => "now.handler_ignores_end",
                _ => "now.handler_finishing",
            };
            let message = msg!(key, who = consumer.name(), partitions = self.labels(&parts), count = count);
            self.waiting(Tone::Phase, message, done)
        })
    }

    /// It says what becomes of the records only where every running consumer treats them alike.
    pub(super) fn outage(&self, id: GroupId) -> Option<Situation> {
        let group = &self.groups[id];
        let until = group.database.down_until(self.now())?;
        let running = group.consumers.iter().map(|&id| &self.consumers[id]).filter(|consumer| consumer.is_running());
        let mut fates =
            Vec::from_iter(running.map(|consumer| &consumer.config().app).map(|app| (app.on_error(), app.workers)));
        fates.dedup();
        let key = match fates[..] {
            // Worker threads go on to other records of the partition.
            [(OnError::Retry, 0)] => "now.outage_retries",
            [(OnError::Skip, _)] => "now.outage_skips",
            [(OnError::DeadLetter, _)] => "now.outage_dead_letters",
            _ => "now.outage",
        };
        self.waiting(Tone::Trouble, msg!(key, group = &group.name), until)
    }

    pub(super) fn consumer_trouble(&self, id: GroupId) -> Option<Message> {
        self.groups[id].consumers.iter().map(|&id| &self.consumers[id]).find_map(|consumer| {
            let process = consumer.process();
            let app = &consumer.config().app;
            let who = consumer.name();
            let Some(place @ (part, _)) = self.retried_record(consumer) else {
                let is_working = process.tasks().any(|task| task.activity == Activity::Working);
                return (process.lost && is_working).then(|| msg!("now.zombie", who = who));
            };
            let partition = self.label(part);
            let failures = process.failed[&place];
            let Some(retry) = app.retry().filter(|retry| failures < retry.attempts) else {
                return Some(msg!("now.poison", who = who, partition = partition));
            };
            // In transactions, sarama's goroutines take turns.
            let sleeps_for_all =
                if consumer.has_claims() { app.commit == CommitStyle::Transactional } else { !retry.pauses };
            let blocks = sleeps_for_all && process.holdings.len() > 1;
            let key = if blocks { "now.retry_blocks" } else { "now.retry" };
            Some(msg!(key, who = who, partition = partition, n = failures, of = retry.attempts))
        })
    }

    /// What the applications have chosen to do, which explains a lag or a repeat better than the group's state does.
    pub(super) fn application_choice(&self, id: GroupId) -> Option<Message> {
        let group = &self.groups[id];
        let has_members = !self.groups[id].described().members().is_empty();
        let consumers = || group.consumers.iter().map(|&id| &self.consumers[id]).filter(|c| c.is_running());
        let paused = consumers().find_map(|consumer| {
            let mut parts = consumer.process().parts();
            parts.retain(|part| consumer.process().paused.contains(part));
            (!parts.is_empty()).then(|| msg!("now.paused", who = consumer.name(), partitions = self.labels(&parts)))
        });
        let missing = || {
            let mut waiting = consumers().filter(|consumer| consumer.process().holdings.is_empty());
            let (who, topic) = waiting.find_map(|consumer| Some((consumer.name(), consumer.missing_topic()?)))?;
            let topic = Some(self.cluster.topic(topic)).filter(|topic| topic.partitions.is_empty())?;
            Some(msg!("now.missing_topic", who = who, topic = &topic.name))
        };
        let standalone = || {
            let consumer = consumers().find(|c| c.config().app.is_standalone() && !c.process().holdings.is_empty())?;
            let key = if has_members { "now.standalone_beside" } else { "now.standalone" };
            Some(msg!(key, who = consumer.name(), partitions = self.labels(&consumer.process().parts())))
        };
        paused.or_else(missing).or_else(standalone)
    }
}
