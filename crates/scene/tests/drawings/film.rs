//! Figures as files. That a browser plays them as meant is tested in `e2e/render.spec.js`.

use crate::words;
use offsetlab_scene::film::{Filming, Highlight, Order, Scheme, USUAL_WIDTH};
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::SECOND;
use offsetlab_sim::{Run, Scenario};
use std::ops::Range;

const OPENING: &str = include_str!("../../../../assets/scenarios/opening.toml");

fn opening_with(at: u64, action: &str) -> String {
    format!("{OPENING}\n[[timeline]]\nat = \"{at}s\"\n{action}\n")
}

fn joining(at: u64) -> String {
    opening_with(at, "add_consumer = { group = \"billing\" }")
}

fn order(scene: Scene, seconds: Range<u64>) -> Order {
    let stretch = seconds.start * SECOND..seconds.end * SECOND;
    Order { scene, group: None, stretch, width: USUAL_WIDTH, theme: None }
}

fn film(scenario: &str, order: Order) -> String {
    Filming::new(&Scenario::parse(scenario).unwrap(), order).unwrap().finish(&words())
}

fn between<'a>(text: &'a str, before: &str, after: &str) -> &'a str {
    text.split_once(before).unwrap().1.split_once(after).unwrap().0
}

fn playing_time(svg: &str) -> f64 {
    between(svg, "svg *{animation:", "s").parse().unwrap()
}

#[test]
fn one_rebalance_of_the_opening_scenario_is_under_60_kb_in_every_scene() {
    let cases = [
        (OPENING.into(), vec![3..8, 0..10, 0..20]),
        (joining(15), vec![14..19, 12..22, 10..30, 0..30]),
        // By then every tape is full.
        (joining(200), vec![199..204, 195..215]),
    ];
    for (scenario, stretches) in cases {
        for (name, scene) in Scene::NAMES {
            for stretch in &stretches {
                let size = film(&scenario, order(scene, stretch.clone())).len();
                assert!(size < 60_000, "{name} over {stretch:?} takes {size} bytes");
            }
        }
    }
}

#[test]
fn each_chip_is_one_element_that_travels() {
    for scene in [Scene::Offsets, Scene::Assignment] {
        let svg = film(&joining(15), order(scene, 13..19));
        for number in 0..6 {
            let name = format!("data-chip=\"orders-{number}\"");
            assert_eq!(svg.matches(&name).count(), 1);
            let motion = between(between(&svg, &name, ">"), "class=\"", "\"");
            let places = between(&svg, &format!("@keyframes {motion}{{"), "}}").matches("transform").count();
            assert!(places >= 2, "{scene:?} {name}");
        }
    }
}

#[test]
fn playback_lingers_on_the_steps_that_a_scene_shows_and_tells_them() {
    let svg = film(&joining(15), order(Scene::Assignment, 13..19));
    assert!(playing_time(&svg) > 12.0);
    assert_eq!(between(&svg, "<title>", "</title>"), "Range: c3 joins, 3 of 6 move");
    let description = between(&svg, "<desc>", "</desc>");
    assert!(
        description.starts_with("An animation of the run from 0:13.0 to 0:19.0. 0:15.0 c3 started."),
        "{description}"
    );
    assert!(
        description.contains("0:15.1 c1 revoked all partitions.") && svg.contains(">c1 revoked all partitions</text>")
    );

    let before = film(&joining(15), order(Scene::Assignment, 8..14));
    assert_eq!(playing_time(&before), 8.01);
    assert!(!before.contains("c3"));
}

#[test]
fn a_long_stretch_is_bounded_in_size_and_playing_time() {
    let restarts =
        (1..40).map(|turn| format!("[[timeline]]\nat = \"{}s\"\nrebalance = {{ group = \"billing\" }}\n", turn * 30));
    let scenario = OPENING.to_owned() + &restarts.collect::<String>();
    for (name, scene) in Scene::NAMES {
        let svg = film(&scenario, order(scene, 0..1200));
        assert!(svg.len() < 600_000 && playing_time(&svg) <= 60.0, "{name}: {} {}", svg.len(), playing_time(&svg));
    }
}

#[test]
fn a_file_is_the_same_however_its_work_is_sliced() {
    let scenario = joining(15);
    let words = words();
    for (_, scene) in Scene::NAMES {
        let mut filming = Filming::new(&Scenario::parse(&scenario).unwrap(), order(scene, 14..17)).unwrap();
        let mut percents = Vec::new();
        while !filming.work(7, &words) {
            percents.push(filming.percent());
        }
        assert!(percents.is_sorted() && percents.last() == Some(&100));
        assert!(filming.finish(&words) == film(&scenario, order(scene, 14..17)), "{scene:?}");
    }
}

#[test]
fn a_file_has_only_plain_styles_and_needs_nothing_else() {
    for (_, scene) in Scene::NAMES {
        let [still, moving] = [19..19, 13..19].map(|stretch| film(&joining(15), order(scene, stretch)));
        assert!(moving.contains("@keyframes") && !still.contains("@keyframes"));
        for svg in [still, moving] {
            assert!(svg.contains("role=\"img\"") && svg.contains("prefers-color-scheme:dark"));
            for unwanted in ["var(", "light-dark(", "color-mix(", "currentcolor", "url(", "<script", "href=\"h"] {
                assert!(!svg.contains(unwanted), "{scene:?} has {unwanted}");
            }
        }
    }
    let dark = film(OPENING, Order { theme: Some(Scheme::Dark), ..order(Scene::Offsets, 9..9) });
    assert!(dark.contains("#1a202a") && !dark.contains("#fff") && !dark.contains("prefers-color-scheme"));
}

#[test]
fn assignors_side_by_side_each_have_their_chips_and_no_caption_of_one_alone() {
    let scenario = joining(15).replace("[view]", "[view]\nassignors = [\"range\", \"roundrobin\", \"sticky\"]");
    let svg = film(&scenario, order(Scene::Assignment, 13..19));
    assert_eq!(svg.matches("data-chip=\"orders-4\"").count(), 3);
    assert!(svg.contains("c3 started") && !svg.contains("Generation 2:"));
}

#[test]
fn a_group_that_has_yet_to_come_is_not_stood_in_for() {
    let scenario = opening_with(20, "add_group = { name = \"audit\", topics = [\"orders\"], consumers = 1 }");
    let [before, after] =
        [19, 21].map(|at| film(&scenario, Order { group: Some("audit".into()), ..order(Scene::Assignment, at..at) }));
    assert_eq!(between(&before, "<title>", "</title>"), "There is no group “audit” at this point.");
    assert!(after.contains("data-chip") && !before.contains("data-chip"));
}

#[test]
fn the_stretch_on_offer_is_the_loop_or_the_latest_rebalance_or_the_last_seconds() {
    let offer = |scenario: &str, now: u64| {
        let mut run = Run::new(Scenario::parse(scenario).unwrap());
        run.seek(now * SECOND / 10);
        let (highlight, stretch) = Highlight::of(&run, run.first_group());
        (highlight, stretch.start / SECOND..stretch.end / SECOND)
    };
    assert_eq!(offer(&joining(15), 120), (Highlight::Rebalance, 0..9));
    assert_eq!(offer(&joining(15), 153), (Highlight::Rebalance, 13..24));
    assert_eq!(offer(&joining(15), 900), (Highlight::Rebalance, 13..18));
    let crash = opening_with(15, "crash_consumer = { group = \"billing\", name = \"c2\" }");
    assert_eq!(offer(&crash, 900).1.start, 13);
    let looping = OPENING.replace("[view]", "[view]\nloop = { from = \"2s\", to = \"7s\" }");
    assert_eq!(offer(&looping, 900), (Highlight::Loop, 2..7));
    assert_eq!(offer("version = 1", 255), (Highlight::Lately, 16..26));
}
