//! Comparisons on every core, as the command line runs them. These times are on the wall clock.

use cpu_time::ProcessTime;
use offsetlab_sim::Scenario;
use offsetlab_sim::compare::{Alternatives, Comparison, Question};
use rayon::prelude::*;
use serde_json::json;
use std::time::Instant;

const DEPLOY: &str = include_str!("deploy.toml");

/// For every group, under each assignor.
fn seconds(text: &str, seeds: usize) -> f64 {
    let start = Instant::now();
    let scenario = Scenario::parse(text).unwrap();
    let question = Question::of(Alternatives::usual_for(&scenario), seeds);
    for group in scenario.group_names() {
        let mut comparison = Comparison::new(&scenario, group, &question, usize::MAX).unwrap();
        while !comparison.is_complete() {
            let answers: Vec<_> = comparison.jobs().par_iter().with_max_len(1).map(|job| job.run(drop)).collect();
            answers.into_iter().for_each(|answer| comparison.accept(answer.unwrap()));
        }
    }
    start.elapsed().as_secs_f64()
}

fn with_groups(count: usize) -> String {
    let group = |number| json!({ "name": format!("g{number}"), "topics": ["orders"], "consumers": 3 });
    let scenario = json!({
        "version": 1,
        "topics": [{ "name": "orders", "partitions": 12 }],
        "producers": [{ "name": "checkout", "topic": "orders", "rate": 10, "keys": 1000 }],
        "groups": Vec::from_iter((0..count).map(group)),
    });
    scenario.to_string()
}

pub fn measure() {
    let start = ProcessTime::now();
    let time = seconds(DEPLOY, 10);
    let cores = rayon::current_num_threads();
    let work = start.elapsed().as_secs_f64();
    println!(
        "compare: 50 runs of a ten-minute deploy in {time:.2} s on {cores} cores, with {work:.2} s of processor time"
    );
    let [few, many] = [10, 100].map(|count| seconds(&with_groups(count), 1));
    println!("compare: 100 groups in {many:.2} s, which is {:.1} times the cost of 10", many / few);
}
