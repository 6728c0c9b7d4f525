//! The fields of a consumer that stand for its application's code.

use super::compile::Compiler;
use super::fields::{Fields, Node, Parsed};
use super::plan::{GroupOp, Op};
use super::{Action, Field, format, hints, limits, properties, workload};
use crate::config::{
    Client, CommitStyle, Conflict, ConsumerConfig, ConsumerSettings, GroupType, OnError, Pattern, Retry, Source,
};
use crate::msg;
use crate::protocol::TopicId;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// What is known of the topics that the timeline adds.
pub(super) struct Coming {
    /// Not added yet.
    names: BTreeSet<String>,
    /// Those that a subscription has named ahead of their time.
    pub awaited: BTreeSet<String>,
    /// A new topic of the same name takes over their readers.
    pub removed: BTreeMap<String, TopicId>,
    /// A topic that one of these matches needs a dead-letter topic.
    with_dead_letters: Vec<Pattern>,
}

impl Coming {
    pub fn in_timeline(top: &Fields) -> Self {
        let entries = top.get("timeline").and_then(|timeline| timeline.value.as_array());
        let names = entries.into_iter().flatten().filter_map(|entry| entry[Action::AddTopic.name()]["name"].as_str());
        let names = names.map(|name| name.trim().into()).collect();
        Self { names, awaited: BTreeSet::new(), removed: BTreeMap::new(), with_dead_letters: Vec::new() }
    }

    pub fn is_awaited(&self, name: &str) -> bool {
        self.awaited.contains(name) && self.names.contains(name)
    }
}

impl Compiler {
    pub(super) fn read_application(&mut self, fields: &Fields, app: &mut ConsumerSettings) -> Parsed<()> {
        self.read_source(fields, app)?;
        fields.update(Field::ProcessTime, &mut app.process_time, workload::read_process_time)?;
        fields.update(Field::Commit, &mut app.commit, |node| node.choice(&CommitStyle::NAMES))?;
        fields.update(Field::OnError, &mut app.on_error, |node| node.choice(&OnError::NAMES).map(Some))?;
        fields.update(Field::Retry, &mut app.retry, |node| node.unless_blank(read_retry))?;
        fields.update(Field::Renew, &mut app.renew, |node| {
            node.unless_blank(|node| node.duration_within(limits::RENEWALS))
        })?;
        fields.update(Field::Static, &mut app.is_static, Node::flag)?;
        fields.update(Field::Client, &mut app.client, |node| node.choice(&Client::NAMES))?;
        fields.update(Field::OutputTopic, &mut app.output_topic, |n| {
            if n.is_blank() { Ok(None) } else { self.topic(n).map(Some) }
        })?;
        fields.update(Field::CommitOnRevoke, &mut app.commit_on_revoke, Node::flag)?;
        fields.update(Field::OffByOne, &mut app.off_by_one, Node::flag)?;
        fields.update(Field::RetryAsync, &mut app.retry_async, Node::flag)?;
        fields.update(Field::Workers, &mut app.workers, |node| node.number(0..=limits::WORKERS))?;
        fields.update(Field::IgnoresSessionEnd, &mut app.ignores_session_end, Node::flag)?;
        if let Some(node) = fields.get(Field::IgnoresSessionEnd)
            && app.ignores_session_end
            && app.client != Client::Sarama
        {
            self.warnings.push(node.problem(msg!("error.only_sarama_has_sessions")));
        }
        if app.on_error() == OnError::DeadLetter && app.group_type == GroupType::Consumer {
            self.name_dead_letter_topics(app);
        }
        if app.output_topic.is_some_and(|output| app.reads(output, &self.topics.all[output].name)) {
            let conflict = Conflict("output_topic", msg!("error.output_is_input"));
            return Err(properties::blame(fields, app.dialect(), conflict));
        }
        Ok(())
    }

    /// Any one of the three takes the place of whichever was inherited.
    fn read_source(&mut self, fields: &Fields, app: &mut ConsumerSettings) -> Parsed<()> {
        let (source, mut topics) = match [Field::Topics, Field::Pattern, Field::Assign].map(|field| fields.get(field)) {
            [None, None, None] => return Ok(()),
            [Some(list), None, None] => (Source::Topics, not_empty(&list, list.each(|t| self.subscribed_topic(t))?)?),
            [None, Some(node), None] => (Source::Pattern(read_pattern(&node)?), Vec::new()),
            [None, None, Some(table)] => {
                let places = not_empty(&table, self.read_places(&table)?)?;
                let topics = places.iter().map(|&(topic, _)| topic).collect();
                (Source::Assign(places), topics)
            }
            [_, Some(node), _] | [_, _, Some(node)] => {
                return Err(node.problem(msg!("error.exactly_one", names = "topics, pattern, assign")));
            }
        };
        topics.sort();
        topics.dedup();
        app.source = source;
        app.topics = topics;
        Ok(())
    }

    fn subscribed_topic(&mut self, node: &Node) -> Parsed<TopicId> {
        let name = node.name()?;
        if self.coming.names.contains(name) && !self.topics.names.contains_key(name) {
            self.coming.awaited.insert(name.into());
        }
        if self.coming.is_awaited(name) { Ok(self.name_topic(name)) } else { self.topic(node) }
    }

    fn read_places(&mut self, table: &Node) -> Parsed<Vec<(TopicId, u32)>> {
        let mut places = BTreeSet::new();
        for (name, numbers) in table.dotted_entries()? {
            let topic = self.topic_named(&numbers, &name)?;
            places.extend(numbers.each(|number| Ok((topic, self.partition(topic, number)?)))?);
        }
        Ok(places.into_iter().collect())
    }

    fn name_dead_letter_topics(&mut self, app: &ConsumerSettings) {
        let mut names: Vec<String> = app.topics.iter().map(|&topic| self.topics.all[topic].name.clone()).collect();
        if let Some(pattern) = app.pattern().filter(|pattern| !self.coming.with_dead_letters.contains(pattern)) {
            self.coming.with_dead_letters.push(pattern.clone());
            names.extend(self.topics.names.keys().filter(|name| pattern.matches(name)).cloned());
        }
        for name in names {
            self.name_topic(&format!("{name}.dlq"));
        }
    }

    pub(super) fn on_topic_added(&mut self, topic: TopicId, name: &str) {
        if let Some(old) = self.coming.removed.remove(name) {
            self.move_readers(old, topic);
        }
        if self.coming.is_awaited(name) {
            self.coming.names.remove(name);
        }
        if self.coming.with_dead_letters.iter().any(|pattern| pattern.matches(name)) {
            self.name_topic(&format!("{name}.dlq"));
        }
    }

    /// Clients know a topic by its name, so this is no change of settings that the log would mention.
    fn move_readers(&mut self, old: TopicId, new: TopicId) {
        let cluster = self.cluster.clone();
        let moved = |config: &ConsumerConfig| {
            let mut app = config.app.topics.contains(&old).then(|| config.app.clone())?;
            app.topics.retain(|&topic| topic != old);
            app.topics.push(new);
            if let Source::Assign(places) = &mut app.source {
                places.iter_mut().filter(|(topic, _)| *topic == old).for_each(|(topic, _)| *topic = new);
            }
            ConsumerConfig::resolve(app, &cluster).ok().map(Rc::new)
        };
        let announced = std::mem::replace(&mut self.announced, false);
        for group in self.groups.names.values().copied().collect::<Vec<_>>() {
            if let Some(config) = moved(&self.groups.all[group].config) {
                self.groups.all[group].config = config.clone();
                self.emit(Op::Group(group, GroupOp::Configure(config)));
            }
            for member in self.groups.all[group].members.values().copied().collect::<Vec<_>>() {
                let Some(config) = moved(&self.consumers[member]) else { continue };
                self.consumers[member] = config;
                self.touched += 1;
                let change = self.changed(member);
                self.emit(Op::Consumer(member, change));
            }
        }
        self.announced = announced;
    }
}

fn not_empty<T>(node: &Node, list: Vec<T>) -> Parsed<Vec<T>> {
    if list.is_empty() { Err(node.problem(msg!("error.no_topics"))) } else { Ok(list) }
}

fn read_pattern(node: &Node) -> Parsed<Pattern> {
    let text = node.text()?.trim();
    if text.is_empty() {
        return Err(node.problem(msg!("error.no_topics")));
    }
    Pattern::new(text).map_err(|cause| node.problem(msg!("error.pattern", why = cause.to_string())))
}

fn read_retry(node: &Node) -> Parsed<Retry> {
    const MOST_GROWTH: u64 = 100;
    // Kafka's `retry.backoff.ms` begins with this field's name.
    if node.value["backoff"].is_object()
        && let Some(problem) = hints::misplaced("retry", node)
    {
        return Err(problem);
    }
    let fields = node.fields_among(&[format::RETRY])?;
    let mut retry = Retry::USUAL;
    fields.update("attempts", &mut retry.attempts, |node| node.number(1..=limits::ATTEMPTS))?;
    fields.update("backoff", &mut retry.backoff, Node::duration)?;
    fields.update("multiplier", &mut retry.multiplier_in_thousandths, |node| {
        let growth = node.thousandths(MOST_GROWTH).ok().filter(|&thousandths| thousandths >= 1000);
        growth.ok_or_else(|| node.expected(msg!("error.want_multiplier", most = MOST_GROWTH)))
    })?;
    fields.update("pause", &mut retry.pauses, Node::flag)?;
    Ok(retry)
}
