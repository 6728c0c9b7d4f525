//! Figures: their size, and what they say.

use crate::{having, rebalancing, words};
use offsetlab_scene::Shape;
use offsetlab_scene::figure::{self, Drawing, Figure, MARGIN};
use offsetlab_sim::compare::{ASSIGNORS, vary};
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::{MILLISECOND, SECOND};
use offsetlab_sim::{Run, Scenario};
use serde_json::json;
use std::collections::BTreeSet;

const JOIN: &str = include_str!("../../../../assets/scenarios/three-assignors.toml");
const OPENING: &str = include_str!("../../../../assets/scenarios/opening.toml");
/// Inside an element of 360 by 260, with its border and its progress bar.
const WIDTH: f64 = 360.0 - 2.0 - 2.0 * MARGIN;
const HEIGHT: f64 = 260.0 - 2.0 - 2.0 * MARGIN;

fn draw(runs: &[&Run], scene: Scene, width: f64) -> Drawing {
    Figure { runs, group: None, scene, width, corner: 0.0 }.draw(&words())
}

fn headline(run: &Run, scene: Scene) -> String {
    draw(&[run], scene, WIDTH).headline
}

fn under(text: &str, assignor: &str) -> Run {
    Run::new(vary(&Scenario::parse(text).unwrap(), "billing", "assignor", assignor).unwrap())
}

/// Each headline once, from the present until `seconds`.
fn headlines(run: &mut Run, scene: Scene, seconds: u64) -> Vec<String> {
    let times = (run.now()..seconds * SECOND).step_by(50 * MILLISECOND as usize);
    let mut seen: Vec<String> = times
        .map(|time| {
            run.seek(time);
            headline(run, scene)
        })
        .collect();
    seen.dedup();
    seen
}

#[test]
fn the_headline_tells_the_outcome_only_once_there_is_one() {
    let outcomes = [("Range", 3), ("Round-robin", 4), ("Sticky", 2), ("Cooperative", 2), ("KIP-848", 2)];
    for (assignor, (name, moved)) in ASSIGNORS.into_iter().zip(outcomes) {
        let mut run = under(JOIN, assignor);
        run.seek(19 * SECOND);
        let story = [
            // KIP-848 does not wait for a group to form, so its second member was a rebalance too.
            if assignor == "kip-848" { "c2 joins, 3 of 6 move" } else { "2 consumers, 6 partitions" }.into(),
            "c3 joins".into(),
            "c3 joins, rebalancing".into(),
            format!("c3 joins, {moved} of 6 move"),
        ];
        assert_eq!(headlines(&mut run, Scene::Assignment, 40), story.map(|text: String| format!("{name}: {text}")));
    }
}

#[test]
fn a_crash_is_told_before_the_coordinator_knows_of_it() {
    let mut run = under(JOIN, "sticky");
    run.seek(31 * SECOND);
    run.act(&json!({ "crash_consumer": { "group": "billing", "name": "c1" } })).unwrap();
    let mut seen = headlines(&mut run, Scene::Assignment, 90);
    seen.retain(|text| text != "Sticky: c1 is gone, rebalancing");
    assert_eq!(seen, ["Sticky: c1 is down, 2 of 6 unread", "Sticky: c1 is gone, 2 of 6 move"]);
}

#[test]
fn moves_that_answer_two_joins_are_not_put_down_to_one() {
    let mut run = under(JOIN, "kip-848");
    run.seek(21 * SECOND);
    run.act(&json!({ "add_consumer": { "group": "billing" } })).unwrap();
    run.seek(50 * SECOND);
    let text = headline(&run, Scene::Assignment);
    assert!(text.starts_with("KIP-848: c3, c4 join, "), "{text}");
}

#[test]
fn the_count_of_moves_is_the_reports_and_every_chip_is_there_once() {
    for (seed, assignor) in (0..40).zip(ASSIGNORS.into_iter().cycle()) {
        let mut run = rebalancing(seed, assignor);
        let before = run.report().groups["g"].partitions_moved;
        let picture = run.picture(run.first_group());
        let total = picture.partitions().filter(|(topic, _)| topic.subscribed).count();
        for scene in [Scene::Assignment, Scene::Offsets] {
            assert_eq!(having(&draw(&[&run], scene, WIDTH).shapes, "data-chip").len(), total, "seed {seed}");
        }
        run.seek(60 * SECOND);
        let text = headline(&run, Scene::Assignment);
        let moved = run.report().groups["g"].partitions_moved - before;
        let expected = if moved == 0 { "nothing moves".into() } else { format!(", {moved} of ") };
        assert!(text.contains(&expected) || text.contains("unread"), "seed {seed}: {text}, and {moved} moved");
    }
}

#[test]
fn three_consumers_and_six_partitions_fit_beside_a_paragraph_in_every_scene() {
    let mut run = Run::new(Scenario::parse(OPENING).unwrap());
    run.seek(12 * SECOND);
    run.act(&json!({ "add_consumer": { "group": "billing" } })).unwrap();
    for (name, scene) in Scene::NAMES {
        let heights = (120..200).map(|tenths| {
            run.seek(tenths * SECOND / 10);
            draw(&[&run], scene, WIDTH).height
        });
        let heights: Vec<f64> = heights.collect();
        assert!(heights.iter().all(|&height| height <= HEIGHT && height == heights[0]), "{name}: {heights:?}");
    }
}

#[test]
fn a_topic_that_nobody_writes_has_no_tapes() {
    let mut run = under(JOIN, "range");
    run.seek(26 * SECOND);
    let [offsets, assignment] = [Scene::Offsets, Scene::Assignment].map(|scene| draw(&[&run], scene, WIDTH));
    assert_eq!((offsets.height, offsets.text), (assignment.height, assignment.text));
}

#[test]
fn assignors_stand_side_by_side_where_there_is_room_each_with_its_own_count() {
    let variants = figure::variants_of_group(&Scenario::parse(JOIN).unwrap(), None).unwrap();
    let mut runs: Vec<Run> = variants.into_iter().map(Run::new).collect();
    runs.iter_mut().for_each(|run| run.seek(26 * SECOND));
    let runs: Vec<&Run> = runs.iter().collect();
    let [wide, narrow] = [676.0, WIDTH].map(|width| draw(&runs, Scene::Assignment, width));
    assert!(wide.height < HEIGHT && narrow.height > 2.0 * wide.height - 60.0, "{} {}", wide.height, narrow.height);
    assert_eq!(wide.headline, "c3 joins");
    for told in ["Range: c3 joins, 3 of 6 move", "Round-robin: c3 joins, 4 of 6 move", "Sticky: c3 joins, 2 of 6 move"]
    {
        assert!(wide.text.contains(told), "{}", wide.text);
    }
    assert_eq!(having(&narrow.shapes, "data-owner").len(), 18);
}

#[test]
fn a_dead_broker_is_never_told_as_good_news() {
    let mut run = Run::new(Scenario::parse(OPENING).unwrap());
    run.seek(12 * SECOND);
    assert_eq!(headline(&run, Scene::Brokers), "3 brokers, every replica in sync");
    run.act(&json!({ "crash_broker": { "id": 2 } })).unwrap();
    let seen = headlines(&mut run, Scene::Brokers, 40);
    assert_eq!(seen, ["Broker 2 is down, 2 partitions offline", "Broker 2 is down, 6 replicas out of sync"]);
}

#[test]
fn a_moment_looks_the_same_after_the_run_has_been_further() {
    let mut run = under(JOIN, "cooperative-sticky");
    run.seek(23 * SECOND);
    let first = Scene::NAMES.map(|(_, scene)| draw(&[&run], scene, WIDTH));
    run.seek(40 * SECOND);
    run.seek(23 * SECOND);
    assert_eq!(Scene::NAMES.map(|(_, scene)| draw(&[&run], scene, WIDTH)), first);
}

/// The page and the film both follow a shape by its key, so no two neighbours may share one.
fn assert_sound(shapes: &[Shape], about: &str) {
    let keys: Vec<_> = shapes.iter().filter_map(|shape| shape.key.as_ref()).collect();
    assert_eq!(keys.iter().collect::<BTreeSet<_>>().len(), keys.len(), "{about}: {keys:?}");
    for shape in shapes {
        let is_finite = |value: &String| !value.contains("NaN") && value != "inf";
        assert!(shape.attributes.iter().all(|(_, value)| is_finite(value)), "{about}: {shape:?}");
        assert!(shape.place.is_none_or(|(at, scale)| (at.x + at.y + scale).is_finite()), "{about}: {shape:?}");
        assert_sound(&shape.children, about);
    }
}

#[test]
fn every_example_and_an_empty_scenario_can_be_drawn_at_any_width() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/scenarios");
    let read = |name: &str| std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
    let index = read("index.txt");
    for text in index.lines().map(|name| read(&format!("{name}.toml"))).chain(["version = 1".into()]) {
        let mut run = Run::new(Scenario::parse(&text).unwrap());
        for time in [0, 4 * SECOND, 21 * SECOND] {
            run.seek(time);
            for ((name, scene), width) in Scene::NAMES.into_iter().flat_map(|one| [(one, 296.0), (one, 676.0)]) {
                let drawing = draw(&[&run], scene, width);
                let about = format!("{} at {time} as {name}", run.scenario().title());
                assert!(drawing.height < 700.0 && !drawing.text.contains('{'), "{about}: {}", drawing.text);
                assert_sound(&drawing.shapes, &about);
            }
        }
    }
}

fn texts(shapes: &[Shape]) -> Vec<&str> {
    let shown = shapes.iter().filter(|shape| shape.tag != "title");
    shown.flat_map(|shape| [&*shape.text].into_iter().chain(texts(&shape.children))).collect()
}

#[test]
fn the_markers_are_explained_once_they_are_there() {
    let mut run = Run::new(Scenario::parse(OPENING).unwrap());
    for (seconds, expected) in [(0, 0), (14, 1)] {
        run.seek(seconds * SECOND);
        for width in [200.0, WIDTH, 700.0] {
            let drawing = draw(&[&run], Scene::Offsets, width);
            let count = |word| texts(&drawing.shapes).into_iter().filter(|text| *text == word).count();
            assert_eq!(["commit", "position"].map(count), [expected; 2], "{width} at {seconds}");
        }
    }
}

#[test]
fn the_queues_legend_has_only_the_looks_that_are_drawn() {
    let scenario = json!({ "version": 1, "view": { "queue": true }, "topics": [{ "name": "t", "partitions": 1, "records": 4 }],
        "groups": [{ "name": "g", "type": "share", "topics": ["t"], "consumers": 0 }] });
    let mut run = Run::new(Scenario::parse(&scenario.to_string()).unwrap());
    run.seek(SECOND);
    let drawing = draw(&[&run], Scene::Offsets, 700.0);
    let looks = |kind: &str| {
        let all = format!("{:?}", drawing.shapes);
        BTreeSet::from_iter(all.split(kind).skip(1).map(|rest| rest.split(['"', ' ']).next().unwrap().to_owned()))
    };
    assert_eq!(drawing.headline, words().text(&offsetlab_sim::msg!("ways.headline")));
    assert!(!looks("cell look-").is_empty() && looks("swatch look-").is_subset(&looks("cell look-")));
}
