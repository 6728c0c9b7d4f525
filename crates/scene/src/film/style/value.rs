//! Works out the CSS functions that only a recent browser knows.

use super::Scheme;
use super::selector::{enclosed, split};
use std::collections::BTreeMap;

pub(super) type Values = BTreeMap<&'static str, String>;

/// A value without `var`, `light-dark` or `color-mix`. None if it needs a variable that is not set.
pub(super) fn resolve(value: &str, variables: &Values, scheme: Scheme) -> Option<String> {
    let Some((function, rest)) = value.split_once('(') else { return Some(value.into()) };
    let inside = enclosed(rest, '(', ')')?.0;
    let resolve = |value: &str| resolve(value.trim(), variables, scheme);
    match (function, &split(inside, ',').collect::<Vec<_>>()[..]) {
        ("var", [name, ..]) => variables.get(name).cloned().or_else(|| resolve(inside.split_once(',')?.1)),
        ("light-dark", [light, dark]) => resolve(if scheme == Scheme::Light { light } else { dark }),
        ("color-mix", ["in srgb", first, second]) => {
            let (first, percent) = first.strip_suffix('%')?.rsplit_once(' ')?;
            mix(&resolve(first)?, percent.parse().ok()?, &resolve(second)?)
        }
        _ => Some(value.into()),
    }
}

fn channels(colour: &str) -> Option<[u32; 3]> {
    let digits = colour.strip_prefix('#')?;
    let value = u32::from_str_radix(digits, 16).ok()?;
    match digits.len() {
        3 => Some([8, 4, 0].map(|shift| (value >> shift & 0xf) * 0x11)),
        6 => Some([16, 8, 0].map(|shift| value >> shift & 0xff)),
        _ => None,
    }
}

fn mix(first: &str, percent: u32, second: &str) -> Option<String> {
    let first @ [red, green, blue] = channels(first)?;
    if second == "transparent" {
        return Some(format!("rgba({red},{green},{blue},{})", f64::from(percent) / 100.0));
    }
    let mixed = first.into_iter().zip(channels(second)?).map(|(a, b)| (a * percent + b * (100 - percent) + 50) / 100);
    Some(mixed.fold("#".into(), |digits, channel| format!("{digits}{channel:02x}")))
}
