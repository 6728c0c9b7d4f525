//! A comparison's strips.

use offsetlab_scene::comparison::{Strips, legend};
use offsetlab_scene::{Point, Shape};
use offsetlab_sim::compare::{Sketch, Window};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::time::{MILLISECOND, Micros, SECOND};

const WINDOW: Window = Window { from: 20 * SECOND, until: 620 * SECOND };

/// One partition that goes unread for a millisecond, halfway through.
fn sketch(latency: Option<Micros>) -> Sketch {
    let handover = 320 * SECOND;
    Sketch {
        latency: [20, 30].map(|at| (at * SECOND, latency.map(|latency| [latency; 2]))).into(),
        lanes: vec![vec![(WINDOW.from, Some(0)), (handover, None), (handover + MILLISECOND, Some(1))]],
        ..Sketch::default()
    }
}

/// The numbers of the path with this class.
fn path(shapes: &[Shape], class: &str) -> Option<Vec<f64>> {
    let path = shapes.iter().flat_map(|group| &group.children).find(|shape| shape.attribute("class") == Some(class))?;
    Some(path.attribute("d")?.split(|c: char| c.is_alphabetic() || c == ' ').filter_map(|n| n.parse().ok()).collect())
}

fn drawn(sketches: &[&Sketch]) -> Vec<Vec<Shape>> {
    let strips = Strips::new(sketches, WINDOW, &[], Point::new(646.0, 104.0));
    sketches.iter().map(|sketch| strips.strip(sketch, &Catalogue::english())).collect()
}

#[test]
fn a_shared_partition_has_a_stripe_for_each_of_its_consumers() {
    let alone = sketch(Some(SECOND));
    let shared = Sketch { sharers: vec![vec![(0, vec![0, 1, 2])]], ..sketch(Some(SECOND)) };
    let strips = drawn(&[&alone, &shared]);
    let tops = [0, 1, 2].map(|hue| path(&strips[1], &format!("owned hue-{hue}")).unwrap()[1]);
    assert!(tops[1] - tops[0] == 3.0 && tops[2] - tops[1] == 3.0, "{tops:?}");
    assert_eq!(path(&strips[0], "latency-tail"), path(&strips[1], "latency-tail"));
    let explains = |sketch: &Sketch| legend(&[sketch], None).iter().any(|(key, _)| *key == "strips.shared");
    assert!(explains(&shared) && !explains(&alone));
}

#[test]
fn the_strips_share_a_scale_on_which_each_tenfold_is_one_step() {
    let sketches = [20, 200, 2000].map(|ms| sketch(Some(ms * MILLISECOND)));
    let heights: Vec<f64> =
        drawn(&sketches.each_ref()).iter().map(|strip| path(strip, "latency-tail").unwrap()[1]).collect();
    let steps = [heights[0] - heights[1], heights[1] - heights[2]];
    assert!(steps[0] > 10.0 && (steps[0] - steps[1]).abs() < 0.1 && heights[2] > 0.0, "{heights:?}");
}

#[test]
fn the_briefest_pause_is_seen_at_its_time() {
    let pause = path(&drawn(&[&sketch(None)])[0], "unowned").unwrap();
    assert_eq!([pause[0], pause[2]], [346.0, 347.0]);
}

#[test]
fn without_traffic_there_is_no_latency_in_the_picture_or_the_legend() {
    let idle = sketch(None);
    assert_eq!(path(&drawn(&[&idle])[0], "rule"), None);
    assert_eq!(Vec::from_iter(legend(&[&idle], None).iter().map(|entry| entry.0)), ["strips.owned", "strips.unowned"]);
}
