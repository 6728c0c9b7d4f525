//! Lines up the memberships, so that one lane has a consumer and those that took its place.

use super::{Outage, Stay};
use crate::facts::{Identity, without_uuid};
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
        exits.map(|exit| if exit.reason.is_voluntary() { 1 } else { 100 }).sum()
    }

    pub fn has(&self, outage: &Outage) -> bool {
        self.stays.iter().any(|stay| stay.consumer.as_ref() == Some(&outage.consumer))
    }
}

impl Stay {
    fn client(&self) -> Option<&str> {
        self.consumer.as_ref()?.1.as_deref()?.split('#').next()
    }

    /// What a restarted process would have in common with it.
    fn stem(&self) -> &str {
        self.service.as_deref().or(self.id.as_deref().and_then(without_uuid)).or(self.client()).unwrap_or_default()
    }
}

pub(super) fn of(mut stays: Vec<Stay>) -> Vec<Lane> {
    stays.sort_by_key(|stay| stay.arrival);
    let mut lanes: Vec<Lane> = Vec::new();
    // By stem, those whose last membership has ended or will.
    let mut ending: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    let mut replaced: BTreeMap<usize, String> = BTreeMap::new();
    for stay in stays {
        // The coordinator's line about a static member's return names only the member that it replaces.
        let stem =
            stay.arrival.and_then(|arrival| replaced.remove(&arrival.line?)).unwrap_or_else(|| stay.stem().into());
        let candidates = ending.entry(stem.clone()).or_default();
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
            let who = Identity {
                id: stay.id.clone().unwrap_or_default(),
                client,
                is_static: stay.is_static,
                names_host: false,
            };
            lanes.push(Lane { who, stays: Vec::new() });
            lanes.len() - 1
        });
        if let Some(exit) = &stay.exit {
            candidates.push(lane);
            replaced.extend(stay.is_static.then_some((exit.line, stem)));
        }
        lanes[lane].who.is_static |= stay.is_static;
        lanes[lane].stays.push(stay);
    }
    lanes.sort_by(|a, b| a.stays[0].stem().cmp(b.stays[0].stem()));
    lanes
}
