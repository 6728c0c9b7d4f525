//! One group with every gap filled: all that a scenario needs.

use super::choice::config_of;
use super::client::Settings;
use super::questions::{Basis, Questions};
use super::traffic::{self, Change, Traffic};
use crate::facts::keys::CONCURRENCY;
use crate::facts::{Config, Facts, Group, Offsets};
use crate::history::History;
use crate::ids::{Place, label};
use crate::names;
use offsetlab_sim::config::Client;
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::Micros;
use std::collections::{BTreeMap, BTreeSet};

pub(super) const UNNAMED_GROUP: &str = "my-group";
const UNNAMED_TOPIC: &str = "my-topic";

#[derive(Clone, Default)]
pub(super) struct Partition {
    pub offsets: Offsets,
    /// False for one that the paste leaves out while showing others.
    pub is_listed: bool,
    pub has_owner: bool,
    /// Records a second.
    pub rate: f64,
    pub change: Option<Change>,
}

pub(super) struct Topic {
    pub partitions: Vec<Partition>,
    /// False where the group has only old commits.
    pub is_read: bool,
}

pub(super) struct Member {
    pub name: String,
    pub owns: Vec<Place>,
    pub is_static: bool,
    /// Where it evidently reads fewer topics than the group.
    pub topics: Option<Vec<String>>,
}

pub(super) struct Setup {
    pub name: String,
    pub topics: BTreeMap<String, Topic>,
    /// Those without partitions come last.
    pub members: Vec<Member>,
    /// The owners are known, so the group starts stable.
    pub is_seated: bool,
    pub is_rebalancing: bool,
    pub settings: Settings,
    pub process_time: Micros,
    /// Between the snapshots.
    pub interval: Option<Micros>,
    pub traffic: Traffic,
    /// Members that a list of them shows without partitions.
    listed_idle: usize,
    pub knows_partitions: bool,
    pub knows_rate: bool,
    pub knows_process_time: bool,
    /// What is taken for granted, and is not a single value to change.
    pub caveats: Vec<Message>,
}

impl Partition {
    pub fn lag(&self) -> u64 {
        self.offsets.lag().unwrap_or(0).max(0) as u64
    }
}

/// Each topic's number of partitions, by all that the paste shows of it.
pub(super) fn topic_sizes(facts: &Facts) -> BTreeMap<&str, u32> {
    let mut sizes: BTreeMap<&str, u32> =
        facts.topics.iter().map(|(name, topic)| (name.as_str(), topic.partitions().max(1))).collect();
    for (topic, number) in facts.groups.values().flat_map(|group| group.partitions().into_keys()) {
        let size = sizes.entry(topic).or_default();
        *size = number.saturating_add(1).max(*size);
    }
    sizes
}

impl Setup {
    pub fn new(
        facts: &Facts,
        sizes: &BTreeMap<&str, u32>,
        key: &str,
        questions: &mut Questions,
    ) -> Result<Self, Message> {
        let unseen = Group::default();
        let group = facts.groups.get(key).unwrap_or(&unseen);
        let mut caveats = Vec::new();
        let config = config_of(facts, key, questions, &mut caveats);
        let name =
            Some(key).filter(|key| !key.is_empty()).or(config.get("group.id")).unwrap_or(UNNAMED_GROUP).to_owned();
        let topics = topics(facts, group, &config, sizes, questions, &mut caveats)?;
        let members = members(group, &name, &config, questions)?;
        let settings = Settings::decide(group, &config, questions, &mut caveats);
        let seats = group.current_roster().into_iter().flat_map(|roster| roster.seats.values());
        let mut setup = Self {
            name,
            topics,
            is_seated: members.iter().any(|member| !member.owns.is_empty()),
            members,
            is_rebalancing: group.is_rebalancing(),
            settings,
            process_time: 0,
            interval: None,
            traffic: Traffic::default(),
            listed_idle: seats.filter(|seat| seat.count == 0 && !group.is_rebalancing()).count(),
            knows_partitions: !questions.is_guess("partitions"),
            knows_rate: false,
            knows_process_time: false,
            caveats,
        };
        setup.narrow_subscriptions();
        setup.add_caveats();
        traffic::decide(&mut setup, group, questions);
        Ok(setup)
    }

    /// The partitions of the topics that the group reads.
    pub fn read(&self) -> impl Iterator<Item = (&str, u32, &Partition)> {
        let topics = self.topics.iter().filter(|(_, topic)| topic.is_read);
        topics.flat_map(|(name, topic)| {
            (0..).zip(&topic.partitions).map(move |(number, partition)| (name.as_str(), number, partition))
        })
    }

    pub fn read_topics(&self) -> Vec<&str> {
        self.topics.iter().filter(|(_, topic)| topic.is_read).map(|(name, _)| name.as_str()).collect()
    }

    pub fn partition(&self, (topic, number): &Place) -> &Partition {
        &self.topics[topic].partitions[*number as usize]
    }

    pub fn rate(&self) -> f64 {
        self.read().map(|(_, _, partition)| partition.rate).sum()
    }

    pub fn lag(&self) -> u64 {
        self.read().map(|(_, _, partition)| partition.lag()).sum()
    }

    pub fn working_members(&self) -> usize {
        match self.is_seated {
            true => self.members.iter().filter(|member| !member.owns.is_empty()).count(),
            false => self.members.len().saturating_sub(self.listed_idle).min(self.most_useful_members()),
        }
    }

    /// sarama runs a goroutine for each partition, so a member works on all of its partitions at once.
    pub fn works_by_partition(&self) -> bool {
        self.settings.client == Client::Sarama
    }

    /// How many records this many members can be processing at one time.
    pub fn concurrency(&self, members: usize) -> usize {
        if self.works_by_partition() && members > 0 { self.read().count() } else { members }
    }

    /// The most members that the assignor can give work to. Range deals out each topic from the first member again.
    pub fn most_useful_members(&self) -> usize {
        let sizes = self.topics.values().filter(|topic| topic.is_read).map(|topic| topic.partitions.len());
        let is_alike = self.members.iter().all(|member| member.topics.is_none());
        if self.settings.assignor() == "range" && is_alike { sizes.max().unwrap_or(1) } else { sizes.sum() }
    }

    /// Range gives no member two partitions of a topic while another of its readers has none.
    fn narrow_subscriptions(&mut self) {
        let mut shared_out = BTreeSet::new();
        for member in self.members.iter().filter(|_| self.settings.assignor() == "range") {
            shared_out
                .extend(member.owns.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0.clone()));
        }
        let all: Vec<String> = self.read_topics().into_iter().map(String::from).collect();
        for member in self.members.iter_mut().filter(|member| !member.owns.is_empty()) {
            let owned: BTreeSet<&String> = member.owns.iter().map(|place| &place.0).collect();
            let reads = all.iter().filter(|topic| !shared_out.contains(*topic) || owned.contains(topic));
            member.topics = Some(reads.cloned().collect::<Vec<_>>()).filter(|topics| topics.len() < all.len());
        }
    }

    fn add_caveats(&mut self) {
        let named = |wanted: fn(&Partition) -> bool| -> Vec<String> {
            self.read()
                .filter(|&(topic, _, partition)| self.knows_partitions && topic != UNNAMED_TOPIC && wanted(partition))
                .map(|(topic, number, _)| label(topic, number))
                .collect()
        };
        let unread = self.topics.iter().filter(|(_, topic)| !topic.is_read).map(|(name, _)| name.clone()).collect();
        let lists = [
            ("caveat.unlisted", named(|partition| !partition.is_listed)),
            ("caveat.unowned", if self.is_seated { named(|p| p.is_listed && !p.has_owner) } else { Vec::new() }),
            ("caveat.no_end", named(|partition| partition.is_listed && partition.offsets.end.is_none())),
            (
                "caveat.no_start",
                named(|p| p.offsets.committed.is_none() && p.offsets.start.is_none() && p.offsets.end > Some(0)),
            ),
            ("caveat.past_end", named(|partition| partition.offsets.lag().is_some_and(|lag| lag < 0))),
            ("caveat.unread", unread),
        ];
        self.caveats.extend(
            lists.into_iter().filter(|(_, names)| !names.is_empty()).map(|(key, names)| msg!(key, names = names)),
        );
        if !self.is_seated && !self.members.is_empty() {
            self.caveats.push(msg!(if self.is_rebalancing { "caveat.rebalancing" } else { "caveat.no_owners" }));
        }
        if self.read_topics().len() > 1 && self.members.len() > 1 {
            let differ = self.members.iter().any(|member| member.topics.is_some());
            self.caveats.push(msg!(if differ { "caveat.own_topics" } else { "caveat.same_topics" }));
        }
    }
}

fn topics(
    facts: &Facts,
    group: &Group,
    config: &Config,
    sizes: &BTreeMap<&str, u32>,
    questions: &mut Questions,
    caveats: &mut Vec<Message>,
) -> Result<BTreeMap<String, Topic>, Message> {
    let known = group.partitions();
    let mut names: BTreeSet<&str> = known.keys().map(|place| place.0.as_str()).collect();
    // The topics that only the settings name, whose sizes are unknown.
    let mut unsized_names = BTreeSet::new();
    let logged = || group.history.iter().flat_map(|history| &history.partitions);
    if names.is_empty() {
        let named: BTreeSet<&str> = config.topics().chain(logged().map(|place| place.0.as_str())).collect();
        (names, unsized_names) = named.into_iter().take(100).partition(|name| sizes.contains_key(name));
    }
    if names.is_empty() && unsized_names.is_empty() {
        names.extend(facts.topics.keys().map(String::as_str).filter(|name| !name.starts_with("__")));
        caveats.extend((!names.is_empty()).then(|| msg!("caveat.all_topics")));
    }
    names.remove("__consumer_offsets");
    if names.iter().map(|name| u64::from(sizes[name])).sum::<u64>() > limits::PARTITIONS {
        return Err(msg!("refusal.partitions", most = limits::PARTITIONS));
    }
    let blank = |count: usize| Topic {
        partitions: vec![Partition { is_listed: known.is_empty(), ..Partition::default() }; count],
        is_read: true,
    };
    let mut topics: BTreeMap<String, Topic> =
        names.iter().map(|&name| (name.into(), blank(sizes[name] as usize))).collect();
    if topics.is_empty() && unsized_names.is_empty() {
        unsized_names.insert(UNNAMED_TOPIC);
    }
    if !unsized_names.is_empty() {
        let spare = limits::PARTITIONS as usize - topics.values().map(|topic| topic.partitions.len()).sum::<usize>();
        let most = (spare / unsized_names.len()).max(1);
        let held = group
            .roster
            .iter()
            .flat_map(|roster| roster.seats.values())
            .fold(0u32, |sum, seat| sum.saturating_add(seat.count)) as usize;
        let usual = if held > 0 && unsized_names.len() + topics.len() == 1 {
            (held.min(most), Basis::Derived, "why.held_partitions")
        } else if let Some(highest) = logged().map(|place| place.1 as usize).max() {
            (
                (highest + 1).max(group.history.as_ref().map_or(1, History::size)).min(most),
                Basis::Guess,
                "logged.why_partitions",
            )
        } else {
            (6.min(most), Basis::Guess, "why.no_topic")
        };
        let count = questions.count("partitions", usual, 1..=most);
        topics.extend(unsized_names.into_iter().map(|name| (name.into(), blank(count))));
        return Ok(topics);
    }
    for (&(name, number), &(offsets, owner)) in &known {
        if [offsets.committed, offsets.start, offsets.end].into_iter().flatten().any(|offset| offset > limits::OFFSET) {
            return Err(msg!("refusal.offset", most = limits::OFFSET));
        }
        if let Some(topic) = topics.get_mut(name) {
            topic.partitions[*number as usize] =
                Partition { offsets, is_listed: true, has_owner: owner.is_some(), ..Partition::default() };
        }
    }
    let has_owner = |topic: &Topic| topic.partitions.iter().any(|partition| partition.has_owner);
    if topics.values().any(has_owner) {
        topics.values_mut().for_each(|topic| topic.is_read = has_owner(topic));
    }
    Ok(topics)
}

fn members(group: &Group, name: &str, config: &Config, questions: &mut Questions) -> Result<Vec<Member>, Message> {
    let listed = group.members();
    let most = limits::CONSUMERS as usize;
    if listed.len().max(group.member_count()) > most {
        return Err(msg!("refusal.members", most = most));
    }
    let mut owned: BTreeMap<&str, Vec<Place>> = BTreeMap::new();
    for (place, owner) in group.partitions().into_iter().filter_map(|(place, (_, owner))| Some((place, owner?))) {
        owned.entry(owner).or_default().extend((place.0 != "__consumer_offsets").then(|| place.clone()));
    }
    let named = listed.iter().zip(names::of(&listed, name));
    let mut members: Vec<Member> = named
        .map(|(who, name)| Member {
            name,
            owns: owned.remove(who.id.as_str()).unwrap_or_default(),
            is_static: who.is_static,
            topics: None,
        })
        .collect();
    members.sort_by_key(|member| member.owns.is_empty());

    let threads = config.get(CONCURRENCY).and_then(|count| count.parse::<usize>().ok()).map(|count| count.min(most));
    let shows_idle = group.current_roster().is_some() || members.last().is_some_and(|member| member.owns.is_empty());
    let is_empty = members.is_empty() && (group.state.as_deref() == Some("Empty") || group.stated_members == Some(0));
    let history = group.history.as_ref().filter(|_| group.latest.is_none() && members.is_empty());
    let logged = history.map(|history| match history.stated_size() {
        Some(size) => (size.min(most), Basis::Guess, "logged.why_size"),
        None => (history.size().max(threads.unwrap_or(0)).min(most), Basis::Guess, "logged.why_seen"),
    });
    let usual = match (members.len(), threads) {
        _ if is_empty => Some((0, Basis::Derived, "why.no_members")),
        _ if group.stated_members.is_some() || shows_idle => None,
        (0, _) if logged.is_some() => logged,
        (0, Some(threads)) => Some((threads, Basis::Guess, "why.concurrency")),
        (0, None) if group.latest.as_ref().is_some_and(|table| table.shows_owners) && !group.is_rebalancing() => {
            Some((0, Basis::Guess, "why.no_owners"))
        }
        (0, None) if group.partitions().len() == 1 => Some((1, Basis::Guess, "why.unknown_members")),
        (0, None) => Some((2, Basis::Guess, "why.unknown_members")),
        (seen, Some(threads))
            if seen < threads && members.iter().all(|m| m.owns.windows(2).all(|pair| pair[0].0 != pair[1].0)) =>
        {
            Some((threads, Basis::Guess, "why.concurrency"))
        }
        (seen, _) => Some((seen, Basis::Guess, "why.hidden_members")),
    };
    let count = usual.map_or(group.member_count(), |usual| questions.count("members", usual, members.len()..=most));
    // Idle members are the last in an assignor's order, and so is this name among the usual ones.
    let stem = if members.is_empty() { "c" } else { "unseen-" };
    let taken: BTreeSet<String> = members.iter().map(|member| member.name.clone()).collect();
    let in_log = history.map(|history| names::most_troubled(history, name, count)).unwrap_or_default();
    let numbered = (1..).map(|number| format!("{stem}{number}")).filter(|name| !in_log.contains(name));
    let unseen = (in_log.iter().cloned().chain(numbered))
        .filter(|name| !taken.contains(name))
        .take(count.saturating_sub(taken.len()));
    members.extend(unseen.map(|name| Member { name, owns: Vec::new(), is_static: false, topics: None }));
    Ok(members)
}
