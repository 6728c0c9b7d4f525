use super::*;
use crate::state::mock::{Memory, Window};
use crate::state::{Intent, Page};
use offsetlab_sim::compare::{Job, Measure};
use offsetlab_sim::scenario::{Action, Address};
use offsetlab_sim::time::SECOND;
use serde_json::Value;
use std::rc::Rc;

/// On the Compare page, after a consumer has been added at half a minute.
fn comparing() -> Window {
    let mut window = Window::open(&Rc::<Memory>::default(), "");
    window.send(Intent::PauseAt(30 * SECOND));
    window.send(Intent::Act(Action::AddConsumer.on(Address::Group { group: "billing".into() })));
    window.go("#compare");
    window
}

impl Window {
    fn choose(&mut self, intent: CompareIntent) {
        self.send(Intent::Compare(intent));
    }

    fn figures(&self) -> Value {
        self.state.comparing.current().unwrap().to_json()
    }

    fn refusal(&self) -> Option<String> {
        self.state.screen.reply.as_ref().map(|(_, refusal)| words::text(refusal))
    }
}

#[test]
fn neither_a_rewind_nor_watching_on_changes_a_comparison() {
    let mut window = comparing();
    let figures = window.figures();
    assert_eq!(figures[0]["partitions_moved"], 3);
    for seconds in [5, 300] {
        window.go("#playground");
        window.send(Intent::PauseAt(seconds * SECOND));
        window.go("#compare");
        assert_eq!(window.figures(), figures);
    }
}

#[test]
fn an_opened_column_has_its_runs_numbers_and_is_not_the_next_baseline() {
    let mut window = comparing();
    let figures = window.figures();
    let text = window.text();
    let outcome = window.state.comparing.current().unwrap().columns[4].first_outcome().unwrap().clone();
    window.choose(CompareIntent::Open(4));
    let notice = words::text(window.state.screen.notice.as_ref().unwrap());
    assert!(notice.contains(&words::text(&Measure::P99.show(Measure::P99.of(&outcome)))), "{notice}");
    window.reload();
    let mut totals = window.state.run.report().groups["billing"].clone();
    assert!(totals.partitions_moved > outcome.partitions_moved, "the group's forming moves some too");
    window.state.counted_from().unwrap().before.take_from(&mut totals);
    assert_eq!((totals.partitions_moved, totals.lag), (outcome.partitions_moved, outcome.final_lag));
    window.go("#compare");
    assert_eq!((window.figures(), window.text()), (figures, text));
}

#[test]
fn a_column_that_the_user_has_acted_on_is_compared_as_it_is() {
    let mut window = comparing();
    window.choose(CompareIntent::Open(2));
    window.send(Intent::Act(Action::AddConsumer.on(Address::Group { group: "billing".into() })));
    let text = window.text();
    assert_eq!(window.state.counted_from(), None);
    window.go("#compare");
    assert_eq!(window.text(), text);
}

#[test]
fn a_link_opens_the_same_comparison_and_follows_its_changes() {
    let mut window = comparing();
    window.choose(CompareIntent::Vary("static".into()));
    window.choose(CompareIntent::Seeds(3));
    window.choose(CompareIntent::Until("1:10".into()));
    window.choose(CompareIntent::CopyLink);
    let mut other = Window::open(&Rc::default(), window.state.comparing.copied.trim_start_matches("index.html"));
    assert_eq!((other.state.screen.page, other.figures()), (Page::Compare, window.figures()));
    other.choose(CompareIntent::Seeds(1));
    other.reload();
    let third = Window::open(&Rc::default(), other.address());
    for opened in [other, third] {
        assert_eq!(opened.state.screen.page, Page::Compare);
        assert_eq!(opened.state.comparing.question, Question { seeds: 1, ..window.state.comparing.question.clone() });
    }
}

#[test]
fn a_window_belongs_to_its_run_and_a_bad_one_is_refused() {
    let mut window = comparing();
    window.choose(CompareIntent::Seeds(1));
    window.choose(CompareIntent::From("40s".into()));
    window.choose(CompareIntent::From("soon".into()));
    assert!(window.refusal().unwrap().contains("“soon” is not a time"));
    assert_eq!(window.state.comparing.question.from, Some(40 * SECOND));
    window.go(&link::encode(&crate::state::opening_scenario(), 0, None));
    window.go("#compare");
    assert_eq!(window.state.comparing.question.from, None);
}

#[test]
fn variants_are_built_in_the_scenario_and_outlast_a_reset() {
    let mut window = comparing();
    window.choose(CompareIntent::Seeds(1));
    window.choose(CompareIntent::Values("range, kip-848".into()));
    window.choose(CompareIntent::Vary("variants".into()));
    window.choose(CompareIntent::Edit(VariantEdit::AddSetting(1, "consumers".into())));
    window.choose(CompareIntent::Edit(VariantEdit::Rename(1, "Wide".into())));
    assert_eq!([&window.figures()[1]["value"], &window.figures()[1]["balance"][0]], [&Value::from("Wide"), &0.into()]);
    let text = window.text();
    window.choose(CompareIntent::Edit(VariantEdit::AddSetting(1, "session.timeout.ms".into())));
    assert!(window.refusal().unwrap().contains("cannot be set") && window.text() == text);
    window.go("#playground");
    window.send(Intent::Undo);
    assert_eq!(window.state.run.scenario().variants()[1]["name"], "KIP-848");
    window.send(Intent::Reset);
    assert!(window.state.run.scenario().variants().len() == 2 && !window.text().contains("add_consumer"));
}

#[test]
fn workers_give_what_the_page_gives_which_takes_over_if_they_do_not_start() {
    let mut window = comparing();
    let figures = window.figures();
    window.state.surroundings.has_workers = true;
    let jobs_in = |effects: Vec<Effect>| -> Vec<Job> {
        effects.into_iter().flat_map(|effect| if let Effect::RunJobs(jobs) = effect { jobs } else { vec![] }).collect()
    };
    let state = &mut window.state;
    state.reduce(Intent::Compare(CompareIntent::Seeds(USUAL_SEEDS)));
    let mut jobs = jobs_in(state.reduce(Intent::Slice));
    for _ in 0..20 {
        assert!(state.comparing.is_running() && !state.wants_slice());
        let answer = jobs.pop().unwrap().run(drop).ok();
        jobs.extend(jobs_in(state.reduce(Intent::Compare(CompareIntent::Answered(answer)))));
    }
    assert_eq!(state.comparing.current().unwrap().progress(), (15, 50));
    window.choose(CompareIntent::WorkersUnavailable);
    assert_eq!(window.figures(), figures);
}

#[test]
fn a_variant_whose_name_was_replaced_goes_by_its_settings() {
    let scenario = offsetlab_sim::Scenario::parse(
        r#"version = 1
        topics = [{ name = "orders", partitions = 6 }]
        groups = [{ name = "billing", topics = ["orders"], consumers = 2 }]
        variants = [{ name = "Secret" }, { name = "Plan", consumers = 4, config.group.protocol = "consumer" }]"#,
    );
    let (renamed, group) = scenario.unwrap().renamed(Some("billing")).unwrap();
    let comparing = Comparing::default();
    let comparison = Comparison::new(&renamed, &group.unwrap(), &comparing.question, MOST_COLUMNS).unwrap();
    let titles = Vec::from_iter(comparison.columns.iter().map(|column| comparing.title(column)));
    assert_eq!(titles, ["As it is", "KIP-848 + consumers = 4"]);
}
