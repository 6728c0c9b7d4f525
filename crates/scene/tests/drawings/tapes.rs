//! The words on and around a tape.

use crate::*;
use offsetlab_scene::offsets::{self, Options, Row};
use offsetlab_scene::{Room, text};
use offsetlab_sim::view::Viewport;

fn rows(run: &Run, width: f64) -> Vec<Row> {
    let options = Options { room: Room { width, height: Some(340.0) }, ..Options::default() };
    let slots = move |partitions, end| options.slots(partitions, end);
    let viewport = Viewport { group: run.group_or_first(None), slots: Some(&slots), search: "", focus: None };
    offsets::lay_out(&run.frame(&viewport), options).rows
}

/// Each group of this class, how far from the left it is, and whether it slides.
fn groups<'a>(shapes: &'a [Shape], class: &str, left: f64, slides: bool) -> Vec<(&'a Shape, f64, bool)> {
    let within = |shape: &'a Shape| {
        let left = left + shape.place.map_or(0.0, |place| place.0.x);
        let has = |class| shape.attribute("class").is_some_and(|all| all.split(' ').any(|one| one == class));
        if has(class) {
            vec![(shape, left, slides)]
        } else {
            groups(&shape.children, class, left, slides || has("sliding"))
        }
    };
    shapes.iter().flat_map(within).collect()
}

#[test]
fn a_cursors_words_stay_in_their_row_and_do_not_slide() {
    let words = words();
    for (example, cursors) in [
        (include_str!("../../../../assets/scenarios/long-tail.toml"), 2),
        (include_str!("../../../../assets/scenarios/random-arrivals.toml"), 1),
    ] {
        let mut run = Run::new(Scenario::parse(example).unwrap());
        for (step, width) in (0..240).zip([340.0, 480.0, 600.0, 760.0].into_iter().cycle()) {
            run.seek(20 * SECOND + step * SECOND / 7);
            let shapes = Vec::from_iter(rows(&run, width).iter().flat_map(|row| row.draw(&words)));
            let captions = groups(&shapes, "cursor-words", 0.0, false);
            assert_eq!(captions.len(), cursors);
            for (caption, left, slides) in captions {
                assert!(!slides);
                for label in &caption.children {
                    let class = label.attribute("class").unwrap_or_default();
                    let size = [("huge", 20.0), ("large", 14.0)].into_iter().find(|size| class.contains(size.0));
                    let length = text::width(&label.text, size.map_or(11.0, |size| size.1) * text::BOLD);
                    let anchor = left + label.attribute("x").unwrap().parse::<f64>().unwrap();
                    let start = if class.contains("end") { anchor - length } else { anchor };
                    assert!(start >= 0.0 && start + length <= width, "{} at {start} of {width}", label.text);
                }
            }
        }
    }
}

#[test]
fn a_fold_gives_its_count_with_a_sign_that_no_offset_has() {
    let scenario = json!({ "version": 1, "topics": [{ "name": "t", "partitions": 1, "records": 500 }],
        "groups": [{ "name": "g", "topics": ["t"], "consumers": 0, "committed": { "t": [0] } }] });
    let shapes = rows(&Run::new(Scenario::parse(&scenario.to_string()).unwrap()), 480.0)[0].draw(&words());
    let labels = Vec::from_iter(groups(&shapes, "cell", 0.0, false).into_iter().map(|cell| &cell.0.children[2].text));
    let folds = Vec::from_iter(labels.iter().filter(|label| label.starts_with('+')));
    assert_eq!(folds, [&&format!("+{}", 500 - (labels.len() - 1))]);
}
