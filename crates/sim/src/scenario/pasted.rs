//! Text that is neither TOML nor JSON: a scenario with Markdown around it, or something meant for Import.

use super::ScenarioError;
use crate::config::{Client, Scope};
use crate::msg;
use crate::protocol::DESCRIBE_COLUMNS;

/// Words from the headers that `--members` and `--state` give.
const OTHER_COLUMNS: [&str; 3] = ["#PARTITIONS", "STATE", "#MEMBERS"];
/// From a topic's description, Spring's variables, the exporter's metrics and librdkafka's Go client.
const MARKS: [&str; 4] = ["PartitionCount:", "SPRING_KAFKA_", "kafka_consumergroup_", "kafka.ConfigMap{"];

/// What stands between two fences.
struct Block<'a> {
    /// How many lines of the whole text come before its first.
    after: usize,
    lines: Vec<&'a str>,
}

/// Whether it is the output of Kafka's tools or a consumer's settings. The importer is too large to ask from the page.
pub(super) fn is_for_import(text: &str) -> bool {
    let is_column =
        |word: &&str| DESCRIBE_COLUMNS.iter().chain(&OTHER_COLUMNS).any(|name| name.eq_ignore_ascii_case(word));
    let is_kafkas = |line: &str| {
        let words = || line.split(|c: char| c.is_whitespace() || "|,;=:".contains(c)).filter(|word| !word.is_empty());
        let is_header = words().filter(is_column).count() >= 3;
        let is_setting = |key: &str| {
            let field = key.split_once('.').map_or("", |(_, field)| field);
            key.starts_with("spring.kafka.")
                || Scope::Consumer.of(Client::Sarama).own_key(field).is_some()
                || (key.contains('.') && Scope::Consumer.real_keys().any(|real| real == key))
        };
        (is_header && !line.contains('='))
            || words().next().is_some_and(is_setting)
            || MARKS.iter().any(|mark| line.contains(mark))
            || line == "spring:"
    };
    !text.lines().any(gives_version) && text.lines().any(is_kafkas)
}

/// The scenario in a Markdown fence, after enough empty lines to leave each of its own where it was.
pub(super) fn unfenced(text: &str) -> Result<Option<String>, ScenarioError> {
    let blocks = blocks(text);
    // A scenario that is broken for some other reason may have a fence in its caption.
    if blocks.first().is_none_or(|first| text.lines().take(first.after).any(gives_version)) {
        return Ok(None);
    }
    let mut scenarios = blocks.iter().filter(|block| block.lines.iter().copied().any(gives_version));
    let block = scenarios.next().unwrap_or(&blocks[0]);
    match scenarios.next() {
        Some(second) => Err(ScenarioError::new(Some(second.after + 1), msg!("error.second_scenario"))),
        None => Ok(Some("\n".repeat(block.after) + block.lines.join("\n").trim_end() + "\n")),
    }
}

/// Every scenario has such a line.
fn gives_version(line: &str) -> bool {
    line.split_once('=').is_some_and(|(key, _)| key.trim() == "version") || line.contains("\"version\"")
}

/// As in chats, the content may share a line with either fence. A block that is left open runs to the end.
fn blocks(text: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut lines = text.lines().enumerate();
    while let Some((index, (fence, rest))) = lines.find_map(|(index, line)| Some((index, opening(line)?))) {
        let first = is_content(rest).then_some(rest);
        let mut block = Block { after: index + usize::from(first.is_none()), lines: Vec::new() };
        for line in first.into_iter().chain(lines.by_ref().map(|(_, line)| line)) {
            let last = line.trim_end().strip_suffix(fence);
            block.lines.push(last.map_or(line, |last| last.trim_end_matches(['`', '~'])));
            if last.is_some() {
                break;
            }
        }
        blocks.push(block);
    }
    blocks
}

/// The fence that a line begins with, and the rest of the line.
fn opening(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| ['`', '~'].contains(mark))?;
    let length = line.len() - line.trim_start_matches(mark).len();
    (length >= 3).then(|| line.split_at(length))
}

/// Whether what follows an opening fence is more than a language's name and its attributes.
fn is_content(rest: &str) -> bool {
    let rest = rest.trim();
    let is_pair = rest.split_once('=').is_some_and(|(key, _)| !key.trim_end().contains(' '));
    is_pair || rest == "{" || rest.contains("\":") || rest.starts_with('[') || rest.ends_with("```")
}
