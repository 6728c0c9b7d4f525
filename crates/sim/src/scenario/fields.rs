//! Typed reading of a document, where every complaint knows its path.
//!
//! Serde's derive cannot both flatten shared settings into a table and refuse unknown fields, and its messages
//! cannot be translated.

use super::error::Problem;
use super::{hints, limits};
use crate::message::Message;
use crate::time::{Micros, format_duration, parse_duration};
use crate::{msg, spelling};
use serde_json::{Map, Value};
use std::ops::RangeInclusive;
use std::rc::Rc;

pub(crate) type Parsed<T> = Result<T, Problem>;

/// A [`super::Field`], or the plain name of a field that no action has.
pub(crate) trait FieldName: Copy + Into<&'static str> {}

impl<T: Copy + Into<&'static str>> FieldName for T {}

struct Path {
    parent: Option<Rc<Path>>,
    step: String,
}

#[derive(Clone)]
pub(crate) struct Node<'a> {
    pub value: &'a Value,
    path: Option<Rc<Path>>,
}

impl<'a> Node<'a> {
    pub fn root(value: &'a Value) -> Self {
        Self { value, path: None }
    }

    fn child(&self, step: String, value: &'a Value) -> Self {
        Self { value, path: Some(Rc::new(Path { parent: self.path.clone(), step })) }
    }

    pub fn path(&self) -> Vec<String> {
        let steps = std::iter::successors(self.path.as_deref(), |path| path.parent.as_deref());
        let mut path: Vec<String> = steps.map(|path| path.step.clone()).collect();
        path.reverse();
        path
    }

    pub fn problem(&self, cause: Message) -> Problem {
        Problem { path: self.path(), cause }
    }

    /// Says what this field should have held.
    pub fn expected(&self, wanted: Message) -> Problem {
        let field = self.path().into_iter().rfind(|step| step.parse::<usize>().is_err()).unwrap_or_default();
        // Some of Kafka's keys begin with the name of a field, as `client.id` does.
        if self.value.is_object()
            && let Some(problem) = hints::misplaced(&field, self)
        {
            return problem;
        }
        let shown = self.value.to_string();
        let cut = shown.char_indices().nth(40).map_or(shown.clone(), |(end, _)| format!("{}…", &shown[..end]));
        self.problem(msg!("error.expected", field = field, wanted = wanted, found = cut))
    }

    pub fn text(&self) -> Parsed<&'a str> {
        self.value.as_str().ok_or_else(|| self.expected(msg!("error.want_text")))
    }

    pub fn name(&self) -> Parsed<&'a str> {
        let name = self.text()?.trim();
        let fits = (1..=limits::NAME_LENGTH).contains(&name.chars().count()) && !name.contains(char::is_control);
        if fits { Ok(name) } else { Err(self.expected(msg!("error.want_name", limit = limits::NAME_LENGTH))) }
    }

    pub fn flag(&self) -> Parsed<bool> {
        self.value.as_bool().ok_or_else(|| self.expected(msg!("error.want_flag")))
    }

    fn whole(&self) -> Option<i64> {
        self.value.as_i64().or(self.value.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as i64))
    }

    pub fn number(&self, range: RangeInclusive<u64>) -> Parsed<u64> {
        let number = self.whole().and_then(|n| u64::try_from(n).ok()).filter(|n| range.contains(n));
        number.ok_or_else(|| self.expected(msg!("error.want_whole", least = *range.start(), most = *range.end())))
    }

    pub fn signed(&self, range: RangeInclusive<i64>) -> Parsed<i64> {
        let wanted = || msg!("error.want_whole", least = range.start().to_string(), most = range.end().to_string());
        self.whole().filter(|n| range.contains(n)).ok_or_else(|| self.expected(wanted()))
    }

    /// A number that may have a fraction, in thousandths.
    pub fn thousandths(&self, most: u64) -> Parsed<u64> {
        let number = self.value.as_f64().filter(|&n| n == 0.0 || (0.001..=most as f64).contains(&n));
        number.map(|n| (n * 1000.0).round() as u64).ok_or_else(|| self.expected(msg!("error.want_number", most = most)))
    }

    pub fn duration(&self) -> Parsed<Micros> {
        self.duration_up_to(limits::DURATION)
    }

    pub fn duration_up_to(&self, most: Micros) -> Parsed<Micros> {
        self.duration_within(0..=most)
    }

    pub fn duration_within(&self, range: RangeInclusive<Micros>) -> Parsed<Micros> {
        let (least, most) = range.into_inner();
        match self.value.as_str().and_then(parse_duration) {
            Some(time) if time < least => Err(self.expected(msg!("error.want_longer", least = format_duration(least)))),
            Some(time) if time <= most => Ok(time),
            Some(_) => Err(self.expected(msg!("error.want_shorter", most = format_duration(most)))),
            None => Err(self.expected(msg!("error.want_duration"))),
        }
    }

    pub fn choice<T: Copy>(&self, choices: &[(&'static str, T)]) -> Parsed<T> {
        let names: Vec<&str> = choices.iter().map(|(name, _)| *name).collect();
        self.position_in(&names).map(|index| choices[index].1)
    }

    pub fn position_in(&self, names: &[&str]) -> Parsed<usize> {
        let text = self.text()?.trim();
        spelling::position(text, names).ok_or_else(|| {
            let complaint = self.expected(msg!("error.want_one_of", names = names.join(", "))).cause;
            self.problem(hints::suggest(&complaint, text, names).unwrap_or(complaint))
        })
    }

    /// A dash stands for null, which TOML lacks.
    pub fn is_blank(&self) -> bool {
        self.value.is_null() || self.value == "-"
    }

    pub fn unless_blank<T>(&self, read: impl FnOnce(&Self) -> Parsed<T>) -> Parsed<Option<T>> {
        (!self.is_blank()).then(|| read(self)).transpose()
    }

    pub fn items(&self) -> Parsed<Vec<Node<'a>>> {
        let items = self.value.as_array().ok_or_else(|| self.expected(msg!("error.want_list")))?;
        Ok(items.iter().enumerate().map(|(index, item)| self.child(index.to_string(), item)).collect())
    }

    pub fn each<T>(&self, read: impl FnMut(&Node<'a>) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.items()?.iter().map(read).collect()
    }

    fn table(&self) -> Parsed<&'a Map<String, Value>> {
        self.value.as_object().ok_or_else(|| self.expected(msg!("error.want_table")))
    }

    pub fn entries(&self) -> Parsed<Vec<(&'a str, Node<'a>)>> {
        Ok(self.table()?.iter().map(|(key, value)| (key.as_str(), self.child(key.clone(), value))).collect())
    }

    /// Entries with nested tables spelt as dotted keys, so `a.b = 1` and `"a.b" = 1` read alike.
    pub fn dotted_entries(&self) -> Parsed<Vec<(String, Node<'a>)>> {
        let mut flat = Vec::new();
        for (key, node) in self.entries()? {
            match node.value {
                Value::Object(_) => {
                    flat.extend(node.dotted_entries()?.into_iter().map(|(rest, leaf)| (format!("{key}.{rest}"), leaf)));
                }
                Value::Null => {}
                _ => flat.push((key.trim().to_owned(), node)),
            }
        }
        Ok(flat)
    }

    pub fn fields(&self) -> Parsed<Fields<'a>> {
        Ok(Fields { table: self.table()?, node: self.clone() })
    }

    /// The table's fields, once it is clear that none is misspelt.
    pub fn fields_among(&self, lists: &[&[impl FieldName]]) -> Parsed<Fields<'a>> {
        let fields = self.fields()?;
        let known: Vec<&str> = lists.iter().copied().flatten().map(|&name| name.into()).collect();
        match fields.table.iter().find(|(key, _)| !known.contains(&key.as_str())) {
            Some((key, value)) => {
                let node = self.child(key.clone(), value);
                Err(hints::misplaced(key, &node).unwrap_or_else(|| node.problem(hints::unknown_field(key, &known))))
            }
            None => Ok(fields),
        }
    }
}

pub(crate) struct Fields<'a> {
    pub node: Node<'a>,
    table: &'a Map<String, Value>,
}

impl<'a> Fields<'a> {
    pub fn get(&self, name: impl FieldName) -> Option<Node<'a>> {
        let name: &str = name.into();
        self.table.get(name).filter(|value| !value.is_null()).map(|value| self.node.child(name.into(), value))
    }

    pub fn required(&self, name: impl FieldName) -> Parsed<Node<'a>> {
        self.get(name).ok_or_else(|| self.node.problem(msg!("error.missing_field", name = name.into())))
    }

    pub fn read<T>(&self, name: impl FieldName, read: impl FnOnce(&Node<'a>) -> Parsed<T>) -> Parsed<Option<T>> {
        self.get(name).as_ref().map(read).transpose()
    }

    /// Overwrites `target` when the field is there.
    pub fn update<T>(
        &self,
        name: impl FieldName,
        target: &mut T,
        read: impl FnOnce(&Node<'a>) -> Parsed<T>,
    ) -> Parsed<()> {
        if let Some(value) = self.read(name, read)? {
            *target = value;
        }
        Ok(())
    }

    pub fn list(&self, name: impl FieldName) -> Parsed<Vec<Node<'a>>> {
        Ok(self.read(name, Node::items)?.unwrap_or_default())
    }
}
