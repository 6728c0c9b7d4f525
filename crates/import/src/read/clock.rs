//! The times that `date`, a prompt or a logger prints beside a table.

use crate::facts::Clock;
use chrono::{DateTime, Datelike, Timelike};
use std::hash::{DefaultHasher, Hash, Hasher};

const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

impl Clock {
    pub fn find(text: &str) -> Option<Self> {
        let (colon, second) = text.match_indices(':').find_map(|(at, _)| Some((at, time_of_day(text, at)?)))?;
        let date = date(text);
        let before = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
        let after = text[colon + 6..].trim_start_matches(|c: char| c.is_ascii_digit() || ".,".contains(c));
        let after = after.split([' ', ']']).filter(|word| !["", "AM", "PM", "am", "pm"].contains(word)).take(2);
        let is_number = |word: &&str| word.chars().all(|c| c.is_ascii_digit() || "./-".contains(c));
        let dated = [before].into_iter().chain(after.clone().filter(is_number));
        let unread = dated.filter(|part| date.is_none() && part.contains(|c: char| c.is_ascii_digit()));
        let frame = frame(after.clone().next().filter(|word| is_zone(word)), &unread.collect::<Vec<_>>());
        Some(Self { second, date, frame, is_logged: super::is_log_line(text) })
    }

    /// Prometheus counts milliseconds since 1970, and OpenMetrics seconds.
    pub fn of_timestamp(text: &str) -> Option<Self> {
        let count: i64 = text.trim_start_matches('@').split('.').next()?.parse().ok()?;
        let time = DateTime::from_timestamp(if count > 100_000_000_000 { count / 1000 } else { count }, 0)?;
        let second = time.num_seconds_from_midnight().into();
        let date = (time.month0() as usize, time.day().into());
        Some(Self { second, date: Some(date), frame: frame(Some("UTC"), &[]), is_logged: false })
    }
}

fn frame(zone: Option<&str>, unread_date: &[&str]) -> u64 {
    let mut hasher = DefaultHasher::new();
    (zone, unread_date).hash(&mut hasher);
    hasher.finish()
}

/// `CET`, `GMT+1` or `-05:00`.
fn is_zone(word: &str) -> bool {
    let (name, offset) = word.split_once(['+', '-']).unwrap_or((word, "0"));
    name.len() <= 4
        && name.chars().all(|c| c.is_ascii_uppercase())
        && offset.starts_with(|c: char| c.is_ascii_digit())
        && !super::is_log_line(name)
}

/// `colon` is the one after the hours.
fn time_of_day(text: &str, colon: usize) -> Option<u64> {
    let number = |from: usize, to: usize| text.get(from..to)?.parse::<u64>().ok().filter(|&number| number < 60);
    let hours = number(colon.saturating_sub(2), colon).or_else(|| number(colon.checked_sub(1)?, colon))?;
    let minutes = number(colon + 1, colon + 3)?;
    let seconds = number(colon + 4, colon + 6)?;
    let hours = match text[colon + 6..].split_whitespace().next() {
        _ if hours > 23 || text.as_bytes()[colon + 3] != b':' => return None,
        Some("AM" | "am") => hours % 12,
        Some("PM" | "pm") => hours % 12 + 12,
        _ => hours,
    };
    Some((hours * 60 + minutes) * 60 + seconds)
}

/// `2026-12-21`, `Dec 21` or `21 December`.
fn date(text: &str) -> Option<(usize, u64)> {
    let words: Vec<&str> = text.split([' ', ',', '[']).filter(|word| !word.is_empty()).take(8).collect();
    let day = |word: &str| word.parse().ok().filter(|day| (1..=31).contains(day));
    (0..words.len()).find_map(|at| match words[at].splitn(3, '-').collect::<Vec<_>>()[..] {
        [year, month, rest] if year.len() == 4 => {
            Some((month.parse::<usize>().ok()?.checked_sub(1).filter(|&month| month < 12)?, day(rest.get(..2)?)?))
        }
        _ => {
            let month = MONTHS.iter().position(|month| words[at].starts_with(month))?;
            Some((month, [at + 1, at.wrapping_sub(1)].into_iter().find_map(|at| day(words.get(at)?))?))
        }
    })
}
