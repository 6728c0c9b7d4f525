//! For each kind of finding: what to do to the group to bring it out, and which setting to vary to cure it.

use super::client::{AUTO_COMMIT, HEARTBEAT, POLL_INTERVAL, POLL_RECORDS, RESET, SESSION};
use super::document::{producer, typed};
use super::questions::written;
use super::setup::Setup;
use crate::ids::{Place, label};
use offsetlab_sim::config::Client;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::msg;
use offsetlab_sim::scenario::{Action, Entry, Field, limits};
use offsetlab_sim::time::{DAY, MILLISECOND, MINUTE, Micros, SECOND, format_duration};
use serde_json::{Value, json};

/// Long enough to take in the group before anything happens to it.
pub(super) const LEAD_IN: Micros = 5 * SECOND;
/// A longer run goes without the usual traffic, so that it opens at once.
const MOST_RECORDS: f64 = 500_000.0;
const SENDER: &str = "one-off";

pub(super) struct Demo {
    pub caption: Message,
    pub setting: &'static str,
    /// The group's present value first.
    pub values: Vec<String>,
    /// Fields of the group to replace.
    pub changes: Value,
    pub timeline: Vec<Value>,
    pub start: Micros,
    pub duration: Micros,
    pub is_quiet: bool,
    /// Settings to replace, under Java's names.
    pub config: Vec<(&'static str, u64)>,
    /// A comparison of sizes stops the last members first.
    pub last_members: Vec<String>,
    pub needs_member: bool,
    /// A partition, and the rate to give it.
    pub heated: Option<(Place, f64)>,
}

pub(super) fn on_group(action: Action, setup: &Setup) -> Entry {
    action.with(Field::Group, &*setup.name)
}

pub(super) fn sender(topic: &str) -> Entry {
    Action::AddProducer.with(Field::Name, SENDER).with(Field::Topic, topic)
}

pub(super) fn send() -> Entry {
    Action::Produce.with(Field::Producer, SENDER)
}

fn first_place(setup: &Setup) -> Place {
    let owned = setup.members.first().and_then(|member| member.owns.first()).cloned();
    owned.unwrap_or_else(|| (setup.read_topics()[0].into(), 0))
}

fn first_member(setup: &Setup) -> &str {
    setup.members.first().map_or("c1", |member| &member.name)
}

/// Down to two digits, for a time that is proposed and not measured.
fn roughly(time: Micros) -> Micros {
    let unit = 10u64.pow(time.max(1).ilog10().saturating_sub(1));
    time / unit * unit
}

impl Demo {
    pub fn new<T: ToString>(caption: Message, setting: &'static str, values: impl IntoIterator<Item = T>) -> Self {
        let changes = json!({});
        let timeline = Vec::new();
        let demo = Self {
            caption,
            setting,
            values: Vec::new(),
            changes,
            timeline,
            start: 0,
            duration: 2 * MINUTE,
            is_quiet: false,
            config: Vec::new(),
            last_members: Vec::new(),
            needs_member: true,
            heated: None,
        };
        demo.varying(setting, values)
    }

    pub fn varying<T: ToString>(mut self, setting: &'static str, values: impl IntoIterator<Item = T>) -> Self {
        self.setting = setting;
        self.values = Vec::new();
        for value in values.into_iter().map(|value| value.to_string()) {
            if !self.values.contains(&value) {
                self.values.push(value);
            }
        }
        self
    }

    /// The group as it is, even if it is empty, with other numbers of consumers to compare.
    pub fn resized(caption: Message, counts: impl IntoIterator<Item = usize>, duration: Micros) -> Self {
        Self { duration, needs_member: false, ..Self::new(caption, "consumers", counts) }
    }

    /// A fresh assignment, since the pasted one stands until there is a rebalance.
    pub fn rebalance(setup: &Setup) -> Self {
        let caption = msg!("demo.rebalance");
        let demo = match setup.settings.is_modern() {
            true => Self::new(caption, "group.remote.assignor", ["range", "uniform"]),
            false => Self::new(caption, "assignor", ["range", "roundrobin", "cooperative-sticky"]),
        };
        // KIP-848 has no way to ask for one, so a member comes and goes.
        let visitor = |action| on_group(action, setup).with(Field::Name, "visitor");
        let timeline = match setup.settings.is_modern() {
            true => vec![
                visitor(Action::AddConsumer).at(LEAD_IN),
                visitor(Action::RemoveConsumer).at(LEAD_IN + 20 * SECOND),
            ],
            false => vec![on_group(Action::Rebalance, setup).at(LEAD_IN)],
        };
        Self { timeline, ..demo }
    }

    /// The group as it is, with quicker handlers to compare. Without a measured rate the partition is given too high a one.
    pub fn hot(setup: &Setup, place: Place, is_measured: bool) -> Self {
        let time = setup.process_time;
        let name = label(&place.0, place.1);
        let caption = msg!(if is_measured { "demo.hot" } else { "demo.made_hot" }, partition = name);
        let keeps_up = ((0.8 * SECOND as f64 / setup.partition(&place).rate) as Micros).min(time / 4);
        Self {
            heated: (!is_measured).then(|| (place, (1.5 * SECOND as f64 / time as f64).min(100_000.0))),
            ..Self::new(
                caption,
                "process_time",
                [time, roughly(time / 2), roughly(keeps_up)].map(|time| written(time.max(1))),
            )
        }
    }

    /// The group as it is, and with enough consumers to part the partitions that crowd one of them.
    pub fn spread_out(setup: &Setup) -> Self {
        let count = setup.members.len().max(1);
        let most = setup.most_useful_members().min(limits::CONSUMERS as usize);
        match Self::more_capacity(setup, count) {
            demo if demo.setting == "consumers" => {
                demo.varying("consumers", [count, most.min(2 * count), most.min(4 * count)])
            }
            demo => demo,
        }
    }

    /// The group as it is, with more consumers to compare, or with quicker handlers where more would not be enough.
    pub fn more_capacity(setup: &Setup, needed: usize) -> Self {
        let count = setup.members.len().max(1);
        let most = setup.most_useful_members().min(limits::CONSUMERS as usize);
        let busiest = setup.read().map(|(_, _, partition)| partition.rate).fold(0.0, f64::max);
        let outruns_one = busiest * setup.process_time as f64 >= SECOND as f64;
        // The run is about capacity, so its batches must not overrun the poll interval.
        let batch = setup.safe_batch().filter(|_| setup.overruns());
        let caption = batch.map_or(msg!("demo.as_pasted"), |batch| msg!("demo.small_batches", count = batch));
        let demo = if setup.works_by_partition() || outruns_one || needed > most || count >= most {
            let share = if setup.works_by_partition() { 1 } else { setup.read().count().div_ceil(count) };
            let keeps_up = (0.8 * SECOND as f64 / busiest / share as f64) as Micros;
            let times = [setup.process_time, roughly(keeps_up.min(setup.process_time / 2))];
            Self::new(caption, "process_time", times.map(|time| written(time.max(1))))
        } else {
            Self::new(
                caption,
                "consumers",
                [count, needed.max(count) + 1, 2 * needed.max(count)].map(|size| size.min(most)),
            )
        };
        let config = batch.map(|batch| (POLL_RECORDS, batch)).into_iter().collect();
        Self { config, duration: if setup.rate() < 1000.0 { 5 * MINUTE } else { demo.duration }, ..demo }
    }

    /// The group as it is, and with these members stopped.
    pub fn without(setup: &Setup, names: Vec<String>) -> Self {
        let count = setup.members.len();
        // A guessed time is only quick enough for their own share.
        let time = if setup.knows_process_time { setup.process_time } else { (setup.process_time / 2).max(1) };
        let caption = msg!("demo.slow_member", names = names.clone(), time = Arg::Duration(time));
        let demo = Self::new(caption, "consumers", [count, count - names.len()]);
        Self {
            changes: json!({ "process_time": written(time) }),
            last_members: names,
            duration: if setup.rate() < 1000.0 { 5 * MINUTE } else { demo.duration },
            ..demo
        }
    }

    pub fn poison(setup: &Setup, place: Place) -> Self {
        let offset = setup.partition(&place).offsets.committed.unwrap_or(0);
        let key = if setup.settings.client == Client::Spring { "demo.poison_spring" } else { "demo.poison" };
        let caption = msg!(key, partition = label(&place.0, place.1), offset = offset);
        let poison = Action::Poison.with(Field::Topic, place.0).with(Field::Partition, place.1);
        Self {
            changes: json!({ "on_error": "retry" }),
            timeline: vec![poison.with(Field::Offset, offset).with(Field::Fails, true).at(0)],
            ..Self::new(caption, "on_error", ["retry", "skip", "dead-letter"])
        }
    }

    /// Full batches of records that are slow enough to overrun the poll interval.
    pub fn slow_batch(setup: &Setup) -> Self {
        let interval = setup.settings.time(POLL_INTERVAL).min(DAY);
        let records = setup.batch();
        let time = setup.process_time.max(interval / records * 5 / 4).max(1);
        let (topic, partition) = first_place(setup);
        let burst = send().with(Field::Count, (3 * records).min(100_000)).with(Field::Partition, partition);
        let sender = sender(&topic).with(Field::RecordBytes, 10).with_key("batch.size", 1 << 20);
        let batch = time.saturating_mul(records).min(10 * DAY);
        let demo = Self::new(
            msg!(if records > 1 { "demo.slow_batch" } else { "demo.slow_record" }, time = Arg::Duration(time)),
            POLL_RECORDS,
            [records, (interval / time / 2).max(1)],
        );
        Self {
            changes: json!({ "process_time": written(time) }),
            timeline: vec![sender.at(0), burst.at(LEAD_IN)],
            start: interval.saturating_sub(LEAD_IN),
            duration: 3 * batch.min(4 * interval) + MINUTE,
            // Fewer records cannot help where one is too slow.
            ..if time < interval {
                demo
            } else {
                demo.varying(POLL_INTERVAL, [interval, 2 * batch].map(|time| time / MILLISECOND))
            }
        }
    }

    /// A pause that begins just before a heartbeat is due, and is a little longer than the margin.
    pub fn pause(setup: &Setup) -> Self {
        let session = setup.settings.time(SESSION).min(DAY);
        let heartbeat = setup.settings.time(HEARTBEAT).min(DAY);
        let pause = session - heartbeat + session / 20;
        let begins = heartbeat - heartbeat / 100;
        let freeze = on_group(Action::FreezeConsumer, setup).with(Field::Name, first_member(setup));
        let caption = msg!("demo.pause", name = first_member(setup), time = Arg::Duration(pause));
        let safe = (session / 6).clamp(MILLISECOND, 3 * SECOND);
        // A group that has to form first sends its heartbeats that much later.
        let begins = begins + if setup.is_seated { 0 } else { 3 * SECOND * setup.members.len().clamp(1, 2) as u64 };
        Self {
            // The coordinator takes a commit for a heartbeat too.
            changes: json!({ "commit": "auto" }),
            config: vec![("auto.commit.interval.ms", 2 * session / MILLISECOND)],
            timeline: vec![freeze.with(Field::For, format_duration(pause)).at(begins)],
            start: begins.saturating_sub(LEAD_IN),
            duration: 3 * session + MINUTE,
            ..Self::new(caption, HEARTBEAT, [heartbeat, safe].map(|time| time / MILLISECOND))
        }
    }

    pub fn new_partition(setup: &Setup) -> Self {
        let topic = first_place(setup).0;
        let count = setup.topics[&topic].partitions.len();
        let refresh = setup.settings.time("metadata.max.age.ms").min(DAY);
        Self {
            timeline: vec![
                Action::AddPartitions.with(Field::Topic, &*topic).with(Field::Total, count + 1).at(LEAD_IN),
                sender(&topic).at(LEAD_IN + SECOND),
                send().with(Field::Count, 100).with(Field::Partition, count).at(LEAD_IN + SECOND),
            ],
            start: refresh.saturating_sub(LEAD_IN),
            duration: refresh + MINUTE,
            ..Self::new(msg!("demo.new_partition", topic = &topic), RESET, ["latest", "earliest"])
        }
    }

    /// One last record on each of these partitions: in a transaction, or read by code that commits the wrong offset.
    pub fn last_record(places: &[Place], is_marker: bool) -> Self {
        let topic = &places[0].0;
        let sender = sender(topic).with(Field::Transaction, u8::from(is_marker));
        let send = |(turn, place): (u64, &Place)| {
            send().with(Field::Partition, place.1).at(LEAD_IN + turn * 500 * MILLISECOND)
        };
        let sends = (0..12).zip(places.iter().filter(|place| place.0 == *topic)).map(send);
        let demo = match is_marker {
            true => Self::new(msg!("demo.marker"), "commit", ["sync-each", "auto"]),
            false => Self::new(msg!("demo.off_by_one"), "off_by_one", [true, false]),
        };
        let timeline = [sender.at(0)].into_iter().chain(sends).collect();
        Self { changes: json!({ "commit": "sync-each", "off_by_one": !is_marker }), timeline, is_quiet: true, ..demo }
    }

    pub fn crash(setup: &Setup) -> Self {
        let on_first = |action| on_group(action, setup).with(Field::Name, first_member(setup));
        let session = setup.settings.time(SESSION).min(DAY);
        let mut timeline = vec![on_first(Action::CrashConsumer).at(2 * LEAD_IN + 2 * SECOND)];
        timeline.extend((setup.members.len() < 2).then(|| on_first(Action::StartConsumer).at(3 * LEAD_IN)));
        let caption = msg!("demo.crash", name = first_member(setup));
        Self { timeline, duration: 3 * session + MINUTE, ..Self::new(caption, SESSION, [setup.settings.get(SESSION)]) }
    }

    /// Changes a document that has only this group.
    pub fn apply(&self, document: &mut Value, setup: &Setup, caption: String) {
        let group = &mut document["groups"][0];
        self.changes.as_object().into_iter().flatten().for_each(|(field, value)| group[field] = value.clone());
        for (key, number) in &self.config {
            let (name, value) = setup.settings.dialect().entry(key, &number.to_string());
            group["config"][name] = typed(value);
        }
        if let Some(members) = group["consumers"].as_array_mut() {
            members.sort_by_key(|member| self.last_members.iter().any(|name| member["name"] == *name));
        }
        // Without this, `auto` would leave the commits to Spring's container.
        let tries_auto = group["commit"] == "auto" || self.values.iter().any(|value| value == "auto");
        if tries_auto && setup.settings.client == Client::Spring {
            group["config"][AUTO_COMMIT] = true.into();
        }
        if self.needs_member && setup.members.is_empty() {
            group["consumers"] = 1.into();
        }
        let is_long = self.start > 0 && setup.rate() * (self.duration / SECOND) as f64 > MOST_RECORDS;
        if let Some(producers) = document["producers"].as_array_mut() {
            producers.retain(|table| {
                !self.is_quiet && !is_long && self.heated.as_ref().is_none_or(|(place, _)| table["topic"] != place.0)
            });
            if let Some(((topic, number), rate)) = &self.heated {
                let mut rates: Vec<f64> =
                    setup.topics[topic].partitions.iter().map(|partition| partition.rate).collect();
                rates[*number as usize] = *rate;
                producers.extend(producer(topic, rates));
            }
        }
        document["timeline"] = self.timeline.clone().into();
        document["duration"] = format_duration(self.duration).into();
        document["view"]["caption"] = caption.into();
        document["view"]["start"] = format_duration(self.start).into();
    }
}
