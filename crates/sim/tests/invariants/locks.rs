//! A share group's records, judged by its messages alone: none is held by two consumers at once, and each ends
//! acknowledged, archived or pending.

use crate::{Verdict, ensure};
use offsetlab_sim::Run;
use offsetlab_sim::config::GroupType;
use offsetlab_sim::message::Arg;
use offsetlab_sim::protocol::{AcknowledgeType, Request, Response, ShareSession, TracedKind};
use offsetlab_sim::time::{MILLISECOND, Micros};
use offsetlab_sim::view::{ConsumerId, GroupId, Look, Offset, PartId, Subject};
use std::collections::BTreeMap;
use std::rc::Rc;

/// After these a partition's leader knows of no lock.
const NEW_LEADER: [&str; 4] =
    ["event.leader_elected", "event.preferred_leader", "event.unclean_election", "event.offline"];
/// After these an offset may stand for a record that the group has yet to read.
const FRESH_START: [&str; 4] =
    ["event.offsets_reset", "event.unclean_election", "event.truncated", "event.truncated_unacked"];
const PROCESS_ENDS: [&str; 3] = ["event.share_crashed", "event.killed", "event.failed"];

/// A record's latest delivery.
#[derive(Debug)]
struct Delivery {
    to: ConsumerId,
    asked_at: Micros,
    count: u64,
    /// Its lock runs out no sooner.
    until: Micros,
    is_released: bool,
    /// Whether anybody has ever sent an ACCEPT or a REJECT for it.
    is_answered: bool,
    /// Whether the leader has taken that.
    is_final: bool,
}

struct Referee<'a> {
    run: &'a Run,
    group: GroupId,
    lock: Micros,
    limit: u64,
    deliveries: BTreeMap<(PartId, Offset), Delivery>,
    /// When each consumer last closed a share session, or gave up on a connection.
    hung_up: BTreeMap<ConsumerId, Micros>,
}

pub fn is_share_group(run: &Run, name: &str) -> bool {
    run.group_type(run.group_named(name).unwrap()) == GroupType::Share
}

pub fn check(run: &Run) -> Verdict {
    for name in run.report().groups.keys().filter(|name| is_share_group(run, name)) {
        Referee::of(run, name).judge(name)?;
    }
    Ok(())
}

impl<'a> Referee<'a> {
    fn of(run: &'a Run, name: &str) -> Self {
        let group = run.group_named(name).unwrap();
        let settings = run.settings(Subject::Group(group));
        let number = |key: &str| settings["config"][key].as_str().unwrap().parse::<u64>().unwrap();
        let lock = number("share.record.lock.duration.ms") * MILLISECOND;
        let limit = number("share.delivery.count.limit");
        Self { run, group, lock, limit, deliveries: BTreeMap::new(), hung_up: BTreeMap::new() }
    }

    fn judge(mut self, name: &str) -> Verdict {
        self.follow(name)?;
        self.check_endings(name)
    }

    fn follow(&mut self, name: &str) -> Verdict {
        let mut sent: BTreeMap<_, (Micros, Rc<Request>)> = BTreeMap::new();
        for traced in self.run.trace(name, 0, self.run.now()) {
            match traced.kind {
                TracedKind::Request { consumer, correlation, request, .. } => {
                    self.on_request(consumer, &request, traced.at);
                    sent.insert((consumer, correlation), (traced.at, request));
                }
                TracedKind::Response { consumer, correlation, response, .. } => {
                    let (asked_at, request) = &sent[&(consumer, correlation)];
                    self.on_response(consumer, (*asked_at, request), (traced.at, &response))?;
                }
                TracedKind::Abandoned { consumer, .. } => _ = self.hung_up.insert(consumer, traced.at),
                _ => {}
            }
        }
        Ok(())
    }

    /// Changes the deliveries that a request speaks of.
    fn revise(&mut self, request: &Request, change: impl Fn(PartId, AcknowledgeType, &mut Delivery)) {
        for said in request.acknowledgements() {
            let records = self.deliveries.range_mut((said.part, said.offsets.start)..(said.part, said.offsets.end));
            records.for_each(|(_, delivery)| change(said.part, said.kind, delivery));
        }
    }

    fn on_request(&mut self, from: ConsumerId, request: &Request, at: Micros) {
        if matches!(request, Request::ShareAcknowledge { session, .. } if session.epoch == ShareSession::CLOSE) {
            self.hung_up.insert(from, at);
        }
        self.revise(request, |_, kind, delivery| {
            delivery.is_released |= kind == AcknowledgeType::Release && delivery.to == from;
            delivery.is_answered |= matches!(kind, AcknowledgeType::Accept | AcknowledgeType::Reject);
        });
    }

    fn on_response(
        &mut self,
        to: ConsumerId,
        (asked_at, request): (Micros, &Request),
        (at, response): (Micros, &Response),
    ) -> Verdict {
        let (refused, acquired) = match response {
            Response::ShareFetch(fetched) => (&fetched.refused, &fetched.acquired[..]),
            Response::ShareAcknowledge(refused) => (refused, &[][..]),
            _ => return Ok(()),
        };
        let lock = self.lock;
        self.revise(request, |part, kind, delivery| match kind {
            _ if refused.iter().any(|&(refused, _)| refused == part) || delivery.asked_at > asked_at => {}
            AcknowledgeType::Renew => delivery.until = delivery.until.max(asked_at + lock),
            AcknowledgeType::Accept | AcknowledgeType::Reject => delivery.is_final = true,
            AcknowledgeType::Release => {}
        });
        for records in acquired {
            let count = records.delivery_count;
            ensure!(count <= self.limit, "no record is delivered beyond the limit", "{records:?} at {at}");
            for offset in Offset::each(records.offsets.clone()) {
                let last = self.deliveries.remove(&(records.part, offset));
                let is_answered = last.as_ref().is_some_and(|last| last.is_answered);
                let next = Delivery {
                    to,
                    asked_at,
                    count,
                    until: at + lock,
                    is_released: false,
                    is_answered,
                    is_final: false,
                };
                if let Some(last) = last.filter(|last| !self.has_seen(&FRESH_START, None, last.asked_at, at)) {
                    let seen = || format!("{:?} {offset} at {at}: {last:?}, then {next:?}", records.part);
                    let is_forgotten = self.has_seen(&NEW_LEADER, None, last.asked_at, at);
                    let is_gone = self.hung_up.get(&last.to) >= Some(&last.asked_at)
                        || self.has_seen(&PROCESS_ENDS, Some(last.to), last.asked_at, at);
                    let is_free = last.until <= at || last.is_released || is_gone || is_forgotten;
                    ensure!(is_free, "no record is held by two at once", "{}", seen());
                    ensure!(!last.is_final, "a finished record never comes back", "{}", seen());
                    ensure!(count == last.count + 1 || is_forgotten, "every delivery is counted", "{}", seen());
                }
                self.deliveries.insert((records.part, offset), next);
            }
        }
        Ok(())
    }

    fn has_seen(&self, keys: &[&str], who: Option<ConsumerId>, from: Micros, to: Micros) -> bool {
        let name = who.map(|id| self.run.consumer(id).name);
        let mut events =
            self.run.events().filter(|event| (from..=to).contains(&event.at) && keys.contains(&event.message.key));
        events.any(|event| {
            let is_about_it = |name| matches!(event.message.arg("who"), Some(Arg::List(names)) if names.contains(name));
            event.group.is_none_or(|group| group == self.group) && name.as_ref().is_none_or(is_about_it)
        })
    }

    /// The start offset passes a delivered record only when it is finished, and the rest count as pending.
    fn check_endings(&self, name: &str) -> Verdict {
        let run = self.run;
        let report = self.run.report();
        if self.has_seen(&[&FRESH_START[..], &["event.share_start_skips"]].concat(), None, 0, run.now()) {
            return Ok(());
        }
        let mut open = 0;
        for (&(part, offset), last) in &self.deliveries {
            let Some((topic, number)) = run.place_of(part).filter(|(topic, _)| report.topics.contains_key(*topic))
            else {
                continue;
            };
            let start = report.groups[name].offsets.get(topic).and_then(|offsets| offsets.get(&number)?.committed);
            let is_in_log = !matches!(run.story(None, part, offset).unwrap().look, Look::Deleted | Look::Compacted);
            // A start offset that was never stored is chosen again, and may then lie beyond the record.
            let has_restarted = [&NEW_LEADER[..], &["event.share_start"]]
                .iter()
                .all(|keys| self.has_seen(keys, None, last.asked_at, run.now()));
            if is_in_log && !has_restarted && !last.is_answered && last.count < self.limit {
                ensure!(
                    start <= Some(offset.0),
                    "every record ends acknowledged, archived or pending",
                    "{topic}-{number} at {offset}: {last:?}"
                );
                open += u64::from(start.is_some());
            }
        }
        let lags =
            report.groups[name].offsets.values().flat_map(|offsets| offsets.values().filter_map(|offset| offset.lag));
        let lag: i64 = lags.map(|lag| lag.max(0)).sum();
        ensure!(
            open as i64 <= lag,
            "an unfinished record counts as lag",
            "{open} are open in {:?}",
            report.groups[name]
        );
        Ok(())
    }
}

/// A referee that is told of other settings sees the run as a broker that breaks them.
#[test]
fn a_lock_that_ends_early_and_a_record_that_is_given_up_early_are_noticed() {
    let breach = |scenario: &str, misinform: fn(&mut Referee)| {
        let path = format!("{}/../../conformance/scenarios/{scenario}.toml", env!("CARGO_MANIFEST_DIR"));
        let mut run = Run::new(offsetlab_sim::Scenario::parse(&std::fs::read_to_string(path).unwrap()).unwrap());
        run.seek(run.scenario().duration());
        check(&run).unwrap();
        let mut referee = Referee::of(&run, "g");
        misinform(&mut referee);
        referee.judge("g").unwrap_err().property
    };
    assert_eq!(breach("share-lock-expiry", |referee| referee.lock += MILLISECOND), "no record is held by two at once");
    assert_eq!(breach("share-delivery-limit", |referee| referee.limit -= 1), "no record is delivered beyond the limit");
    assert_eq!(
        breach("share-delivery-limit", |referee| referee.limit += 1),
        "every record ends acknowledged, archived or pending"
    );
}
