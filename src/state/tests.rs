use super::mock::{Window, asset, figure, send, surroundings};
use super::*;
use offsetlab_sim::protocol::GroupId;
use offsetlab_sim::scenario::presentation::{LessonStep, Scene};
use offsetlab_sim::scenario::{Action, Address, Entry, Field};
use offsetlab_sim::time::SECOND;
use offsetlab_sim::view::Subject;

/// The app, paused on the opening scenario.
fn app() -> State {
    let mut state = Window::open(&Rc::default(), "").state;
    send(&mut state, Intent::SetPlaying(false));
    state
}

fn wait(state: &mut State, seconds: u64) {
    send(state, Intent::PauseAt(state.run.now() + seconds * SECOND));
}

fn billing() -> Address {
    Address::Group { group: "billing".into() }
}

fn submit(state: &mut State, entry: &Entry, answers: &[(Field, &str)]) -> Option<&'static str> {
    let place = Place::Form("do.send");
    let answers = answers.iter().map(|&(field, text)| (field.into(), text.into())).collect();
    send(state, Intent::Submit(place, entry.clone(), answers));
    state.screen.reply_at(&place).map(|reply| reply.key)
}

#[test]
fn a_figure_leaves_the_address_and_the_storage_alone() {
    let mut state = figure(Ok(Source::Scenario(opening_scenario())));
    let load = Intent::Call(Call::Load(mock::asset("lessons/rebalance-steps").unwrap()));
    let intents = [Intent::Act(Action::AddConsumer.on(billing())), Intent::SetPlaying(true), Intent::Reset, load];
    let effects: Vec<Effect> = intents.into_iter().flat_map(|intent| send(&mut state, intent)).collect();
    assert!(effects.iter().all(|effect| matches!(effect, Effect::Redraw | Effect::Emit(..))), "{effects:?}");
    assert!(state.surroundings.storage.keys().is_empty() && state.surroundings.session.keys().is_empty());
}

#[test]
fn a_figure_whose_scenario_failed_answers_for_no_other() {
    let reason = offsetlab_sim::msg!("notice.unreadable");
    let mut state = figure(Err(reason.clone()));
    for call in [Call::Seek { ms: 60_000.0 }, Call::Act(Action::AddConsumer.on(billing()).to_json())] {
        let mut effects = send(&mut state, Intent::Call(call));
        effects.retain(|effect| *effect != Effect::Redraw);
        assert_eq!(effects, [Effect::Reject(reason.clone())]);
    }
    send(&mut state, Intent::Call(Call::Load("version = 1".into())));
    assert_eq!((state.lack_of_run(), state.run.can_undo()), (None, false));
}

#[test]
fn a_lesson_in_a_figure_stands_still_while_it_is_paused() {
    let lesson = Scenario::parse(&mock::asset("lessons/rebalance-steps").unwrap()).unwrap();
    let plays = |step: &LessonStep| step.until.is_some() && step.action.is_none() && step.choices.is_empty();
    let step = lesson.presentation().steps.iter().position(plays).unwrap();
    let mut state = figure(Ok(Source::Scenario(lesson)));
    send(&mut state, Intent::SetPlaying(false));
    send(&mut state, Intent::Lesson(LessonIntent::GoTo(step)));
    assert!(!state.wants_frame());
    send(&mut state, Intent::SetPlaying(true));
    assert!(state.wants_frame());
}

#[test]
fn frames_that_ran_out_of_time_are_made_up_for_and_a_lasting_shortfall_is_said() {
    thread_local!(static CLOCK: std::cell::Cell<f64> = const { std::cell::Cell::new(0.0) });
    let quiet = Scenario::parse("version = 1").unwrap();
    for (slow_frames, lost_ms) in [(10, 0), (60, 2000)] {
        let mut state = figure(Ok(Source::Scenario(quiet.clone())));
        send(&mut state, Intent::SetPlaying(true));
        state.surroundings.now = || CLOCK.replace(CLOCK.get() + 100.0);
        (1..=slow_frames).for_each(|frame| _ = send(&mut state, Intent::Frame(f64::from(frame) * 50.0)));
        assert_eq!((state.run.now(), state.player.is_behind()), (0, lost_ms > 0));
        state.surroundings.now = || 0.0;
        (slow_frames + 1..=100).for_each(|frame| _ = send(&mut state, Intent::Frame(f64::from(frame) * 50.0)));
        assert_eq!(state.run.now() / 1000, 5000 - lost_ms);
    }
}

#[test]
fn the_first_picture_waits_for_a_short_seek_but_not_for_a_long_one() {
    thread_local!(static CLOCK: std::cell::Cell<f64> = const { std::cell::Cell::new(0.0) });
    for (start, is_drawn_on_the_way) in [("12s", false), ("5h", true)] {
        let text = asset("scenarios/opening").unwrap().replace("12s", start);
        let mut state = State::new(surroundings(&Rc::default(), &Rc::default()));
        state.surroundings.now = || CLOCK.replace(CLOCK.get() + 5.0);
        state.reduce(Intent::Call(Call::Open(Ok(Source::Scenario(Scenario::parse(&text).unwrap())))));
        assert!(!state.is_drawn);
        while !state.is_drawn {
            state.reduce(Intent::Slice);
        }
        assert_eq!(state.player.seeking.is_some(), is_drawn_on_the_way, "{start}");
    }
}

#[test]
fn copy_gives_the_run_as_it_is_now() {
    let mut state = app();
    send(&mut state, Intent::Open(Dialog::Share));
    send(&mut state, Intent::SetPlaying(true));
    let opened_at = state.run.now();
    for frame in 0..20 {
        send(&mut state, Intent::Frame(f64::from(frame) * 50.0));
    }
    assert!(state.run.now() > opened_at);
    let effects = send(&mut state, Intent::CopySnippet(Snippet::Link));
    assert!(effects.contains(&Effect::Copy(format!("index.html{}", state.link()))));
}

#[test]
fn what_kafka_or_the_format_refuses_is_said_beside_its_form() {
    let mut state = app();
    let reset = Action::ResetOffsets.on(billing());
    let earliest = [(Field::Topic, "orders"), (Field::Partition, ""), (Field::To, "earliest")];
    assert_eq!(submit(&mut state, &reset, &earliest), Some("event.reset_refused"));
    assert_eq!(submit(&mut state, &reset, &earliest), Some("event.reset_refused"), "and again at the same instant");
    assert!(submit(&mut state, &reset, &[(Field::Topic, "orders"), (Field::To, "soon")]).is_some());
    assert_eq!(submit(&mut state, &Action::Seek.on(billing()), &earliest), None);

    let shrink = Action::AddPartitions.with(Field::Topic, "orders");
    assert!(submit(&mut state, &shrink, &[(Field::Total, "2")]).is_some());
    assert_eq!(state.screen.notice, None);
}

#[test]
fn only_a_record_that_is_still_to_come_can_be_made_to_fail() {
    let mut state = app();
    let record = Action::Poison.with(Field::Topic, "orders").with(Field::Partition, 1);
    let fail = record.clone().with(Field::Fails, true);
    assert_eq!(submit(&mut state, &fail, &[(Field::Offset, "0")]), Some("inspect.passed"));
    let slow = record.with(Field::Offset, 0);
    assert_eq!(submit(&mut state, &slow, &[(Field::ProcessTime, "6m")]), Some("inspect.passed"));
    assert!(!state.run.can_undo());

    assert_eq!(submit(&mut state, &fail, &[(Field::Offset, "")]), None);
    wait(&mut state, 20);
    assert!(state.run.events().any(|event| event.message.key == "event.record_retried"));
}

#[test]
fn a_refused_setting_changes_nothing() {
    let mut state = app();
    let place = Place::Setting(Field::ProcessTime.into());
    let set = |value: &str| Intent::Set {
        subject: Subject::Group(GroupId::new(0)),
        setting: Field::ProcessTime.into(),
        value: value.into(),
        place,
    };
    send(&mut state, set("soon"));
    assert!(state.screen.reply_at(&place).is_some() && !state.run.can_undo());
    send(&mut state, set(" 2s "));
    assert_eq!(
        (state.screen.reply_at(&place), &state.run.settings(Subject::Group(GroupId::new(0)))["process_time"]),
        (None, &"2s".into())
    );
}

#[test]
fn a_working_is_made_only_while_it_is_watched_and_follows_the_run() {
    let mut state = app();
    let members = |state: &State| state.working.shown.as_ref().map(|shown| shown.members.len());
    assert_eq!(members(&state), None);
    send(&mut state, Intent::ShowScene(Scene::Assignment));
    send(&mut state, Intent::Act(Action::AddConsumer.on(billing())));
    wait(&mut state, 10);
    assert_eq!(members(&state), Some(3));
    send(&mut state, Intent::Working(WorkingIntent::Pick(0)));
    assert_eq!(members(&state), Some(2));
    send(&mut state, Intent::Working(WorkingIntent::Pick(1)));
    send(&mut state, Intent::Undo);
    assert_eq!(members(&state), Some(2));
    send(&mut state, Intent::ShowScene(Scene::Offsets));
    assert_eq!(members(&state), None);
}

#[test]
fn a_replay_takes_every_step_and_leaves_the_clock_and_then_the_page_at_rest() {
    let mut state = app();
    send(&mut state, Intent::Working(WorkingIntent::Explain));
    send(&mut state, Intent::Working(WorkingIntent::Replay));
    let began = state.run.now();
    let mut steps = vec![state.working.step];
    let mut time = 0.0;
    while state.wants_frame() {
        time += 16.0;
        send(&mut state, Intent::Frame(time));
        steps.push(state.working.step);
    }
    steps.dedup();
    assert_eq!(steps, (0..=state.working.steps()).map(Some).chain([None]).collect::<Vec<_>>());
    assert_eq!(state.run.now(), began);
}

#[test]
fn a_file_that_lacks_the_oldest_events_says_so() {
    let mut state = app();
    let says_so = |state: &mut State| {
        send(state, Intent::Export(Export::EventsCsv));
        state.screen.reply_at(&Place::Clipboard).is_some_and(|reply| reply.key == "notice.events_cut")
    };
    assert!(!says_so(&mut state));
    let poison = Action::Poison.with(Field::Topic, "orders").with(Field::Partition, 0).with(Field::Fails, true);
    let mut document = opening_scenario().document().clone();
    document["timeline"] = (0..10_001).map(|offset| poison.clone().with(Field::Offset, offset).at(SECOND)).collect();
    send(&mut state, Intent::Call(Call::Load(document.to_string())));
    assert!(says_so(&mut state));
}

#[test]
fn a_method_that_fails_is_rejected_and_keeps_the_run() {
    let mut state = app();
    for call in
        [Call::Load("version = 1\ntopix = 1".into()), Call::Seek { ms: f64::NAN }, Call::Act(serde_json::Value::Null)]
    {
        assert!(send(&mut state, Intent::Call(call)).iter().any(|effect| matches!(effect, Effect::Reject(_))));
        assert_eq!(state.run.scenario().text(), opening_scenario().text());
    }
}

fn script(state: &State) -> std::rc::Rc<offsetlab_scene::protocol::Script> {
    state.protocol.script.clone().expect("the scene is on show")
}

#[test]
fn choosing_a_message_goes_to_it_and_an_action_there_discards_the_later_ones() {
    let mut state = app();
    assert!(state.protocol.script.is_none());
    send(&mut state, Intent::ShowScene(Scene::Protocol));
    send(&mut state, Intent::Act(Action::AddConsumer.on(billing())));
    wait(&mut state, 20);
    let whole = script(&state);
    let line = &whole.lines[whole.lines.len() - 10];
    send(&mut state, Intent::Protocol(ProtocolIntent::Choose(line.key)));
    assert_eq!((state.run.now(), state.screen.dialog), (line.moment(), Some(Dialog::Message)));
    assert_eq!(script(&state), whole);

    send(&mut state, Intent::Act(Action::AddConsumer.on(billing())));
    assert_eq!(state.screen.dialog, None);
    assert!(script(&state).lines.iter().all(|line| line.key.at <= state.run.now()));
}

#[test]
fn messages_that_are_no_longer_kept_are_had_by_running_again() {
    let mut state = app();
    send(&mut state, Intent::ShowScene(Scene::Protocol));
    let start = state.run.now();
    let first = script(&state);
    wait(&mut state, 12 * 3600);
    assert!(state.run.trace_kept_from() > start);
    send(&mut state, Intent::PauseAt(start));
    assert!(state.protocol.is_replaying() && state.wants_slice());
    send(&mut state, Intent::Slice);
    let past = first.lines.len() - 1;
    assert!(past > 5 && !state.wants_slice());
    assert_eq!((&script(&state).lines[..past], state.run.now()), (&first.lines[..past], start));
}

#[test]
fn the_next_event_is_found_far_ahead_and_without_one_the_clock_stays() {
    let mut state = app();
    let before = (state.run.now(), state.run.frontier());
    mock::settle(&mut state, Intent::StepForward);
    assert_eq!((state.run.now(), state.run.frontier()), before);
    assert_eq!(state.screen.reply_at(&Place::Playback).map(|reply| reply.key), Some("play.no_event"));

    let later = "\n[[timeline]]\nat = '50s'\nadd_consumer = { group = 'billing' }";
    mock::settle(&mut state, Intent::Call(Call::Load(asset("scenarios/opening").unwrap() + later)));
    mock::settle(&mut state, Intent::StepForward);
    assert_eq!(state.run.now() / SECOND, 50);
    assert_eq!(state.screen.reply_at(&Place::Playback), None);
}

#[test]
fn an_examples_line_stays_in_the_playground() {
    let mut window = Window::open(&Rc::default(), "");
    let text = Ok(asset("scenarios/zombie").unwrap());
    window.send(Intent::Fetched(Resource::Example("zombie".into()), text));
    assert_eq!(window.state.notice().map(|notice| notice.key), Some("notice.example"));
    for page in ["#import", "#compare", "#lessons"] {
        window.go(page);
        assert_eq!(window.state.notice(), None, "{page}");
    }
}
