//! The catalogue that every visible word goes through.

use offsetlab_scene::number;
use offsetlab_sim::message::{Catalogue, Message};
use offsetlab_sim::protocol::Offset;
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::Micros;
use std::cell::RefCell;
use std::rc::Rc;

const PAGE_ENGLISH: &str = include_str!("../assets/locales/en.toml");
/// Each line is a language's code and its name for itself.
const LANGUAGES: &str = include_str!("../assets/locales/languages.txt");

thread_local! {
    static CATALOGUE: RefCell<Rc<Catalogue>> = RefCell::new(over_english("", Box::new(|count| usize::from(count != 1))));
}

/// A message in the current language: `t!(key, name = value, …)`.
#[macro_export]
macro_rules! t {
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

fn over_english(translation: &str, plural_form: Box<dyn Fn(u64) -> usize>) -> Rc<Catalogue> {
    let sources = [offsetlab_sim::message::ENGLISH, offsetlab_scene::ENGLISH, PAGE_ENGLISH, translation];
    Rc::new(Catalogue::new(&sources, plural_form))
}

pub fn switch_to(translation: &str, plural_form: Box<dyn Fn(u64) -> usize>) {
    CATALOGUE.set(over_english(translation, plural_form));
}

pub fn catalogue() -> Rc<Catalogue> {
    CATALOGUE.with_borrow(Rc::clone)
}

pub fn text(message: &Message) -> String {
    catalogue().text(message)
}

pub fn detail(message: &Message) -> String {
    catalogue().detail(message)
}

pub fn count(count: u64) -> String {
    catalogue().count(count)
}

/// Records a second, to about three digits.
pub fn rate(rate: f64) -> String {
    match rate {
        100.0.. => count(rate.round() as u64),
        10.0.. => number((rate * 10.0).round() / 10.0).replace('.', &t!("format.decimal")),
        _ => number(rate).replace('.', &t!("format.decimal")),
    }
}

/// A dash for an offset that there is not.
pub fn offset(offset: Option<Offset>) -> String {
    offset.map_or("–".into(), |offset| count(offset.0))
}

pub fn duration(time: Micros) -> String {
    catalogue().duration(time)
}

/// The entry for a name from the scenario format or from Kafka, in a section that is keyed by such names.
pub fn about(section: &str, name: &str) -> Option<[String; 2]> {
    catalogue().entries().get(&format!("{section}.{name}")).cloned()
}

pub fn label(section: &str, name: &str) -> String {
    about(section, name).map_or_else(|| name.into(), |[label, _]| label)
}

pub fn glossary() -> Vec<[String; 2]> {
    let words = catalogue();
    words.entries().iter().filter(|(key, _)| key.starts_with("glossary.")).map(|(_, term)| term.clone()).collect()
}

pub fn scene_title(scene: Scene) -> String {
    t!(match scene {
        Scene::Offsets => "scene.offsets",
        Scene::Assignment => "scene.assignment",
        Scene::Protocol => "scene.protocol",
        Scene::Brokers => "panel.brokers",
    })
}
