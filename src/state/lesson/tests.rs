use super::*;
use crate::state::mock::{self, figure, send, settle};
use crate::state::{Host, Intent, Source};
use offsetlab_sim::scenario::Address;
use offsetlab_sim::scenario::presentation::Scene;

fn at_step(id: &str, number: usize) -> State {
    let scenario = Scenario::parse(&mock::asset(&format!("lessons/{id}")).unwrap()).unwrap();
    let mut state = figure(Ok(Source::Scenario(scenario)));
    settle(&mut state, Intent::Lesson(LessonIntent::GoTo(number - 1)));
    state
}

fn advice(state: &mut State, entry: Entry) -> Option<&'static str> {
    send(state, Intent::Act(entry));
    state.lesson.as_ref().unwrap().refusal.as_ref().map(|refusal| refusal.key)
}

#[test]
fn a_refusal_says_what_the_step_is_waiting_for() {
    let on_billing = |action: Action| action.on(Address::Group { group: "billing".into() });
    let mut state = at_step("scaling-a-group", 4);
    assert_eq!(advice(&mut state, on_billing(Action::AddConsumer)), Some("lesson.choose_first"));
    send(&mut state, Intent::Lesson(LessonIntent::Choose(0)));
    assert_eq!(advice(&mut state, on_billing(Action::Rebalance)), Some("lesson.use_outlined"));
    assert_eq!(advice(&mut state, on_billing(Action::AddConsumer)), None);
    assert_eq!(state.lesson.as_ref().unwrap().point(), Some("consumer:c4"));
    assert_eq!(advice(&mut state, on_billing(Action::AddConsumer)), Some("lesson.go_on"));
    assert_eq!(advice(&mut at_step("rebalance-steps", 2), on_billing(Action::Rebalance)), Some("lesson.use_button"));
}

#[test]
fn no_message_flies_on_into_another_step() {
    let mut state = at_step("rebalance-steps", 2);
    send(&mut state, Intent::Lesson(LessonIntent::DoIt));
    let is_in_flight = (1..=100).any(|frame| {
        send(&mut state, Intent::Frame(f64::from(frame) * 50.0));
        !state.player.post.trips.is_empty()
    });
    assert!(is_in_flight);
    send(&mut state, Intent::Lesson(LessonIntent::GoTo(0)));
    assert!(state.player.post.trips.is_empty());
}

#[test]
fn a_phone_shows_only_what_the_step_lists() {
    let parts =
        |state: &State| [Part::Scene, Part::Group, Part::Sentence, Part::Neighbours].map(|part| state.shows(part));
    let mut state = at_step("rebalance-steps", 2);
    assert_eq!((state.scene(), parts(&state)), (Scene::Protocol, [true, true, false, false]));
    send(&mut state, Intent::Configure(Host { width: 375.0, ..Host::default() }));
    assert_eq!(parts(&state), [true, false, false, false]);
}

#[test]
fn a_lesson_that_lists_nothing_has_the_whole_stage_and_what_it_points_at() {
    let text = r#"version = 1
        steps = [{ say = "One." }, { say = "Two.", point = "sentence" }]"#;
    let mut state = figure(Ok(Source::Scenario(Scenario::parse(text).unwrap())));
    assert!(
        state.shows(Part::Scene)
            && state.shows(Part::Group)
            && state.has_panel(Part::Totals)
            && !state.shows(Part::Sentence)
    );
    send(&mut state, Intent::Lesson(LessonIntent::Forward));
    assert!(state.shows(Part::Sentence));
}

#[test]
fn the_working_of_another_assignor_does_not_give_away_a_later_answer() {
    let shown = |step| {
        let state = at_step("assignors", step);
        state.working.shown.unwrap().workings.iter().map(|working| working.assignor.name()).collect::<Vec<_>>()
    };
    assert_eq!((shown(5), shown(7)), (vec!["roundrobin"], vec!["roundrobin", "sticky"]));
}
