//! Undoes what terminals, chats, tickets, `grep` and source files do to lines of text.

use crate::facts::Clock;
use std::collections::BTreeMap;

pub(super) struct Line {
    /// Counted across all the pieces. Lines unfolded from one string literal share a number.
    pub number: usize,
    /// With its indentation and trailing spaces, which show where a terminal wrapped it.
    pub text: String,
    pub clock: Option<Clock>,
    /// The whole line with its string literal intact, where that differs. The later lines from one literal have "".
    folded: Option<String>,
}

impl Line {
    pub fn written(&self) -> &str {
        self.folded.as_deref().unwrap_or(&self.text)
    }
}

const FILE_TYPES: [&str; 22] = [
    "txt",
    "log",
    "out",
    "md",
    "properties",
    "yml",
    "yaml",
    "conf",
    "cfg",
    "ini",
    "env",
    "json",
    "toml",
    "sh",
    "java",
    "kt",
    "scala",
    "py",
    "go",
    "js",
    "ts",
    "rs",
];

/// Markup, and the spellings that logs and web pages give to characters.
const RESPELLED: [(&str, &str); 22] = [
    ("&nbsp;", " "),
    ("&gt;", ">"),
    ("&lt;", "<"),
    ("&quot;", "\""),
    ("&#39;", "'"),
    ("&amp;", "&"),
    ("<pre>", ""),
    ("</pre>", ""),
    ("<code>", ""),
    ("</code>", ""),
    ("<br>", "\\n"),
    ("<br/>", "\\n"),
    ("<br />", "\\n"),
    ("{noformat}", ""),
    ("{code}", ""),
    ("{quote}", ""),
    ("#012", "\\n"),
    ("#011", "\t"),
    ("\\_", "_"),
    ("^[", "\u{1b}"),
    ("\\u001b", "\u{1b}"),
    ("\\033", "\u{1b}"),
];

pub(super) fn split(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.split_inclusive('\n').chain(text.ends_with('\n').then_some(""));
    let bare = |line| ["\r\r\n", "\r\n", "\n"].iter().find_map(|end| str::strip_suffix(line, end)).unwrap_or(line);
    lines.chain(text.is_empty().then_some("")).flat_map(move |line| bare(line).split(['\r', '\u{2028}', '\u{85}']))
}

/// Also returns how many lines the text has.
pub(super) fn lines(text: &str, first: usize) -> (Vec<Line>, usize) {
    let scrubbed: Vec<String> = split(text).map(scrub).collect();
    let mut bodies: Vec<&str> = scrubbed.iter().map(|line| unquote(line)).collect();
    remove_file_names(&mut bodies);
    remove_line_numbers(&mut bodies);
    remove_diff_marks(&mut bodies);
    let mut lines = Vec::new();
    for (number, body) in (first..).zip(&bodies).filter(|(_, body)| !body.trim().is_empty()) {
        let clock = Clock::find(body);
        let body = without_fence(without_log_source(body));
        let plain = inside_literal(body).map_or_else(|| unfolded(without_literal_end(body)), unescaped);
        let mut whole = Some(body);
        for text in plain.split('\n').filter(|text| !text.trim().is_empty()) {
            let folded = (plain != body).then(|| whole.take().unwrap_or_default().into());
            lines.push(Line { number, text: text.into(), clock, folded });
        }
    }
    mark_block_comments(&mut lines);
    (lines, scrubbed.len())
}

/// Gives each line inside `/* */` a comment mark of its own.
fn mark_block_comments(lines: &mut [Line]) {
    let mut opened = None;
    for index in 0..lines.len() {
        let text = lines[index].text.trim();
        opened = opened.or(text.starts_with("/*").then_some(index));
        if let Some(first) = opened.take_if(|_| text.ends_with("*/")) {
            let inside = lines[first..=index].iter_mut();
            let is_marked = |text: &str| text.trim_start().starts_with(['/', '*']);
            inside.filter(|line| !is_marked(&line.text)).for_each(|line| line.text.insert_str(0, "//"));
        }
    }
}

pub(super) fn scrub(line: &str) -> String {
    let mut line = line.to_owned();
    if line.contains(['&', '<', '{', '#', '\\', '^']) {
        for (from, to) in RESPELLED {
            if line.contains(from) {
                line = line.replace(from, to);
            }
        }
    }
    // Slack makes a link of anything with a dot in it.
    while let Some((before, link)) = line.split_once("<http://").filter(|_| line.len() < 2_000)
        && let Some((shown, after)) = link.split_once('|').and_then(|(_, rest)| rest.split_once('>'))
    {
        line = format!("{before}{shown}{after}");
    }
    let mut out = String::with_capacity(line.len());
    let mut chars = line.chars();
    while let Some(c) = chars.next() {
        match c {
            '\u{1b}' | '␛' => match chars.next() {
                Some('[') => _ = chars.find(|c| ('@'..='~').contains(c)),
                Some(']') => _ = chars.find(|c| ['\u{7}', '\\'].contains(c)),
                Some('(') => _ = chars.next(),
                _ => {}
            },
            '\t' => out.push(c),
            '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {}
            '‘' | '’' => out.push('\''),
            '“' | '”' => out.push('"'),
            '\u{2010}'..='\u{2014}' | '−' => out.push('-'),
            '│' | '┃' => out.push('|'),
            '！'..='～' => out.extend(char::from_u32(c as u32 - '！' as u32 + '!' as u32)),
            // A byte from an old code page. Between a table's columns it was a no-break space.
            char::REPLACEMENT_CHARACTER => out.push(' '),
            _ if c.is_control() => {}
            _ if c.is_whitespace() => out.push(' '),
            _ => out.push(c),
        }
    }
    out
}

fn unquote(mut line: &str) -> &str {
    while let Some(rest) = line.trim_start().strip_prefix('>') {
        line = rest.strip_prefix(' ').unwrap_or(rest);
    }
    line
}

fn without_fence(line: &str) -> &str {
    let text = line.trim();
    if text.starts_with("{code:") {
        return text.split_once('}').map_or("", |(_, rest)| rest);
    }
    match text.strip_prefix("```").or(text.strip_prefix("~~~")).map(|rest| rest.trim_matches(['`', '~'])) {
        Some(language) if language.trim().chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => "",
        Some(rest) => rest,
        None if text.starts_with('`') && text.ends_with('`') => text.trim_matches('`'),
        None => line.trim_end().strip_suffix("```").unwrap_or(line),
    }
}

/// The `app.yml` and the rest of `app.yml:rest`, or of `app.yml-rest` for a line of context.
fn file_name(line: &str) -> Option<(&str, &str)> {
    let word = line.split([' ', '\t', '=']).next()?;
    let is_file = |name: &str| {
        name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
            .rsplit_once('.')
            .is_some_and(|(_, kind)| FILE_TYPES.contains(&kind))
    };
    let (at, _) = word.match_indices([':', '-']).take(32).find(|&(at, _)| is_file(&word[..at]))?;
    Some((&line[..at], &line[at + 1..]))
}

fn remove_file_names(lines: &mut [&str]) {
    // `consumer.properties:` alone is a YAML key, and `app.log-readers` a group: a name counts once grep's colon
    // has been seen after it twice, or directly before text.
    let mut evidence = BTreeMap::new();
    for (line, (name, rest)) in lines.iter().filter_map(|line| Some((*line, file_name(line)?))) {
        if line[name.len()..].starts_with(':') && !["", "|", "|-"].contains(&rest.trim()) {
            *evidence.entry(name).or_insert(0) += if rest.starts_with(' ') { 1 } else { 2 };
        }
    }
    for line in lines {
        if let Some((_, rest)) = file_name(line).filter(|(name, _)| evidence.get(name).is_some_and(|&seen| seen > 1)) {
            *line = rest;
        }
    }
}

fn leading_number(line: &str) -> Option<(u32, char, &str)> {
    let text = line.trim_start_matches(' ');
    let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let mut rest = rest.chars();
    Some((digits.parse().ok().filter(|&number| number > 0)?, rest.next().unwrap_or(' '), rest.as_str()))
}

/// Those of `grep -n`, `cat -n` and editors.
fn remove_line_numbers(lines: &mut [&str]) {
    let numbers: Vec<_> = lines.iter().map(|line| leading_number(line)).collect();
    let is = |index: usize, number: u32| numbers.get(index).copied().flatten().is_some_and(|found| found.0 == number);
    for (index, line) in lines.iter_mut().enumerate() {
        let Some((number, mark, rest)) = numbers[index] else { continue };
        let in_sequence = is(index + 1, number.wrapping_add(1)) || is(index.wrapping_sub(1), number.wrapping_sub(1));
        let is_time = rest.get(..2).is_some_and(|minutes| minutes.parse::<u8>().is_ok()) && rest[2..].starts_with(':');
        if (mark == ':' && !is_time) || (in_sequence && "- \t|".contains(mark)) {
            *line = rest;
        }
    }
}

fn remove_diff_marks(lines: &mut [&str]) {
    let mut in_hunk = false;
    for line in lines {
        match line.chars().next() {
            Some('@') if line.starts_with("@@ -") => {
                in_hunk = true;
                *line = "";
            }
            Some('`') if line.trim_end() == "```diff" => in_hunk = true,
            Some('+' | ' ') if in_hunk => *line = &line[1..],
            Some('-') if in_hunk => *line = "",
            Some(_) => in_hunk = false,
            None => {}
        }
    }
}

/// Compose's `app-1 | `, kubectl's `[pod/app/main] ` and the time that either, or a CI job, puts on every line.
fn without_log_source(mut line: &str) -> &str {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if let Some((name, rest)) = line.split_once(" | ")
        && is_name(name.trim_end())
        && !rest.contains('|')
    {
        line = rest;
    }
    // journald's `Dec 21 09:00:00 host program[pid]: `, and librdkafka's before each line of `debug=conf`.
    if let Some((source, rest)) = line.split_once("]: ")
        && (source.contains("|CONF|") || (source.split_whitespace().count() == 5 && source.get(9..10) == Some(":")))
    {
        line = rest;
    }
    let is_stamp =
        |word: &str| word.get(10..11) == Some("T") && word.get(4..5) == Some("-") && Clock::find(word).is_some();
    for _ in 0..2 {
        match line.split_once(' ') {
            Some((word, rest)) if word.starts_with("[pod/") || is_stamp(word.trim_start_matches('[')) => line = rest,
            _ => break,
        }
    }
    line
}

/// The text of a line that is one string literal, perhaps joined to its neighbours.
fn inside_literal(line: &str) -> Option<&str> {
    let text = line.trim().trim_start_matches(['+', ' ']).trim_end_matches(['+', ',', ';', ')', '\\', ' ']);
    let quote = text.chars().next().filter(|c| ['"', '\''].contains(c))?;
    let inner = text[1..].strip_suffix(quote)?;
    inner.match_indices(quote).all(|(at, _)| inner[..at].ends_with('\\')).then_some(inner)
}

/// The mark that closes a raw string. After a space, a backtick is PowerShell's continuation.
fn without_literal_end(line: &str) -> &str {
    let text = line.trim_end().trim_end_matches([';', ')', ',']);
    let closes = |mark: &&str| text.strip_suffix(mark).filter(|rest| !rest.contains(mark) && !rest.ends_with(' '));
    ["`", "\"\"\"", "'''"].iter().find_map(closes).unwrap_or(line)
}

fn unfolded(text: &str) -> String {
    text.replace("\\r\\n", "\n").replace("\\n", "\n").replace("\\t", "\t")
}

fn unescaped(literal: &str) -> String {
    literal.split("\\\\").map(|part| unfolded(&part.replace("\\\"", "\""))).collect::<Vec<_>>().join("\\")
}

/// The line without the mark that makes it a comment, if it has one.
pub(super) fn uncommented(line: &str) -> Option<&str> {
    let marks = ["///", "//!", "//", "/**", "/*", "*/", "* ", "*\t", "#", "-- ", ";", "!"];
    let text =
        Some(line.trim_start()).filter(|text| !text.starts_with("#PARTITIONS") && !text.starts_with("#MEMBERS"))?;
    marks.iter().find_map(|mark| text.strip_prefix(mark))
}
