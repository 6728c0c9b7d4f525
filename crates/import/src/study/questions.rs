//! What a paste cannot tell: each gap, what fills it, and on what grounds.

use offsetlab_sim::compare::rounded_for_show;
use offsetlab_sim::message::{Arg, Message};
use offsetlab_sim::time::{DAY, Micros, format_duration, parse_duration};
use offsetlab_sim::{msg, spelling};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The user's own values, by the name of the assumption that each replaces.
pub type Answers = BTreeMap<String, String>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Basis {
    Guess,
    /// Worked out from the paste.
    Derived,
    Answer,
}

impl Basis {
    pub fn key(self) -> &'static str {
        match self {
            Self::Guess => "basis.guess",
            Self::Derived => "basis.derived",
            Self::Answer => "basis.answer",
        }
    }
}

pub(super) struct Assumption {
    pub name: &'static str,
    pub value: String,
    pub choices: Vec<String>,
    pub basis: Basis,
    /// Where the value would come from without an answer.
    pub reason: Message,
    /// Why the answer was not taken.
    pub refusal: Option<Message>,
}

pub(super) struct Questions<'a> {
    answers: &'a Answers,
    pub asked: Vec<Assumption>,
}

/// A value, its basis and the key of the message that explains it.
pub(super) type Proposal<T> = (T, Basis, &'static str);

impl<'a> Questions<'a> {
    pub fn new(answers: &'a Answers) -> Self {
        Self { answers, asked: Vec::new() }
    }

    fn ask<T>(
        &mut self,
        name: &'static str,
        (usual, basis, reason): Proposal<T>,
        show: impl Fn(&T) -> String,
        read: impl Fn(&str) -> Result<T, Message>,
    ) -> T {
        let answer = self.answers.get(name).map(|text| text.trim()).filter(|text| !text.is_empty()).map(read);
        let (value, basis, refusal) = match answer {
            Some(Ok(value)) => (value, Basis::Answer, None),
            Some(Err(refusal)) => (usual, basis, Some(refusal)),
            None => (usual, basis, None),
        };
        self.asked.push(Assumption {
            name,
            value: show(&value),
            choices: Vec::new(),
            basis,
            reason: msg!(reason),
            refusal,
        });
        value
    }

    pub fn choice(&mut self, name: &'static str, (usual, basis, reason): Proposal<&str>, choices: &[&str]) -> String {
        let refusal =
            || msg!("refusal.choice", choices = Arg::List(choices.iter().map(|&choice| choice.into()).collect()));
        let read = |text: &str| spelling::position(text, choices).map(|at| choices[at].to_owned()).ok_or_else(refusal);
        let value = self.ask(name, (usual.to_owned(), basis, reason), String::clone, read);
        if let Some(asked) = self.asked.last_mut() {
            asked.choices = choices.iter().map(|&choice| choice.into()).collect();
        }
        value
    }

    pub fn count(&mut self, name: &'static str, usual: Proposal<usize>, range: RangeInclusive<usize>) -> usize {
        let refusal = || msg!("refusal.count", least = *range.start(), most = *range.end());
        self.ask(name, usual, usize::to_string, |text| {
            text.parse().ok().filter(|n| range.contains(n)).ok_or_else(refusal)
        })
    }

    pub fn rate(&mut self, name: &'static str, usual: Proposal<f64>, most: u64) -> f64 {
        let read = |text: &str| text.parse().ok().filter(|rate| (0.0..=most as f64).contains(rate));
        self.ask(
            name,
            usual,
            |&rate| rounded_for_show(rate),
            |text| read(text).ok_or_else(|| msg!("refusal.rate", most = most)),
        )
    }

    pub fn duration(&mut self, name: &'static str, usual: Proposal<Micros>) -> Micros {
        let read = |text: &str| parse_duration(text).filter(|time| (1..=30 * DAY).contains(time));
        self.ask(name, usual, |&time| written(time), |text| read(text).ok_or_else(|| msg!("refusal.duration")))
    }

    pub fn is_guess(&self, name: &str) -> bool {
        self.asked.iter().any(|asked| asked.name == name && asked.basis == Basis::Guess)
    }
}

/// To the thousandths that a scenario takes.
pub(super) fn rounded(rate: f64) -> f64 {
    (rate * 1000.0).round() / 1000.0
}

/// Exactly, and `12.5ms` rather than `12500us`.
pub(super) fn written(time: Micros) -> String {
    match time {
        1000.. if !time.is_multiple_of(1000) => format!("{}ms", time as f64 / 1000.0),
        _ => format_duration(time),
    }
}
