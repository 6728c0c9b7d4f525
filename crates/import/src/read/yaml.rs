//! A stretch of YAML as dotted keys and their values.

use super::clean::Line;
use super::{tables, topics};
use saphyr_parser::{Event, Parser, ScalarStyle};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const DEEPEST: usize = 64;
const LONGEST_PATH: usize = 1_000;
/// What aliases may add, in bytes. Without a bound, a few lines of them expand to gigabytes.
const MOST_ALIASED: usize = 1 << 20;

#[derive(Clone)]
pub(super) struct Leaf {
    pub path: String,
    pub value: String,
    /// An index into the lines.
    pub line: usize,
}

#[derive(Default)]
pub(super) struct Document {
    pub leaves: Vec<Leaf>,
    /// Lines that are a file of their own, as in a ConfigMap.
    pub embedded: Vec<Range<usize>>,
}

/// The index of the line at fault, and the message that says why.
pub(super) type Refusal = (usize, &'static str);

fn indent(text: &str) -> usize {
    text.len() - text.trim_start().len()
}

/// The value of a `key: value` line, without any comment.
fn value_of(text: &str) -> Option<&str> {
    let text = text.trim();
    let (key, value) = text.split_once(": ").or_else(|| Some((text.strip_suffix(':')?, "")))?;
    let is_key =
        !key.is_empty() && key.trim_end().chars().all(|c| c.is_ascii_alphanumeric() || "._-[]\"'/<%".contains(c));
    is_key.then(|| if value.trim_start().starts_with('#') { "" } else { value.trim() })
}

/// Whether a key that always has others under it has its next line at the same depth.
pub(super) fn is_flattened(lines: &[Line]) -> bool {
    let is_parent = ["spring:", "kafka:", "consumer:"].contains(&lines[0].text.trim());
    is_parent
        && lines
            .get(1)
            .is_some_and(|next| value_of(&next.text).is_some() && indent(&next.text) == indent(&lines[0].text))
}

/// How many lines the YAML that starts here has, if it does: a key with something nested under it, and its siblings.
pub(super) fn extent(lines: &[Line]) -> Option<usize> {
    let value = value_of(&lines[0].text)?;
    let margin = indent(&lines[0].text);
    let is_comment = |line: &Line| line.text.trim_start().starts_with('#');
    let is_item = |text: &str| text.trim_start().starts_with("- ");
    let next = &lines[1..].iter().take(200).find(|line| !is_comment(line)).map_or("", |line| &line.text);
    let opens = value.is_empty() || value.starts_with(['&', '|']);
    let nests = (indent(next) > margin && (value_of(next).is_some() || value.starts_with('|'))) || is_item(next);
    // After a quoted key it is JSON, or a program's dictionary.
    let is_flow =
        value.starts_with('{') && !value.starts_with("{{") && !lines[0].text.trim_start().starts_with(['"', '\'']);
    if !((opens && nests) || is_flow) {
        return None;
    }
    let belongs = |line: &&Line| {
        let text = line.text.as_str();
        let depth = indent(&line.text);
        let is_yaml = depth > margin || (depth == margin && (value_of(text).is_some() || is_item(text)));
        (is_yaml || is_comment(line))
            && text.trim() != "#---"
            && !topics::is_topic_line(text)
            && !tables::is_header(text)
    };
    Some(1 + lines[1..].iter().take_while(belongs).count())
}

/// Quotes a value that is not YAML until a build fills it in, or that was blanked out by hand.
fn parsable(text: &str) -> String {
    let is_template =
        |value: &str| value.starts_with(['@', '%', '`']) || value.starts_with("**") || value.starts_with("{{");
    match value_of(text).filter(|value| is_template(value)).and(text.split_once(": ")) {
        Some((key, _)) => format!("{key}: \"${{unknown}}\""),
        None if text.trim_start().starts_with("{{") || ["...", "…"].contains(&text.trim()) => String::new(),
        None => text.into(),
    }
}

struct Level {
    path: String,
    is_mapping: bool,
    /// The key that the next value belongs to.
    key: Option<String>,
    anchor: usize,
    first_leaf: usize,
}

pub(super) fn child(parent: &str, key: &str) -> String {
    if parent.is_empty() || key.is_empty() { format!("{parent}{key}") } else { format!("{parent}.{key}") }
}

pub(super) fn parse(lines: &[Line]) -> Result<Document, Refusal> {
    if let Some(line) =
        lines.iter().position(|line| line.text[..indent(&line.text)].contains('\t') && value_of(&line.text).is_some())
    {
        return Err((line, "doubt.yaml_tab"));
    }
    let text: String = lines.iter().map(|line| parsable(&line.text) + "\n").collect();
    let index = |line: usize| line.saturating_sub(1).min(lines.len() - 1);
    let mut document = Document::default();
    let mut levels = Vec::<Level>::new();
    let mut aliased = 0;
    // For each anchor, the length of its own path and the leaves under it.
    let mut anchors: BTreeMap<usize, (usize, Range<usize>)> = BTreeMap::new();
    for event in Parser::new_from_str(&text) {
        let (event, span) = event.map_err(|error| (index(error.marker().line()), "doubt.yaml"))?;
        let line = index(span.start.line());
        let leaves = &mut document.leaves;
        if matches!(event, Event::MappingEnd | Event::SequenceEnd) {
            anchors
                .extend(levels.pop().map(|level| (level.anchor, (level.path.len(), level.first_leaf..leaves.len()))));
            continue;
        }
        let Some(path) = place(levels.last_mut(), &event) else { continue };
        if levels.len() > DEEPEST || path.len() > LONGEST_PATH {
            return Err((line, "doubt.yaml_size"));
        }
        match event {
            Event::MappingStart(anchor, _) | Event::SequenceStart(anchor, _) => {
                let is_mapping = matches!(event, Event::MappingStart(..));
                levels.push(Level { path, is_mapping, key: None, anchor, first_leaf: leaves.len() });
            }
            Event::Scalar(value, ScalarStyle::Literal, ..) if value.trim().contains(['\n', '=']) => {
                let first = line + usize::from(value_of(&lines[line].text).is_some_and(|mark| mark.starts_with('|')));
                document.embedded.push(first..(first + value.trim_end().lines().count()).min(lines.len()));
            }
            Event::Scalar(value, _, anchor, _) => {
                anchors.insert(anchor, (path.len(), leaves.len()..leaves.len() + 1));
                leaves.push(Leaf { path, value: value.into_owned(), line });
            }
            Event::Alias(anchor) => {
                let (prefix, range) = anchors.get(&anchor).cloned().unwrap_or_default();
                // A key written beside `<<` wins over a merged one, wherever it stands.
                let siblings = &leaves[levels
                    .last()
                    .filter(|level| level.is_mapping && level.path == path)
                    .map_or(leaves.len(), |level| level.first_leaf)..];
                aliased += siblings.len()
                    + leaves[range.clone()]
                        .iter()
                        .map(|leaf| 1 + path.len() + leaf.path.len() + leaf.value.len())
                        .sum::<usize>();
                if aliased > MOST_ALIASED {
                    return Err((line, "doubt.yaml_size"));
                }
                let written: BTreeSet<&str> = siblings.iter().map(|leaf| leaf.path.as_str()).collect();
                let moved = |leaf: &Leaf| Leaf {
                    path: child(&path, leaf.path.get(prefix..).unwrap_or("").trim_start_matches('.')),
                    ..leaf.clone()
                };
                let copies: Vec<Leaf> =
                    leaves[range].iter().map(moved).filter(|leaf| !written.contains(leaf.path.as_str())).collect();
                leaves.extend(copies);
            }
            _ => {}
        }
    }
    Ok(document)
}

/// The path of the value that this event begins, or None if it is a key. A list's items share the list's path.
fn place(level: Option<&mut Level>, event: &Event) -> Option<String> {
    let Some(level) = level else { return Some(String::new()) };
    match (level.key.take(), event) {
        _ if !level.is_mapping => Some(level.path.clone()),
        (Some(key), _) => Some(child(&level.path, if key == "<<" { "" } else { &key })),
        (None, Event::Scalar(key, ..)) => {
            level.key = Some(key.to_string());
            None
        }
        // A key that is itself a structure names nothing that is read.
        (None, _) => {
            level.key = Some("?".into());
            Some("?".into())
        }
    }
}
