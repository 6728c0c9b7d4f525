//! The drawings of seeded random groups.

mod code;
mod comparison;
mod figure;
mod film;
mod locks;
mod panel;
mod poster;
mod protocol;
mod queue;
mod share_scenes;
mod tapes;
mod working;

use fastrand::Rng;
use offsetlab_scene::Shape;
use offsetlab_sim::compare::settings_for;
use offsetlab_sim::message::{Catalogue, ENGLISH};
use offsetlab_sim::time::SECOND;
use offsetlab_sim::{Run, Scenario};
use serde_json::{Value, json};

fn words() -> Catalogue {
    Catalogue::new(&[ENGLISH, offsetlab_scene::ENGLISH], Box::new(|count| usize::from(count != 1)))
}

/// Up to three topics and nine consumers, which in every other run differ in their topics. Then one joins or leaves.
fn rebalancing(seed: u64, assignor: &str) -> Run {
    rebalancing_with(seed, assignor, "java")
}

fn rebalancing_with(seed: u64, assignor: &str, client: &str) -> Run {
    let mut rng = Rng::with_seed(seed);
    let names = &["orders", "payments", "refunds"][..rng.usize(1..=3)];
    let topics: Vec<Value> = names.iter().map(|name| json!({ "name": name, "partitions": rng.u32(1..=9) })).collect();
    let count = rng.usize(2..=9);
    let mut consumer = |number| {
        let own: Vec<_> = names.iter().filter(|_| seed.is_multiple_of(2) || rng.bool()).collect();
        json!({ "name": format!("c{number}"), "topics": if own.is_empty() { vec![&names[0]] } else { own } })
    };
    let mut group = settings_for("assignor", assignor);
    group["name"] = "g".into();
    group["client"] = client.into();
    group["topics"] = names.into();
    group["consumers"] = (1..=count).map(&mut consumer).collect();
    let scenario = json!({ "version": 1, "topics": topics, "groups": [group] });
    let mut run = Run::new(Scenario::parse(&scenario.to_string()).unwrap());
    run.seek(30 * SECOND);
    let change = match rng.bool() {
        true => json!({ "add_consumer": { "group": "g" } }),
        false => json!({ "stop_consumer": { "group": "g", "name": format!("c{}", rng.usize(1..=count)) } }),
    };
    run.act(&change).unwrap();
    run
}

fn having<'a>(shapes: &'a [Shape], attribute: &str) -> Vec<&'a Shape> {
    let within = |shape: &'a Shape| match shape.attribute(attribute) {
        Some(_) => vec![shape],
        None => having(&shape.children, attribute),
    };
    shapes.iter().flat_map(within).collect()
}
