//! Puts the lines of several logs in one order, although their clocks may lack dates or keep other zones.

use super::envelope::Stamp;
use crate::history::entry::{Entry, Event, Writer};
use offsetlab_sim::config::Client;
use offsetlab_sim::time::{DAY, MINUTE, Micros, SECOND};
use std::collections::{BTreeMap, BTreeSet};

/// Time zones differ by multiples of this.
const QUARTER: i64 = 15 * MINUTE as i64;

pub(super) fn on_one_clock(stamped: Vec<(Entry, Option<Stamp>)>) -> Vec<Entry> {
    let stamps = || stamped.iter().filter_map(|(_, stamp)| *stamp);
    let first =
        stamps().find(|stamp| stamp.has_date).or(stamps().next().map(|it| Stamp { local: it.local + DAY, ..it }));
    let home = stamps().find_map(|stamp| stamp.zone);
    let mut clocks: BTreeMap<usize, Micros> = BTreeMap::new();
    // The processes whose last time came with its zone.
    let mut zoned: BTreeSet<usize> = BTreeSet::new();
    let mut entries = Vec::new();
    for (entry, stamp) in stamped {
        let before = clocks.get(&entry.process).copied().or(first.map(|stamp| stamp.local));
        let is_echo = entry.writer == Writer::Consumer(Client::Librdkafka) && !entry.names_client;
        zoned.extend(stamp.and_then(|stamp| stamp.zone).map(|_| entry.process));
        let at = match (stamp, before) {
            // librdkafka's own lines are in UTC, and the application's about them in its local time.
            (Some(Stamp { local, zone: None, .. }), Some(before))
                if is_echo && zoned.contains(&entry.process) && local.abs_diff(before) > 25 * MINUTE =>
            {
                let later = (local as i64 + SECOND as i64 - before as i64).rem_euclid(2 * QUARTER) as Micros;
                before + later.saturating_sub(SECOND)
            }
            (Some(stamp), _) if stamp.has_date => {
                let minutes = home.zip(stamp.zone).map_or(0, |(home, own)| home - own);
                stamp.local.saturating_add_signed(minutes * MINUTE as i64)
            }
            // The day that puts it nearest to the line before.
            (Some(stamp), Some(before)) => (before + DAY / 2).saturating_sub(stamp.local) / DAY * DAY + stamp.local,
            (_, before) => before.unwrap_or(entry.line as Micros),
        };
        if first.is_some() {
            clocks.insert(entry.process, at);
        }
        entries.push(Entry { at, is_timed: stamp.is_some(), ..entry });
    }
    align(&mut entries);
    entries.sort_by_key(|entry| entry.at);
    entries
}

/// A consumer and its coordinator note its arrival at nearly one time, which shows how far apart their zones are.
fn align(entries: &mut [Entry]) {
    let first_mentions = |is_wanted: fn(&Entry) -> bool| {
        let timed = entries.iter().rev().filter(|entry| entry.is_timed && is_wanted(entry));
        timed.filter_map(|entry| Some((entry.member.clone()?, (entry.at, entry.process)))).collect::<BTreeMap<_, _>>()
    };
    let arrivals = first_mentions(|entry| entry.writer == Writer::Broker && entry.event == Event::Arrived);
    let joins = first_mentions(|entry| {
        entry.writer != Writer::Broker && matches!(entry.event, Event::Arrived | Event::Joined | Event::Released)
    });
    let mut shifts: BTreeMap<usize, i64> = BTreeMap::new();
    for (member, (at, process)) in joins {
        let Some(gap) = arrivals.get(&member).map(|(arrived, _)| *arrived as i64 - at as i64) else { continue };
        let shift = (gap + QUARTER / 2).div_euclid(QUARTER) * QUARTER;
        if (gap - shift).abs() < MINUTE as i64 && shift.abs() <= DAY as i64 {
            shifts.insert(process, shift);
        }
    }
    for entry in entries.iter_mut().filter(|entry| entry.writer != Writer::Broker) {
        entry.at = entry.at.saturating_add_signed(shifts.get(&entry.process).copied().unwrap_or(0));
    }
}
