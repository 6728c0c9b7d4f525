//! Share sessions, and the fetches that a leader holds for them.

use super::acquire::Demand;
use super::partition::Holder;
use super::{SharePartition, note_share};
use crate::config::OffsetReset;
use crate::model::cluster::{Cluster, set_timer};
use crate::model::facts::ShareFact;
use crate::model::net::{Address, ClusterTimer, Outbox, ReplyTo};
use crate::protocol::{
    Acknowledgement, AcquireMode, AcquiredRecords, Api, BrokerId, ErrorCode, GroupId, IsolationLevel, OffsetSpec,
    PartId, Refusals, Response, ShareFetch, ShareFetched, ShareSession,
};
use crate::time::Micros;

#[derive(Clone)]
pub(super) struct HeldFetch {
    reply_to: ReplyTo,
    /// In the order to serve them.
    parts: Vec<PartId>,
    max_records: u64,
    mode: AcquireMode,
    expires_at: Micros,
    /// The answer to its acknowledgements waits with it.
    refused: Refusals,
}

impl Cluster {
    /// The broker does not ask the coordinator about a member, so one that is out of its group is served too.
    fn acknowledge_in(
        &mut self,
        session: ShareSession,
        reply_to: ReplyTo,
        said: &[Acknowledgement],
        out: &mut Outbox,
    ) -> Result<Refusals, ErrorCode> {
        let holder = Holder(reply_to.client);
        let broker = reply_to.server.broker();
        let sessions = &mut self.share_group(session.group).sessions;
        if session.epoch == ShareSession::OPEN {
            sessions.insert((holder.consumer(), broker), holder);
        }
        sessions
            .get(&(holder.consumer(), broker))
            .filter(|&&open| open == holder)
            .ok_or(ErrorCode::ShareSessionNotFound)?;
        Ok(self.take_acknowledgements(session.group, (holder, broker), said, out))
    }

    pub(in crate::model::cluster) fn on_share_acknowledge(
        &mut self,
        reply_to: ReplyTo,
        session: ShareSession,
        said: &[Acknowledgement],
        out: &mut Outbox,
    ) {
        let outcome = self.acknowledge_in(session, reply_to, said, out);
        if session.epoch == ShareSession::CLOSE {
            self.close_share_session(reply_to.client, reply_to.server.broker(), out);
        }
        out.respond(
            reply_to,
            outcome.map_or_else(|error| Response::Error(Api::ShareAcknowledge, error), Response::ShareAcknowledge),
        );
    }

    pub(in crate::model::cluster) fn on_share_fetch(
        &mut self,
        reply_to: ReplyTo,
        fetch: &ShareFetch,
        out: &mut Outbox,
    ) {
        let refused = match self.acknowledge_in(fetch.session, reply_to, &fetch.acknowledgements, out) {
            Ok(refused) => refused,
            Err(error) => return out.respond(reply_to, Response::Error(Api::ShareFetch, error)),
        };
        let id = fetch.session.group;
        let mut parts = fetch.parts.clone();
        // Each fetch of a session begins with another partition, so that none is starved.
        let turn = (fetch.session.epoch as usize).checked_rem(parts.len()).unwrap_or(0);
        parts.rotate_left(turn);
        let max_records = fetch.max_records;
        let expires_at = out.now + fetch.max_wait;
        let held = HeldFetch { reply_to, parts, max_records, mode: fetch.mode, expires_at, refused };
        if let Some(held) = self.answer_or_hold(id, held, out) {
            self.share_group(id).held.push(held);
            set_timer(expires_at, ClusterTimer::ExpireShareFetches(id), out);
        }
    }

    /// Gives the fetch back if it has to go on waiting.
    fn answer_or_hold(&mut self, id: GroupId, fetch: HeldFetch, out: &mut Outbox) -> Option<HeldFetch> {
        let mut answer = ShareFetched::default();
        let mut room = fetch.max_records;
        for &part in &fetch.parts {
            if self.live_leader(part) != Some(fetch.reply_to.server.broker()) {
                answer.not_led.push(part);
            } else if room > 0 {
                let acquired = self.acquire(id, part, &fetch, room, out);
                room = room
                    .saturating_sub(acquired.iter().map(|records| records.offsets.end - records.offsets.start).sum());
                answer.acquired.extend(acquired);
            }
        }
        if answer == ShareFetched::default() && out.now < fetch.expires_at {
            return Some(fetch);
        }
        out.respond(fetch.reply_to, Response::ShareFetch(ShareFetched { refused: fetch.refused, ..answer }));
        None
    }

    fn acquire(
        &mut self,
        id: GroupId,
        part: PartId,
        fetch: &HeldFetch,
        room: u64,
        out: &mut Outbox,
    ) -> Vec<AcquiredRecords> {
        self.start_unless_started(id, part, out);
        let partition = &self.partitions[part];
        let holder = Holder(fetch.reply_to.client);
        let group = self.share_groups.get_mut(&id).expect("it has a session");
        let shared = group.partitions.get_mut(&part).expect("it has just been started");
        if shared.next_fetch_offset() < partition.log.start {
            shared.skip_to(partition.log.start);
        }
        let demand = Demand { holder, mode: fetch.mode, max_records: room, config: &group.config, now: out.now };
        let mut acquired = Vec::new();
        for (offsets, delivery_count) in shared.acquire(demand, partition) {
            note_share(
                id,
                part,
                ShareFact::Acquired { by: holder.consumer(), offsets: offsets.clone(), delivery_count },
                out,
            );
            acquired.push(AcquiredRecords { part, offsets, delivery_count, epoch: partition.log.epoch() });
        }
        if !acquired.is_empty() {
            self.watch_locks(id, part, out);
        }
        acquired
    }

    fn start_unless_started(&mut self, id: GroupId, part: PartId, out: &mut Outbox) {
        if self.share_partition(id, part).is_none() {
            let spec = match self.share_groups[&id].config.offset_reset {
                OffsetReset::Earliest => OffsetSpec::Earliest,
                OffsetReset::ByDuration(ago) => OffsetSpec::Timestamp(out.now.saturating_sub(ago)),
                OffsetReset::Latest | OffsetReset::Fail => OffsetSpec::Latest,
            };
            let start = self.list_offset(part, spec, IsolationLevel::ReadUncommitted).offset;
            self.share_group(id).partitions.insert(part, SharePartition::provisional(start));
            note_share(id, part, ShareFact::Started(start), out);
        }
    }

    /// The partition has more to read, or has lost its leader.
    pub(in crate::model::cluster) fn wake_share_fetches(&mut self, part: PartId, out: &mut Outbox) {
        self.share_group_ids().into_iter().for_each(|id| self.serve_held_fetches(id, part, out));
    }

    pub(super) fn serve_held_fetches(&mut self, id: GroupId, part: PartId, out: &mut Outbox) {
        // Once one has got nothing, so would the rest.
        let mut place = 0;
        while let Some(next) = self.share_groups[&id].held[place..].iter().position(|held| held.parts.contains(&part)) {
            place += next;
            let fetch = self.share_group(id).held.remove(place);
            if let Some(fetch) = self.answer_or_hold(id, fetch, out) {
                return self.share_group(id).held.insert(place, fetch);
            }
        }
    }

    pub(in crate::model::cluster) fn expire_share_fetches(&mut self, id: GroupId, out: &mut Outbox) {
        let now = out.now;
        for fetch in self.share_group(id).held.extract_if(.., |held| held.expires_at <= now).collect::<Vec<_>>() {
            self.answer_or_hold(id, fetch, out);
        }
    }

    /// By a last request, or because its connection has closed.
    pub(in crate::model::cluster) fn close_share_session(
        &mut self,
        client: Address,
        broker: BrokerId,
        out: &mut Outbox,
    ) {
        let holder = Holder(client);
        let key = (client.consumer(), broker);
        for id in self.share_group_ids() {
            let group = self.share_group(id);
            group.held.retain(|held| (held.reply_to.client, held.reply_to.server.broker()) != (client, broker));
            if group.sessions.get(&key) == Some(&holder) {
                group.sessions.remove(&key);
                self.release_all_of(id, (holder, broker), out);
                self.forget_unstored_starts(id, broker);
            }
        }
    }

    /// A broker keeps a group's partitions in memory only while the group has a session there.
    fn forget_unstored_starts(&mut self, id: GroupId, broker: BrokerId) {
        let group = self.share_groups.get_mut(&id).expect("it has just had a session");
        if group.sessions.keys().all(|&(_, server)| server != broker) {
            group.partitions.retain(|&part, shared| {
                shared.stored_start().is_some() || self.partitions[part].leader != Some(broker)
            });
        }
    }

    pub(in crate::model::cluster) fn forget_share_sessions(&mut self, broker: BrokerId) {
        for group in self.share_groups.values_mut() {
            group.sessions.retain(|&(_, server), _| server != broker);
            group.held.retain(|held| held.reply_to.server.broker() != broker);
        }
    }
}
