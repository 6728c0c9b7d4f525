//! Storage that is full, old, newer or left by a page that froze.

use super::*;
use crate::state::Storage;
use crate::state::mock::MARK;

fn link_to(text: &str) -> String {
    link::encode(&Scenario::parse(text).unwrap(), 9 * SECOND, Some("billing"))
}

fn holding(items: &[(&str, &str)]) -> Rc<Memory> {
    let storage = Rc::new(Memory::default());
    items.iter().for_each(|(key, value)| storage.set(key, value).unwrap());
    storage
}

#[test]
fn full_storage_is_reported_once_and_the_tab_still_has_its_runs() {
    let (storage, mut window) = browser();
    storage.is_full.set(true);
    window.session.is_full.set(true);
    window.wait(1);
    assert_eq!(window.state.tab.refusal, Warning::Unsaid, "there is nothing to lose yet");
    window.add_consumer();
    let text = window.text();
    assert_eq!(window.state.tab.refusal, Warning::OnShow);
    window.send(Intent::DismissRefusal);
    window.open_example("one-leaves");
    window.reopen(&text);
    assert_eq!((window.text(), window.state.tab.refusal), (text.clone(), Warning::Dismissed));

    window.open_example("zombie");
    storage.is_full.set(false);
    window.close();
    assert!(Window::open(&storage, "").list().contains(&text), "it is stored once there is room");
}

#[test]
fn a_reload_does_not_repeat_the_warning() {
    let (storage, mut window) = browser();
    storage.is_full.set(true);
    window.add_consumer();
    let text = window.text();
    window.send(Intent::DismissRefusal);
    window.reload();
    assert_eq!((window.text(), window.state.tab.refusal), (text, Warning::Dismissed));
}

#[test]
fn looking_at_many_runs_pushes_out_none_that_was_worked_on_or_imported() {
    let (storage, mut window) = browser();
    window.add_consumer();
    let text = window.text();
    window.import();
    window.traverse(-1);
    window.import();
    for number in 0..60 {
        window.send(Intent::FileOpened(Ok(format!("version = 1 # {number}"))));
    }
    let listed = Window::open(&storage, "").list();
    assert_eq!(listed[10..], [example(), text]);
}

#[test]
fn format_1_is_moved_whole_and_once() {
    let (_, mut earlier) = browser();
    earlier.add_consumer();
    let texts = [earlier.text(), "version = 1 # frozen".into(), "version = 1 # frozen before".into(), example()];
    let set_aside = [link_to(&texts[1]), link_to(&texts[2])].join("\n");
    let storage = holding(&[
        ("offset-lab.run", &link_to(&texts[0])),
        ("offset-lab.set-aside", &set_aside),
        ("offset-lab.rescued", &link_to(&texts[3])),
    ]);
    for _ in 0..2 {
        let mut window = Window::open(&storage, "");
        let state = &window.state;
        assert_eq!((state.run.now(), state.screen.group.as_deref()), (9 * SECOND, Some("billing")));
        assert!(state.offers_set_aside());
        assert_eq!(window.list(), texts);
    }
    let fresh = holding(&[("offset-lab.run", &link_to(&texts[0]))]);
    let mut visit = Window::open(&fresh, &example_link());
    visit.list();
    assert_eq!(visit.state.recent[1].document().title_in("en"), Some("Orders and billing"));
    assert!(storage.keys().iter().all(|key| key.starts_with("offset-lab.runs.")));
    let mut window = Window::open(&storage, "");
    window.send(Intent::Reset);
    assert_eq!(window.text(), opening_scenario().text());
}

#[test]
fn format_1_stays_where_it_is_while_there_is_no_room_for_it() {
    let storage = holding(&[("offset-lab.run", &link_to(&example()))]);
    storage.is_full.set(true);
    assert_eq!(Window::open(&storage, "").text(), example());
    assert_eq!(storage.keys(), ["offset-lab.run"]);
}

#[test]
fn what_cannot_be_read_is_kept() {
    let newer = r#"{"format":3}"#;
    let storage = holding(&[("offset-lab.run", "#run=1.1.damaged"), ("offset-lab.runs.1", newer)]);
    let mut window = Window::open(&storage, "");
    assert_eq!(window.state.screen.notice.as_ref().map(|notice| notice.key), Some("notice.stored_unreadable"));
    window.add_consumer();
    assert_eq!(storage.get("offset-lab.rescued").as_deref(), Some("#run=1.1.damaged"));
    assert_eq!(storage.get("offset-lab.runs.1").as_deref(), Some(newer));
}

#[test]
fn a_run_that_froze_is_not_opened_until_the_user_asks() {
    for address in ["".into(), example_link()] {
        let storage = Rc::default();
        let mut window = Window::open(&storage, &address);
        window.add_consumer();
        let frozen = window.text();
        window.load(Some(MARK.take()));
        window.reload();
        assert_eq!((window.text().as_str(), window.state.offers_set_aside()), (opening_scenario().text(), true));
        window.send(Intent::SetAside(SetAsideIntent::Open));
        assert_eq!((window.text(), window.state.offers_set_aside()), (frozen, false));

        window.load(Some(MARK.take()));
        window.send(Intent::SetAside(SetAsideIntent::Discard));
        assert_eq!(Window::open(&storage, "").list(), [opening_scenario().text()]);
    }
}

#[test]
fn so_is_a_link_that_froze_as_it_was_read_and_a_run_of_format_1() {
    let format_1 = holding(&[("offset-lab.run", &example_link())]);
    let windows = [
        Window::open_after(&Rc::default(), &example_link(), Some(example_link())),
        Window::open_after(&format_1, "", Some("own".into())),
    ];
    for mut window in windows {
        assert_eq!(window.text(), opening_scenario().text());
        window.send(Intent::SetAside(SetAsideIntent::Open));
        assert_eq!(window.text(), example());
    }
}
