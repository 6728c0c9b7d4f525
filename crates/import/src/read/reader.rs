//! Offers each line to the formats in turn, and gathers the settings that they find.

use super::clean::{self, Line, uncommented};
use super::entry::{Entry, MOST_ENTRIES, Standing};
use super::metrics::Scrape;
use super::signs::{self, Declined};
use super::tables::Tables;
use super::{code, is_log_line, json, listener, pairs, settings, topics, values, yaml};
use crate::facts::{Clue, Facts, Source};
use offsetlab_sim::msg;

/// Each attempt at JSON that is never closed reads to the end of the piece.
const MOST_BROKEN_JSON: usize = 20;

/// Each of a command's settings is looked for in this many of its lines.
const MOST_COMMAND_LINES: usize = 200;

pub(super) struct Reader<'a> {
    pub facts: &'a mut Facts,
    pub tables: Tables,
    pub scrape: Scrape,
    pub seen: Seen,
}

/// What has been seen of a piece's settings.
#[derive(Default)]
pub(super) struct Seen {
    pub entries: Vec<Entry>,
    document: usize,
    /// How many YAML block scalars enclose these lines.
    depth: usize,
    /// The last line of the last JSON.
    json_end: usize,
    broken_json: usize,
    /// The part of a program that these lines are in.
    section: String,
    pub has_copy: bool,
    pub listeners: Vec<Vec<Entry>>,
    pub sign: Option<Clue>,
    /// Each format's first line.
    pub declined: Vec<(usize, Declined)>,
    pub yaml_faults: Vec<(usize, &'static str)>,
}

impl Reader<'_> {
    pub fn read(&mut self, mut lines: &[Line]) {
        while !lines.is_empty() {
            self.json(lines);
            let taken = (self.logged_block(lines))
                .or_else(|| topics::read(lines, self.facts))
                .or_else(|| self.scrape.read(lines, self.facts).inspect(|_| self.look_for_signs(&lines[0])))
                .or_else(|| self.tables.read(lines, self.facts))
                .or_else(|| self.yaml(lines))
                .or_else(|| self.properties(lines))
                .unwrap_or_else(|| self.leftover(&lines[0]));
            lines = &lines[taken..];
        }
    }

    fn add(&mut self, key: &str, value: Option<&str>, line: usize) {
        if key == "SPRING_APPLICATION_JSON" {
            let (lines, _) = clean::lines(value.unwrap_or_default().trim_matches('\''), line);
            let leaves = Some(&lines).filter(|lines| !lines.is_empty()).and_then(|lines| json::parse(lines));
            let leaves = leaves.unwrap_or_default().0.into_iter().map(|leaf| json::Leaf { line, ..leaf });
            return self.add_json(leaves, Standing::InlineJson);
        }
        let flags = [("-D", Standing::SystemProperty), ("--", Standing::Argument)];
        let flagged = flags.into_iter().find_map(|(flag, standing)| Some((key.strip_prefix(flag)?, standing)));
        let (key, standing) = flagged.unwrap_or((key, Standing::Plain));
        let Seen { entries, document, section, .. } = &mut self.seen;
        entries.push(Entry { document: *document, section: section.clone(), standing, ..Entry::new(key, value, line) });
    }

    fn look_for_signs(&mut self, line: &Line) {
        let text = line.text.as_str();
        let seen = &mut self.seen;
        if uncommented(text).is_some() || is_log_line(text) || text.starts_with("kafka_topic_") {
            return;
        }
        seen.sign = seen.sign.max(signs::client(text));
        if let Some(what) = signs::declined(text).filter(|what| seen.declined.iter().all(|(_, known)| known != what)) {
            seen.declined.push((line.number, what));
        }
        seen.has_copy |= signs::copies_dictionary(text);
        if text.contains(['(', '{']) || text.contains("new ") {
            let is_producers = seen.section.starts_with("#producer");
            let lower = text.to_ascii_lowercase();
            let is_new = ["NewConfig(", "new ConsumerConfig", "ConsumerConfig "].iter().any(|call| text.contains(call));
            if lower.contains("producer") && !lower.contains("consumer") {
                seen.section = "#producer".into();
            } else if is_new || (lower.contains("consumer") && is_producers) {
                seen.section =
                    format!("#{}{}", if text.contains("ConsumerConfig") { "consumer" } else { "" }, line.number);
            } else if signs::opens_dictionary(text) {
                seen.section = format!("#{}{}", if is_producers { "producer" } else { "" }, line.number);
            }
        }
    }

    /// Takes no lines, since a string in JSON can hold a table, a log or a file for the other readers.
    fn json(&mut self, lines: &[Line]) {
        let first = &lines[0];
        let seen = &mut self.seen;
        let is_logged =
            first.clock.is_some() && ["\"message\"", "\"msg\"", "\"log\""].iter().any(|name| first.text.contains(name));
        if first.number <= seen.json_end
            || seen.broken_json > MOST_BROKEN_JSON
            || is_logged
            || !json::may_begin(first.written())
        {
            return;
        }
        let Some((leaves, end)) = json::parse(lines) else {
            return seen.broken_json += 1;
        };
        seen.json_end = end;
        self.add_json(leaves.into_iter(), Standing::Plain);
    }

    fn add_json(&mut self, leaves: impl Iterator<Item = json::Leaf>, standing: Standing) {
        let seen = &mut self.seen;
        seen.entries.extend(leaves.take(MOST_ENTRIES.saturating_sub(seen.entries.len())).map(|leaf| Entry {
            key: yaml::child(&leaf.parent, &leaf.name),
            value: Some(leaf.value),
            line: leaf.line,
            document: seen.document,
            section: leaf.parent,
            standing,
        }));
        self.facts.has_unread_settings |= seen.entries.len() >= MOST_ENTRIES;
    }

    /// Whether a line is JSON's own syntax, and not something from inside one of its strings.
    fn is_json(&self, line: &Line) -> bool {
        line.number <= self.seen.json_end && line.text.trim_start().starts_with(['"', '{', '[', '}', ']'])
    }

    /// `ConsumerConfig values:` and its lines. The producer's and the admin client's share keys with it, and are skipped.
    fn logged_block(&mut self, lines: &[Line]) -> Option<usize> {
        let (before, rest) = lines[0].text.split_once("Config values:")?;
        let entry = |(key, value): (&str, &str), line| Entry::new(key, Some(value), line);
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
        if before.ends_with("ShareConsumer") {
            self.facts.note(lines[0].number, msg!("doubt.declined_share"));
            lines[..taken].iter().for_each(|line| self.facts.skip(line.number, "skipped.noise"));
        } else if before.ends_with("Consumer") {
            self.facts.recognise(lines[0].number, "read.log");
            let is_groupless =
                entries.iter().any(|entry| entry.key == "group.id" && entry.value.as_deref() == Some("null"));
            let source = if is_groupless { Source::GrouplessLog } else { Source::Log };
            settings::resolve(entries, source, Some(Clue::Java), self.facts);
        } else {
            lines[..taken].iter().for_each(|line| self.facts.skip(line.number, "skipped.noise"));
        }
        Some(taken)
    }

    fn yaml(&mut self, lines: &[Line]) -> Option<usize> {
        self.look_for_signs(&lines[0]);
        if self.is_json(&lines[0]) {
            return None;
        }
        if yaml::is_flattened(lines) {
            self.seen.yaml_faults.push((lines[0].number, "doubt.yaml_flat"));
        }
        let lines = &lines[..yaml::extent(lines)?];
        let document = match yaml::parse(lines) {
            Ok(document) => document,
            Err((index, cause)) => {
                if lines[0].number > self.seen.json_end {
                    self.seen.yaml_faults.push((lines[index].number, cause));
                }
                lines.iter().for_each(|line| self.look_for_signs(line));
                lines.iter().for_each(|line| self.facts.skip(line.number, "skipped.unknown"));
                return Some(lines.len());
            }
        };
        let mut variable = None;
        let first = self.seen.entries.len();
        for leaf in &document.leaves {
            let line = lines[leaf.line].number;
            let list = self.seen.entries[first..]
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
                _ if leaf.path.contains(".binders.") => self.add(&leaf.path, Some(&leaf.value), line),
                _ => self.add(leaf.path.rsplit("environment.").next().unwrap_or_default(), Some(&leaf.value), line),
            }
            if ["args", "command", "env"].iter().any(|name| leaf.path.contains(name)) {
                let arguments = code::embedded(&leaf.value).into_iter().filter(|(key, _)| key.starts_with('-'));
                arguments.for_each(|(key, value)| self.add(&key, value.as_deref(), line));
            }
        }
        self.seen.depth += 1;
        if self.seen.depth <= 2 {
            document.embedded.into_iter().for_each(|range| self.read(&lines[range]));
        }
        self.seen.depth -= 1;
        Some(lines.len())
    }

    fn properties(&mut self, lines: &[Line]) -> Option<usize> {
        if uncommented(&lines[0].text).is_some() {
            return None;
        }
        let mut text = lines[0].text.trim().to_owned();
        let mut taken = 1;
        // A shell keeps the indentation of a continued line, and a properties file drops it.
        let mut command = text.clone();
        while let Some(next) = lines.get(taken) {
            let is_adjacent = next.number <= lines[taken - 1].number + 1;
            let is_escaped = text.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
            // A call's second argument is often on a line of its own, and so is the end of a wrapped list.
            let is_open_call = taken == 1 && text.ends_with("_CONFIG,");
            let is_open_list =
                text.ends_with("Assignor,") && next.text.contains("Assignor") && !next.text.contains('=');
            if is_escaped {
                text.pop();
                command.pop();
            } else if code::is_unfinished(&text) {
                text = format!("{} {}", code::before_comment(&text), next.written().trim());
                taken += 1;
                continue;
            }
            if !(is_open_call || is_open_list || (is_escaped && (is_adjacent || next.text.starts_with([' ', '\t'])))) {
                break;
            }
            text += next.text.trim();
            command += next.text.trim_end();
            taken += 1;
        }
        let line = lines[0].number;
        let mut embedded = code::embedded(&text);
        if let Some(entries) = listener::entries(code::before_comment(&text), line) {
            let fate = if entries.is_empty() { "skipped.settings" } else { "read.spring" };
            lines[..taken].iter().for_each(|line| self.facts.recognise(line.number, fate));
            self.seen.listeners.push(entries);
            return Some(taken);
        }
        if self.is_json(&lines[0]) {
            embedded.retain(|(key, _)| !text.contains(&format!("\"{key}\"")));
        } else if embedded.iter().any(|(key, _)| {
            key.contains('.') && ["':", "\":"].iter().any(|mark| text.contains(&format!("{key}{mark}")))
        }) {
            // Python and Go write a dictionary so, and both have Kafka's dotted keys from librdkafka.
            self.seen.sign = self.seen.sign.max(Some(Clue::LikeLibrdkafka));
        }
        let variables =
            if is_log_line(&text) || self.is_json(&lines[0]) { Vec::new() } else { code::variables(&command) };
        let is_number = variables.iter().any(|(_, value)| value.parse::<u64>().is_ok());
        let is_command = variables.len() > 1 || is_number || text.contains(" -") || text.contains(" ./");
        let unescaped = pairs::unescaped(&text);
        match pairs::property(&unescaped).filter(|_| variables.is_empty() || !is_command) {
            // Several on one line, or one in a program's statement.
            Some((key, value))
                if embedded.is_empty()
                    || (key.contains('.') && !code::is_field(key) && !value.split(" #").next()?.contains('=')) =>
            {
                self.add(key, Some(value), line);
            }
            _ if (embedded.is_empty() && variables.is_empty()) || is_log_line(&text) => return None,
            _ => {
                let mut bare: Vec<&Line> = lines[..taken].iter().take(MOST_COMMAND_LINES).collect();
                for (key, value) in variables.into_iter().map(|(name, value)| (name, Some(value))).chain(embedded) {
                    let own = lines[..taken]
                        .iter()
                        .take(MOST_COMMAND_LINES)
                        .find(|it| it.text.len() < 1_000 && it.text.contains(&key));
                    let line = own.map_or(line, |own| own.number);
                    bare.retain(|other| other.number != line);
                    self.add(&key, value.as_deref(), line);
                }
                if lines[0].text.trim_end().ends_with('\\') {
                    bare.iter().for_each(|line| self.facts.skip(line.number, "skipped.noise"));
                }
            }
        }
        Some(taken)
    }

    fn leftover(&mut self, line: &Line) -> usize {
        let text = line.text.trim();
        self.seen.document += usize::from(["---", "#---", "!---"].contains(&text));
        let is_noise = text.starts_with(['$', '%', '❯'])
            || text.contains("$ ")
            || text.ends_with('$')
            || is_log_line(text)
            || line.clock.is_some();
        if text.contains(char::is_alphanumeric) && uncommented(text).is_none() {
            let fate = match () {
                _ if line.number <= self.seen.json_end && self.seen.declined.is_empty() => "skipped.settings",
                _ if is_noise => "skipped.noise",
                _ => "skipped.unknown",
            };
            self.facts.skip(line.number, fate);
            // A sentence that names a key does not set it.
            if fate == "skipped.unknown"
                && text.contains(['=', ':', '('])
                && text.split_whitespace().nth(7).is_none()
                && !text.contains("Exception")
            {
                self.facts.mentioned.extend(values::mentioned(text));
            }
        }
        1
    }
}
