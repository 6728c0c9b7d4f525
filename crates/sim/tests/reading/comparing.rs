use crate::*;
use offsetlab_sim::compare::{ASSIGNORS, Trial, vary};

fn with_a_join() -> Scenario {
    parse(&format!("{BASE}[[timeline]]\nat = \"15s\"\nadd_consumer = {{ group = \"billing\" }}\n"))
}

#[test]
fn every_assignor_gets_the_same_traffic() {
    let reports = ASSIGNORS.map(|name| final_report(&vary(&with_a_join(), "billing", "assignor", name).unwrap()));
    let used = reports.each_ref().map(|report| report["groups"]["billing"]["assignor"].as_str().unwrap());
    assert_eq!(used, ["range", "roundrobin", "sticky", "cooperative-sticky", "uniform"]);
    assert!(reports.iter().all(|report| report["topics"] == reports[0]["topics"]));
    let revoked = reports.map(|report| report["groups"]["billing"]["partitions_revoked"].as_u64().unwrap());
    assert_eq!(revoked[..4], [6, 6, 6, 2]);
}

#[test]
fn the_number_of_consumers_can_vary_and_a_bad_value_is_refused() {
    let report = final_report(&vary(&with_a_join(), "billing", "consumers", "7").unwrap());
    assert_eq!(report["groups"]["billing"]["idle"], 2);
    let error = vary(&with_a_join(), "billing", "session.timeout.ms", "soon").unwrap_err();
    assert!(error.to_string().contains("not a number"), "{error}");
}

#[test]
fn a_column_counts_the_join_and_not_the_forming_of_the_group_at_any_budget() {
    let outcome = |name: &str, budget| {
        let mut trial =
            Trial::new(vary(&with_a_join(), "billing", "assignor", name).unwrap(), "billing", name, 40 * SECOND);
        while !trial.work(budget) {}
        trial.outcome().unwrap()
    };
    let outcomes = ASSIGNORS.map(|name| outcome(name, u64::MAX));
    assert_eq!(outcomes, ASSIGNORS.map(|name| outcome(name, 7)));
    assert_eq!(outcomes.each_ref().map(|outcome| outcome.partitions_moved), [3, 4, 2, 2, 2]);
    assert_eq!(outcomes.each_ref().map(|outcome| outcome.rebalances)[..4], [1, 1, 1, 2]);
    assert!(outcomes.iter().all(|outcome| outcome.paused_ms < 15_000 && outcome.balance == [2, 2]), "{outcomes:?}");
}
