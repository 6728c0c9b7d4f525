//! Facts and answers to a scenario, a diagnosis and the runs that bear it out.

mod choice;
mod client;
mod demos;
mod document;
mod drain;
mod evidence;
mod finding;
mod findings;
mod flow;
mod logs;
mod questions;
mod readers;
mod setup;
mod traffic;
mod unbound;

pub use questions::Answers;

use crate::account::Pieces;
use crate::facts::Facts;
use choice::choose_group;
use demos::Demo;
use drain::Watcher;
use finding::Finding;
use logs::Log;
use offsetlab_sim::message::{Catalogue, Message};
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::Micros;
use offsetlab_sim::{Scenario, msg};
use questions::{Assumption, Basis, Questions};
use serde_json::{Value, json};
use setup::{Setup, UNNAMED_GROUP, topic_sizes};

/// The order to ask in: what changes the answers most comes first.
const QUESTIONS: [&str; 10] = [
    "group",
    "interval",
    "rate",
    "process_time",
    "members",
    "partitions",
    "assignor",
    "commit",
    "client",
    "resolution",
];

/// One group of a paste, with every gap filled.
pub struct Study<'a> {
    facts: &'a Facts,
    pieces: &'a Pieces,
    /// The group's name in the facts, where it may have none.
    key: String,
    setup: Setup,
    /// As a scenario writes it.
    resolution: Option<String>,
    assumptions: Vec<Assumption>,
    findings: Vec<Finding>,
}

/// A run that shows something, and the comparison that goes with it.
pub struct Demonstration {
    pub scenario: Scenario,
    pub setting: &'static str,
    pub values: Vec<String>,
}

/// A heavy group would run slower than real time if each of its records were written at its own moment.
fn choose_resolution(rate: f64, questions: &mut Questions) -> Option<String> {
    const EXACT: &str = "exact";
    let usual = match rate.round() {
        200_000.0.. => "1s",
        20_000.0.. => "200ms",
        _ => return None,
    };
    Some(questions.choice("resolution", (usual, Basis::Derived, "why.heavy"), &[EXACT, "200ms", "1s"]))
        .filter(|step| step != EXACT)
}

impl<'a> Study<'a> {
    pub(crate) fn new(facts: &'a Facts, pieces: &'a Pieces, answers: &Answers) -> Result<Self, Message> {
        let mut questions = Questions::new(answers);
        let key = choose_group(facts, &mut questions);
        let setup = Setup::new(facts, &topic_sizes(facts), &key, &mut questions)?;
        let resolution = choose_resolution(setup.rate(), &mut questions);
        let mut assumptions = questions.asked;
        assumptions.sort_by_key(|asked| QUESTIONS.iter().position(|name| *name == asked.name));
        let mut study =
            Self { facts, pieces, key, findings: findings::diagnose(&setup), setup, resolution, assumptions };
        let from_tables = std::mem::take(&mut study.findings);
        study.findings = match study.log() {
            Some(log) => log.findings(from_tables),
            None => from_tables,
        };
        Ok(study)
    }

    fn log(&self) -> Option<Log<'_>> {
        Log::new(self.facts.groups.get(&self.key)?, &self.setup)
    }

    /// It gives only sizes that the paste shows.
    fn summary(&self, has_lag: bool) -> Message {
        let setup = &self.setup;
        let group = self.facts.groups.get(&self.key);
        let members = setup.members.len();
        let topics = setup.read_topics().len();
        let partitions = setup.read().count();
        let size = msg!("study.size", group = &setup.name, members = members, topics = topics, partitions = partitions);
        match group.and_then(|group| group.history.as_ref().filter(|_| group.is_only_logged)) {
            _ if has_lag => msg!("study.with_lag", size = size, lag = setup.lag()),
            Some(_) if setup.name == UNNAMED_GROUP => msg!("study.nameless_log"),
            Some(history) if history.generations.is_empty() => msg!("study.log", group = &setup.name),
            Some(history) => msg!("study.generations", group = &setup.name, count = history.generations.len()),
            None if group.is_none() && self.facts.topics.is_empty() => msg!("study.settings", group = &setup.name),
            None => size,
        }
    }

    /// All that there is to say, as `{ summary, has_lag, is_checked, next, timeline, assumptions, caveats, findings }`.
    pub fn overview(&self, words: &Catalogue) -> Value {
        let setup = &self.setup;
        let assumption = |asked: &Assumption| {
            let label = words.entries().get(&format!("question.{}", asked.name)).map(|[label, _]| label);
            json!({
                "name": asked.name,
                "label": label,
                "value": asked.value,
                "choices": asked.choices,
                "is_guess": asked.basis == Basis::Guess,
                "basis": words.text(&msg!(asked.basis.key())),
                "reason": (asked.basis != Basis::Answer).then(|| words.text(&asked.reason)),
                "refusal": asked.refusal.as_ref().map(|refusal| words.text(refusal)),
            })
        };
        let finding = |finding: &Finding| {
            let mut said = finding.to_json(words);
            said["evidence"] = evidence::table(finding, setup, words);
            said
        };
        let has_lag = setup.read().any(|(_, _, partition)| partition.offsets.lag().is_some());
        let log = self.log();
        let next = match &log {
            Some(log) if !has_lag => log.next(&self.findings),
            _ => findings::next(setup, &self.findings),
        };
        json!({
            "summary": words.text(&self.summary(has_lag)),
            "has_lag": has_lag,
            "is_checked": findings::is_checked(setup),
            "next": next.map(|next| words.text(&next)),
            "timeline": log.map(|log| log.timeline(words, self.pieces)),
            "assumptions": self.assumptions.iter().map(assumption).collect::<Value>(),
            "caveats": setup.caveats.iter().map(|caveat| words.text(caveat)).collect::<Value>(),
            "findings": self.findings.iter().map(finding).collect::<Value>(),
        })
    }

    /// The group as it was pasted, with the paste's other groups beside it if a scenario can hold them all.
    pub fn scenario(&self, words: &Catalogue) -> Result<Scenario, Message> {
        let sizes = topic_sizes(self.facts);
        let no_answers = Answers::new();
        let partitions: u64 = sizes.values().map(|&size| u64::from(size)).sum();
        let groups = self.facts.groups.len() as u64;
        let fits = groups <= limits::GROUPS && groups * partitions <= limits::PAIRS;
        let others =
            self.facts.groups.iter().filter(|(key, group)| fits && **key != self.key && !group.partitions().is_empty());
        let others: Vec<Setup> = others
            .filter_map(|(key, _)| Setup::new(self.facts, &sizes, key, &mut Questions::new(&no_answers)).ok())
            .collect();
        let all: Vec<&Setup> = [&self.setup].into_iter().chain(&others).collect();
        self.finish(&self.document(&all, words), words)
            .or_else(|_| self.finish(&self.document(&all[..1], words), words))
    }

    /// The run behind a finding, counted from zero.
    pub fn demonstrate(&self, finding: usize, words: &Catalogue) -> Result<Demonstration, Message> {
        let count = self.findings.len();
        let demo = self.findings.get(finding).and_then(|finding| finding.demo.as_ref());
        self.stage(demo.ok_or_else(|| msg!("refusal.finding", count = count))?, words)
    }

    /// Says how many consumers clear the lag within `time`, by simulating.
    pub fn clear_within(
        &self,
        time: Micros,
        words: &Catalogue,
        watch: Watcher,
    ) -> Result<(Message, Demonstration), Message> {
        let mut document = self.document(&[&self.setup], words);
        // Old commits on other topics will never be worked off.
        if let Some(committed) = document["groups"][0].get_mut("committed").and_then(Value::as_object_mut) {
            committed.retain(|topic, _| self.setup.topics[topic].is_read);
        }
        let drain = drain::search(&self.finish(&document, words)?, &self.setup, &self.findings, time, watch)?;
        Ok((drain.message, self.stage(&drain.demo, words)?))
    }

    fn document(&self, setups: &[&Setup], words: &Catalogue) -> Value {
        let mut document = document::document(self.facts, setups, words.text(&msg!("study.title")));
        if let Some(step) = &self.resolution {
            document["resolution"] = step.as_str().into();
        }
        document
    }

    fn stage(&self, demo: &Demo, words: &Catalogue) -> Result<Demonstration, Message> {
        let mut document = self.document(&[&self.setup], words);
        demo.apply(&mut document, &self.setup, words.text(&demo.caption));
        Ok(Demonstration {
            scenario: self.finish(&document, words)?,
            setting: demo.setting,
            values: demo.values.clone(),
        })
    }

    /// The guesses go at the top, so that a saved scenario still owns up to them.
    fn finish(&self, document: &Value, words: &Catalogue) -> Result<Scenario, Message> {
        let guesses = self.assumptions.iter().filter(|asked| asked.basis == Basis::Guess);
        let comment = |asked: &Assumption| {
            format!("# {}\n", words.text(&msg!("study.guessed", name = asked.name, value = &asked.value)))
        };
        let comments: String = guesses.map(comment).collect();
        let scenario = Scenario::from_document(document).and_then(|plain| Scenario::parse(&(comments + plain.text())));
        scenario.map_err(|error| msg!("refusal.scenario", cause = error.cause().clone()))
    }
}
