//! Undo, redo and reset, in a run and in the same run once it has been saved.

use crate::{act, opening, wait};
use offsetlab_sim::time::SECOND;
use offsetlab_sim::{Run, Saved, Scenario};
use serde_json::json;

fn other() -> Scenario {
    Scenario::parse("version = 1\nseed = 7\ntitle = 'Заказы'\ntopics = [{ name = 'u', partitions = 1 }]").unwrap()
}

fn assert_is_its_scenario(run: &mut Run) {
    let mut fresh = Run::new(run.scenario().clone());
    fresh.seek(40 * SECOND);
    run.seek(40 * SECOND);
    assert_eq!(run.report(), fresh.report());
    assert!(run.events().eq(fresh.events()));
}

#[test]
fn a_saved_run_has_every_version_that_the_run_has() {
    let mut run = opening(json!({}), json!({}), 10);
    let original = run.scenario().text().to_owned();
    act(&mut run, "add_consumer", "x");
    wait(&mut run, 10);
    act(&mut run, "crash_consumer", "x");
    run.seek(15 * SECOND);
    act(&mut run, "stop_consumer", "x");
    run.reset();
    assert_eq!(run.scenario().text(), original);
    run.replace(other());
    run.undo();
    run.undo();

    let mut resumed = run.saved().resume(u64::MAX).unwrap();
    assert_eq!(resumed.saved(), run.saved());
    let steps: [fn(&mut Run) -> Option<u64>; 2] = [Run::redo, Run::undo];
    for (step, count) in steps.into_iter().zip([2, 5]) {
        for _ in 0..count {
            assert_eq!(step(&mut resumed).expect("there is a version"), step(&mut run).unwrap());
            assert_eq!(resumed.scenario().text(), run.scenario().text());
            assert_is_its_scenario(&mut resumed);
            assert_is_its_scenario(&mut run);
        }
        assert_eq!(step(&mut resumed), None);
    }
    assert_eq!(resumed.scenario().text(), original);
}

#[test]
fn a_reset_gives_the_latest_scenario_that_was_put_in() {
    let mut run = opening(json!({}), json!({}), 10);
    let first = run.scenario().text().to_owned();
    run.replace(other());
    run.act(&json!({ "add_partitions": { "topic": "u", "total": 2 } })).unwrap();
    run.reset();
    assert_eq!(run.scenario().text(), other().text());
    (0..3).for_each(|_| _ = run.undo());
    run.reset();
    assert_eq!(run.scenario().text(), first);
}

#[test]
fn a_reset_after_an_edit_keeps_the_edit_and_drops_the_actions() {
    let mut run = Run::new(other());
    for (before, after) in [("seed = 7", "seed = 8"), ("seed = 8", "seed = 9")] {
        run.act(&json!({ "add_topic": { "name": after.replace(" = ", ""), "partitions": 1 } })).unwrap();
        run.edit(Scenario::parse(&run.scenario().text().replace(before, after)).unwrap());
    }
    run.reset();
    assert_eq!(run.scenario().text().trim(), other().text().replace('7', "9"));
}

#[test]
fn a_long_history_is_saved_in_little_room_and_a_damaged_one_is_refused() {
    let mut run = opening(json!({}), json!({}), 10);
    for number in 0..200 {
        act(&mut run, "add_consumer", &format!("x{number}"));
    }
    let stored = serde_json::to_string(&run.saved()).unwrap();
    assert!(stored.len() < run.scenario().text().len(), "{}", stored.len());
    let cut: Saved = serde_json::from_str(&format!("{}\"", &stored[..stored.len() / 2])).unwrap();
    assert_eq!(cut.resume(1).err().unwrap().cause().key, "error.run_damaged");
}
