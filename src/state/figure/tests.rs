use crate::state::mock::{asset, figure, settle};
use crate::state::{Call, Effect, Host, Intent, Source, State};
use crate::words;
use offsetlab_sim::scenario::presentation::Part;
use offsetlab_sim::time::{Micros, SECOND};
use offsetlab_sim::{Run, Scenario};
use serde_json::json;

const FROM: Micros = 18 * SECOND;
const TO: Micros = 26 * SECOND;

fn host(loops: bool, controls: Option<&str>) -> Host {
    Host { loops, controls: controls.map(String::from), visible: true, width: 700.0, ..Host::default() }
}

fn open(state: &mut State, host: Host, text: &str) {
    settle(state, Intent::Configure(host));
    settle(state, Intent::Call(Call::Open(Ok(Source::Scenario(Scenario::parse(text).unwrap())))));
}

fn opened(host: Host, text: &str) -> State {
    let mut state = figure(Ok(Source::Scenario(Scenario::parse("version = 1").unwrap())));
    open(&mut state, host, text);
    state
}

fn join() -> String {
    asset("scenarios/three-assignors").unwrap()
}

/// A figure and the page's clock.
struct Viewer(State, f64);

impl Viewer {
    fn new() -> Self {
        Self(opened(host(true, None), &join()), 0.0)
    }

    /// Each frame's moment, and whether it told of a rebalance.
    fn watch(&mut self, seconds: usize) -> Vec<(Micros, bool)> {
        let frame = |_| {
            self.1 += 50.0;
            let effects = settle(&mut self.0, Intent::Frame(self.1));
            assert!(self.0.runs_on_show().iter().all(|run| run.now() == self.0.run.now()));
            (self.0.run.now(), effects.iter().any(|effect| matches!(effect, Effect::Emit("rebalance", _))))
        };
        (0..seconds * 20).map(frame).collect()
    }

    fn watch_until(&mut self, test: impl Fn(&State) -> bool) {
        let is_seen = (0..60).any(|_| {
            self.watch(1);
            test(&self.0)
        });
        assert!(is_seen);
    }

    fn call(&mut self, call: Call) {
        settle(&mut self.0, Intent::Call(call));
    }

    fn members(&self) -> Vec<u64> {
        self.0.runs_on_show().iter().map(|run| run.report().groups["billing"].member_count).collect()
    }
}

#[test]
fn what_is_only_a_picture() {
    let cases = [
        (false, None, "", false),
        (false, Some("none"), "", true),
        (true, None, "", true),
        (true, Some("simple"), "", false),
        (true, None, "controls = ['add']", false),
        (false, None, "assignors = ['range']", true),
        (false, Some("full"), "assignors = ['range']", false),
        (false, None, "controls = []", false),
        (false, Some("simple"), "controls = []\npanels = []", true),
    ];
    for (loops, controls, view, expected) in cases {
        let state = opened(host(loops, controls), &format!("version = 1\n[view]\n{view}"));
        assert_eq!(state.is_picture(), expected, "{loops} {controls:?} {view}");
        assert_eq!(state.has_panel(Part::Totals), !expected);
    }
    let lesson = opened(host(true, Some("none")), &asset("lessons/assignors").unwrap());
    assert_eq!((lesson.is_picture(), lesson.stretch()), (false, None));
}

#[test]
fn a_loop_rests_on_its_end_and_tells_of_a_rebalance_only_as_it_is_played() {
    let frames = Viewer::new().watch(50);
    assert!(frames.iter().all(|(moment, _)| (FROM..=TO).contains(moment)));
    let jumps: Vec<usize> = (1..frames.len()).filter(|&index| frames[index].0 < frames[index - 1].0).collect();
    assert!(jumps.len() >= 2, "{jumps:?}");
    for &jump in &jumps {
        assert_eq!((frames[jump - 40].0, frames[jump].0), (TO, FROM));
    }
    let told: Vec<_> = frames[jumps[0]..jumps[1]].iter().filter(|frame| frame.1).collect();
    assert!(matches!(told[..], [(moment, _)] if *moment > 20 * SECOND), "{told:?}");
}

#[test]
fn a_still_figure_opens_on_the_end_and_plays_from_the_start() {
    let mut viewer = Viewer::new();
    viewer.0.surroundings.prefers_stillness = true;
    settle(&mut viewer.0, Intent::SetPlaying(false));
    open(&mut viewer.0, host(true, None), &join());
    assert_eq!((viewer.0.run.now(), viewer.0.wants_frame()), (TO, false));
    settle(&mut viewer.0, Intent::SetPlaying(true));
    assert_eq!(viewer.watch(1)[0].0, FROM);
}

#[test]
fn an_action_in_a_later_round_joins_the_authors_and_ends_the_repeating() {
    let mut viewer = Viewer::new();
    viewer.watch_until(|state| state.run.now() == TO);
    viewer.watch_until(|state| state.run.now() < 20 * SECOND);
    viewer.call(Call::Act(json!({ "add_consumer": { "group": "billing", "name": "mine" } })));
    viewer.watch_until(|state| state.run.now() > TO);
    assert_eq!(viewer.members(), [4, 4, 4]);

    viewer.call(Call::Seek { ms: 25_000.0 });
    viewer.watch_until(|state| state.run.now() < 20 * SECOND);
    viewer.watch_until(|state| state.run.now() == TO);
    assert_eq!(viewer.members(), [4, 4, 4]);
}

#[test]
fn a_seek_beyond_the_end_plays_on() {
    let mut viewer = Viewer::new();
    viewer.call(Call::Seek { ms: 40_000.0 });
    assert_eq!(viewer.watch(5).last().unwrap().0, 45 * SECOND);
}

#[test]
fn without_a_stretch_the_whole_scenario_is_repeated() {
    let state = opened(host(true, None), &asset("scenarios/opening").unwrap());
    assert_eq!((state.stretch(), state.run.now()), (Some(12 * SECOND..70 * SECOND), 12 * SECOND));
}

#[test]
fn the_attribute_and_reset_both_go_to_the_start() {
    let mut state = opened(host(false, Some("simple")), &join().replace("start = \"18s\"", "start = \"40s\""));
    settle(&mut state, Intent::Configure(host(true, Some("simple"))));
    assert_eq!(state.run.now(), FROM);
    settle(&mut state, Intent::PauseAt(TO));
    settle(&mut state, Intent::Reset);
    assert_eq!(state.run.now(), FROM);
}

#[test]
fn the_room_for_a_newcomer_is_kept_from_the_start() {
    let mut viewer = Viewer::new();
    let height = |state: &State| state.framing().figure(&state.runs_on_show()).draw(&words::catalogue()).height;
    let first = height(&viewer.0);
    let reserved = viewer.0.reserved_height();
    viewer.call(Call::Seek { ms: 26_000.0 });
    assert!(first < reserved && reserved == height(&viewer.0));
}

#[test]
fn the_main_run_stays_the_scenario_as_written() {
    let mut viewer = Viewer::new();
    viewer.call(Call::Seek { ms: 26_000.0 });
    let moved = |run: &Run| run.report().groups["billing"].partitions_moved;
    assert_eq!(viewer.0.runs_on_show().into_iter().map(moved).collect::<Vec<_>>(), [3, 4, 2]);
    assert_eq!((moved(&viewer.0.run), viewer.0.run.scenario().text()), (3, &*join()));
}

#[test]
fn an_assignor_that_the_client_lacks_is_refused_in_words() {
    let state = opened(host(false, None), &join().replace("consumers = 2", "consumers = 2\nclient = \"librdkafka\""));
    let notice = words::text(state.screen.notice.as_ref().unwrap());
    assert!(notice.contains("side by side") && notice.contains("no eager sticky"), "{notice}");
    assert_eq!(state.runs_on_show().len(), 1);
}
