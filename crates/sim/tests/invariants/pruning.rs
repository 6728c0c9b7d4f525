//! A comparison leaves out what cannot affect its group, and with one broker that changes no figure.

use crate::generate::{Promise, schedule};
use offsetlab_sim::Scenario;
use offsetlab_sim::compare::{Alternatives, Comparison, Outcome, Question, Trial, vary};

#[test]
fn a_compared_group_does_what_it_does_in_the_whole_scenario() {
    let mut checked = 0;
    for seed in 0..1000 {
        let document = schedule(seed, Promise::ALL[seed as usize % Promise::ALL.len()], true);
        let scenario = Scenario::parse(&document.to_string()).unwrap();
        if document["cluster"]["brokers"] != 1 || scenario.group_names().len() < 2 {
            continue;
        }
        let question = Question::of(Alternatives::values("max.poll.records", ["50"]), 1);
        for group in scenario.group_names() {
            let mut comparison = Comparison::new(&scenario, group, &question, 1).unwrap();
            while let Some(job) = comparison.jobs().pop() {
                comparison.accept(job.run(drop).unwrap());
            }
            for column in comparison.runnable() {
                let whole = vary(&scenario, group, "max.poll.records", "50").unwrap();
                let mut whole = Trial::new(whole, group, comparison.window().unwrap());
                while !whole.work(u64::MAX) {}
                let expected = Outcome { value: "50".into(), ..whole.outcome() };
                assert_eq!(column.first_outcome(), Some(&expected), "{group} in\n{document}");
                checked += 1;
            }
        }
    }
    assert!(checked > 50, "{checked}");
}
