//! The header of a table that describes a group, in any version's words.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Column {
    Group,
    Topic,
    Partition,
    Epoch,
    Committed,
    Start,
    End,
    Lag,
    Member,
    Instance,
    Host,
    Client,
    Count,
    Assignment,
    State,
    MemberCount,
    Other,
}

use Column::*;

const NAMES: [(Column, &[&str]); 17] = [
    (Group, &["GROUP"]),
    (Topic, &["TOPIC"]),
    (Partition, &["PARTITION", "PID"]),
    (Epoch, &["LEADER-EPOCH", "CURRENT-EPOCH", "TARGET-EPOCH", "GROUP-EPOCH", "TARGET-ASSIGNMENT-EPOCH"]),
    (Committed, &["CURRENT-OFFSET", "OFFSET"]),
    (Start, &["LOG-START-OFFSET"]),
    (End, &["LOG-END-OFFSET", "LOGSIZE"]),
    (Lag, &["LAG"]),
    (Member, &["CONSUMER-ID", "MEMBER-ID", "OWNER"]),
    (Instance, &["GROUP-INSTANCE-ID", "INSTANCE-ID"]),
    (Host, &["HOST"]),
    (Client, &["CLIENT-ID"]),
    (Count, &["#PARTITIONS"]),
    (Assignment, &["ASSIGNMENT", "CURRENT-ASSIGNMENT"]),
    (State, &["STATE"]),
    (MemberCount, &["#MEMBERS"]),
    (Other, &["TARGET-ASSIGNMENT", "UPGRADED", "ERROR", "COORDINATOR", "COORDINATOR-(ID)", "ASSIGNMENT-STRATEGY"]),
];

impl Column {
    fn named(word: &str) -> Option<Self> {
        let word = word.trim_matches(['*', '"', '`']);
        NAMES.iter().find(|(_, names)| names.iter().any(|name| name.eq_ignore_ascii_case(word))).map(|found| found.0)
    }

    pub fn is_number(self) -> bool {
        matches!(self, Partition | Epoch | Committed | Start | End | Lag)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum View {
    Offsets,
    Members,
    State,
}

impl View {
    /// The message that says what such a table holds.
    pub fn kind(self) -> &'static str {
        match self {
            Self::Offsets => "read.offsets",
            Self::Members => "read.members",
            Self::State => "read.state",
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub view: View,
    pub columns: Vec<Column>,
    /// Where each column begins, in characters.
    pub starts: Vec<usize>,
    pub delimiter: Option<char>,
    /// How many words stand before the first column: a logger's, which the rows may have too.
    pub prefix: usize,
}

/// Each word, and the character at which it begins.
pub(super) fn words(text: &str) -> Vec<(usize, &str)> {
    let mut at = 0;
    let place = |word| {
        let start = at;
        at += str::chars(word).count() + 1;
        (start, word)
    };
    text.split([' ', '\t']).map(place).filter(|(_, word)| !word.is_empty()).collect()
}

pub(super) fn may_begin(text: &str) -> bool {
    ["TOPIC", "Topic", "topic", "CONSUMER-ID", "COORDINATOR"].iter().any(|word| text.contains(word))
}

/// Whether a line could be the wrapped end of a header.
pub(super) fn may_continue(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_uppercase() || "#()-, \t".contains(c))
        && text.contains(|c: char| c.is_ascii_uppercase())
        && !text.trim_start().starts_with("GROUP ")
}

/// The two parts of a wrapped header, with a space between them unless the break is inside a name.
pub(super) fn join(head: &str, tail: &str) -> String {
    let last = head.rsplit([' ', '\t']).next().unwrap_or("");
    let first = tail.split([' ', '\t']).next().unwrap_or("");
    let glued = format!("{last}{first}");
    let is_one_name =
        Column::named(&glued).is_some() || Column::named(last).is_none() || Column::named(first).is_none();
    if is_one_name && first != "(ID)" { format!("{head}{tail}") } else { format!("{head} {tail}") }
}

impl Layout {
    pub fn of(view: View, columns: &[Column]) -> Self {
        Self { view, columns: columns.into(), starts: Vec::new(), delimiter: None, prefix: 0 }
    }

    pub fn has(&self, column: Column) -> bool {
        self.columns.contains(&column)
    }

    /// Also returns the words after the header, which are the rows if the line breaks were lost.
    pub fn read(text: &str) -> Option<(Self, Vec<String>)> {
        let count = |mark: char| text.matches(mark).count();
        let is_delimited = |mark| count(mark) >= 2 && count(mark) * 4 >= text.split_whitespace().count();
        let delimiter = ['|', ',', ';', '\t'].into_iter().find(|&mark| is_delimited(mark));
        let mut text = delimiter.map_or_else(|| text.into(), |mark| text.replace(mark, " "));
        for name in ["CURRENT OFFSET", "LOG END OFFSET", "COORDINATOR (ID)", "CONSUMER ID", "CLIENT ID"] {
            text = text.replace(name, &name.replace(' ', "-"));
        }
        let words: Vec<_> = words(&text)
            .into_iter()
            .map(|(at, word)| (at, word.rsplit(['"', '`']).find(|w| !w.is_empty()).unwrap_or(word)))
            .collect();
        let is_known = |index: usize| words.get(index).is_some_and(|word| Column::named(word.1).is_some());
        let prefix = (0..words.len().min(24)).find(|&index| is_known(index) && is_known(index + 1))?;
        // A column that a later release adds is passed over.
        let is_heading =
            |word: &str| word.len() > 1 && word.chars().all(|c| c.is_ascii_uppercase() || "-#".contains(c));
        let mut columns = Vec::new();
        let mut starts = Vec::new();
        for &(at, word) in words[prefix..].iter().take(24) {
            let known = Column::named(word).filter(|c| matches!(c, Epoch | Other) || !columns.contains(c));
            let Some(column) = known.or(is_heading(word).then_some(Other)) else { break };
            columns.push(column);
            starts.push(at);
        }
        let has = |wanted: &[Column]| wanted.iter().all(|column| columns.contains(column));
        let view = match () {
            _ if has(&[Topic, Partition]) && (has(&[Committed]) || has(&[End]) || has(&[Lag])) => View::Offsets,
            _ if has(&[Member, Count]) => View::Members,
            _ if has(&[State, MemberCount]) => View::State,
            _ => return None,
        };
        let rest = words[prefix + columns.len()..].iter().map(|word| word.1.to_owned()).collect();
        Some((Self { view, columns, starts, delimiter, prefix }, rest))
    }
}
