//! Settings in a program's statements and a command's arguments.

use super::values::{self, KEYS};

/// Known settings anywhere in a line: `put("group.id", "x")`, `GROUP_ID_CONFIG to "x"`, `-X group.id=x`. The value is
/// None where the program computes it.
pub(super) fn embedded(text: &str) -> Vec<(String, Option<String>)> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let (mut found, mut rest) = (Vec::new(), before_comment(text));
    while let Some(start) = rest.find(is_word) {
        let (before, from) = rest.split_at(start);
        let (word, after) = from.split_at(from.find(|c| !is_word(c)).unwrap_or(from.len()));
        rest = after_secret(word, after).unwrap_or(after);
        let word = word.strip_prefix("-D").unwrap_or(word).trim_start_matches('-');
        let constant =
            word.strip_suffix("_CONFIG").filter(|name| !name.contains("Producer") && !name.contains("Admin"));
        let key = match constant.and_then(|name| name.rsplit('.').next()) {
            Some(name) => name.to_ascii_lowercase().replace('_', "."),
            None => word.into(),
        };
        if !KEYS.contains(&key.as_str()) && !key.starts_with("spring.kafka.") && !values::is_librdkafka_key(&key) {
            continue;
        }
        let is_code = constant.is_some() || (before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']));
        if is_code {
            let after = after.trim_start_matches(['"', '\'', ']', ' ']);
            let value = [",", ":", "=>", "=", "->", "to "].iter().find_map(|mark| after.strip_prefix(mark));
            found.extend(value.map(|value| (key, literal(value.trim_start()))));
        } else if let Some(value) = after.strip_prefix('=') {
            let value = value.split([' ', '\t']).next().unwrap_or(value);
            found.push((key, Some(value.trim_matches(['"', '\'', ',', ';', ')', '}', '`']).into())));
        }
    }
    found
}

fn before_comment(code: &str) -> &str {
    let mut quote = None;
    for (at, c) in code.char_indices() {
        match c {
            '"' | '\'' if quote.is_none_or(|open| open == c) => quote = quote.xor(Some(c)),
            // A root prompt ends in `#` too, but with no space before it.
            ' ' | '\t' | ';' | ','
                if quote.is_none() && ["//", "#"].iter().any(|mark| code[at + 1..].starts_with(mark)) =>
            {
                return &code[..at];
            }
            _ => {}
        }
    }
    code
}

/// What follows a quoted password or user name, which may itself look like a setting.
fn after_secret<'a>(key: &str, after: &'a str) -> Option<&'a str> {
    let is_secret = |word: &&str| key.to_ascii_lowercase().contains(word);
    ["pass", "secret", "user", "token", "jaas", "credential"].into_iter().find(is_secret)?;
    let value = after.trim_start_matches(['"', '\'', ' ']).strip_prefix(['=', ':', ','])?.trim_start();
    let quote = value.chars().next().filter(|c| ['"', '\''].contains(c))?;
    Some(value[1..].split_once(quote).map_or("", |(_, rest)| rest))
}

fn literal(code: &str) -> Option<String> {
    let code = &code[..code.char_indices().nth(400).map_or(code.len(), |(at, _)| at)];
    if let Some(quote) = code.chars().next().filter(|c| ['"', '\''].contains(c)) {
        let (inner, after) = code[1..].split_once(quote)?;
        return (!after.trim_start().starts_with('+')).then(|| inner.into());
    }
    let statement = code.split(';').next()?;
    let classes: Vec<&str> =
        statement.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.ends_with("Assignor")).collect();
    if !classes.is_empty() {
        return Some(classes.join(","));
    }
    let value =
        statement.split("/*").next()?.split([',', ')', '}']).next()?.trim().trim_end_matches('L').replace('_', "");
    let is_flag = ["true", "false"].contains(&value.to_ascii_lowercase().as_str());
    (is_flag || value.parse::<u64>().is_ok()).then_some(value)
}
