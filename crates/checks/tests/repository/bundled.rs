use crate::*;
use offsetlab_sim::time::SECOND;
use offsetlab_sim::{Run, Scenario};
use serde_json::Value;
use std::collections::BTreeSet;

#[test]
fn every_scenario_is_listed_and_meets_its_expectations() {
    let scenarios = files("assets/scenarios", "toml");
    let index = read("assets/scenarios/index.txt");
    assert_eq!(scenarios.iter().map(|path| stem(path)).collect::<BTreeSet<_>>(), index.lines().collect());
    for path in scenarios {
        let summary = succeeds(&["run", path.to_str().unwrap()], "");
        assert!(summary.contains("Expectations:") || stem(&path) == "opening", "{}", path.display());
    }
}

#[test]
fn every_lesson_is_listed_complete_and_true() {
    let index: Value = serde_json::from_str(&read("assets/lessons/index.json")).unwrap();
    let lessons = files("assets/lessons", "toml");
    assert!(lessons.len() >= 20);
    assert_eq!(lessons.len(), index.as_object().unwrap().len());
    for path in &lessons {
        let id = stem(path);
        let scenario = Scenario::parse(&read(path)).unwrap();
        let shown = scenario.presentation();
        let steps = &scenario.presentation().steps;
        assert!(steps.iter().any(|step| !step.choices.is_empty()), "{id} asks for no prediction");
        assert!(steps.iter().any(|step| step.action.is_some()), "{id} has nothing to do");
        for language in languages() {
            assert_eq!(index[id][&language], shown.title.get(&language), "{id}");
            let mut texts = steps.iter().flat_map(|step| step.choices.iter().chain([&step.say]));
            assert!(shown.title.has(&language) && texts.all(|words| words.has(&language)), "{id} lacks {language}");
        }
        assert!(succeeds(&["run", "--lesson", id], "").contains("Expectations:"), "{id} checks nothing");
    }
}

/// The first screen needs no caption, and the large run is there to be measured.
#[test]
fn every_example_says_what_to_watch_and_opens_shortly_before_something_happens() {
    for path in files("assets/scenarios", "toml").iter().filter(|path| !["opening", "large"].contains(&stem(path))) {
        let scenario = Scenario::parse(&read(path)).unwrap();
        let shown = scenario.presentation().clone();
        assert!(languages().iter().all(|language| shown.caption.has(language)), "{}", path.display());
        let mut run = Run::new(scenario);
        run.seek(shown.start);
        let (events, before) = (run.events().count(), run.report().groups);
        run.seek(shown.start + 10 * SECOND);
        let has_read = run.report().groups.iter().any(|(name, group)| group.processed > before[name].processed);
        assert!(has_read || run.events().count() > events, "{}", path.display());
    }
}
