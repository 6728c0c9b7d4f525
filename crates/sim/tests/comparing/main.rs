//! Comparisons: their window, their figures and what is said about them.

mod figures;
mod recovery;
mod seated;
mod sentences;
mod share;
mod window;

use offsetlab_sim::Scenario;
use offsetlab_sim::compare::{ASSIGNORS, Alternatives, Column, Comparison, Outcome, Question};
use offsetlab_sim::time::SECOND;

/// Two consumers, each busy for three tenths of the time.
const BASE: &str = r#"version = 1
topics = [{ name = "orders", partitions = 6 }]
producers = [{ name = "checkout", topic = "orders", rate = 30, keys = 1000 }]

[[groups]]
name = "billing"
topics = ["orders"]
consumers = 2
process_time = "20ms"
config.auto.offset.reset = "earliest"
"#;
const JOIN: &str = r#"add_consumer = { group = "billing" }"#;
const CRASH: &str = r#"crash_consumer = { group = "billing", name = "c1" }"#;

fn with(base: &str, actions: &[(&str, &str)]) -> String {
    let entry = |(at, action): &(&str, &str)| format!("[[timeline]]\nat = \"{at}\"\n{action}\n");
    base.to_owned() + &actions.iter().map(entry).collect::<String>()
}

fn lasting(duration: &str, text: &str) -> String {
    format!("duration = \"{duration}\"\n{text}")
}

fn assignors(seeds: usize) -> Question {
    varying("assignor", &ASSIGNORS, seeds)
}

fn varying(setting: &str, values: &[&str], seeds: usize) -> Question {
    Question::of(Alternatives::values(setting, values), seeds)
}

fn begun(text: &str, question: &Question) -> Comparison {
    let scenario = Scenario::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    Comparison::new(&scenario, "billing", question, 8).unwrap()
}

fn compared(text: &str, question: &Question) -> Comparison {
    let mut comparison = begun(text, question);
    while !comparison.is_complete() {
        for job in comparison.jobs() {
            comparison.accept(job.run(drop).unwrap());
        }
    }
    comparison
}

/// A figure of each column's first run.
fn firsts<T>(comparison: &Comparison, figure: impl Fn(&Outcome) -> T) -> Vec<T> {
    comparison.runnable().map(|column| figure(column.first_outcome().unwrap())).collect()
}

fn title(column: &Column) -> String {
    column.variant.name.clone()
}
