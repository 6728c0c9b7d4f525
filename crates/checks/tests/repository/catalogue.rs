use crate::*;
use offsetlab_sim::config::{Arrivals, Client, CommitStyle, OnError, Scope};
use offsetlab_sim::message::{Catalogue, ENGLISH};
use offsetlab_sim::scenario::Action;
use offsetlab_sim::scenario::presentation::{Control, Part};
use std::collections::{BTreeMap, BTreeSet};

fn entries(sources: &[&str]) -> BTreeMap<String, [String; 2]> {
    Catalogue::new(sources, Box::new(|_| 0)).entries().clone()
}

fn english() -> BTreeMap<String, [String; 2]> {
    entries(&[ENGLISH, &read("crates/scene/messages.toml"), &read("assets/locales/en.toml")])
}

fn placeholders(template: &str) -> BTreeSet<&str> {
    template.split('{').skip(1).filter_map(|piece| piece.split_once('}')).map(|(inside, _)| inside).collect()
}

/// Every piece of the source between two quotes, which includes every string literal.
fn literals() -> BTreeSet<String> {
    let sources = ["src", "crates/scene/src", "crates/sim/src", "crates/cli/src"]
        .into_iter()
        .flat_map(|directory| files(directory, "rs"));
    sources.flat_map(|path| read(path).split('"').map(String::from).collect::<Vec<_>>()).collect()
}

/// Sections that are looked up by a name from the scenario format or from Kafka.
fn named_entries() -> BTreeSet<String> {
    let examples = read("assets/scenarios/index.txt");
    let keys = [Scope::Consumer, Scope::Share, Scope::Producer, Scope::Topic].into_iter().flat_map(Scope::keys);
    let panels = || Part::PANELS.iter().map(|part| part.name());
    let sections: [(&str, Vec<&str>); 11] = [
        ("arrivals", Arrivals::NAMES.map(|name| name.0).to_vec()),
        ("assignor", offsetlab_sim::compare::ASSIGNORS.to_vec()),
        ("type", offsetlab_sim::compare::usual_values("type").unwrap().to_vec()),
        ("commit", CommitStyle::NAMES.map(|name| name.0).to_vec()),
        ("on_error", OnError::NAMES.map(|name| name.0).to_vec()),
        ("client", Client::NAMES.map(|name| name.0).to_vec()),
        ("cut", offsetlab_sim::Cut::NAMES.map(|name| name.0).to_vec()),
        ("panel", panels().filter(|panel| !["producers", "totals", "log"].contains(panel)).collect()),
        ("part", panels().chain(Control::ALL.iter().map(|control| control.name())).collect()),
        ("example", examples.lines().collect()),
        ("setting", keys.map(|key| key.name).collect()),
    ];
    sections.iter().flat_map(|(section, names)| names.iter().map(move |name| format!("{section}.{name}"))).collect()
}

#[test]
fn no_message_is_unused() {
    let literals = literals();
    let named = named_entries();
    let fields: Vec<_> = Action::ALL.iter().flat_map(|action| action.fields().concat()).collect();
    let is_used = |key: &String| match key.split_once('.').unwrap() {
        ("glossary", _) => true,
        ("field", name) => literals.contains(name) || fields.iter().any(|field| field.name() == name),
        _ => literals.contains(key) || named.contains(key),
    };
    assert_eq!(english().into_keys().filter(|key| !is_used(key)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn no_message_is_missing() {
    let english = english();
    let sections: BTreeSet<&str> = english.keys().filter_map(|key| key.split('.').next()).collect();
    let scopes = [Scope::Consumer, Scope::Producer, Scope::Topic, Scope::Broker];
    let is_key = |text: &String| {
        text.split_once('.').is_some_and(|(section, name)| {
            let is_word =
                name.ends_with(char::is_alphabetic) && name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
            let is_kafkas = scopes.iter().any(|scope| scope.real_keys().any(|key| key == text));
            sections.contains(section) && is_word && !is_kafkas
        })
    };
    let wanted = literals().into_iter().filter(is_key).chain(named_entries());
    assert_eq!(wanted.filter(|key| !english.contains_key(key)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn every_translation_has_every_message_with_the_same_values() {
    let english = english();
    for language in languages().into_iter().filter(|language| language != "en") {
        let translated = entries(&[&read(format!("assets/locales/{language}.toml"))]);
        let [ours, theirs] = [&english, &translated].map(|entries| entries.keys().collect::<BTreeSet<_>>());
        assert_eq!(ours.symmetric_difference(&theirs).collect::<Vec<_>>(), [&""; 0], "{language}");
        for (key, parts) in &translated {
            let names = |parts: &[String; 2]| -> BTreeSet<String> {
                placeholders(&parts.concat()).iter().map(|inside| inside.split('|').next().unwrap().into()).collect()
            };
            assert_eq!(names(parts), names(&english[key]), "{language}: {key}");
            assert_eq!(parts[1].is_empty(), english[key][1].is_empty(), "{language}: {key}");
        }
    }
}

#[test]
fn what_the_page_calls_a_choice_can_be_typed_for_it() {
    let english = english();
    for section in ["assignor.", "commit.", "on_error.", "client.", "cut.", "panel."] {
        let (names, labels): (Vec<&str>, Vec<&str>) =
            english.iter().filter_map(|(key, [label, _])| Some((key.strip_prefix(section)?, label.as_str()))).unzip();
        for (place, label) in labels.into_iter().enumerate() {
            assert_eq!(offsetlab_sim::spelling::position(label, &names), Some(place), "{label}");
        }
    }
}
