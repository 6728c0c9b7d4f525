//! A stretch of JSON as dotted keys and their values. Comments are allowed, as they are in .NET's settings.

use super::clean::{Line, uncommented};
use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions, parse_to_ast};

const LONGEST_PATH: usize = 300;
/// A larger document is left to the readers of single lines, since its tree takes many times its size.
const MOST_BYTES: usize = 2 << 20;

pub(super) struct Leaf {
    /// The path of the object that holds it.
    pub parent: String,
    pub name: String,
    pub value: String,
    pub line: usize,
}

/// Whether a line opens a document, or an object that was copied out of one with its name.
pub(super) fn may_begin(text: &str) -> bool {
    let opens = |text: &str| {
        let inner = text.trim_start().strip_prefix('[').unwrap_or(text).trim_start();
        text.trim() == "[" || inner.starts_with('{')
    };
    let named = text.trim_start().strip_prefix('"').and_then(|rest| rest.split_once('"'));
    named.and_then(|(_, rest)| rest.trim_start().strip_prefix(':')).map_or_else(|| opens(text), opens)
}

/// The leaves of the JSON that starts here, and the number of its last line.
pub(super) fn parse(lines: &[Line]) -> Option<(Vec<Leaf>, usize)> {
    let is_member = lines[0].written().trim_start().starts_with('"');
    let mut text = String::from(if is_member { "{" } else { "" });
    let mut starts = Vec::new();
    let mut depth = 0;
    for line in lines {
        starts.push(text.len());
        if text.len() + line.written().len() > MOST_BYTES {
            return None;
        }
        // The scanner sees one line at a time, and a comment can have several.
        if uncommented(line.written()).is_some() {
            continue;
        }
        let mut scanner = Scanner::new(line.written(), &ScannerOptions::default());
        let mut end = line.written().len();
        while let Some(token) = scanner.scan().ok()? {
            match token {
                Token::OpenBrace | Token::OpenBracket => depth += 1,
                Token::CloseBrace | Token::CloseBracket if depth == 1 => {
                    depth = 0;
                    end = scanner.token_end();
                    break;
                }
                Token::CloseBrace | Token::CloseBracket => depth -= 1,
                _ => {}
            }
        }
        text.extend([&line.written()[..end], "\n"]);
        if depth <= 0 {
            break;
        }
    }
    text += if is_member { "}" } else { "" };
    // Those would be a program's dictionary.
    let options = ParseOptions {
        allow_single_quoted_strings: false,
        allow_loose_object_property_names: false,
        ..ParseOptions::default()
    };
    let root = parse_to_ast(&text, &CollectOptions::default(), &options).ok()?.value?;
    let line_at = |at: usize| lines[starts.partition_point(|&start| start <= at).saturating_sub(1)].number;
    let mut leaves = Vec::new();
    walk(&root, "", "", &mut |parent, name, value, at| {
        leaves.push(Leaf { parent: parent.into(), name: name.into(), value, line: line_at(at) });
    });
    Some((leaves, lines[starts.len() - 1].number))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::StringLit(text) => Some(text.value.to_string()),
        Value::NumberLit(number) => Some(number.value.into()),
        Value::BooleanLit(flag) => Some(flag.value.to_string()),
        Value::NullKeyword(_) => Some("null".into()),
        Value::Object(_) | Value::Array(_) => None,
    }
}

fn walk(value: &Value, parent: &str, name: &str, found: &mut dyn FnMut(&str, &str, String, usize)) {
    let path = super::yaml::child(parent, name);
    match value {
        _ if path.len() > LONGEST_PATH => {}
        Value::Object(object) => {
            let member = |names: [&str; 2]| names.iter().find_map(|name| object.get(name)).map(|found| &found.value);
            match (member(["name", "Name"]).and_then(scalar), member(["value", "Value"]).and_then(scalar)) {
                // An environment variable of Kubernetes or ECS, and a property in Spring's Actuator.
                (Some(variable), Some(text)) => found("", &variable, text, value.start()),
                (None, Some(text)) => found(parent, name, text, value.start()),
                _ => {
                    object.properties.iter().for_each(|member| walk(&member.value, &path, member.name.as_str(), found))
                }
            }
        }
        Value::Array(array) => match array.elements.iter().map(scalar).collect::<Option<Vec<_>>>() {
            // Docker's list of variables.
            Some(items) if name.eq_ignore_ascii_case("env") => {
                let variables = items.iter().filter_map(|item| item.split_once('='));
                variables.for_each(|(variable, text)| found("", variable, text.into(), value.start()));
            }
            Some(items) => found(parent, name, items.join(","), value.start()),
            None => (0..).zip(&array.elements).for_each(|(at, item)| walk(item, &path, &u32::to_string(&at), found)),
        },
        _ => found(parent, name, scalar(value).unwrap_or_default(), value.start()),
    }
}
