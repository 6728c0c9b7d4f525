//! Lines of a consumer's or a coordinator's log to entries. Only names and numbers are kept from a line.

mod clocks;
mod envelope;
mod phrases;

use super::clean::scrub;
use crate::history::entry::{Entry, Event, Reason, Writer};
use crate::ids::{Place, is_plain_name, is_topic_name};
use envelope::{Envelope, Stamp, pattern};
use offsetlab_sim::compare::ASSIGNORS;
use offsetlab_sim::config::Client;
use offsetlab_sim::time::{MILLISECOND, Micros};
use regex_lite::{Captures, Regex};
use std::collections::{BTreeMap, BTreeSet};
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

/// Most lines have none of these, and are passed over before anything is made of them. JSON escapes a quote.
static STARTS: LazyLock<BTreeSet<&str>> =
    LazyLock::new(|| PHRASES.iter().filter_map(|phrase| phrase.start.split('"').next()).collect());

/// These share the consumer's networking, and Connect's workers its rebalancing too.
const OTHERS: [&str; 7] =
    ["[Producer ", "[AdminClient ", "[Worker ", "[ShareConsumer ", "#producer-", "[Controller ", "[ReplicaFetcher"];

struct Record {
    entry: Entry,
    source: String,
    stamp: Option<Stamp>,
}

/// Gathers the entries of all the pieces, since their clocks can be compared only at the end.
#[derive(Default)]
pub(crate) struct Logs {
    entries: Vec<(Entry, Option<Stamp>)>,
}

impl Logs {
    /// Returns the numbers of the lines that were understood.
    pub fn read<'a>(&mut self, lines: impl Iterator<Item = (usize, &'a str)>) -> Vec<usize> {
        let mut records = Vec::new();
        let mut before = "";
        for (number, line) in lines {
            if STARTS.iter().any(|start| line.contains(start)) {
                records.extend(Envelope::all_in(line).into_iter().flat_map(|opened| read(number, opened, before)));
            }
            before = line;
        }
        let times: Vec<Micros> = records.iter().filter_map(|record| Some(record.stamp?.local)).collect();
        let count = |is_step: fn(&[Micros]) -> bool| times.windows(2).filter(|pair| is_step(pair)).count();
        // Log viewers put the newest first.
        if count(|pair| pair[1] < pair[0]) > 1 + 2 * count(|pair| pair[1] > pair[0]) {
            records.reverse();
        }
        let numbers = records.iter().map(|record| record.entry.line).collect();
        self.tell_processes_apart(records);
        numbers
    }

    pub fn finish(self) -> Vec<Entry> {
        clocks::on_one_clock(self.entries)
    }

    /// Files that were pasted one after another show where they meet: the time goes back.
    fn tell_processes_apart(&mut self, records: Vec<Record>) {
        let mut latest: BTreeMap<String, (usize, Option<Stamp>)> = BTreeMap::new();
        for Record { mut entry, source, stamp } in records {
            let known = latest.remove(&source);
            let known = known.filter(|(_, then)| !stamp.zip(*then).is_some_and(|(now, then)| now.goes_back_from(then)));
            let last = known.map(|(index, _)| &self.entries[index].0);
            entry.process = last.map_or(self.entries.len(), |last| last.process);
            // This line of a closing consumer's has its client id, and not its instance id.
            if let Some(id) = entry.client.take_if(|_| !entry.names_client) {
                let own = self.entries.iter().rev().take(50).map(|(it, _)| it).filter(|it| it.process == entry.process);
                entry.client = own.filter_map(|it| it.client.clone()).find(|name| name.starts_with(&id)).or(Some(id));
            }
            // An exception's text, or the application's own line about an error, does not say whose it is.
            if let Some(last) = last.filter(|last| entry.client.is_none() && entry.writer == last.writer) {
                entry.client.clone_from(&last.client);
            }
            latest.insert(source, (self.entries.len(), stamp.or(known.and_then(|(_, then)| then))));
            self.entries.push((entry, stamp));
        }
    }
}

/// One record, or one for each member where a line names all those who missed a rebalance.
fn read(number: usize, Envelope { text, source }: Envelope, line_before: &str) -> Vec<Record> {
    let text: String = scrub(&text).replace("\\\"", "\"").trim().chars().take(LONGEST_LINE).collect();
    let found = PHRASES.iter().find_map(|phrase| {
        let start = text.contains(phrase.start).then(|| text.find(phrase.start))??;
        Some((phrase, phrase.pattern.captures(&text[start..])?, &text[..start]))
    });
    let Some((phrase, found, prefix)) = found.filter(|(.., prefix)| OTHERS.iter().all(|other| !prefix.contains(other)))
    else {
        return Vec::new();
    };
    let (service, origin) = envelope::origin(&text);
    // An exception's time is on the line that announces it.
    let stamp = Stamp::find(prefix).or_else(|| Stamp::find(line_before).filter(|_| prefix.contains("Exception")));
    let entry = Entry { service: service.map(String::from), ..entry(number, phrase, &found, &text) };
    let members: Vec<Option<String>> = match found.name("members") {
        Some(list) => listed_members(list.as_str()).map(Some).collect(),
        None => vec![entry.member.clone()],
    };
    let record =
        |member| Record { entry: Entry { member, ..entry.clone() }, source: format!("{source}{origin}"), stamp };
    members.into_iter().map(record).collect()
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
        // Static members of one client id are told apart as librdkafka's handles are.
        client: text("client")
            .or(text("closing"))
            .map(|id| format!("{id}#{}", text("instance").unwrap_or("")))
            .or(text("handle").map(String::from)),
        names_client: text("client").or(text("handle")).is_some(),
        is_preparing: phrase.start.starts_with("Preparing"),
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
