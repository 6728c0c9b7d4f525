//! A scenario's named alternatives. They are no part of its plan, and only a comparison applies them.

use super::compile::{Compiler, new_name, within_limit};
use super::fields::{Fields, Node, Parsed};
use super::{Field, Scenario, ScenarioError, format, limits, write};
use crate::msg;
use serde_json::Value;
use std::collections::BTreeMap;

const HEADER: &str = "[[variants]]";

impl Compiler {
    /// It may name topics and emit steps, so it comes once the plan's steps have been taken.
    pub(super) fn check_variants(&mut self, top: &Fields) -> Parsed<()> {
        let mut names = BTreeMap::new();
        for node in top.list("variants")? {
            let fields = node.fields_among(&[format::VARIANT, format::POLICY, format::CONSUMER])?;
            names.insert(new_name(&names, &fields.required(Field::Name)?)?.into(), ());
            within_limit(&node, names.len() as u64, limits::VARIANTS, "limit.variants")?;
            fields.read(Field::Consumers, |count| count.number(0..=limits::CONSUMERS))?;
            self.check_against_groups(&node, &fields)?;
        }
        Ok(())
    }

    /// Settings that suit one group will do, since the others need not be compared.
    fn check_against_groups(&mut self, node: &Node, fields: &Fields) -> Parsed<()> {
        let mut first_problem = None;
        for group in self.groups.all.indices() {
            let retyped = fields.read(Field::Type, |node| self.retyped(group, node))?;
            let warned = self.warnings.len();
            let config = retyped.unwrap_or_else(|| self.groups.all[group].config.clone());
            match self.override_consumer(fields, config).and_then(|_| self.read_policy(group, fields)) {
                Ok(()) => return Ok(()),
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
            self.warnings.truncate(warned);
        }
        Err(first_problem.unwrap_or_else(|| node.problem(msg!("error.variant_without_group"))))
    }
}

#[doc(hidden)]
impl Scenario {
    pub fn variants(&self) -> &[Value] {
        self.document()["variants"].as_array().map_or(&[], Vec::as_slice)
    }

    /// The scenario with these in place of its own. The rest keeps its comments and layout, where the text allows it.
    pub fn with_variants(&self, variants: &[Value]) -> Result<Self, ScenarioError> {
        let mut document = self.document().as_object().cloned().unwrap_or_default();
        document.shift_remove("variants");
        if !variants.is_empty() {
            document.insert("variants".into(), variants.into());
        }
        let sections: String = variants.iter().map(|variant| write::section(HEADER, variant)).collect();
        let (before, after) = around_variants(self.text());
        let text = format!("{}\n{sections}\n{after}", before.trim_end()).trim_end().to_owned() + "\n";
        let document = Value::from(document);
        let edited = Self::parse(&text).ok();
        let edited = edited.filter(|edited| *edited.document() == document);
        edited.map_or_else(|| Self::from_document(&document), Ok).map_err(ScenarioError::without_line)
    }
}

/// The text without its variants, parted where the timeline begins: actions have to stay at its end.
fn around_variants(text: &str) -> (String, String) {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    // A section begins with the comments above its header.
    let continues = |one: &&str, next: &&str| one.starts_with('#') || !next.starts_with(['[', '#']);
    let has_header = |section: &[&str], start: &str| section.iter().any(|line| line.starts_with(start));
    let is_kept = |section: &&[&str]| !has_header(section, HEADER) && !has_header(section, "[variants.");
    let sections: Vec<&[&str]> = lines.chunk_by(continues).filter(is_kept).collect();
    let timeline = sections.iter().position(|section| has_header(section, "[[timeline]]"));
    let (before, after) = sections.split_at(timeline.unwrap_or(sections.len()));
    (before.concat().concat(), after.concat().concat())
}
