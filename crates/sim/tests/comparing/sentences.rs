use crate::*;
use offsetlab_sim::compare::Measure;
use offsetlab_sim::message::Catalogue;

fn said(comparison: &Comparison) -> String {
    let all = [comparison.findings(&title), comparison.cautions(&title)].concat();
    all.iter().map(|sentence| format!("{sentence}\n").replace('\u{a0}', " ")).collect()
}

#[test]
fn a_sentence_parts_the_variants_where_the_table_does() {
    let comparison = compared(&with(BASE, &[("40s", JOIN)]), &assignors(5));
    let said = said(&comparison);
    let moved = "Partitions moved: 2 with sticky, cooperative-sticky or kip-848; at least 3 with range or roundrobin.";
    assert!(said.contains(moved), "{said}");
    assert!(["Lost", "Partitions per member", "Not recovered"].iter().all(|part| !said.contains(part)), "{said}");
}

#[test]
fn its_figures_are_the_ends_of_the_spreads() {
    let comparison = compared(&with(BASE, &[("40s", CRASH)]), &varying("session.timeout.ms", &["6000", "20000"], 5));
    let [short, long] = [0, 1].map(|index| comparison.columns[index].spread(Measure::Paused).unwrap());
    let [low, high] = [short.most, long.least].map(|end| Catalogue::english().text(&Measure::Paused.show(end)));
    let sentence =
        format!("at most {low} with session.timeout.ms = 6000; at least {high} with session.timeout.ms = 20000");
    assert!(said(&comparison).contains(&sentence.replace('\u{a0}', " ")), "{}", said(&comparison));
}

#[test]
fn shares_that_differ_by_one_are_even_and_those_of_two_topics_under_range_are_not() {
    let said_of = |text: &str, question| said(&compared(text, &question));
    assert!(!said_of(BASE, varying("consumers", &["1", "2", "4", "7"], 3)).contains("per member"));
    let two_topics = (BASE.replace("6 }]", "3 }, { name = \"refunds\", partitions = 3 }]"))
        .replace("[\"orders\"]", "[\"orders\", \"refunds\"]");
    let said = said_of(&two_topics, varying("assignor", &["range", "sticky"], 3));
    assert!(said.contains("within one of each other with sticky; further apart with range."), "{said}");
}

#[test]
fn one_or_two_runs_name_no_winner() {
    for seeds in [1, 2] {
        let said = said(&compared(&with(BASE, &[("40s", JOIN)]), &assignors(seeds)));
        assert!(said.lines().count() == 1 && said.contains("a difference may be luck"), "{said}");
    }
}

#[test]
fn only_those_that_did_not_recover_are_said_not_to_have() {
    let said = said(&compared(&BASE.replace("rate = 30", "rate = 70"), &varying("consumers", &["1", "3"], 3)));
    assert!(said.contains("Not recovered by the end with consumers = 1. "), "{said}");
}

#[test]
fn a_session_timeout_is_said_to_have_no_effect_under_kip_848_and_only_there() {
    let upgrade = r#"rolling_restart = { group = "billing", every = "1s", config.group.protocol = "consumer" }"#;
    let question = varying("session.timeout.ms", &["10000", "45000"], 1);
    let said_of = |text: &str, question| said(&compared(text, question));
    let upgraded = said_of(&with(BASE, &[("20s", upgrade), ("60s", CRASH)]), &question);
    assert!(
        upgraded.contains("session.timeout.ms has no effect") && upgraded.contains("the same figures"),
        "{upgraded}"
    );
    assert!(!said_of(&with(BASE, &[("60s", CRASH)]), &question).contains("no effect"));
    let question = assignors(1);
    let tuned = said_of(&format!("{BASE}config.session.timeout.ms = 10000\n"), &question);
    assert!(tuned.contains("With kip-848, session.timeout.ms has no effect"), "{tuned}");
    assert!(!said_of(BASE, &question).contains("session.timeout.ms"));
}

#[test]
fn a_ninth_value_is_said_to_be_left_out() {
    let values = ["1", "2", "3", "4", "5", "6", "7", "8", "9"];
    assert_eq!(begun(BASE, &varying("consumers", &values[..8], 1)).cautions(&title), []);
    let said = said(&begun(BASE, &varying("consumers", &values, 1)));
    assert_eq!(said, "Only the first 8 are compared, which leaves out 9.\n");
}

#[test]
fn constant_processing_time_is_pointed_out_unless_a_variant_has_a_tail() {
    assert!(begun(BASE, &assignors(1)).constant_time().is_some());
    assert!(begun(BASE, &varying("process_time", &["20ms", "10ms/200ms"], 1)).constant_time().is_none());
    let slow = "[[timeline]]\nat = '0s'\npoison = { topic = 'orders', partition = 0, offset = 9, process_time = '9s' }";
    assert!(begun(&format!("{BASE}{slow}"), &assignors(1)).constant_time().is_none());
}

#[test]
fn duplicates_are_mentioned_though_only_some_runs_have_them() {
    let opening = include_str!("../../../../assets/scenarios/opening.toml");
    let comparison =
        compared(&with(opening, &[("20s", JOIN)]), &varying("assignor", &["range", "cooperative-sticky"], 10));
    let spread = comparison.columns[1].spread(Measure::Duplicates).unwrap();
    assert_eq!(spread.least.number(), Some(0));
    let most = spread.most.number().unwrap();
    let sentence = format!("Duplicates: up to {most} in a run with cooperative-sticky; none with range.");
    assert!(said(&comparison).contains(&sentence), "{}", said(&comparison));
}
