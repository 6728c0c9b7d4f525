//! Share links: a scenario and a moment in a URL's fragment.
//!
//! `#run=FORMAT.MODEL.DATA`, where the data is zlib in unpadded URL-safe Base64. Inflated, its first line is the
//! moment in microseconds, its second the selected group, and the rest the scenario's text. A link to a comparison goes
//! on with `&compare=DATA`, which holds its question as JSON.

use crate::compare::Question;
use crate::packing::{Unpacking, pack, unpack};
use crate::time::Micros;
use crate::{Scenario, ScenarioError, limits, msg};

pub const PREFIX: &str = "#run=";
const COMPARISON: &str = "&compare=";
const QUESTION_BYTES: usize = 64 << 10;
const FORMAT: u32 = 1;
/// Raise this when a correction changes what an existing scenario does.
pub const MODEL_REVISION: u32 = 2;
/// Chromium's own limit on an address.
pub const MOST_CHARACTERS: usize = 2 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct Link {
    pub scenario: Scenario,
    pub at: Micros,
    pub group: Option<String>,
    pub comparison: Option<Question>,
    /// Made by another revision of the model, which may have run it differently.
    pub model_changed: bool,
}

/// What a link holds, with its scenario still unread.
pub struct Contents {
    pub text: String,
    pub at: Micros,
    pub group: Option<String>,
    pub comparison: Option<Question>,
    pub model: u32,
}

pub fn encode(scenario: &Scenario, at: Micros, group: Option<&str>) -> String {
    let payload = format!("{at}\n{}\n{}", group.unwrap_or_default(), scenario.text());
    format!("{PREFIX}{FORMAT}.{MODEL_REVISION}.{}", pack(&payload))
}

pub fn encode_comparison(scenario: &Scenario, group: &str, question: &Question) -> String {
    let run = encode(scenario, scenario.presentation().start, Some(group));
    format!("{run}{COMPARISON}{}", pack(&serde_json::json!(question).to_string()))
}

/// Takes a fragment or a whole address.
pub fn decode(link: &str) -> Result<Link, ScenarioError> {
    if link.len() > MOST_CHARACTERS {
        return Err(ScenarioError::new(None, msg!("error.link_too_large")));
    }
    let Contents { text, at, group, comparison, model } = contents(link)?;
    Ok(Link { scenario: Scenario::parse(&text)?, at, group, comparison, model_changed: model != MODEL_REVISION })
}

pub fn contents(link: &str) -> Result<Contents, ScenarioError> {
    let refuse = |key| ScenarioError::new(None, msg!(key));
    let damaged = || refuse("error.link_damaged");
    // Mail and chat wrap long lines and run a sentence's punctuation into the address.
    let body: String = link.split_once(PREFIX).ok_or_else(damaged)?.1.split_whitespace().collect();
    let body = body.trim_end_matches(['.', ',', ')', '>']);
    let (run, question) = body.split_once(COMPARISON).map_or((body, None), |(run, question)| (run, Some(question)));
    let mut parts = run.splitn(3, '.');
    let mut number = || parts.next().and_then(|part| part.parse::<u32>().ok()).ok_or_else(damaged);
    if number()? > FORMAT {
        return Err(refuse("error.link_newer"));
    }
    let model = number()?;
    let payload = unpack(parts.next().unwrap_or_default(), limits::FILE_BYTES + 2048).map_err(|error| match error {
        Unpacking::TooLarge => refuse("error.link_too_large"),
        Unpacking::Damaged => damaged(),
    })?;
    let [at, group, text] = payload.splitn(3, '\n').collect::<Vec<_>>()[..] else { return Err(damaged()) };
    let at = at.parse().ok().filter(|&at| at <= limits::DURATION).ok_or_else(damaged)?;
    let read = |question| serde_json::from_str(&unpack(question, QUESTION_BYTES).ok()?).ok();
    let comparison = question.map(|question| read(question).ok_or_else(damaged)).transpose()?;
    Ok(Contents { text: text.into(), at, group: (!group.is_empty()).then(|| group.into()), comparison, model })
}
