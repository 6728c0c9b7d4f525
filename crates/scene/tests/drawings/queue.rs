use crate::*;
use offsetlab_scene::Room;
use offsetlab_scene::offsets::{self, Options};
use offsetlab_sim::view::Viewport;

/// Which of six messages are gone, and what the drawing says, when two groups have committed these offsets.
fn queue(commits: [u64; 2], shown: &str) -> (Vec<bool>, String) {
    let group = |name, at| json!({ "name": name, "topics": ["t"], "consumers": 0, "committed": { "t": [at] } });
    let topics = [json!({ "name": "t", "partitions": 1, "records": 6 })];
    let scenario =
        json!({ "version": 1, "topics": topics, "groups": [group("a", commits[0]), group("b", commits[1])] });
    let mut run = Run::new(Scenario::parse(&scenario.to_string()).unwrap());
    run.seek(SECOND);
    let options = Options { room: Room { width: 600.0, height: None }, ..Options::default() };
    let slots = move |partitions, end| options.slots(partitions, end);
    let viewport = Viewport { group: run.group_or_first(Some(shown)), slots: Some(&slots), search: "", focus: None };
    let queue = offsets::lay_out(&run.frame(&viewport), options).rows[0].queue(&words());
    let is_gone = |cell: &Shape| cell.attribute("class").unwrap().contains("deleted");
    (having(&queue.shapes, "data-offset").into_iter().map(is_gone).collect(), queue.summary)
}

#[test]
fn a_queue_loses_what_any_one_group_has_acknowledged() {
    for (commits, gone) in [([0, 0], 0), ([4, 0], 4), ([1, 5], 5), ([6, 2], 6)] {
        for shown in ["a", "b"] {
            let expected =
                ((0..6).map(|offset| offset < gone).collect(), format!("The same in a queue: {} left", 6 - gone));
            assert_eq!(queue(commits, shown), expected);
        }
    }
}
