//! Simulated time: whole microseconds from the start of a run.

/// An instant or a duration, in microseconds.
pub type Micros = u64;

pub const MILLISECOND: Micros = 1_000;
pub const SECOND: Micros = 1_000 * MILLISECOND;
pub const MINUTE: Micros = 60 * SECOND;
pub const HOUR: Micros = 60 * MINUTE;
pub const DAY: Micros = 24 * HOUR;

/// Longer settings are cut to this, so that adding times never overflows. As a period, it means never.
pub const FOREVER: Micros = 36_500 * DAY;

const UNITS: [(&str, Micros); 6] =
    [("d", DAY), ("h", HOUR), ("m", MINUTE), ("s", SECOND), ("ms", MILLISECOND), ("us", 1)];

/// What else people call the units, the page's own abbreviations included.
const UNIT_WORDS: [(&str, Micros); 6] = [
    ("day days сут", DAY),
    ("hr hrs hour hours ч", HOUR),
    ("min mins minute minutes мин", MINUTE),
    ("sec secs second seconds с сек", SECOND),
    ("msec millis millisecond milliseconds мс", MILLISECOND),
    ("µs μs microsecond microseconds мкс", 1),
];

/// Reads one or more numbers, each with its unit, such as `90s`, `1.5m`, `1m30s` or `5 seconds`.
pub fn parse_duration(text: &str) -> Option<Micros> {
    let mut text = text.to_lowercase();
    // Only beside a Russian unit is a comma sure to be a decimal point: `1,500ms` could be either.
    if text.contains(|c| ('а'..='я').contains(&c)) {
        text = text.replace(',', ".");
    }
    let mut rest = text.trim();
    let mut total = 0;
    loop {
        let (number, after) = split_while(rest, |c| c.is_ascii_digit() || c == '.');
        let (unit, after) = split_while(after, char::is_alphabetic);
        total = FOREVER.min(total + scale_decimal(number, unit_named(unit)?)?);
        if after.is_empty() {
            return Some(total);
        }
        rest = after;
    }
}

/// The characters at the start that `belong`, and the rest from its first word.
fn split_while(text: &str, belong: impl Fn(char) -> bool) -> (&str, &str) {
    let (start, rest) = text.split_at(text.find(|c| !belong(c)).unwrap_or(text.len()));
    (start, rest.trim_start())
}

fn unit_named(name: &str) -> Option<Micros> {
    let mut units = UNITS.into_iter().chain(UNIT_WORDS);
    units.find(|(words, _)| words.split(' ').any(|word| word == name)).map(|(_, unit)| unit)
}

/// `number × unit` without floating point, so that every platform agrees.
fn scale_decimal(number: &str, unit: Micros) -> Option<Micros> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits: u128 = [whole, fraction].concat().parse().ok()?;
    let divisor = 10u128.checked_pow(u32::try_from(fraction.len()).ok()?)?;
    let scaled = digits.checked_mul(unit.into())? / divisor;
    Some(scaled.min(FOREVER.into()) as Micros)
}

/// Reads the ISO 8601 form that `by_duration` takes, such as `PT1H30M`.
pub(crate) fn parse_iso_duration(text: &str) -> Option<Micros> {
    let text = text.to_ascii_uppercase();
    let body = text.strip_prefix('P')?;
    let (date, clock) = body.split_once('T').unwrap_or((body, ""));
    let mut total = None;
    for (mut rest, units) in [(date, &[('D', DAY)][..]), (clock, &[('H', HOUR), ('M', MINUTE), ('S', SECOND)])] {
        for &(letter, unit) in units {
            if let Some((number, after)) = rest.split_once(letter) {
                total = Some(total.unwrap_or(0) + scale_decimal(number, unit)?);
                rest = after;
            }
        }
        if !rest.is_empty() {
            return None;
        }
    }
    total
}

/// Writes a duration exactly, in the largest unit that divides it.
pub fn format_duration(time: Micros) -> String {
    let fits = |&(_, unit): &(&str, Micros)| time.is_multiple_of(unit) && unit <= time.max(SECOND);
    let (name, unit) = UNITS.into_iter().find(fits).unwrap_or(("us", 1));
    format!("{}{name}", time / unit)
}

/// A stopwatch reading: `1:05.3`, or `2:01:05.3` past an hour.
pub fn format_clock(time: Micros) -> String {
    let minutes = time / MINUTE % 60;
    let seconds = time / SECOND % 60;
    let tenths = time / (SECOND / 10) % 10;
    match time / HOUR {
        0 => format!("{minutes}:{seconds:02}.{tenths}"),
        hours => format!("{hours}:{minutes:02}:{seconds:02}.{tenths}"),
    }
}

/// Reads what [`format_clock`] writes, with or without its decimals.
pub fn parse_clock(text: &str) -> Option<Micros> {
    let parts: Vec<&str> = text.trim().rsplit(':').collect();
    let units = [SECOND, MINUTE, HOUR].into_iter();
    (2..=3)
        .contains(&parts.len())
        .then(|| parts.iter().zip(units).map(|(part, unit)| scale_decimal(part, unit)).sum())?
}

/// A time in a run as a person types it: a duration since the start, or a reading of the clock.
pub fn parse_moment(text: &str) -> Option<Micros> {
    parse_duration(text).or_else(|| parse_clock(text))
}

/// A stopwatch reading to the millisecond: `1:05.302`.
pub fn format_exact_clock(time: Micros) -> String {
    format!("{}{:02}", format_clock(time), time / MILLISECOND % 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_round_trip() {
        for text in ["0s", "7us", "250ms", "90s", "2m", "3h", "7d"] {
            assert_eq!(format_duration(parse_duration(text).unwrap()), text);
        }
        assert_eq!(parse_duration(" 1.5 m "), Some(90 * SECOND));
        for bad in ["", "10", "s", "-1s", "1.2.3s", "5 parsecs"] {
            assert_eq!(parse_duration(bad), None, "{bad}");
        }
    }

    #[test]
    fn durations_as_people_type_them() {
        let cases = [
            ("1m30s", 90 * SECOND),
            ("2min", 2 * MINUTE),
            ("5 seconds", 5 * SECOND),
            ("1 Hour 30 Minutes", 90 * MINUTE),
            ("1d2h3m4s5ms6us", DAY + 2 * HOUR + 3 * MINUTE + 4 * SECOND + 5_006),
            ("4.2\u{a0}s", 4_200_000),
            ("4,2\u{a0}с", 4_200_000),
            ("2 мин 5 с", 125 * SECOND),
            ("99999999d 99999999d", FOREVER),
        ];
        for (text, time) in cases {
            assert_eq!(parse_duration(text), Some(time), "{text}");
        }
        for unclear in ["1m30", "1m s", "1,500ms", "1 500ms", "1m-30s", "1:30", "2 months", "1e3s"] {
            assert_eq!(parse_duration(unclear), None, "{unclear}");
        }
    }

    #[test]
    fn clock_readings() {
        assert_eq!(parse_clock(" 1:05 "), Some(65 * SECOND));
        assert_eq!(parse_clock(&format_clock(2 * HOUR + 1_500_000)), Some(2 * HOUR + 1_500_000));
        for bad in ["65", "1:", ":5", "1:2:3:4", "-1:05", "1:5s"] {
            assert_eq!(parse_clock(bad), None, "{bad}");
        }
    }

    #[test]
    fn iso_durations() {
        assert_eq!(parse_iso_duration("P1DT1H30M0.5S"), Some(DAY + 90 * MINUTE + 500 * MILLISECOND));
        for bad in ["P", "PT", "1H", "P1H", "PT-5S"] {
            assert_eq!(parse_iso_duration(bad), None, "{bad}");
        }
    }
}
