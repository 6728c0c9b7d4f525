//! Lines of a consumer's or a coordinator's log to entries. Only names and numbers are kept from a line.

mod clocks;
mod envelope;
mod phrases;

use super::clean::scrub;
use crate::facts::log::{Entry, Event, Reason, Writer};
use crate::facts::{Place, is_plain_name, is_topic_name};
use envelope::{Envelope, Stamp, pattern};
use offsetlab_sim::compare::ASSIGNORS;
use offsetlab_sim::config::Client;
use offsetlab_sim::time::{MILLISECOND, SECOND};
use regex_lite::{Captures, Regex};
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// A longer line lists thousands of partitions, and its start says what happened.
const LONGEST_LINE: usize = 20_000;

struct Phrase {
    start: &'static str,
    pattern: Regex,
    writer: Writer,
    event: Event,
}

static PHRASES: LazyLock<Vec<Phrase>> = LazyLock::new(|| {
    let number = pattern(r"([^P])<(generation|size|limit|elapsed|offset)>");
    let word = pattern(r"([^P])<(\w+)>");
    let phrase = |writer, &(text, event): &(&'static str, Event)| {
        let numbered = number.replace_all(text, r"$1(?P<$2>\d{1,15})");
        let whole = word.replace_all(&numbered, r#"$1(?P<$2>[^\s,;'"\]]+)"#);
        let start = &text[..text.find(['<', '(', '[', '\\', '.', ':', '$']).unwrap_or(text.len())];
        Phrase { start, pattern: pattern(&whole), writer, event }
    };
    phrases::PROGRAMS.iter().flat_map(|&(writer, rows)| rows.iter().map(move |row| phrase(writer, row))).collect()
});

/// Gathers the entries of all the pieces, since their clocks can be compared only at the end.
#[derive(Default)]
pub(crate) struct Logs {
    entries: Vec<(Entry, Option<Stamp>)>,
    /// For each source in the present piece, the index of its last entry.
    latest: BTreeMap<String, usize>,
}

impl Logs {
    /// Returns the numbers of the lines that were understood.
    pub fn read<'a>(&mut self, lines: impl Iterator<Item = (usize, &'a str)>) -> Vec<usize> {
        self.latest.clear();
        lines.filter_map(|(number, line)| self.read_line(number, line).map(|()| number)).collect()
    }

    pub fn finish(self) -> Vec<Entry> {
        clocks::on_one_clock(self.entries)
    }

    fn read_line(&mut self, number: usize, line: &str) -> Option<()> {
        let Envelope { text, source } = Envelope::open(line);
        let text: String = scrub(&text).replace("\\\"", "\"").trim().chars().take(LONGEST_LINE).collect();
        let (phrase, found, start) = PHRASES.iter().find_map(|phrase| {
            let start = text.contains(phrase.start).then(|| text.find(phrase.start))??;
            Some((phrase, phrase.pattern.captures(&text[start..])?, start))
        })?;
        let prefix = &text[..start];
        // These share the consumer's networking, and Connect's workers its rebalancing too.
        if [
            "[Producer ",
            "[AdminClient ",
            "[Worker ",
            "[ShareConsumer ",
            "#producer-",
            "[Controller ",
            "[ReplicaFetcher",
        ]
        .iter()
        .any(|other| prefix.contains(other))
        {
            return None;
        }
        let (service, origin) = envelope::origin(&text);
        let (source, stamp) = (format!("{source}{origin}"), Stamp::find(prefix));
        let mut entry = entry(number, phrase, &found, &text);
        entry.service = service.map(String::from);
        self.continue_process(&mut entry, &source, stamp);
        // One line names all those who missed a rebalance.
        let members: Vec<Option<String>> = match found.name("members") {
            Some(list) => listed_members(list.as_str()).map(Some).collect(),
            None => vec![entry.member.take()],
        };
        for member in members {
            self.latest.insert(source.clone(), self.entries.len());
            self.entries.push((Entry { member, ..entry.clone() }, stamp));
        }
        Some(())
    }

    /// Files that were pasted one after another show where they meet: the time goes back.
    fn continue_process(&self, entry: &mut Entry, source: &str, stamp: Option<Stamp>) {
        entry.process = self.entries.len();
        let Some(&index) = self.latest.get(source) else { return };
        let (last, _) = &self.entries[index];
        let earlier = self.entries[..=index].iter().rev().take(50).filter(|(it, _)| it.process == last.process);
        let goes_back = stamp.zip(earlier.filter_map(|(_, stamp)| *stamp).next()).is_some_and(|(now, then)| {
            now.has_date == then.has_date && now.zone == then.zone && now.local + 2 * SECOND < then.local
        });
        // Without a date, it also goes back at midnight.
        if goes_back && !stamp.is_some_and(clocks::is_just_after_midnight) {
            return;
        }
        entry.process = last.process;
        // An exception's text, or the application's own line about an error, does not say whose it is.
        if entry.client.is_none() && entry.writer == last.writer {
            entry.client.clone_from(&last.client);
        }
    }
}

fn entry(line: usize, phrase: &Phrase, found: &Captures, whole: &str) -> Entry {
    static CONTEXT: LazyLock<Regex> = LazyLock::new(|| {
        let java =
            r"\[Consumer (?:instanceId=(?P<instance>[^,]+), )?clientId=(?P<client>[^,]+), groupId=(?P<group>[^\]]+)\]";
        pattern(&format!(r"{java}|(?P<handle>[\w.@-]+#consumer-\d+)"))
    });
    let context = CONTEXT.captures(whole);
    let text = |name| found.name(name).or_else(|| context.as_ref()?.name(name)).map(|part| part.as_str());
    let number = |name| text(name).and_then(|digits| digits.parse::<u64>().ok());
    let event = match text("reason") {
        Some(reason) if reason.contains("poll timeout has expired") => Event::Left(Reason::PollOverrun),
        Some(reason) if reason.contains("is being closed") || reason.contains("unsubscribed") => {
            Event::Left(Reason::Closed)
        }
        _ => phrase.event,
    };
    // sarama's networking has words in common with the others'.
    let is_java = text("client").is_some() && phrase.writer != Writer::Broker;
    Entry {
        line,
        at: 0,
        is_timed: false,
        writer: if is_java { Writer::Consumer(Client::Java) } else { phrase.writer },
        event,
        process: 0,
        service: None,
        group: text("group").filter(|name| is_plain_name(name) && *name != "null").map(String::from),
        client: text("client").or(text("handle")).map(String::from),
        member: text("member").map(String::from),
        names_member: text("member").is_some(),
        is_static: text("instance").is_some_and(|id| !id.starts_with("None") && !id.starts_with("null")),
        generation: number("generation"),
        size: text("empty").map(|_| 0).or(number("size").and_then(|size| size.try_into().ok())),
        assignor: text("assignor")
            .and_then(|name| ASSIGNORS.into_iter().chain(["uniform"]).find(|known| *known == name)),
        limit: number("limit").map(|millis| millis * MILLISECOND),
        elapsed: number("elapsed").map(|millis| millis * MILLISECOND),
        partitions: text("partitions").map(listed_partitions).unwrap_or_default(),
        offset: number("offset"),
    }
}

/// `[a, b]`, or Scala's `HashSet(a, b)`, before the logger's name.
fn listed_members(list: &str) -> impl Iterator<Item = String> {
    let inner = list.split_once(['[', '(']).map_or(list, |(_, rest)| rest).split([']', ')']).next().unwrap_or("");
    inner.split(',').map(str::trim).filter(|id| !id.is_empty()).map(String::from)
}

/// Java's `orders-3`, librdkafka's `orders [3]` and sarama's `orders/3`, up to the first thing that is none.
fn listed_partitions(text: &str) -> Vec<Place> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^([\w.-]+)(?:-| ?\[|/)(\d{1,9})(?:$|[\]\s"])"#));
    let place = |item: &str| {
        let found = PLACE.captures(item.trim_start_matches([' ', '[']))?;
        Some((Some(&found[1]).filter(|topic| is_topic_name(topic))?.to_owned(), found[2].parse().ok()?))
    };
    // The leader lists each member's, after its id.
    let lists = text.split("partitions=").skip(usize::from(text.contains("partitions=")));
    lists.flat_map(|list| list.split_inclusive(']').next().unwrap_or("").split(',').map_while(place)).collect()
}
