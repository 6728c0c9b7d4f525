mod random;
mod storage;

use super::*;
use crate::state::documents::{Standing, Warning};
use crate::state::mock::{Memory, Window, asset};
use crate::state::{
    CompareIntent, Dialog, ImportIntent, Intent, LessonIntent, Page, Resource, Switch, import::Request,
    opening_scenario,
};
use offsetlab_sim::scenario::{Action, Address};
use offsetlab_sim::time::SECOND;
use offsetlab_sim::{Scenario, link};
use serde_json::{Value, json};
use std::rc::Rc;

const LESSON: &str = "#lesson=rebalance-steps";

fn browser() -> (Rc<Memory>, Window) {
    let storage = Rc::default();
    let window = Window::open(&storage, "");
    (storage, window)
}

fn example() -> String {
    asset("scenarios/one-leaves").unwrap()
}

fn example_link() -> String {
    link::encode(&Scenario::parse(&example()).unwrap(), 12 * SECOND, None)
}

impl Window {
    fn add_consumer(&mut self) {
        let group = self.state.run.group_name(self.state.group().unwrap()).into();
        self.send(Intent::Act(Action::AddConsumer.on(Address::Group { group })));
    }

    fn wait(&mut self, seconds: u64) {
        self.send(Intent::PauseAt(self.state.run.now() + seconds * SECOND));
    }

    fn report(&self) -> Value {
        self.state.run.report().to_json()
    }

    fn open_example(&mut self, name: &str) {
        self.send(Intent::Fetched(Resource::Example(name.into()), Ok(asset(&format!("scenarios/{name}")).unwrap())));
    }

    fn import(&mut self) {
        self.go("#import");
        self.send(Intent::Import(ImportIntent::Reply(Some("{}".into()))));
        self.send(Intent::Import(ImportIntent::Ask(Request::Run)));
        self.send(Intent::Import(ImportIntent::Reply(Some(json!({ "run": { "scenario": example() } }).to_string()))));
    }

    fn open_column(&mut self) {
        self.go("#compare");
        self.send(Intent::Compare(CompareIntent::Open(1)));
    }

    fn list(&mut self) -> Vec<String> {
        self.send(Intent::Open(Dialog::Recent));
        self.state.recent.iter().map(|run| run.document().history.text().unwrap().to_string()).collect()
    }

    fn reopen(&mut self, text: &str) {
        let row = self.list().iter().position(|listed| listed == text).expect("it is listed");
        self.send(Intent::Recent(RecentIntent::Open(row)));
    }

    fn compared(&self) -> Vec<(String, String)> {
        let comparison = self.state.comparing.current().unwrap();
        let text = |column| comparison.first_run(column).unwrap().text().into();
        comparison.columns.iter().map(|column| (column.variant.name.clone(), text(column))).collect()
    }
}

#[test]
fn an_idle_tab_does_not_save_over_one_that_was_used() {
    for has_earlier_run in [false, true] {
        let (storage, mut first) = browser();
        if has_earlier_run {
            first.add_consumer();
        }
        let mut idle = Window::open(&storage, "");
        first.wait(3);
        first.add_consumer();
        let text = first.text();
        let report = first.report();
        first.close();
        idle.send(Intent::SkipTo(60 * SECOND));
        idle.close();
        let next = Window::open(&storage, "");
        assert_eq!((next.text(), next.report()), (text, report));
    }
}

#[test]
fn two_tabs_that_take_one_run_two_ways_keep_both() {
    let (storage, mut first) = browser();
    first.add_consumer();
    let mut second = Window::open(&storage, "");
    first.add_consumer();
    second.wait(5);
    second.add_consumer();
    let texts = [second.text(), first.text()];
    first.reload();
    second.reload();
    assert_eq!([second.text(), first.text()], texts);
    assert_eq!(Window::open(&storage, "").list(), texts);
}

#[test]
fn reset_gives_a_clean_run_after_a_reload_and_after_an_undo() {
    let (_, mut window) = browser();
    window.add_consumer();
    let acted = window.text();
    window.reload();
    for _ in 0..2 {
        window.send(Intent::Reset);
        assert_eq!(window.text(), opening_scenario().text());
        window.send(Intent::Undo);
        assert_eq!(window.text(), acted);
    }
}

#[test]
fn reset_after_a_lesson_drops_the_lesson_s_actions() {
    let (_, mut window) = browser();
    window.go(LESSON);
    let last = window.state.lesson.as_ref().unwrap().steps().len() - 1;
    window.send(Intent::Lesson(LessonIntent::GoTo(last)));
    window.send(Intent::Lesson(LessonIntent::Leave));
    assert!(window.text().contains("add_consumer"));
    window.reload();
    window.send(Intent::Reset);
    assert!(!window.text().contains("add_consumer"));
}

#[test]
fn undo_redo_the_future_and_the_pause_survive_a_reload() {
    let (_, mut window) = browser();
    for _ in 0..3 {
        window.wait(10);
        window.add_consumer();
    }
    let all = window.text();
    window.send(Intent::Undo);
    let frontier = window.state.run.frontier();
    let past = window.state.run.now() - 15 * SECOND;
    window.send(Intent::PauseAt(past));
    window.reload();
    let run = &window.state.run;
    assert_eq!((run.now(), run.frontier(), run.changes(), window.state.player.playing), (past, frontier, 2, false));
    window.send(Intent::Redo);
    assert_eq!(window.text(), all);

    window.send(Intent::PauseAt(past));
    window.reload();
    window.add_consumer();
    assert_eq!(window.text().matches("add_consumer").count(), 2, "the fork drops the two later actions");
}

#[test]
fn whatever_starts_another_run_leaves_the_earlier_one_to_go_back_to() {
    let ways: [fn(&mut Window); 5] = [
        Window::import,
        Window::open_column,
        |window| window.open_example("one-leaves"),
        |window| window.send(Intent::FileOpened(Ok(example()))),
        |window| window.go(&example_link()),
    ];
    for way in ways {
        let (_, mut window) = browser();
        window.add_consumer();
        window.wait(7);
        let text = window.text();
        let report = window.report();
        way(&mut window);
        let other = window.text();
        window.reload();
        assert!(window.text() == other && other != text);
        window.reopen(&text);
        assert_eq!((window.report(), window.state.run.can_undo()), (report, true));
        window.traverse(-1);
        assert_eq!(window.text(), other);
    }
}

#[test]
fn a_comparison_of_a_link_is_the_same_after_a_reload_and_after_back() {
    let (_, mut window) = browser();
    window.add_consumer();
    window.go(&example_link());
    window.go("#compare");
    window.send(Intent::Compare(CompareIntent::Vary("session.timeout.ms".into())));
    window.send(Intent::Compare(CompareIntent::Values("7000, 20000".into())));
    let compared = window.compared();
    assert_eq!(compared.len(), 2);
    window.reload();
    assert_eq!((window.text(), window.compared()), (example(), compared.clone()));
    window.send(Intent::Compare(CompareIntent::Open(0)));
    assert_eq!(window.text(), compared[0].1);
    window.traverse(-1);
    assert_eq!((window.state.screen.page, window.compared()), (Page::Compare, compared));
}

#[test]
fn a_draft_stays_with_its_run_until_it_is_run_or_discarded() {
    let (_, mut window) = browser();
    window.send(Intent::EditDraft("version = 1 # half".into()));
    window.send(Intent::Close);
    window.send(Intent::FileOpened(Ok("password=secret".into())));
    assert_eq!(window.state.editor_text(), "password=secret");
    window.send(Intent::Close);
    window.open_example("one-leaves");
    assert_eq!(window.state.editor_text(), example());
    window.traverse(-1);
    window.reload();
    assert_eq!(window.state.editor_text(), "version = 1 # half");

    window.send(Intent::RunDraft);
    assert_eq!((window.text().as_str(), window.state.editor.shown_draft()), ("version = 1 # half", None));
    window.send(Intent::Undo);
    window.send(Intent::EditDraft("x".into()));
    window.send(Intent::DiscardDraft);
    assert_eq!(window.state.editor_text(), opening_scenario().text());
}

#[test]
fn a_draft_knows_when_the_run_has_gone_on_without_it() {
    let (_, mut window) = browser();
    window.send(Intent::EditDraft(window.text() + "# note"));
    window.wait(5);
    assert!(!window.state.editor.shown_draft().unwrap().is_behind);
    window.add_consumer();
    window.reload();
    assert!(window.state.editor.shown_draft().unwrap().is_behind);
}

#[test]
fn settings_that_are_pasted_into_the_editor_are_not_stored() {
    let (storage, mut window) = browser();
    window.send(Intent::EditDraft("group.id=billing\nssl.key.password=hunter2".into()));
    window.send(Intent::RunDraft);
    assert!(window.state.offers_import());
    assert!(!format!("{:?}{:?}", storage.items, window.session.items).contains("hunter2"));
}

#[test]
fn a_lesson_keeps_its_step_and_gives_the_run_back() {
    let own_lesson =
        |window: &mut Window| window.send(Intent::FileOpened(Ok(asset("lessons/rebalance-steps").unwrap())));
    for way in [|window: &mut Window| window.go(LESSON), own_lesson] {
        let (_, mut window) = browser();
        window.add_consumer();
        let text = window.text();
        way(&mut window);
        window.send(Intent::Lesson(LessonIntent::GoTo(5)));
        let report = window.report();
        window.reload();
        assert_eq!((window.state.lesson.as_ref().unwrap().index, window.report()), (5, report));
        window.go("#playground");
        assert_eq!((window.text(), window.state.lesson.is_none()), (text, true));
        window.traverse(-1);
        assert_eq!(window.state.lesson.as_ref().unwrap().index, 5);
    }
}

#[test]
fn a_lesson_that_cannot_be_had_is_reported_on_the_page_that_asked_for_it() {
    let (storage, mut window) = browser();
    window.go("#lessons");
    window.go("#lesson=missing");
    for window in [window, Window::open(&storage, "#lesson=missing")] {
        let notice = window.state.screen.notice.as_ref().map(|notice| notice.key);
        assert_eq!(
            (window.state.screen.page, window.address(), notice),
            (Page::Lessons, "#lessons", Some("notice.no_lesson"))
        );
    }
}

#[test]
fn a_link_becomes_the_user_s_own_only_when_they_change_it() {
    let (storage, mut window) = browser();
    window.add_consumer();
    let own = window.text();
    let mut visit = Window::open(&storage, &example_link());
    assert!(visit.state.offers_return() && !Window::open(&Rc::default(), &example_link()).state.offers_return());
    assert_eq!(Window::open(&storage, "").text(), own);
    visit.add_consumer();
    assert_eq!(Window::open(&storage, "").text(), visit.text());
    assert_eq!(link::decode(visit.address()).unwrap().scenario.text(), visit.text());
    visit.reload();
    visit.send(Intent::ReturnToOwn);
    assert_eq!((visit.text(), visit.address()), (own, "#playground"));
}

#[test]
fn a_removed_run_can_be_put_back_while_the_list_is_open() {
    let (storage, mut window) = browser();
    window.add_consumer();
    window.open_example("one-leaves");
    let listed = window.list();
    window.send(Intent::Recent(RecentIntent::Remove(1)));
    assert_eq!(Window::open(&storage, "").list(), listed[..1]);
    window.send(Intent::Recent(RecentIntent::Restore(1)));
    assert_eq!(Window::open(&storage, "").list(), listed);
}

#[test]
fn going_back_to_a_removed_run_says_that_it_is_gone() {
    let (_, mut window) = browser();
    window.add_consumer();
    window.open_example("one-leaves");
    window.list();
    window.send(Intent::Recent(RecentIntent::Remove(1)));
    window.traverse(-1);
    assert_eq!(window.state.screen.notice.map(|notice| notice.key), Some("notice.run_gone"));
}

#[test]
fn names_stay_replaced_after_a_reload() {
    let (_, mut window) = browser();
    window.send(Intent::Switch(Switch::HideNames, true));
    window.reload();
    assert!(window.state.is_on(Switch::HideNames));
}
