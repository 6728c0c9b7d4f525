//! The catalogue that every visible word goes through.

use js_sys::{Array, Intl, Object, Reflect};
use offsetlab_sim::message::{Catalogue, ENGLISH, Message};
use offsetlab_sim::time::Micros;
use std::cell::{Cell, RefCell};

const PAGE_ENGLISH: &str = include_str!("../assets/locales/en.toml");
/// Each line is a language's code and its name for itself.
const LANGUAGES: &str = include_str!("../assets/locales/languages.txt");

thread_local! {
    static CATALOGUE: RefCell<Catalogue> = RefCell::new(catalogue("en", ""));
    static EDITION: Cell<u32> = const { Cell::new(0) };
}

/// A message in the current language: `t!(key, name = value, …)`.
#[macro_export]
macro_rules! t {
    ($key:expr) => { $crate::words::plain($key) };
    ($($message:tt)*) => { $crate::words::text(&offsetlab_sim::msg!($($message)*)) };
}

pub fn languages() -> impl Iterator<Item = (&'static str, &'static str)> {
    LANGUAGES.lines().filter_map(|line| line.split_once(' '))
}

/// The language to use for a tag such as `ru-RU`.
pub fn supported(tag: &str) -> &'static str {
    let code = tag.split(['-', '_']).next().unwrap_or_default();
    languages().map(|(known, _)| known).find(|known| known.eq_ignore_ascii_case(code)).unwrap_or("en")
}

pub fn switch_to(language: &str, translation: &str) {
    CATALOGUE.set(catalogue(language, translation));
    EDITION.set(EDITION.get() + 1);
}

/// Changes whenever the language does.
pub fn edition() -> u32 {
    EDITION.get()
}

/// For matching without regard to case. The browser has Unicode's tables, so they need not be downloaded.
pub fn folded(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { js_sys::JsString::from(text).to_lower_case().into() }
}

/// Plural forms are written in CLDR's order, leaving out those that the language lacks.
fn catalogue(language: &str, translation: &str) -> Catalogue {
    let rules = Intl::PluralRules::new(&Array::of1(&language.into()), &Object::new());
    let used = Array::from(&Reflect::get(&rules.resolved_options(), &"pluralCategories".into()).unwrap_or_default());
    let mut forms = vec!["zero", "one", "two", "few", "many", "other"];
    forms.retain(|form| used.includes(&(*form).into(), 0));
    let plural_form = move |count: u64| {
        let category = String::from(rules.select(count as f64));
        forms.iter().position(|form| *form == category).unwrap_or(0)
    };
    Catalogue::new(&[ENGLISH, PAGE_ENGLISH, translation], Box::new(plural_form))
}

pub fn plain(key: &'static str) -> String {
    text(&Message::new(key))
}

pub fn text(message: &Message) -> String {
    CATALOGUE.with_borrow(|catalogue| catalogue.text(message))
}

pub fn detail(message: &Message) -> String {
    CATALOGUE.with_borrow(|catalogue| catalogue.detail(message))
}

pub fn count(count: u64) -> String {
    CATALOGUE.with_borrow(|catalogue| catalogue.count(count))
}

pub fn duration(time: Micros) -> String {
    CATALOGUE.with_borrow(|catalogue| catalogue.duration(time))
}

/// The entry for a name from the scenario format or from Kafka, in a section that is keyed by such names.
pub fn about(section: &str, name: &str) -> Option<[String; 2]> {
    CATALOGUE.with_borrow(|catalogue| catalogue.entries().get(&format!("{section}.{name}")).cloned())
}

pub fn label(section: &str, name: &str) -> String {
    about(section, name).map_or_else(|| name.into(), |[label, _]| label)
}

pub fn glossary() -> Vec<[String; 2]> {
    let is_term = |key: &str| key.starts_with("glossary.");
    CATALOGUE.with_borrow(|words| {
        words.entries().iter().filter(|(key, _)| is_term(key)).map(|(_, term)| term.clone()).collect()
    })
}
