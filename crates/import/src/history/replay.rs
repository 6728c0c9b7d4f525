//! Follows the entries in order, and keeps track of who is a member.

use super::entry::{Entry, Event, Reason, Writer};
use super::{Arrival, Consumer, Exit, Stay};
use crate::ids::without_uuid;
use offsetlab_sim::time::{MINUTE, Micros, SECOND};
use std::collections::{BTreeMap, BTreeSet};

/// A line that comes later than this after an exit is taken to be about something else.
const LONGEST_ABSENCE: Micros = 30 * MINUTE;

#[derive(Default)]
struct Replay<'a> {
    stays: Vec<Stay>,
    by_id: BTreeMap<&'a str, usize>,
    by_consumer: BTreeMap<Consumer, usize>,
    mixed: BTreeSet<Consumer>,
    /// By instance id, static members that came back under a member id that the log has not shown yet.
    successors: BTreeMap<&'a str, usize>,
    /// When the coordinator began to wait for the members to rejoin.
    preparing: Option<Micros>,
}

pub(super) fn stays(entries: &[Entry], mixed: &BTreeSet<Consumer>) -> Vec<Stay> {
    let mut replay = Replay { mixed: mixed.clone(), ..Replay::default() };
    entries.iter().for_each(|entry| replay.apply(entry));
    // The coordinator's log has these too, under the ids that their own lines lack.
    if entries.iter().any(|entry| entry.writer == Writer::Broker && entry.event == Event::Arrived) {
        let is_fault = |exit: &Exit| exit.reason != Reason::Unlogged && !exit.reason.is_voluntary();
        replay
            .stays
            .retain(|stay| stay.id.is_some() || stay.consumer.is_none() || stay.exit.as_ref().is_some_and(is_fault));
    }
    replay.stays
}

impl<'a> Replay<'a> {
    fn apply(&mut self, entry: &'a Entry) {
        match entry.event {
            Event::Arrived | Event::Joined | Event::Assigned => self.enter(entry),
            Event::Left(reason) => self.leave(entry, reason),
            Event::Positioned => {
                let found = self.find(entry).zip(entry.partitions.first().zip(entry.offset));
                if let Some((stay, (place, offset))) = found {
                    self.stays[stay].starts.entry(place.clone()).or_insert(offset);
                }
            }
            Event::CommitRefused => {
                // The error about the last membership can come just after the next has begun.
                let is_new = |stay: usize| {
                    self.stays[stay]
                        .arrival
                        .is_some_and(|Arrival { at, .. }| entry.is_timed && entry.at < at + 2 * SECOND)
                };
                if !self.find(entry).is_some_and(is_new) {
                    self.leave(entry, Reason::Dropped);
                    self.resume(entry);
                }
            }
            Event::Resumed => self.resume(entry),
            Event::SessionDoubted => {
                let stay = self.identify(self.find(entry), entry);
                self.stays[stay].doubted = Some(entry.at);
            }
            // Whatever it logs next says nothing about how long the one before was busy.
            Event::Started if self.find(entry).is_some_and(|stay| self.stays[stay].exit.is_some()) => {
                self.by_consumer.remove(&entry.consumer());
            }
            Event::Stabilized => self.preparing = None,
            _ => {}
        }
        if entry.is_preparing {
            self.preparing = self.preparing.or(Some(entry.at));
        }
    }

    /// The latest membership that the line can be about.
    fn find(&self, entry: &Entry) -> Option<usize> {
        let own = self.by_consumer.get(&entry.consumer()).copied().filter(|_| entry.writer != Writer::Broker);
        let Some(id) = entry.member.as_deref() else { return own };
        let successor = || self.successors.get(without_uuid(id)?).copied();
        let is_leaving = |exit: &Exit| {
            !matches!(entry.event, Event::Arrived | Event::Joined)
                && !entry.is_fault()
                && entry.at < exit.at + LONGEST_ABSENCE
        };
        let is_nameless =
            |stay: &usize| self.stays[*stay].id.is_none() && self.stays[*stay].exit.as_ref().is_none_or(is_leaving);
        self.by_id.get(id).copied().or(own.filter(is_nameless)).or(successor().filter(is_nameless))
    }

    /// Notes whatever the line adds about who this is. Without a membership, it is one that began before the log.
    fn identify(&mut self, found: Option<usize>, entry: &'a Entry) -> usize {
        let index = found.unwrap_or_else(|| {
            self.stays.push(Stay::default());
            self.stays.len() - 1
        });
        let stay = &mut self.stays[index];
        stay.is_static |= entry.is_static;
        stay.partitions.extend(entry.partitions.iter().cloned());
        if let Some(id) = &entry.member {
            stay.id = Some(id.clone());
            self.by_id.insert(id, index);
        }
        if entry.writer != Writer::Broker {
            stay.consumer = Some(entry.consumer());
            stay.service = entry.service.clone();
            self.by_consumer.insert(entry.consumer(), index);
        }
        index
    }

    fn enter(&mut self, entry: &'a Entry) {
        let found = self.find(entry);
        // A client can note a join after the coordinator has given up on it. Only KIP-848 uses an id again.
        let is_late =
            |stay: usize| entry.event != Event::Arrived && entry.member.is_some() && self.stays[stay].exit.is_some();
        if found.is_some_and(is_late) {
            self.identify(found, entry);
            return;
        }
        let open = found.filter(|&stay| self.stays[stay].exit.is_none());
        let former = self.by_consumer.get(&entry.consumer()).copied().filter(|_| entry.writer != Writer::Broker);
        let index = self.identify(open, entry);
        let stay = &mut self.stays[index];
        if open.is_none() {
            stay.arrival = Some(Arrival { at: entry.at, line: Some(entry.line) });
        }
        if !entry.partitions.is_empty() {
            stay.assigned_at = Some(entry.at);
        }
        if let Some(former) = former.filter(|&former| former != index).map(|former| &mut self.stays[former])
            && former.exit.is_none()
            && !self.mixed.contains(&entry.consumer())
        {
            former.exit = Some(Exit::new(entry, former.with_doubt(Reason::Unlogged, entry)));
        }
    }

    fn leave(&mut self, entry: &'a Entry, reason: Reason) {
        let found = self.find(entry);
        // A log of warnings alone has no joins, but a second fault shows that there was one.
        let is_untold =
            entry.writer != Writer::Broker && !reason.is_voluntary() && (entry.is_fault() || !entry.names_member);
        let earlier = found.filter(|_| is_untold).and_then(|stay| self.stays[stay].exit.as_ref());
        let is_another = |exit: &&Exit| match exit.reported.filter(|_| entry.is_fault()) {
            // One warning can be echoed by a debug line or by the application.
            Some(at) if entry.is_timed => entry.at > at + SECOND,
            Some(_) => entry.elapsed.is_none() || entry.elapsed != exit.elapsed,
            None => match exit.resumed {
                Some(at) => entry.at > at + MINUTE,
                None => {
                    entry.at > exit.at + if entry.is_fault() && !exit.is_confirmed { MINUTE } else { LONGEST_ABSENCE }
                }
            },
        };
        let earlier = earlier.filter(is_another);
        let back = earlier.map(|exit| exit.resumed.unwrap_or(exit.at));
        let own = self.by_consumer.get(&entry.consumer()).filter(|_| found.is_none() && entry.writer != Writer::Broker);
        let rejoined = own.and_then(|&stay| self.stays[stay].exit.as_ref()).map(|exit| exit.resumed.unwrap_or(exit.at));
        let index = self.identify(found.filter(|_| back.is_none()), entry);
        if let Some(back) = back.or(rejoined) {
            self.stays[index].arrival = Some(Arrival { at: back, line: None });
        }
        let reason = self.stays[index].with_doubt(reason, entry);
        let exit = self.stays[index].exit.get_or_insert_with(|| Exit::new(entry, reason));
        // A process that closes long after it was dropped did not leave by closing.
        let is_afterthought = reason.is_voluntary() && entry.at > exit.at + MINUTE && exit.reason == Reason::Dropped;
        // A consumer only infers that its session expired, and the coordinator knows.
        let is_overruled = reason == Reason::SessionExpired && exit.is_confirmed && entry.writer != Writer::Broker;
        if reason > exit.reason && !is_afterthought && !is_overruled {
            exit.reason = reason;
            exit.line = entry.line;
            exit.limit = None;
        }
        if reason == exit.reason {
            let waited = self
                .preparing
                .filter(|_| reason == Reason::RebalanceTimeout && entry.is_timed && entry.writer == Writer::Broker);
            exit.limit = exit.limit.or(entry.limit).or(waited.map(|since| entry.at - since));
            exit.elapsed = exit.elapsed.or(entry.elapsed);
        }
        exit.reported = exit.reported.or(entry.is_fault().then_some(entry.at));
        exit.is_confirmed |= entry.writer == Writer::Broker;
        if entry.event == Event::CommitRefused {
            let commit = entry.partitions.first().cloned().zip(entry.offset);
            exit.refusal = Some(exit.refusal.take().flatten().or(commit));
        }
        if let Some(instance) = entry.member.as_deref().and_then(without_uuid).filter(|_| reason == Reason::Replaced) {
            self.succeed(instance, entry);
        }
    }

    fn succeed(&mut self, instance: &'a str, entry: &Entry) {
        // The consumer's own log may have the join first, if its clock is a little behind.
        let is_successor =
            |stay: &Stay| stay.exit.is_none() && stay.id.as_deref().and_then(without_uuid) == Some(instance);
        if !self.stays.iter().rev().take(3).any(is_successor) {
            self.successors.insert(instance, self.stays.len());
            self.stays.push(Stay {
                is_static: true,
                instance: Some(instance.into()),
                arrival: Some(Arrival { at: entry.at, line: Some(entry.line) }),
                ..Stay::default()
            });
        }
    }

    fn resume(&mut self, entry: &Entry) {
        let Some(stay) = self.find(entry).map(|stay| &mut self.stays[stay]) else { return };
        stay.partitions.extend(entry.partitions.iter().cloned());
        if let Some(exit) = stay.exit.as_mut().filter(|exit| entry.is_timed && entry.at < exit.at + LONGEST_ABSENCE) {
            exit.resumed = exit.resumed.or(Some(entry.at));
        }
    }
}

impl Stay {
    /// An unexplained exit soon after a session without answers is that session's expiry.
    fn with_doubt(&self, reason: Reason, entry: &Entry) -> Reason {
        let is_recent = self.doubted.is_some_and(|at| entry.at < at + 2 * MINUTE);
        if is_recent && reason <= Reason::Dropped { Reason::SessionExpired } else { reason }
    }
}

impl Exit {
    fn new(entry: &Entry, reason: Reason) -> Self {
        Self {
            at: entry.at,
            line: entry.line,
            reason,
            limit: None,
            elapsed: None,
            resumed: None,
            refusal: None,
            is_confirmed: false,
            reported: None,
        }
    }
}
