//! The order of each consumer's group requests, as a proxy saw them and as the model traces them.

use super::Played;
use crate::assert_none;
use offsetlab_sim::Run;
use offsetlab_sim::protocol::{Api, Request, ShareFetch, TracedKind};
use serde::Deserialize;
use serde_json::json;
use std::collections::BTreeMap;

#[derive(Deserialize)]
pub struct Sent {
    api: String,
    /// Or the member epoch.
    generation: Option<i32>,
    /// How many partitions a ConsumerGroupHeartbeat says that the member has. A real one says so only after a change.
    owned: Option<usize>,
    session_epoch: Option<i32>,
    /// That of the answer.
    error: Option<String>,
}

/// One group's, by consumer.
pub type Requests = BTreeMap<String, Vec<Sent>>;

impl Sent {
    fn new(request: &Request) -> Self {
        let (generation, owned) = match request {
            Request::SyncGroup { from, .. }
            | Request::Heartbeat { from }
            | Request::OffsetCommit { from, .. }
            | Request::ShareGroupHeartbeat { from, .. } => (Some(from.generation), None),
            Request::ConsumerGroupHeartbeat { from, subscription } => {
                (Some(from.generation), Some(subscription.owned.parts.len()))
            }
            _ => (None, None),
        };
        let session_epoch = match request {
            Request::ShareFetch(ShareFetch { session, .. }) | Request::ShareAcknowledge { session, .. } => {
                Some(session.epoch)
            }
            _ => None,
        };
        Self { api: request.api().name().to_owned(), generation, owned, session_epoch, error: None }
    }
}

fn of_model(run: &Run, group: &str) -> Requests {
    let mut sent = BTreeMap::new();
    for traced in run.trace(group, 0, run.now()) {
        match traced.kind {
            // The proxy does not list Metadata, which a real client asks for whenever it likes.
            TracedKind::Request { consumer, correlation, request, .. } if request.api() != Api::Metadata => {
                sent.insert((consumer, correlation), Sent::new(&request));
            }
            TracedKind::Response { consumer, correlation, response, .. } => {
                if let Some(request) = sent.get_mut(&(consumer, correlation)) {
                    request.error = response.error().map(|error| error.name().to_owned());
                }
            }
            _ => {}
        }
    }
    // A consumer numbers its requests in the order in which it sends them.
    let mut requests = Requests::new();
    for ((consumer, _), request) in sent {
        requests.entry(run.consumer(consumer).name).or_default().push(request);
    }
    requests
}

/// An assignment sets off a heartbeat and the first share fetch at once, on two connections, so either can arrive first.
fn heartbeat_first(requests: &[Sent]) -> Vec<&Sent> {
    let mut ordered = Vec::from_iter(requests);
    for (place, pair) in requests.windows(2).enumerate() {
        if pair[0].session_epoch == Some(0) && pair[1].api == Api::ShareGroupHeartbeat.name() {
            ordered.swap(place, place + 1);
        }
    }
    ordered
}

/// Leaves out the heartbeats and share fetches that carry no news, since their number depends on when the client started.
fn outline(requests: &[Sent]) -> Vec<String> {
    let mut lines = Vec::new();
    let mut reported = (None, None);
    for Sent { api, generation, owned, session_epoch, error } in heartbeat_first(requests) {
        let mut line = generation.map_or(api.clone(), |generation| format!("{api}({generation})"));
        let mut is_routine = api == Api::Heartbeat.name();
        if api == Api::ConsumerGroupHeartbeat.name() && *generation > Some(0) {
            let report = (*generation, owned.or(reported.1));
            is_routine = std::mem::replace(&mut reported, report) == report;
            line += &format!(" owning {}", report.1.unwrap_or(0));
        } else if api == Api::ConsumerGroupHeartbeat.name() {
            reported = (*generation, Some(0));
        } else if api == Api::ShareGroupHeartbeat.name() {
            is_routine = std::mem::replace(&mut reported.0, *generation) == *generation;
        } else if let Some(epoch) = session_epoch {
            is_routine = *epoch > 0;
            line += &format!(" in session {epoch}");
        }
        match error {
            Some(error) => lines.push(format!("{line}: {error}")),
            None if is_routine => {}
            None => lines.push(line),
        }
    }
    lines
}

fn assert_sends_as_java_did(scenario: &str) {
    let played = Played::new(scenario);
    let real = &played.real.requests["g"];
    let model = of_model(&played.model, "g");
    assert_eq!(Vec::from_iter(real.keys()), Vec::from_iter(model.keys()));
    let outlines = real.iter().map(|(name, real)| (name, outline(real), outline(&model[name])));
    let unequal = outlines.filter(|(_, real, model)| real != model);
    assert_none(&Vec::from_iter(unequal.map(|(name, real, model)| format!("{name}: Kafka {real:?}; model {model:?}"))));
}

#[test]
fn eager_members_send_what_real_ones_sent() {
    assert_sends_as_java_did("requests-eager");
}

#[test]
fn cooperative_members_send_what_real_ones_sent() {
    assert_sends_as_java_did("requests-cooperative");
}

#[test]
fn kip848_members_send_what_real_ones_sent() {
    assert_sends_as_java_did("requests-kip848");
}

#[test]
fn share_consumers_send_what_real_ones_sent() {
    assert_sends_as_java_did("requests-share");
}

#[test]
fn a_first_share_fetch_may_overtake_the_heartbeat_beside_it_but_not_its_assignment() {
    let outline_with_fetch_at = |place| {
        let mut sent =
            Vec::from([0, 2, 2, 3].map(|epoch| json!({ "api": "ShareGroupHeartbeat", "generation": epoch })));
        sent.insert(place, json!({ "api": "ShareFetch", "session_epoch": 0 }));
        outline(&serde_json::from_value::<Vec<Sent>>(sent.into()).unwrap())
    };
    assert_eq!(outline_with_fetch_at(3), outline_with_fetch_at(4));
    assert_ne!(outline_with_fetch_at(2), outline_with_fetch_at(4));
}
