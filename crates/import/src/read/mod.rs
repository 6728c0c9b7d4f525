//! Text to facts. Each line is offered to the readers in turn, and every line ends up accounted for.

mod clean;
pub(crate) mod clock;
mod code;
mod header;
mod pairs;
mod rows;
mod settings;
mod spring;
mod tables;
mod topics;
pub(crate) mod values;
mod yaml;

use crate::facts::{Facts, Source};
use clean::{Line, uncommented};
use offsetlab_sim::msg;
use settings::Entry;
use tables::Tables;

/// Reads one piece, whose first line has this number, and returns how many lines it has.
pub(crate) fn read(name: &str, text: &str, first: usize, facts: &mut Facts) -> usize {
    let (mut lines, count) = clean::lines(text, first);
    // Settings in a comment are switched off, unless the comment is all there is.
    let is_all_comment = !lines.is_empty() && lines.iter().all(|line| uncommented(&line.text).is_some());
    if is_all_comment {
        lines.iter_mut().for_each(|line| line.text = uncommented(&line.text).unwrap_or_default().into());
    }
    let mut reader = Reader { facts, tables: Tables::default(), entries: Vec::new(), document: 0, depth: 0 };
    reader.read(&lines);
    let (entries, configs) = (reader.entries, facts.configs.len());
    let is_profile = name.rsplit(['/', '\\']).next().is_some_and(|file| file.starts_with("application-"));
    settings::resolve(&entries, if is_profile { Source::ProfileFile } else { Source::File }, facts);
    if is_all_comment && facts.configs.len() > configs {
        facts.note(lines[0].number, msg!("doubt.all_comment"));
    }
    count
}

struct Reader<'a> {
    facts: &'a mut Facts,
    tables: Tables,
    entries: Vec<Entry>,
    document: usize,
    /// How many YAML block scalars enclose these lines.
    depth: usize,
}

impl Reader<'_> {
    fn read(&mut self, mut lines: &[Line]) {
        while !lines.is_empty() {
            let taken = (self.logged_block(lines))
                .or_else(|| topics::read(lines, self.facts))
                .or_else(|| self.tables.read(lines, self.facts))
                .or_else(|| self.yaml(lines))
                .or_else(|| self.properties(lines))
                .unwrap_or_else(|| self.leftover(&lines[0]));
            lines = &lines[taken..];
        }
    }

    fn add(&mut self, key: &str, value: Option<&str>, line: usize) {
        self.entries.push(Entry { key: key.into(), value: value.map(String::from), line, document: self.document });
    }

    /// `ConsumerConfig values:` and its lines. The producer's and the admin client's share keys with it, and are skipped.
    fn logged_block(&mut self, lines: &[Line]) -> Option<usize> {
        let (before, rest) = lines[0].text.split_once("Config values:")?;
        let entry =
            |(key, value): (&str, &str), line| Entry { key: key.into(), value: Some(value.into()), line, document: 0 };
        let mut entries: Vec<Entry> =
            pairs::logged_in_one_line(rest).into_iter().map(|pair| entry(pair, lines[0].number)).collect();
        let mut taken = 1;
        while let Some(line) = lines.get(taken) {
            let follows_gap = line.number > lines[taken - 1].number + 1;
            let is_pair = |line: &Line| pairs::logged(&line.text).is_some();
            match (pairs::logged(&line.text), entries.last_mut()) {
                // The block is sorted, so after a blank line an earlier key begins something else.
                (Some((key, _)), Some(last)) if follows_gap && *key <= *last.key => break,
                (Some(pair), _) => entries.push(entry(pair, line.number)),
                (None, Some(Entry { value: Some(list), .. }))
                    if list.starts_with('[') && !list.ends_with(']') && list.len() < 2_000 =>
                {
                    *list += if list.ends_with("class") && line.text.starts_with("org") { " " } else { "" };
                    *list += line.text.trim_end();
                }
                // Another thread's line, or the wrapped end of a value.
                (None, Some(_))
                    if !line.text.contains("Config") && !follows_gap && lines.get(taken + 1).is_some_and(is_pair) =>
                {
                    self.facts.skip(line.number, "skipped.noise");
                }
                (None, _) => break,
            }
            taken += 1;
        }
        if before.ends_with("Consumer") {
            self.facts.recognise(lines[0].number, "read.log");
            let is_groupless =
                entries.iter().any(|entry| entry.key == "group.id" && entry.value.as_deref() == Some("null"));
            settings::resolve(&entries, if is_groupless { Source::GrouplessLog } else { Source::Log }, self.facts);
        } else {
            lines[..taken].iter().for_each(|line| self.facts.skip(line.number, "skipped.noise"));
        }
        Some(taken)
    }

    fn yaml(&mut self, lines: &[Line]) -> Option<usize> {
        if yaml::is_flattened(lines) {
            self.facts.note(lines[0].number, msg!("doubt.yaml_flat"));
        }
        let lines = &lines[..yaml::extent(lines)?];
        let document = match yaml::parse(lines) {
            Ok(document) => document,
            Err((index, cause)) => {
                self.facts.note(lines[index].number, msg!(cause));
                lines.iter().for_each(|line| self.facts.skip(line.number, "skipped.unknown"));
                return Some(lines.len());
            }
        };
        let (mut variable, first) = (None, self.entries.len());
        for leaf in &document.leaves {
            let line = lines[leaf.line].number;
            let list = self.entries[first..]
                .last_mut()
                .filter(|last| last.key == leaf.path)
                .and_then(|last| last.value.as_mut());
            // Kubernetes and Compose give environment variables as lists.
            match (variable.take(), leaf.value.split_once('='), list) {
                _ if leaf.path.ends_with("env.name") => variable = Some(leaf.value.as_str()),
                (Some(name), ..) if leaf.path.ends_with("env.value") => self.add(name, Some(&leaf.value), line),
                (_, Some((name, value)), _) if leaf.path.ends_with("environment") => self.add(name, Some(value), line),
                (.., Some(list)) if leaf.path.contains("strategy") || leaf.path.contains("profile") => {
                    *list += &format!(",{}", leaf.value)
                }
                _ => self.add(leaf.path.rsplit("environment.").next().unwrap_or_default(), Some(&leaf.value), line),
            }
        }
        self.depth += 1;
        for range in document.embedded.into_iter().filter(|_| self.depth <= 2).collect::<Vec<_>>() {
            self.read(&lines[range]);
        }
        self.depth -= 1;
        Some(lines.len())
    }

    fn properties(&mut self, lines: &[Line]) -> Option<usize> {
        if uncommented(&lines[0].text).is_some() {
            return None;
        }
        let (mut text, mut taken) = (lines[0].text.trim().to_owned(), 1);
        while let Some(next) = lines.get(taken) {
            let is_adjacent = next.number <= lines[taken - 1].number + 1;
            let is_escaped = text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
            // A call's second argument is often on a line of its own, and so is the end of a wrapped list.
            let is_open_call = taken == 1 && text.ends_with("_CONFIG,");
            let is_open_list =
                text.ends_with("Assignor,") && next.text.contains("Assignor") && !next.text.contains('=');
            if is_escaped {
                text.pop();
            }
            if !(is_open_call || is_open_list || (is_escaped && (is_adjacent || next.text.starts_with([' ', '\t'])))) {
                break;
            }
            text += next.text.trim();
            taken += 1;
        }
        let (line, embedded) = (lines[0].number, code::embedded(&text));
        match pairs::property(&text) {
            // Several on one line, or one in a program's statement.
            Some((key, value))
                if embedded.is_empty() || (key.contains('.') && !value.split(" #").next()?.contains('=')) =>
            {
                self.add(key, Some(&value.replace("\\:", ":")), line);
            }
            _ if embedded.is_empty() || is_log_line(&text) => return None,
            _ => embedded.iter().for_each(|(key, value)| self.add(key, value.as_deref(), line)),
        }
        Some(taken)
    }

    fn leftover(&mut self, line: &Line) -> usize {
        let text = line.text.trim();
        self.document += usize::from(["---", "#---", "!---"].contains(&text));
        let is_noise = text.starts_with(['$', '%', '❯'])
            || text.contains("$ ")
            || text.ends_with('$')
            || is_log_line(text)
            || line.clock.is_some();
        if text.contains(char::is_alphanumeric) && uncommented(text).is_none() {
            self.facts.skip(line.number, if is_noise { "skipped.noise" } else { "skipped.unknown" });
        }
        1
    }
}

fn is_log_line(text: &str) -> bool {
    let levels = ["INFO", "WARN", "WARNING", "ERROR", "DEBUG", "TRACE", "SLF4J", "log4j", "Note", "Defaulted"];
    text.starts_with("(org.apache.kafka")
        || text.split([' ', ':', '[', ']']).take(12).any(|word| levels.contains(&word))
}
