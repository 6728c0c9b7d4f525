//! Lines up the memberships, so that one lane has a consumer and those that took its place.

use super::{Outage, Stay};
use crate::ids::{Identity, without_uuid};
use offsetlab_sim::time::SECOND;
use std::collections::BTreeMap;

pub(crate) struct Lane {
    pub who: Identity,
    pub stays: Vec<Stay>,
}

impl Lane {
    /// A lost place counts for far more than one that was given up.
    pub fn troubles(&self) -> usize {
        let exits = self.stays.iter().filter_map(|stay| stay.exit.as_ref());
        exits.map(|exit| if exit.reason.is_voluntary() { 1 } else { 100 }).sum::<usize>() + 100 * self.outages().count()
    }

    pub fn outages(&self) -> impl Iterator<Item = &Outage> {
        self.stays.iter().flat_map(|stay| &stay.outages)
    }
}

impl Stay {
    fn client(&self) -> Option<&str> {
        self.consumer.as_ref()?.1.as_deref()?.split('#').next()
    }

    /// A static member is named after its instance id, which is often its host's name. The coordinator says
    /// whether a member is static only when it arrives.
    fn may_name_host(&self) -> bool {
        let is_usual = ["consumer-", "rdkafka", "sarama"].iter().any(|start| self.stem().starts_with(start));
        self.is_static || (self.consumer.is_none() && self.arrival.is_none() && !is_usual)
    }

    /// What a restarted process would have in common with it.
    fn stem(&self) -> &str {
        let of_id = self.id.as_deref().and_then(without_uuid).or(self.instance.as_deref());
        self.service.as_deref().or(of_id).or(self.client()).unwrap_or_default()
    }
}

pub(super) fn of(mut stays: Vec<Stay>) -> Vec<Lane> {
    stays.sort_by_key(|stay| stay.arrival);
    let mut lanes: Vec<Lane> = Vec::new();
    // By stem, those whose last membership has ended or will.
    let mut ending: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for stay in stays {
        let candidates = ending.entry(stay.stem().into()).or_default();
        let fit = |lane: usize| {
            let last = lanes[lane].stays.last()?;
            let left = last.exit.as_ref()?.at;
            let is_same = (last.id.is_some() && last.id == stay.id)
                || (last.consumer.is_some() && last.consumer == stay.consumer);
            (left <= stay.arrival?.at + if is_same { SECOND } else { 0 }).then_some((!is_same, left))
        };
        let best = (0..candidates.len()).filter_map(|at| Some((fit(candidates[at])?, at))).min();
        let lane = best.map(|(_, at)| candidates.swap_remove(at)).unwrap_or_else(|| {
            let client = stay.service.as_deref().or(stay.client()).map(String::from);
            let who = Identity { id: stay.id.clone().unwrap_or_default(), client, is_static: false, names_host: true };
            lanes.push(Lane { who, stays: Vec::new() });
            lanes.len() - 1
        });
        if stay.exit.is_some() {
            candidates.push(lane);
        }
        lanes[lane].who.names_host =
            stay.service.is_none() && (stay.is_static || (lanes[lane].who.names_host && stay.may_name_host()));
        lanes[lane].stays.push(stay);
    }
    lanes.sort_by(|a, b| a.stays[0].stem().cmp(b.stays[0].stem()));
    lanes
}
