//! For each cause in a log: the same thing done to the simulated group, and the setting that bears on it.

use super::restarts::Restart;
use super::{Log, median, seconds};
use crate::history::Departure;
use crate::study::client::{HEARTBEAT, POLL_INTERVAL, POLL_RECORDS, SESSION};
use crate::study::demos::{Demo, LEAD_IN, on_group, send, sender};
use crate::study::questions::written;
use offsetlab_sim::config::Client;
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::scenario::{Action, Entry, Field, limits};
use offsetlab_sim::time::{DAY, MILLISECOND, MINUTE, Micros, SECOND, format_duration};

/// By then a group that has to form first is at work.
const FORMED: Micros = 3 * LEAD_IN;
/// The longest session that brokers allow unless they are told otherwise.
const LONGEST_SESSION: Micros = 30 * MINUTE;

impl Log<'_> {
    /// The simulated member that plays this lane's part.
    fn actor(&self, lane: usize) -> &str {
        let members = &self.setup.members;
        let same = members.iter().find(|member| member.name == self.names[lane]);
        same.or(members.first()).map_or("c1", |member| &member.name)
    }

    fn on_member(&self, action: Action, lane: usize) -> Entry {
        on_group(action, self.setup).with(Field::Name, self.actor(lane))
    }

    /// Under KIP-848 it is the brokers', which a paste does not show.
    pub(super) fn session(&self) -> Micros {
        self.setup.settings.time(SESSION).min(LONGEST_SESSION)
    }

    /// A run in which the session timeout is what to vary, where it is the client's to set.
    fn about_session(&self, caption: Message, session: Micros, other: Micros) -> Demo {
        let millis = |time: Micros| time.clamp(6 * SECOND, LONGEST_SESSION) / MILLISECOND;
        if self.setup.settings.is_modern() {
            return Demo::new(caption, "consumers", [self.setup.members.len().max(1)]);
        }
        let heartbeat = self.setup.settings.time(HEARTBEAT).min(millis(session.min(other)) * MILLISECOND / 3);
        let mut demo = Demo::new(caption, SESSION, [session, other].map(millis));
        demo.config = vec![(SESSION, millis(session)), (HEARTBEAT, heartbeat / MILLISECOND)];
        // librdkafka does not start with a poll interval below its session.
        if self.setup.settings.client == Client::Librdkafka {
            let interval = self.setup.settings.number(POLL_INTERVAL).max(millis(session.max(other)));
            demo.config.push((POLL_INTERVAL, interval));
        }
        demo
    }

    /// Has one member take `time` over each record from now on, with enough waiting to keep it busy.
    fn slow_down(&self, lane: usize, time: Micros, records: u64) -> Vec<serde_json::Value> {
        let topic = self.setup.read_topics()[0];
        let bursts = (0..self.setup.topics[topic].partitions.len().min(24)).map(|partition| {
            send().with(Field::Count, records.min(10_000)).with(Field::Partition, partition).at(FORMED)
        });
        let slow = self.on_member(Action::ConfigureConsumer, lane).with(Field::ProcessTime, written(time));
        let sender = sender(topic).with(Field::RecordBytes, 10).with_key("batch.size", 1 << 20);
        [sender.at(0), slow.at(FORMED)].into_iter().chain(bursts).collect()
    }

    /// Sets the poll interval, and keeps the session within it as librdkafka demands.
    fn limit_polls(&self, demo: &mut Demo, limit: Micros) {
        demo.config.push((POLL_INTERVAL, limit / MILLISECOND));
        let settings = &self.setup.settings;
        if settings.client == Client::Librdkafka && !settings.is_modern() && self.session() > limit {
            let session = limit.max(6 * SECOND) / MILLISECOND;
            demo.config.extend([(POLL_INTERVAL, session), (SESSION, session), (HEARTBEAT, session / 3)]);
        }
    }
}

/// To a second, or a tenth of one if it is short, which leaves out the log's jitter.
pub(super) fn tidy(time: Micros) -> Micros {
    let step = if time < 10 * SECOND { SECOND / 10 } else { SECOND };
    ((time + step / 2) / step * step).clamp(step, DAY)
}

/// Its first digit and zeros, as a person would set it.
fn round_figure(number: u64) -> u64 {
    let unit = 10u64.pow(number.max(1).ilog10());
    (number / unit * unit).max(1)
}

pub(super) fn overrun(log: &Log, first: &Departure, limit: Micros, late: Micros) -> Demo {
    let limit = tidy(limit);
    // The client looks at its deadline only now and then.
    let work = limit + tidy(late.max(SECOND));
    let records = log.setup.batch();
    let each = (work / records).max(1);
    let caption =
        msg!("logged.demo_overrun", name = log.actor(first.lane), work = seconds(work), limit = seconds(limit));
    let mut demo = match each < limit / 2 {
        true => Demo::new(caption, POLL_RECORDS, [records, round_figure(limit / each / 2)]),
        false => Demo::new(caption, POLL_INTERVAL, [limit, round_figure(3 * work)].map(|time| time / MILLISECOND)),
    };
    log.limit_polls(&mut demo, limit);
    Demo {
        timeline: log.slow_down(first.lane, each, 2 * records),
        start: (FORMED + limit).saturating_sub(LEAD_IN),
        duration: FORMED + 3 * work + MINUTE,
        is_quiet: true,
        ..demo
    }
}

pub(super) fn missed_rebalance(log: &Log, first: &Departure, limit: Option<Micros>) -> Demo {
    let limit = tidy(limit.unwrap_or(log.setup.settings.time(POLL_INTERVAL)));
    let work = 2 * limit + LEAD_IN;
    let caption = msg!("logged.demo_missed", name = log.actor(first.lane), limit = seconds(limit));
    let mut demo = Demo::new(caption, POLL_INTERVAL, [limit, round_figure(3 * work)].map(|time| time / MILLISECOND));
    log.limit_polls(&mut demo, limit);
    let mut timeline = log.slow_down(first.lane, work, 1);
    timeline.push(on_group(Action::AddConsumer, log.setup).with(Field::Name, "newcomer").at(FORMED + SECOND));
    Demo { timeline, start: FORMED - LEAD_IN, duration: FORMED + 2 * work + MINUTE, is_quiet: true, ..demo }
}

/// `ends_session` is false for an outage that the log shows no member losing its place to.
pub(super) fn cut(log: &Log, lane: usize, session: Option<Micros>, length: Option<Micros>, ends_session: bool) -> Demo {
    let session = session.unwrap_or(log.session()).clamp(6 * SECOND, LONGEST_SESSION);
    let length = tidy(length.unwrap_or(0).max(if ends_session { session + 2 * LEAD_IN } else { 0 }));
    let cut = log.on_member(Action::Disconnect, lane).with(Field::From, "coordinator");
    let caption = msg!("logged.demo_cut", name = log.actor(lane), time = seconds(length));
    Demo {
        timeline: vec![cut.with(Field::For, format_duration(length)).at(FORMED)],
        start: FORMED - LEAD_IN,
        duration: FORMED + length + 2 * MINUTE,
        ..log.about_session(caption, session, round_figure(3 * length.max(session)))
    }
}

pub(super) fn freeze(log: &Log, one: &Departure) -> Demo {
    let session = log.session();
    let beyond = one.exit.resumed.filter(|_| one.exit.is_confirmed).map_or(0, |at| at.saturating_sub(one.exit.at));
    let length = tidy(session + beyond.max(LEAD_IN));
    let caption = msg!("logged.demo_freeze", name = log.actor(one.lane), time = seconds(length));
    Demo {
        timeline: vec![
            log.on_member(Action::FreezeConsumer, one.lane).with(Field::For, format_duration(length)).at(FORMED),
        ],
        start: FORMED - LEAD_IN,
        duration: FORMED + length + MINUTE,
        ..log.about_session(caption, session, round_figure(3 * length))
    }
}

pub(super) fn crash(log: &Log, one: &Departure) -> Demo {
    let session = log.session();
    let away = one.next.and_then(|next| log.between(one.exit.at, next.arrival?.at)).map_or(LEAD_IN, tidy);
    let mut timeline = vec![log.on_member(Action::CrashConsumer, one.lane).at(FORMED)];
    if one.next.is_some() || log.setup.members.len() < 2 {
        timeline.push(log.on_member(Action::StartConsumer, one.lane).at(FORMED + session + away));
    }
    let caption = msg!("logged.demo_crash", name = log.actor(one.lane));
    let other = if session > 6 * SECOND { session / 3 } else { 2 * session };
    Demo {
        timeline,
        start: FORMED - LEAD_IN,
        duration: FORMED + session + away + MINUTE,
        ..log.about_session(caption, session, other)
    }
}

pub(super) fn twin(log: &Log, one: &Departure) -> Demo {
    let name = log.actor(one.lane);
    let twin = on_group(Action::AddConsumer, log.setup).with(Field::Name, "twin").with_key("group.instance.id", name);
    let demo = Demo::new(msg!("logged.demo_twin", name = name), "static", [true, false]);
    Demo {
        changes: serde_json::json!({ "static": true }),
        timeline: vec![twin.at(FORMED)],
        start: FORMED - LEAD_IN,
        ..demo
    }
}

/// `lead` is how long before a member left its replacement joined, in a deploy that surges.
pub(super) fn deploy(
    log: &Log,
    every: Option<Micros>,
    downtime: Option<Micros>,
    lead: Option<Micros>,
    is_static: bool,
) -> Demo {
    // A scenario counts each replacement as another consumer.
    let lead = lead.filter(|_| 2 * log.setup.members.len() as u64 <= limits::CONSUMERS);
    let gap = tidy(lead.or(downtime).unwrap_or(LEAD_IN));
    let every = tidy(every.unwrap_or(30 * SECOND)).max(gap + SECOND);
    let restart = on_group(Action::RollingRestart, log.setup).with(Field::Every, format_duration(every));
    let duration = FORMED + every * log.setup.members.len().max(1) as u64 + MINUTE;
    if lead.is_some() {
        let timeline = vec![restart.with(Field::Surge, true).with(Field::Overlap, format_duration(gap)).at(FORMED)];
        let caption = msg!("logged.demo_surge", every = seconds(every), lead = seconds(gap));
        // A replacement has an instance id of its own, so static membership is no cure.
        let (now, others) = match log.setup.settings.is_modern() {
            true => ("kip-848", None),
            false => (log.setup.settings.assignor(), Some("cooperative-sticky")),
        };
        return Demo {
            timeline,
            start: FORMED - LEAD_IN,
            duration,
            ..Demo::new(caption, "assignor", [now].into_iter().chain(others))
        };
    }
    let downtime = gap;
    let caption = msg!("logged.demo_deploy", every = seconds(every), downtime = seconds(gap));
    Demo {
        changes: serde_json::json!({ "static": is_static }),
        timeline: vec![restart.with(Field::Downtime, format_duration(downtime)).at(FORMED)],
        start: FORMED - LEAD_IN,
        duration,
        ..Demo::new(caption, "static", [is_static, !is_static])
    }
}

/// The first few of one member's comings and goings.
pub(super) fn restarts(log: &Log, all: &[Restart]) -> Demo {
    let lane = all[0].left.lane;
    let own: Vec<&Restart> = all.iter().filter(|one| one.left.lane == lane).collect();
    let away = median(own.iter().filter_map(|one| log.between(one.left.exit.at, one.back))).map_or(LEAD_IN, tidy);
    let every = median(own.windows(2).filter_map(|pair| log.between(pair[0].left.exit.at, pair[1].left.exit.at)));
    let every = every.map_or(MINUTE, tidy).max(away + LEAD_IN);
    let turns = own.len().min(5) as u64;
    let turn = |turn: u64| {
        let at = FORMED + turn * every;
        [log.on_member(Action::StopConsumer, lane).at(at), log.on_member(Action::StartConsumer, lane).at(at + away)]
    };
    let caption = msg!("logged.demo_restarts", name = log.actor(lane), every = seconds(every));
    Demo {
        timeline: (0..turns).flat_map(turn).collect(),
        start: FORMED - LEAD_IN,
        duration: FORMED + turns * every + MINUTE,
        ..Demo::new(caption, "static", [log.setup.settings.is_static, !log.setup.settings.is_static])
    }
}
