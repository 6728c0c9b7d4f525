//! A browser for the reducer's tests: storage, and tabs with a history.

use super::*;
use offsetlab_sim::{link, msg};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

thread_local! {
    static DATE: Cell<u64> = const { Cell::new(0) };
    pub static MARK: RefCell<String> = const { RefCell::new(String::new()) };
}

#[derive(Default)]
pub struct Memory {
    pub items: RefCell<BTreeMap<String, String>>,
    pub is_full: Cell<bool>,
}

impl Storage for Memory {
    fn get(&self, key: &str) -> Option<String> {
        self.items.borrow().get(key).cloned()
    }

    fn set(&self, key: &str, value: &str) -> Result<(), Refused> {
        if self.is_full.get() {
            return Err(Refused);
        }
        self.items.borrow_mut().insert(key.into(), value.into());
        Ok(())
    }

    fn remove(&self, key: &str) {
        self.items.borrow_mut().remove(key);
    }

    fn keys(&self) -> Vec<String> {
        self.items.borrow().keys().cloned().collect()
    }
}

/// The page's clock stands still, so that one slice finishes any work.
pub fn surroundings(storage: &Rc<Memory>, session: &Rc<Memory>) -> Surroundings {
    Surroundings {
        base: String::new(),
        now: || 0.0,
        date: || DATE.replace(DATE.get() + 1),
        storage: storage.clone(),
        session: session.clone(),
        watch: |mark| MARK.set(mark.into()),
        prefers_stillness: false,
        has_workers: false,
    }
}

pub fn send(state: &mut State, intent: Intent) -> Vec<Effect> {
    let mut effects = state.reduce(intent);
    effects.extend(state.reduce(Intent::Slice));
    effects
}

/// The same, until no work is left.
pub fn settle(state: &mut State, intent: Intent) -> Vec<Effect> {
    let mut effects = state.reduce(intent);
    while state.wants_slice() {
        effects.extend(state.reduce(Intent::Slice));
    }
    effects
}

pub fn figure(source: Result<Source, Message>) -> State {
    let mut state = State::new(surroundings(&Rc::default(), &Rc::default()));
    send(&mut state, Intent::Configure(Host { visible: true, width: 1366.0, ..Host::default() }));
    send(&mut state, Intent::Call(Call::Open(source)));
    state
}

pub fn asset(path: &str) -> Option<String> {
    std::fs::read_to_string(format!("{}/assets/{path}.toml", env!("CARGO_MANIFEST_DIR"))).ok()
}

pub struct Window {
    pub state: State,
    storage: Rc<Memory>,
    pub session: Rc<Memory>,
    history: Vec<(String, Bookmark)>,
    index: usize,
}

impl Window {
    pub fn open(storage: &Rc<Memory>, address: &str) -> Self {
        Self::open_after(storage, address, None)
    }

    /// `abandoned` is the mark that a frozen page has left.
    pub fn open_after(storage: &Rc<Memory>, address: &str, abandoned: Option<String>) -> Self {
        let session = Rc::default();
        let state = State::new(surroundings(storage, &session));
        let history = vec![(address.into(), Bookmark::default())];
        let mut window = Self { state, storage: storage.clone(), session, history, index: 0 };
        window.load(abandoned);
        window
    }

    pub fn load(&mut self, abandoned: Option<String>) {
        self.state = State::new(surroundings(&self.storage, &self.session));
        self.send(Intent::Configure(Host { app: true, visible: true, width: 1366.0, ..Host::default() }));
        let (destination, bookmark) = self.addressed();
        self.send(Intent::Call(Call::OpenPage { destination, bookmark, abandoned }));
    }

    pub fn send(&mut self, intent: Intent) {
        for effect in settle(&mut self.state, intent) {
            if let Effect::Stamp { how, address, bookmark } = effect {
                let entry = (address.unwrap_or_else(|| self.address().into()), bookmark);
                match how {
                    Stamp::Push => self.push(entry),
                    Stamp::Replace => self.history[self.index] = entry,
                }
            }
        }
    }

    fn push(&mut self, entry: (String, Bookmark)) {
        self.index += 1;
        self.history.truncate(self.index);
        self.history.push(entry);
    }

    pub fn address(&self) -> &str {
        &self.history[self.index].0
    }

    fn addressed(&self) -> (Destination, Bookmark) {
        let (address, bookmark) = self.history[self.index].clone();
        let destination = match address.strip_prefix("#lesson=") {
            Some(id) => {
                let scenario = asset(&format!("lessons/{id}")).map(|text| Scenario::parse(&text).unwrap());
                Destination::Lesson { id: id.into(), scenario: scenario.ok_or(msg!("notice.no_lesson", name = id)) }
            }
            None if address.starts_with(link::PREFIX) => Destination::Link(address),
            None => Destination::Page(Page::at(&address)),
        };
        (destination, bookmark)
    }

    fn follow(&mut self) {
        self.send(Intent::Depart);
        let (destination, bookmark) = self.addressed();
        self.send(Intent::Arrive(destination, bookmark));
    }

    pub fn go(&mut self, address: &str) {
        self.push((address.into(), Bookmark::default()));
        self.follow();
    }

    /// Back is -1.
    pub fn traverse(&mut self, by: isize) {
        if let Some(index) = self.index.checked_add_signed(by).filter(|&index| index < self.history.len()) {
            self.index = index;
            self.follow();
        }
    }

    pub fn reload(&mut self) {
        self.send(Intent::Leave);
        self.load(None);
    }

    pub fn close(mut self) {
        self.send(Intent::Leave);
    }

    pub fn text(&self) -> String {
        self.state.run.scenario().text().into()
    }
}
