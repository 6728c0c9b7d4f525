//! Pictures for saving. `OFFSETLAB_POSTERS` names a folder in which to leave them, to be looked at.

use crate::words;
use offsetlab_scene::offsets::Colouring;
use offsetlab_scene::poster::{Image, Poster, Shown, pixel_ratio};
use offsetlab_scene::protocol::Script;
use offsetlab_sim::message::{Catalogue, ENGLISH};
use offsetlab_sim::time::SECOND;
use offsetlab_sim::view::protocol::Folding;
use offsetlab_sim::{Run, Scenario};
use serde_json::{Value, json};

fn topic(number: usize) -> String {
    format!("shop.{}.v{number}", ["orders.created", "refunds", "warehouse.stock-levels"][number % 3])
}

/// A group that has just gained a member, on a cluster that has lost a broker.
fn busy(topics: usize, each: usize, consumers: usize, brokers: usize) -> Run {
    let names: Vec<String> = (0..topics).map(topic).collect();
    let declare = |name| json!({ "name": name, "partitions": each, "replication_factor": brokers.min(3) });
    let write = |name| json!({ "name": name, "topic": name, "rate": 30, "keys": 200 });
    let scenario = json!({
        "version": 1,
        "cluster": { "brokers": brokers },
        "topics": names.iter().map(declare).collect::<Value>(),
        "producers": names.iter().take(3).map(write).collect::<Value>(),
        "groups": [{ "name": "billing", "topics": names, "consumers": consumers }],
        "timeline": [{ "at": "9s", "add_consumer": { "group": "billing" } }, { "at": "14s", "stop_broker": { "id": brokers } }],
    });
    let mut run = Run::new(Scenario::parse(&scenario.to_string()).unwrap());
    run.seek(18 * SECOND);
    run
}

/// Of Offsets, Assignment, Protocol and Brokers.
fn images(run: &Run, words: &Catalogue, is_dark: bool) -> [Image; 4] {
    let group = run.first_group().unwrap();
    let rebalance = run.rebalance(group, run.rebalances(group).len() - 1).unwrap();
    let script = Script::whole(run.sequence(&run.stretch(group, 0, run.now()), Folding::Routine), 6);
    let sentence = &run.situation(Some(group)).message;
    let assignment = Shown::Assignment(Some((&rebalance, None, None)));
    [Shown::Offsets(Colouring::Owner), assignment, Shown::Protocol(Some(&script)), Shown::Brokers]
        .map(|scene| Poster { run, group: Some(group), sentence, scene, is_dark }.draw(words))
}

fn leave(run: &Run, name: &str) {
    let Ok(folder) = std::env::var("OFFSETLAB_POSTERS") else { return };
    let sources = [ENGLISH, offsetlab_scene::ENGLISH, include_str!("../../../../assets/locales/ru.toml")];
    let form = |n: u64| match (n % 10, n % 100) {
        (_, 11..=14) | (0 | 5.., _) => 2,
        (last, _) => usize::from(last != 1),
    };
    for (language, words) in [("en", words()), ("ru", Catalogue::new(&sources, Box::new(form)))] {
        for (scene, image) in images(run, &words, language == "ru").iter().enumerate() {
            std::fs::write(format!("{folder}/{name}-{scene}-{language}.svg"), &image.svg).unwrap();
        }
    }
}

/// How many squares a picture's map has.
fn squares(svg: &str) -> usize {
    let map = svg.split_once("<g class=\"squares\">").map_or("", |(_, rest)| rest.split("</g>").next().unwrap());
    let fills = map.split("<path").filter(|path| !path.contains("square-moved") && !path.contains("square-pip"));
    fills.map(|path| path.matches('z').count()).sum()
}

#[test]
fn every_topic_and_partition_has_its_place_whatever_their_number() {
    for (topics, each, consumers, brokers) in
        [(1, 3, 2, 3), (5, 5, 3, 4), (4, 25, 8, 6), (40, 2, 5, 3), (12, 100, 60, 12), (300, 4, 10, 3)]
    {
        let run = busy(topics, each, consumers, brokers);
        let total = topics * each;
        leave(&run, &format!("{topics}x{each}"));
        let [offsets, assignment, _, brokers] = images(&run, &words(), false).map(|image| image.svg);
        for name in (0..topics).map(topic) {
            assert!(offsets.contains(&format!(">{name}</text>")), "{name} of {topics}");
            let named = if total > 36 { name.clone() } else { format!("{name}-{}", each - 1) };
            assert!(brokers.contains(&format!(">{named}</text>")), "{name} of {topics}");
        }
        if total > 36 {
            assert_eq!([squares(&offsets), squares(&brokers)], [total; 2]);
            assert!(offsets.contains("the 6 that lag most") && brokers.contains("for 12 of them"));
        } else {
            assert_eq!(offsets.matches("<g class=\"tape\"").count(), total);
        }
        match total {
            ..=128 => assert!((0..topics).all(|number| assignment.contains(&format!("{}-0 →", topic(number))))),
            _ => assert_eq!(squares(&assignment), total),
        }
        let lanes = offsets.matches("<rect class=\"nobody\"").count();
        assert!(lanes == total || offsets.contains(&format!("who read {lanes} of the group's")), "{lanes} of {total}");
    }
}

#[test]
fn a_picture_is_of_its_own_scene() {
    let run = busy(1, 3, 2, 3);
    let marks = ["class=\"lag\"", "class=\"before\"", "JoinGroup", "Out of sync · log end"];
    for (scene, image) in images(&run, &words(), false).iter().enumerate() {
        assert_eq!(marks.map(|mark| image.svg.contains(mark)), [0, 1, 2, 3].map(|own| own == scene), "{scene}");
    }
    let sentence = &run.situation(None).message;
    let empty = Poster { run: &run, group: None, sentence, scene: Shown::Assignment(None), is_dark: false };
    assert!(empty.draw(&words()).svg.contains("assignor has not run yet"));
}

#[test]
fn a_png_fits_any_browsers_canvas() {
    assert_eq!(pixel_ratio(1200.0, 800.0), 2.0);
    for height in [3500.0, 9000.0, 20_000.0, 90_000.0] {
        let [across, down] = [1200.0, height].map(|side| (side * pixel_ratio(1200.0, height)) as u64);
        assert!(down <= 16_384 && across * down <= 1 << 24, "{across} by {down}");
        assert!(down >= 16_383 || (across + 1) * (down + 1) > 1 << 24, "{across} by {down}");
    }
}
