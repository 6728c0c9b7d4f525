//! The catalogues have what the code asks for and nothing else, in both languages.

use crate::files;
use offsetlab_import::ENGLISH;
use offsetlab_sim::message::Catalogue;
use std::collections::{BTreeMap, BTreeSet};

/// Each key, and the names of the values in its headline and its explanation.
fn placeholders(source: &str) -> BTreeMap<String, [BTreeSet<String>; 2]> {
    let names =
        |text: &String| text.split('{').skip(1).map(|rest| rest.split(['|', '}']).next().unwrap().into()).collect();
    let catalogue = Catalogue::new(&[source], Box::new(|_| 0));
    catalogue.entries().iter().map(|(key, parts)| (key.clone(), parts.each_ref().map(names))).collect()
}

/// Every file in a folder and in those below it.
fn text_in(folder: &str) -> String {
    let text = |file: std::path::PathBuf| match file.is_dir() {
        true => text_in(file.to_str().unwrap()),
        false => std::fs::read_to_string(file).unwrap(),
    };
    files(folder).into_iter().map(text).collect()
}

#[test]
fn the_code_and_the_catalogue_have_the_same_keys() {
    let code = text_in("src");
    let keys: BTreeSet<String> = placeholders(ENGLISH).into_keys().collect();
    let sections: BTreeSet<&str> = keys.iter().map(|key| key.split('.').next().unwrap()).collect();
    let is_key = |text: &&str| {
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        text.split_once('.').is_some_and(|(section, name)| sections.contains(section) && is_name(name))
    };
    let mut used: BTreeSet<String> = code.split('"').filter(is_key).map(String::from).collect();
    let questions = code.split_once("const QUESTIONS").unwrap().1.split_once("];").unwrap().0;
    used.extend(questions.split('"').skip(1).step_by(2).map(|name| format!("question.{name}")));
    // The page's labels are passed on as a whole, and its browser test looks for missing ones.
    let keys: BTreeSet<String> = keys.iter().filter(|key| !key.starts_with("intake.")).cloned().collect();
    assert_eq!(used.symmetric_difference(&keys).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn russian_has_every_message_with_the_same_values() {
    let russian = placeholders(&text_in("../../assets/locales/import"));
    let english = placeholders(ENGLISH);
    let differing: BTreeSet<&String> =
        english.keys().chain(russian.keys()).filter(|key| english.get(*key) != russian.get(*key)).collect();
    assert_eq!(differing, BTreeSet::new());
}
