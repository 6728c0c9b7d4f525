//! `offsetlab render`, and the manual's pictures that it draws.

use crate::*;

const SCENARIO: &str = "docs/pictures/rebalance.toml";

/// Each picture in `docs/pictures`, the page that shows it, and its options. `NAME.*` is drawn from `NAME.toml`.
const PICTURES: [(&str, &str, &[&str]); 7] = [
    ("rebalance.svg", "README.md", &["--loop"]),
    ("rebalance.ru.svg", "README.ru.md", &["--loop", "--lang", "ru"]),
    ("tape.svg", "docs/using.md", &[]),
    ("assignors.svg", "docs/using.md", &[]),
    ("protocol.svg", "docs/using.md", &[]),
    ("locks.svg", "docs/share-groups.md", &[]),
    ("queue.svg", "docs/share-groups.md", &[]),
];

fn render(options: &[&str]) -> String {
    succeeds(&[&["render", SCENARIO], options].concat(), "")
}

#[test]
fn each_readme_and_page_has_the_pictures_that_the_command_draws_now() {
    for (name, page, options) in PICTURES {
        let picture = format!("docs/pictures/{name}");
        let scenario = format!("docs/pictures/{}.toml", name.split('.').next().unwrap());
        let svg = succeeds(&[&["render", &scenario], options].concat(), "");
        if std::env::var("OFFSETLAB_PICTURES").is_ok() {
            std::fs::write(root().join(&picture), &svg).unwrap();
        }
        assert!(read(&picture) == svg, "{picture} is out of date; `./dev pictures` rewrites it");
        assert!(svg.len() < 60_000 && read(page).contains(&format!("pictures/{name})")), "{picture}");
        // Any expectations hold numbers that the page gives for its picture.
        succeeds(&["run", &scenario], "");
    }
    assert_eq!(files("docs/pictures", "svg").len(), PICTURES.len());
}

#[test]
fn a_lesson_is_drawn_and_traced_with_the_actions_of_its_steps() {
    let lesson = "assets/lessons/rebalance-steps.toml";
    assert!(succeeds(&["render", lesson, "--scene", "assignment"], "").contains("c3 joins"));
    assert!(succeeds(&["trace", lesson, "--from", "10s"], "").contains("REBALANCE_IN_PROGRESS"));
}

#[test]
fn the_brokers_headline_tells_of_acknowledged_records_only_once_they_are_lost() {
    let tells = |until| {
        let lesson = "assets/lessons/replication-and-acks.toml";
        succeeds(&["render", lesson, "--scene", "brokers", "--until", until], "")
            .contains("4 acknowledged records lost")
    };
    assert_eq!((tells("13s"), tells("50s")), (false, true));
}

#[test]
fn the_times_decide_between_a_still_and_an_animation() {
    for (options, said) in [
        (&[][..], "At 0:33.5"),
        (&["--until", "20s"], "At 0:20.0"),
        (&["--from", "20s", "--until", "20s"], "At 0:20.0"),
        (&["--from", "20s", "--until", "22s"], "An animation of the run from 0:20.0 to 0:22.0"),
        (&["--from", "30s"], "An animation of the run from 0:30.0 to 0:33.5"),
        (&["--loop"], "An animation of the run from 0:22.0 to 0:31.0"),
    ] {
        let svg = render(options);
        assert!(svg.contains(&format!("<desc>{said}")), "{options:?}");
        assert_eq!(svg.contains("@keyframes"), said.starts_with("An animation"), "{options:?}");
    }
}

#[test]
fn the_scene_and_the_group_are_the_views_unless_they_are_given() {
    let scenario = read(SCENARIO).replace("[view]", "[view]\nscene = \"protocol\"\ngroup = \"audit\"")
        + "[[groups]]\nname = \"audit\"\ntopics = [\"orders\"]\nconsumers = [{ name = \"a<b\" }]\n";
    let windows = format!("\u{feff}{}", scenario.replace('\n', "\r\n"));
    let render = |options: &[&str]| succeeds(&[&["render", "-", "--until", "5s"], options].concat(), &windows);
    assert!(render(&[]).contains("Coordinator") && render(&[]).contains("a&lt;b"));
    assert!(!render(&["--scene", "assignment"]).contains("JoinGroup"));
    assert!(!render(&["--group", "billing"]).contains("a&lt;b"));
    assert!(render(&["--width", "360"]).contains("width=\"360\""));
}

#[test]
fn every_language_of_the_page_can_be_asked_for() {
    let pictures: std::collections::BTreeSet<_> = languages().iter().map(|code| render(&["--lang", code])).collect();
    assert_eq!(pictures.len(), languages().len());
}

#[test]
fn what_cannot_be_drawn_is_refused_with_its_cause() {
    for (options, cause) in [
        (&["--from", "9s", "--until", "8s"][..], "--from is later than --until"),
        (&["--from", "2h"], "later than the scenario's end"),
        (&["--scene", "tapes"], "offsets, assignment, protocol, brokers"),
        (&["--scene", "protocol"], "the scenario has none"),
        (&["--group", "audit"], "There is no group “audit”"),
        (&["--loop"], "--loop needs a loop"),
        (&["--width", "20"], "320..=2000"),
    ] {
        // Bad arguments are refused before anything is read.
        let input = if cause.contains("..") || cause.contains("offsets,") { "" } else { "version = 1" };
        let Output { code, out, err } = offsetlab(&[&["render", "-"], options].concat(), input);
        assert!(code == 2 && out.is_empty() && err.contains(cause), "{options:?}: {err}");
    }
    assert!(succeeds(&["render", "-", "--scene", "brokers"], "version = 1").contains("There is no topic yet."));
}
