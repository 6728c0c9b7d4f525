//! Groups and consumers: their declarations and the actions on them.

use super::compile::{Compiler, KnownGroup, new_name, within_limit};
use super::fields::{Fields, Node, Parsed};
use super::plan::{CommitFault, ConsumerOp, Destination, GroupOp, Launch, Op, Target};
use super::topics::one_each;
use super::{Field, format, limits, properties};
use crate::config::{Conflict, ConsumerConfig, ConsumerSettings, GroupType, Policy};
use crate::msg;
use crate::protocol::{ConsumerId, GroupId, Offset};
use crate::time::SECOND;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet, btree_map};
use std::rc::Rc;

impl KnownGroup {
    fn next_name(&mut self) -> String {
        loop {
            self.numbered += 1;
            let name = format!("c{}", self.numbered);
            if !self.members.contains_key(&name) && !self.replaced.contains_key(&name) {
                return name;
            }
        }
    }
}

impl Compiler {
    pub(super) fn add_group(&mut self, node: &Node) -> Parsed<()> {
        let fields = node.fields_among(&[format::GROUP, format::POLICY, format::CONSUMER])?;
        let name = new_name(&self.groups.names, &fields.required(Field::Name)?)?;
        within_limit(node, self.groups.all.len() as u64 + 1, limits::GROUPS, "limit.groups")?;
        let config = self.read_consumer(&fields, None)?;
        let mut committed = Vec::new();
        for (topic, list) in fields.read(Field::Committed, Node::dotted_entries)?.unwrap_or_default() {
            let topic = self.topic_named(&list, &topic)?;
            let offsets =
                list.each(|n| if n.is_blank() { Ok(None) } else { n.number(0..=2 * limits::OFFSET).map(Some) })?;
            let offsets = one_each(&list, self.topics.all[topic].partitions, offsets)?;
            committed
                .extend((0..).zip(offsets).filter_map(|(partition, offset)| Some((topic, partition, Offset(offset?)))));
        }
        let group = self.groups.add(
            name,
            KnownGroup {
                config: config.clone(),
                policy: Policy::default(),
                members: BTreeMap::new(),
                replaced: BTreeMap::new(),
                reserve: BTreeSet::new(),
                numbered: 0,
            },
        );
        self.check_size(node)?;
        self.emit(Op::AddGroup { name: name.into(), config: config.clone(), committed });
        match fields.get(Field::Consumers) {
            Some(list) if list.value.is_array() => self.add_listed_consumers(group, &list),
            Some(count) => {
                self.add_consumers(group, node, count.number(0..=limits::CONSUMERS)?, None, &config).map(drop)
            }
            None => Ok(()),
        }?;
        self.read_policy(group, &fields)
    }

    fn add_listed_consumers(&mut self, group: GroupId, list: &Node) -> Parsed<()> {
        let mut seats = Vec::new();
        let mut taken = BTreeSet::new();
        let mut seated = false;
        for member in list.items()? {
            let fields = member.fields_among(&[format::MEMBER, format::CONSUMER])?;
            let config = self.override_member(&fields, self.groups.all[group].config.clone())?;
            let consumer = self.add_consumers(group, &member, 1, fields.get(Field::Name), &config)?;
            let mut owned = Vec::new();
            seated |= fields.get(Field::Owns).is_some();
            for (name, partitions) in fields.read(Field::Owns, Node::dotted_entries)?.unwrap_or_default() {
                let topic = self.topic_named(&partitions, &name)?;
                for node in partitions.items()? {
                    let place = (topic, self.partition(topic, &node)?);
                    let is_taken = if config.share.is_some() { owned.contains(&place) } else { !taken.insert(place) };
                    if config.app.is_standalone() || !config.app.reads(topic, &name) || is_taken {
                        return Err(node.problem(msg!("error.cannot_own", topic = &name, partition = place.1)));
                    }
                    owned.push(place);
                }
            }
            if !config.app.is_standalone() {
                seats.push((consumer, owned));
            }
        }
        if seated && !seats.is_empty() {
            self.emit(Op::Group(group, GroupOp::Seat(seats)));
        }
        Ok(())
    }

    /// Returns the first one's id.
    pub(super) fn add_consumers(
        &mut self,
        group: GroupId,
        node: &Node,
        count: u64,
        name: Option<Node>,
        config: &Rc<ConsumerConfig>,
    ) -> Parsed<ConsumerId> {
        let first = self.consumers.next_idx();
        self.make_room(node, count, config)?;
        for _ in 0..count {
            let known = &mut self.groups.all[group];
            let name = match &name {
                Some(name) => new_name(&known.replaced, name).and(new_name(&known.members, name))?.to_owned(),
                None => known.next_name(),
            };
            self.enrol(group, name, config.clone(), Launch::Now);
        }
        Ok(first)
    }

    /// Checks that this many more consumers can be added with these settings.
    pub(super) fn make_room(&mut self, node: &Node, count: u64, config: &ConsumerConfig) -> Parsed<()> {
        self.check_consumers(node, count)?;
        if count > 0 && config.app.topics.is_empty() && config.app.pattern().is_none() {
            return Err(node.problem(msg!("error.missing_field", name = "topics")));
        }
        self.touched += count as usize;
        Ok(())
    }

    pub(super) fn add_spare(&mut self, group: GroupId, config: Rc<ConsumerConfig>) -> ConsumerId {
        let name = self.groups.all[group].next_name();
        self.enrol(group, name, config, Launch::WhenNeeded)
    }

    fn enrol(&mut self, group: GroupId, name: String, config: Rc<ConsumerConfig>, launch: Launch) -> ConsumerId {
        let id = self.consumers.push(config.clone());
        self.groups.all[group].members.insert(name.clone(), id);
        self.emit(Op::AddConsumer { group, name, config, launch });
        id
    }

    /// Shares `base` when the table changes nothing.
    pub(super) fn override_consumer(
        &mut self,
        fields: &Fields,
        base: Rc<ConsumerConfig>,
    ) -> Parsed<Rc<ConsumerConfig>> {
        if format::CONSUMER.iter().all(|&field| fields.get(field).is_none()) {
            return Ok(base);
        }
        self.read_consumer(fields, Some(&base))
    }

    fn read_consumer(&mut self, fields: &Fields, base: Option<&ConsumerConfig>) -> Parsed<Rc<ConsumerConfig>> {
        let mut app = base.map_or_else(ConsumerSettings::default, |base| base.app.clone());
        fields.update(Field::Type, &mut app.group_type, |node| node.choice(&GroupType::NAMES))?;
        self.read_application(fields, &mut app)?;
        let dialect = app.dialect();
        let blame = |conflict| properties::blame(fields, dialect, conflict);
        let changes = properties::read(fields, dialect, &mut self.warnings)?;
        app.properties.extend(changes.clone());
        let config = ConsumerConfig::resolve(app, &self.cluster).map_err(blame)?;
        // Keys inherited from before a change of protocol lie dormant, so that changing back restores them.
        let foreign: &[&str] =
            if !config.is_classic() { &ConsumerConfig::CLASSIC_ONLY } else { &["group.remote.assignor"] };
        if let Some(&key) = foreign.iter().find(|key| changes.contains_key(*key)) {
            let cause = msg!("error.wrong_protocol", key = key, protocol = config.property("group.protocol"));
            if !config.is_classic() || config.app.client.is_java() {
                return Err(blame(Conflict(key, cause)));
            }
            if dialect.has(key) {
                self.warnings.push(blame(Conflict(key, msg!("error.librdkafka_remote_assignor"))));
            }
        }
        let before = base.map(ConsumerConfig::objections).unwrap_or_default();
        self.warnings.extend(properties::new_objections(fields, dialect, &before, config.objections()));
        Ok(Rc::new(config))
    }

    /// Applies the table to the group's defaults and to each member, and returns the members in order of arrival.
    pub(super) fn reconfigure(&mut self, group: GroupId, fields: &Fields) -> Parsed<Vec<ConsumerId>> {
        let mut members: Vec<ConsumerId> = self.groups.all[group].members.values().copied().collect();
        members.sort();
        let old = self.groups.all[group].config.clone();
        let new = self.override_consumer(fields, old.clone())?;
        let warnings = self.warnings.len();
        // Members that shared their settings go on sharing them, so that each kind is checked once.
        let mut changed = BTreeMap::from([(Rc::as_ptr(&old), new.clone())]);
        let before: Vec<_> = members.iter().map(|&member| self.consumers[member].clone()).collect();
        for (&member, own) in members.iter().zip(&before) {
            self.consumers[member] = match changed.entry(Rc::as_ptr(own)) {
                btree_map::Entry::Occupied(known) => known.get().clone(),
                btree_map::Entry::Vacant(place) => place.insert(self.override_consumer(fields, own.clone())?).clone(),
            };
        }
        self.touched += members.len();
        self.warnings.truncate(warnings);
        self.groups.all[group].config = new.clone();
        if !Rc::ptr_eq(&old, &new) {
            self.emit(Op::Group(group, GroupOp::Configure(new)));
        }
        Ok(members)
    }

    pub(super) fn configure_group(&mut self, group: GroupId, fields: &Fields) -> Parsed<()> {
        let has_any = |list: format::FieldList| list.iter().any(|&field| fields.get(field).is_some());
        // Settings restart a client's timers, and a change of policy is nothing to a client.
        if has_any(format::POLICY) && !has_any(format::CONSUMER) {
            self.emit(Op::Group(group, GroupOp::Configure(self.groups.all[group].config.clone())));
        } else {
            for member in self.reconfigure(group, fields)? {
                let change = self.changed(member);
                self.emit(Op::Consumer(member, change));
            }
        }
        self.read_policy(group, fields)
    }

    /// Gives a consumer its present settings, which a restart that is still to come must not undo.
    pub(super) fn changed(&mut self, consumer: ConsumerId) -> ConsumerOp {
        let config = &self.consumers[consumer];
        self.deploys.reconfigure(consumer, config.clone());
        ConsumerOp::Configure(config.clone())
    }

    pub(super) fn read_target(&mut self, fields: &Fields) -> Parsed<Target> {
        let topic = self.topic(&fields.required(Field::Topic)?)?;
        let reach = limits::OFFSET as i64;
        let ways = [
            fields.read(Field::To, |to| match to.value {
                Value::String(_) => to.choice(&[("earliest", Destination::Earliest), ("latest", Destination::Latest)]),
                _ => to.number(0..=i64::MAX as u64).map(Offset).map(Destination::Offset),
            })?,
            fields.read(Field::ShiftBy, |by| by.signed(-reach..=reach).map(Destination::Shift))?,
            fields.read(Field::ByDuration, |ago| {
                let iso = ago.value.as_str().and_then(crate::time::parse_iso_duration);
                iso.map_or_else(|| ago.duration(), Ok).map(Destination::Ago)
            })?,
        ];
        let [to] = ways.into_iter().flatten().collect::<Vec<_>>()[..] else {
            return Err(fields.node.problem(msg!("error.exactly_one", names = "to, shift_by, by_duration")));
        };
        Ok(Target { topic, partition: fields.read(Field::Partition, |node| self.partition(topic, node))?, to })
    }

    pub(super) fn read_commit_fault(&self, group: GroupId, fields: &Fields, fails: bool) -> Parsed<GroupOp> {
        // A client waits no longer than request.timeout.ms for any answer.
        let wait = |node: &Node| node.duration_up_to(30 * SECOND);
        let delay =
            if fails { fields.read(Field::After, wait)?.unwrap_or(0) } else { wait(&fields.required(Field::By)?)? };
        let count = fields.read(Field::Count, |count| count.number(1..=limits::BURST))?.unwrap_or(1);
        let consumer = fields.read(Field::Name, |name| self.consumer(group, name))?;
        Ok(GroupOp::FaultCommits { consumer, fault: CommitFault { count, fails, delay } })
    }
}
