//! Settings in a program's statements and a command's arguments.

use super::values::{self};
use crate::facts::keys::GROUP;
use offsetlab_sim::config::{Client, Scope};

/// Known settings anywhere in a line: `put("group.id", "x")`, `GROUP_ID_CONFIG to "x"`, `-X group.id=x`. The value is
/// None where the program computes it. An argument keeps its `-D` or `--`.
pub(super) fn embedded(text: &str) -> Vec<(String, Option<String>)> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let mut found = Vec::new();
    let mut rest = before_comment(text);
    while let Some(start) = rest.find(is_word) {
        let (before, from) = rest.split_at(start);
        let (word, after) = from.split_at(from.find(|c| !is_word(c)).unwrap_or(from.len()));
        rest = after_secret(before, word, after).unwrap_or(after);
        let flag = ["-D", "--"].into_iter().find(|flag| word.starts_with(flag)).unwrap_or_default();
        let word = word.strip_prefix("-D").unwrap_or(word).trim_start_matches('-');
        let is_quoted = before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']);
        if let Some(field) = field(word, after, is_quoted) {
            found.push(field);
            continue;
        }
        let constant =
            word.strip_suffix("_CONFIG").filter(|name| !name.contains("Producer") && !name.contains("Admin"));
        let key = match constant.and_then(|name| name.rsplit('.').next()) {
            Some(name) => name.to_ascii_lowercase().replace('_', "."),
            // librdkafka takes a topic's settings under this prefix too.
            None => word.strip_prefix("topic.").filter(|name| values::key(name).is_some()).unwrap_or(word).into(),
        };
        if values::key(&key).is_none()
            && !["spring.kafka.", "spring.cloud.stream.", "mp.messaging."].iter().any(|start| key.starts_with(start))
            && values::clue_in(&key).is_none()
        {
            continue;
        }
        if constant.is_some() || is_quoted {
            let after = after.trim_start_matches(['"', '\'', ']', ' ']);
            let value = [",", ":", "=>", "=", "->", "to "].iter().find_map(|mark| after.strip_prefix(mark));
            found.extend(value.map(|value| (key, literal(value.trim_start()))));
        } else if let Some(value) = after.strip_prefix('=') {
            let tail = value.split_once(['"', '\'']).filter(|_| before.ends_with(['"', '\''])).unwrap_or_default().1;
            let is_computed = ["+", "% ", ".format"].iter().any(|mark| tail.trim_start().starts_with(mark));
            let value = value.split([' ', '\t']).next().unwrap_or(value);
            let value = value.trim_matches(['"', '\'', ',', ';', ')', '}', ']', '`']);
            found.push((format!("{flag}{key}"), (!is_computed).then(|| value.into())));
        }
    }
    found
}

/// Whether a name is a field of sarama's `Config` or a property of .NET's `ConsumerConfig`.
pub(super) fn is_field(name: &str) -> bool {
    values::sarama_field(name).is_some() || dotnet_property(name).is_some()
}

fn dotnet_property(word: &str) -> Option<&str> {
    let name = word.rsplit('.').next().filter(|name| name.starts_with(char::is_uppercase))?;
    (name == "BootstrapServers" || values::dotnet_key(name).is_some()).then_some(name)
}

/// An assignment to such a field, or the group that a call to sarama names.
fn field(word: &str, after: &str, is_quoted: bool) -> Option<(String, Option<String>)> {
    if let Some((_, call)) = word.split_once(".NewConsumerGroup") {
        let (("", &[_, group, _]) | ("FromClient", &[group, _])) = (call, &*expressions(after.strip_prefix('(')?))
        else {
            return None;
        };
        return Some((GROUP.into(), literal(group).filter(|_| group.starts_with('"'))));
    }
    let code = if is_quoted { after[1..].trim_start().strip_prefix(':') } else { after.trim_start().strip_prefix('=') };
    let code = code.filter(|code| !code.starts_with(['=', '>']) && is_field(word))?;
    let code = expressions(code).first().copied().unwrap_or_default();
    if let Some(field) = values::sarama_field(word) {
        let sarama = Scope::Consumer.of(Client::Sarama);
        let value = match sarama.own_key(field).map(|key| key.name) {
            Some("group.instance.id") => literal(code),
            Some(key) if !key.ends_with(".ms") && code.contains('*') => product(code).map(|bytes| bytes.to_string()),
            _ => {
                let plain = code.replace("time.Duration(", "(").replace(['(', ')', '_'], "");
                sarama.setting(field, &plain).map(|(_, value)| value)
            }
        };
        return Some((word.into(), value));
    }
    let name = dotnet_property(word)?;
    let member = code.rsplit_once('.').filter(|(kind, _)| kind.rsplit('.').next() == Some(name) && !kind.contains('?'));
    let number = || product(code).or_else(|| time_span(code)).map(|number| number.to_string());
    Some((name.into(), literal(code).or(member.map(|(_, member)| member.into())).or_else(number)))
}

fn product(code: &str) -> Option<u64> {
    code.split('*').try_fold(1u64, |all, factor| all.checked_mul(factor.trim().replace('_', "").parse().ok()?))
}

/// `(int)TimeSpan.FromMinutes(5).TotalMilliseconds`
fn time_span(code: &str) -> Option<u64> {
    let call = code.trim_start_matches("(int)").trim_start().strip_prefix("TimeSpan.From")?;
    let (unit, count) = call.strip_suffix(").TotalMilliseconds")?.split_once('(')?;
    let (_, each) =
        [("Seconds", 1_000), ("Minutes", 60_000), ("Hours", 3_600_000)].into_iter().find(|known| known.0 == unit)?;
    product(count)?.checked_mul(each)
}

/// The expressions between commas, up to the end of their statement or of the brackets that they are in.
pub(super) fn expressions(code: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut depth = 0;
    let mut in_string = false;
    for (at, c) in code.char_indices().take(1_000).chain([(code.len(), ';')]) {
        match c {
            '"' => in_string = !in_string,
            _ if in_string => {}
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth > 0 => depth -= 1,
            ',' | ';' | ')' | ']' | '}' if depth == 0 => {
                found.extend(Some(code[start..at].trim()).filter(|code| (1..1_000).contains(&code.len())));
                start = at + 1;
                if c != ',' {
                    break;
                }
            }
            _ => {}
        }
    }
    found
}

/// Whether a call to sarama, a list of its strategies or a listener's annotation goes on in the next line.
pub(super) fn is_unfinished(code: &str) -> bool {
    let is_open = |open: &[char], close: &[char]| code.matches(open).count() > code.matches(close).count();
    let is_saramas = || code.contains(".NewConsumerGroup") || code.contains("BalanceStrategy{");
    code.len() < 1_000
        && ((code.contains(super::listener::OPENING) && is_open(&['('], &[')']))
            || (is_saramas() && is_open(&['(', '{'], &[')', '}']) && !code.ends_with(" {")))
}

/// The `NAME=value` words of a command.
pub(super) fn variables(command: &str) -> Vec<(String, String)> {
    let words = Some(command).filter(|command| command.contains('=')).and_then(shlex::split).unwrap_or_default();
    let variable = |word: &String| {
        let word =
            ["--env=", "--from-literal=", "env."].iter().find_map(|flag| word.strip_prefix(flag)).unwrap_or(word);
        let (name, value) = word.split_once('=')?;
        let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && name.contains('_');
        (is_name && name.starts_with(char::is_uppercase)).then(|| (name.into(), value.into()))
    };
    words.iter().filter_map(variable).collect()
}

pub(super) fn before_comment(code: &str) -> &str {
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
fn after_secret<'a>(before: &str, key: &str, after: &'a str) -> Option<&'a str> {
    let is_secret = |word: &&str| key.to_ascii_lowercase().contains(word);
    ["pass", "secret", "user", "token", "jaas", "credential"].into_iter().find(is_secret)?;
    // After a value such as "user-events", a comma leads to the next key.
    let is_value = before.trim_end_matches(['"', '\'', ' ']).ends_with(['=', ':']);
    let marks: &[char] = if is_value { &['=', ':'] } else { &['=', ':', ','] };
    let value = after.trim_start_matches(['"', '\'', ' ']).strip_prefix(marks)?.trim_start();
    let quote = value.chars().next().filter(|c| ['"', '\''].contains(c))?;
    let (secret, rest) = value[1..].split_once(quote).unwrap_or_default();
    (values::key(secret).is_none() && values::clue_in(secret).is_none() && !is_field(secret)).then_some(rest)
}

/// Whether what follows a string makes it only a part of an expression.
fn goes_on(after: &str) -> bool {
    let starts = |marks: &[&str]| marks.iter().any(|mark| after.trim_start().starts_with(mark));
    starts(&["+", "%", ".", "?", "[", "==", "!=", "||", "&&", "if ", "or ", "and ", "in "])
        && !starts(&["..", ".to_string()", ".to_owned()", ".into()", ".toString()"])
}

pub(super) fn literal(code: &str) -> Option<String> {
    let code = &code[..code.char_indices().nth(400).map_or(code.len(), |(at, _)| at)];
    if let Some(quote) = code.chars().next().filter(|c| ['"', '\''].contains(c)) {
        let (inner, after) = code[1..].split_once(quote)?;
        return (!goes_on(after)).then(|| inner.into());
    }
    let statement = code.split(';').next()?;
    let classes: Vec<&str> =
        statement.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.ends_with("Assignor")).collect();
    if !classes.is_empty() {
        return (!statement.contains(" ? ") && !statement.contains(" else ")).then(|| classes.join(","));
    }
    let value =
        statement.split("/*").next()?.split([',', ')', '}']).next()?.trim().trim_end_matches('L').replace('_', "");
    let is_flag = ["true", "false"].contains(&value.to_ascii_lowercase().as_str());
    (is_flag || value.parse::<u64>().is_ok()).then_some(value)
}
