//! Random clicks, reloads, Back and two tabs.

use super::*;
use crate::state::documents::{Key, RunId};
use offsetlab_sim::time::Micros;
use rand_core::{RngCore, SeedableRng};
use rand_pcg::Pcg32;

/// A run as the user last saw it.
#[derive(Clone, Debug, PartialEq)]
struct Seen {
    text: String,
    draft: String,
    changes: usize,
    at: Micros,
    report: Value,
}

fn seen(window: &Window) -> Seen {
    let state = &window.state;
    let draft = state.editor_text().into();
    let changes = state.run.changes();
    Seen { text: window.text(), draft, changes, at: state.run.now(), report: window.report() }
}

fn is_made(window: &Window) -> bool {
    window.state.tab.document().is_some_and(|document| document.standing == Standing::Worked)
}

fn click(window: &mut Window, below: &mut impl FnMut(u64) -> u64) {
    let is_free = window.state.lesson.is_none() && window.state.screen.page == Page::Playground;
    match below(20) {
        0..4 if is_free => window.add_consumer(),
        4 if is_free => window.send(Intent::PauseAt(below(40) * SECOND)),
        5 if is_free => window.send(Intent::Undo),
        6 if is_free => window.send([Intent::Redo, Intent::Reset][below(2) as usize].clone()),
        7 if is_free => window.send(Intent::EditDraft(format!("{}\n# {}", example(), below(1000)))),
        8 if is_free => window.send(Intent::RunDraft),
        9 if is_free => window.open_example("one-leaves"),
        0..5 if window.state.lesson.is_some() => window.send(Intent::Lesson(LessonIntent::GoTo(below(6) as usize))),
        5..10 if window.state.lesson.is_some() => window.send(Intent::Lesson(LessonIntent::Leave)),
        10 => window.go(&example_link()),
        11 => window.go(LESSON),
        12 => window.go("#import"),
        13 | 14 => window.traverse(-1),
        15 => window.traverse(1),
        16 => {
            let rows = window.list().len() as u64;
            window.send(Intent::Recent(RecentIntent::Open(below(rows.max(1)) as usize)));
        }
        17 | 18 => {
            let before = (seen(window), window.state.screen.page);
            window.reload();
            assert_eq!((seen(window), window.state.screen.page), before, "after a reload");
        }
        _ => window.go("#playground"),
    }
}

fn can_be_reopened(storage: &Rc<Memory>, run: &Seen) -> bool {
    let open = || Window::open(&Rc::new(Memory { items: storage.items.clone(), ..Memory::default() }), "#lessons");
    open().list().iter().enumerate().filter(|(_, text)| **text == run.text).any(|(row, _)| {
        let mut window = open();
        window.list();
        window.send(Intent::Recent(RecentIntent::Open(row)));
        window.send(Intent::PauseAt(run.at));
        seen(&window) == *run
    })
}

#[test]
fn every_run_made_can_be_reopened_with_the_same_report() {
    let mut checked = 0;
    for seed in 0..12 {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut below = |end: u64| random.next_u64() % end;
        let storage = Rc::default();
        let mut windows = [Window::open(&storage, ""), Window::open(&storage, "")];
        // Runs that have left the screen, with their places on the shelf.
        let mut left: Vec<(Seen, Option<RunId>)> = Vec::new();
        for _ in 0..60 {
            let window = &mut windows[below(2) as usize];
            let before = seen(window);
            let key = window.state.tab.current;
            let was_made = is_made(window);
            let place_of = |window: &Window, key: Option<Key>| window.state.tab.get(key?)?.shelved;
            if below(12) == 0 {
                window.send(Intent::Leave);
                left.extend(was_made.then(|| (before, place_of(window, key))));
                *window = Window::open(&storage, "");
                continue;
            }
            click(window, &mut below);
            if window.state.tab.current != key {
                left.extend(was_made.then(|| (before, place_of(window, key))));
            } else if (window.text(), window.state.editor_text(), window.state.run.changes())
                != (before.text.clone(), &before.draft, before.changes)
            {
                // The user has taken this run up again and changed it, so it is no longer as they left it.
                left.retain(|(_, place)| *place != place_of(window, key));
            }
        }
        for mut window in windows {
            window.send(Intent::Leave);
            left.extend(is_made(&window).then(|| (seen(&window), None)));
        }
        for (run, _) in &left {
            assert!(can_be_reopened(&storage, run), "seed {seed} has lost {run:?}");
        }
        checked += left.len();
    }
    assert!(checked > 50, "only {checked} runs were made");
}
