//! Answers the import page's requests, with every text already in the page's language. It keeps nothing between them.

use offsetlab_import::{Answers, Demonstration, Paste};
use offsetlab_sim::message::{self, Arg, Catalogue, Message};
use offsetlab_sim::msg;
use offsetlab_sim::time::{DAY, MINUTE, Micros, parse_duration};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    pub type Language;

    /// The model's catalogue and the importer's, or none for English.
    #[wasm_bindgen(method, getter)]
    fn translations(this: &Language) -> Vec<String>;

    #[wasm_bindgen(method, js_name = pluralForm)]
    fn plural_form(this: &Language, count: f64) -> usize;
}

/// `request` has the user's `answers` and one thing to `ask`: for an `overview`, to `run` the group, to `show` a
/// finding, or who clears the lag `within` some minutes. The reply has what was asked for, or a `refusal`.
#[wasm_bindgen]
pub fn answer(text: &str, request: &str, language: Language) -> String {
    let translations = language.translations();
    let sources: Vec<&str> = [message::ENGLISH, offsetlab_import::ENGLISH]
        .into_iter()
        .chain(translations.iter().map(String::as_str))
        .collect();
    let words = Catalogue::new(&sources, Box::new(move |count| language.plural_form(count as f64)));
    let labels =
        words.entries().iter().filter_map(|(key, [label, _])| Some((key.strip_prefix("intake.")?, label.as_str())));
    let mut reply = json!({ "labels": labels.collect::<Value>(), "example": include_str!("example.txt") });
    if !text.trim().is_empty()
        && let Err(refusal) = fill(&mut reply, text, &serde_json::from_str(request).unwrap_or_default(), &words)
    {
        // Where a doubt is why nothing was read, the refusal has said it.
        if let (Some(Arg::Nested(cause)), Some(Value::Array(doubts))) =
            (refusal.arg("cause"), reply.pointer_mut("/account/doubts"))
        {
            let cause = words.text(cause);
            doubts.retain(|doubt| doubt.as_str().is_none_or(|doubt| !doubt.ends_with(&cause)));
        }
        reply["refusal"] = words.text(&refusal).into();
    }
    reply.to_string()
}

fn fill(reply: &mut Value, text: &str, request: &Value, words: &Catalogue) -> Result<(), Message> {
    let paste = Paste::read(&[("", text)])?;
    reply["account"] = paste.account(words);
    let answers: Answers = serde_json::from_value(request["answers"].clone()).unwrap_or_default();
    let study = paste.study(&answers)?;
    let ask = &request["ask"];
    let staged = |shown: Demonstration| json!({ "scenario": shown.scenario.text(), "setting": shown.setting, "values": shown.values });
    if let Some(finding) = ask["show"].as_u64() {
        reply["run"] = staged(study.demonstrate(finding as usize, words)?);
    } else if let Some(minutes) = ask["within"].as_str() {
        let time = time_to_clear(minutes);
        let (verdict, shown) =
            study.clear_within(time.ok_or_else(|| msg!("intake.bad_minutes"))?, words, &|_, _| ())?;
        reply["title"] = words.text(&verdict).into();
        reply["detail"] = words.detail(&verdict).into();
        reply["run"] = staged(shown);
    } else if ask == "run" {
        reply["run"] = json!({ "scenario": study.scenario(words)?.text() });
    } else {
        reply["overview"] = study.overview(words);
    }
    Ok(())
}

/// The field asks for minutes, and takes any other unit that is given.
fn time_to_clear(typed: &str) -> Option<Micros> {
    let time = parse_duration(typed).or_else(|| parse_duration(&format!("{typed}m")));
    time.filter(|time| (MINUTE..=DAY).contains(time))
}

fn main() {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_to_clear_is_in_minutes_unless_it_has_a_unit() {
        for typed in [" 90 ", "90 min", "1h30m"] {
            assert_eq!(time_to_clear(typed), Some(90 * MINUTE), "{typed}");
        }
        assert_eq!(["", "5s", "2d", "soon"].map(time_to_clear), [None; 4]);
    }
}
