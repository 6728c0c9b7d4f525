//! What loggers and log collectors put around a message: JSON, the name of the process, and the time.

use chrono::NaiveDate;
use offsetlab_sim::time::{HOUR, MINUTE, Micros, SECOND};
use regex_lite::Regex;
use serde_json::Value;
use std::sync::LazyLock;

const MESSAGES: [&str; 10] =
    ["message", "msg", "log", "MESSAGE", "Message", "@m", "textPayload", "jsonPayload", "_source", "body"];
const TIMES: [&str; 8] = [
    "/@timestamp",
    "/timestamp",
    "/time",
    "/ts",
    "/@t",
    "/timeMillis",
    "/instant/epochSecond",
    "/__REALTIME_TIMESTAMP",
];
const EXCEPTIONS: [&str; 4] = ["/stack_trace", "/exception", "/error", "/thrown/message"];
const SOURCES: [&str; 6] = ["/kubernetes/pod_name", "/pod", "/container_id", "/host/name", "/hostname", "/host"];

pub(super) fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are constants, and a test compiles them")
}

pub(super) struct Envelope {
    pub text: String,
    /// Tells processes apart. It may be a host's name, so it is never shown.
    pub source: String,
}

impl Envelope {
    /// The messages on a line: an export can have an array of records there, and a record an exception.
    pub fn all_in(line: &str) -> Vec<Self> {
        match serde_json::from_str::<Vec<Value>>(line) {
            Ok(records) => records.iter().flat_map(|record| Self::open(&record.to_string())).collect(),
            Err(_) => Self::open(line),
        }
    }

    /// A collector's JSON may hold a logger's.
    fn open(line: &str) -> Vec<Self> {
        let mut text = line.to_owned();
        let mut source = String::new();
        let mut exception = None;
        while let Some(start) = text.find("{\"")
            && let Ok(record) = serde_json::from_str::<Value>(text[start..].trim_end_matches([',', ' ']))
            && let Some(message) = MESSAGES.iter().map(|key| &record[key]).find(|it| it.is_string() || it.is_object())
        {
            let field = |names: &[&str]| names.iter().find_map(|name| record.pointer(name)).map(plain);
            source += &field(&SOURCES).unwrap_or_default();
            let prefix = format!("{}|{}|", &text[..start], field(&TIMES).unwrap_or_default());
            exception = field(&EXCEPTIONS).map(|trace| format!("{prefix} {trace}"));
            text = format!("{prefix} {}", plain(message).trim_end());
        }
        [text].into_iter().chain(exception).map(|text| Self { text, source: source.clone() }).collect()
    }
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

/// Compose's name for a process, and else whatever kubectl, stern, journald or `grep` put before its lines.
pub(super) fn origin(text: &str) -> (Option<&str>, &str) {
    static ORIGIN: LazyLock<Regex> = LazyLock::new(|| {
        let stern = r"[a-z0-9-]+-[a-z0-9]{1,10} [a-z][a-z0-9-]* ";
        let journald = r"[A-Z][a-z]{2} [ \d]\d [\d:]{8} (\S+ \S+):";
        pattern(&format!(r"^(?:([A-Za-z][\w.-]*) +\| |(\[pod/\S+)|({stern})|{journald}|(\S+\.(?:log|out|txt)[\d.]*):)"))
    });
    let Some(found) = ORIGIN.captures(text) else { return (None, "") };
    let is_level = |name: &&str| ["INFO", "WARN", "ERROR", "DEBUG"].contains(name);
    let source = found.iter().skip(1).flatten().next().map(|part| part.as_str()).filter(|name| !is_level(name));
    // A host's name can stand before a bar too, but Compose ends each of its names with the replica's number.
    let is_service = |name: &&str| name.rsplit_once(['-', '_']).is_some_and(|(_, number)| number.parse::<u8>().is_ok());
    (found.get(1).and(source).filter(is_service), source.unwrap_or_default())
}

#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// Since 1970 as the line reads, or since midnight if it has no year.
    pub local: Micros,
    pub has_date: bool,
    /// Minutes east of UTC.
    pub zone: Option<i64>,
}

impl Stamp {
    /// By more than two threads' lines are ever out of order, and not as a time without a date does at midnight.
    pub fn goes_back_from(self, earlier: Self) -> bool {
        let is_comparable = self.has_date == earlier.has_date && self.zone == earlier.zone;
        is_comparable && self.local + 2 * SECOND < earlier.local && (self.has_date || self.local >= HOUR)
    }

    /// `prefix` is what stands before the message.
    pub fn find(prefix: &str) -> Option<Self> {
        const CLOCK: &str = r"(?P<h>[012]?\d):(?P<m>[0-5]\d):(?P<s>[0-5]\d)(?:[.,:](?P<part>\d{1,6})\d*)?";
        static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let zone = r"(?P<zone>Z|[+-]\d\d:?\d\d)?";
            [
                pattern(&format!(r"(?P<year>20\d\d)[-/.](?P<month>\d\d)[-/.](?P<day>\d\d)[T _]{CLOCK}{zone}")),
                pattern(r"\|(?P<epoch>[12]\d{9})\.?(?P<part>\d{0,6})\d*\|"),
                pattern(&format!(r"\b{CLOCK}")),
            ]
        });
        let found = FORMS.iter().find_map(|form| form.captures(prefix))?;
        let text = |name| found.name(name).map(|part| part.as_str());
        let number = |name| text(name).and_then(|digits| digits.parse::<u32>().ok());
        let time = |name, unit| u64::from(number(name).unwrap_or(0)) * unit;
        let date =
            number("year").and_then(|year| NaiveDate::from_ymd_opt(year as i32, number("month")?, number("day")?));
        let midnight = date.and_then(|date| date.and_hms_opt(0, 0, 0)).map(|time| time.and_utc().timestamp_micros());
        let part: Micros = format!("{:0<6}", text("part").unwrap_or("")).parse().ok()?;
        let clock = time("epoch", SECOND) + time("h", HOUR) + time("m", MINUTE) + time("s", SECOND) + part;
        let zone = text("zone").map(|zone| zone.replace(':', "").parse::<i64>().unwrap_or(0));
        Some(Self {
            local: midnight.unwrap_or(0) as Micros + clock,
            has_date: date.is_some() || text("epoch").is_some(),
            zone: text("epoch").map(|_| 0).or(zone.map(|zone| zone / 100 * 60 + zone % 100)),
        })
    }
}
