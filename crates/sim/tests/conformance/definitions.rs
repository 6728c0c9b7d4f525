//! Every modelled setting's type, default and range, against Kafka's own definitions.

use crate::{assert_none, recording};
use offsetlab_sim::config::{Client, Key, Kind, Scope};

const SCOPES: [(&str, Scope); 5] = [
    ("consumer", Scope::Consumer),
    ("share", Scope::Share),
    ("producer", Scope::Producer),
    ("topic", Scope::Topic),
    ("broker", Scope::Broker),
];

/// How the model's key differs from a row of type, default and validator.
fn difference(key: &Key, [kind, default, valid]: [&str; 3]) -> Option<&'static str> {
    let valid = valid.strip_suffix('.').unwrap();
    let least = valid.strip_prefix('[').and_then(|range| range.split(',').next()?.parse::<i64>().ok());
    let same_values = match key.kind {
        // Where the definition sets no bound, the model refuses what no broker or client could run with.
        Kind::Int(ours) => ["INT", "SHORT"].contains(&kind) && least.is_none_or(|least| least == ours),
        Kind::Long(ours) => kind == "LONG" && least.is_none_or(|least| least == ours),
        Kind::Between(least, most) => kind == "INT" && valid == format!("[{least},...,{most}]"),
        Kind::Flag => kind == "BOOLEAN",
        Kind::Ratio => (kind, valid) == ("DOUBLE", "[0,...,1]"),
        Kind::OneOf(names) | Kind::ListOf(names) => {
            let valid = valid.to_lowercase();
            let mut theirs: Vec<&str> = valid.split(['[', ']']).nth(1).unwrap_or_default().split(", ").collect();
            let mut ours = names.to_vec();
            theirs.sort_unstable();
            ours.sort_unstable();
            valid.is_empty() || ours == theirs
        }
        Kind::OffsetReset => valid
            .split(['[', ']', ','])
            .skip(1)
            .all(|value| value.is_empty() || key.check(&value.replace("PnDTnHnMn.nS", "P1DT1H1M1.5S")).is_ok()),
        Kind::Assignors => kind == "LIST",
        Kind::Text | Kind::Label => kind == "STRING",
    };
    let default = if default.is_empty() { Ok(String::new()) } else { key.check(default) };
    match () {
        () if !same_values => Some("valid values"),
        () if default.as_deref() != Ok(key.default) => Some("default"),
        () => None,
    }
}

#[test]
fn settings_have_kafkas_defaults_and_ranges() {
    let text = recording("definitions.tsv");
    let mut differences = Vec::new();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split('\t').collect()).collect();
    for (name, scope) in SCOPES {
        for key in scope.keys().iter().filter(|key| scope.of(Client::Java).has(key.name)) {
            let row = rows.iter().find(|row| row[..2] == [name, key.name]);
            let what = row.map_or(Some("existence"), |row| difference(key, [row[2], row[3], row[4]]));
            differences.extend(what.map(|what| format!("{what}: {key:?} against {row:?}")));
        }
    }
    assert_none(&differences);
}

#[test]
fn every_real_key_is_recognised() {
    for line in recording("definitions.tsv").lines() {
        let row: Vec<&str> = line.split('\t').collect();
        let (_, scope) = SCOPES.into_iter().find(|(name, _)| *name == row[0]).unwrap();
        assert!(scope.real_keys().any(|key| key == row[1]), "{line}");
    }
}
