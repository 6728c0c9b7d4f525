//! Every sample reads the same after each kind of trip.

use crate::{Sample, account, facts, sample, samples};
use serde_json::Value;

fn each_line(text: &str, change: impl Fn(usize, &str) -> String) -> String {
    (1..).zip(text.lines()).map(|(number, line)| change(number, line) + "\n").collect()
}

fn squeezed(line: &str, gap: &str) -> String {
    line.split_whitespace().collect::<Vec<_>>().join(gap)
}

fn is_table(sample: &Sample) -> bool {
    sample.name.starts_with('d')
}

/// Its name, and what it does to a text.
type Trip<'a> = (&'a str, &'a dyn Fn(&str) -> String);

fn check(trips: &[Trip], applies: impl Fn(&Sample) -> bool) {
    let mut wrong = Vec::new();
    for sample in samples().into_iter().filter(applies) {
        for (trip, travel) in trips {
            let arrived = travel(&sample.text);
            if facts(&arrived) != sample.facts {
                wrong.push(format!("{} after {trip}: {}", sample.name, account(&arrived)));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn anything_survives_terminals_chats_tickets_and_grep() {
    let prefixed = |prefix: &'static str| move |text: &str| each_line(text, |_, line| format!("{prefix}{line}"));
    check(
        &[
            ("Windows", &|text| format!("\u{feff}{}", each_line(text, |_, line| format!("{line}\r")))),
            ("colours", &|text| each_line(text, |_, line| format!("\u{1b}[01;32m{line}\u{1b}[m\u{1b}[K"))),
            ("a reply", &prefixed("> ")),
            ("a second reply", &prefixed("> > ")),
            ("indenting", &prefixed("    ")),
            ("a fence", &|text| format!("Any idea?\n```text\n{text}\n```\nThanks")),
            ("a fence on the same line", &|text| format!("```{}```", text.trim())),
            ("Jira", &|text| format!("{{code:java}}\n{text}\n{{code}}")),
            ("a web page", &|text| text.replace(' ', "\u{a0}")),
            ("HTML", &|text| format!("<pre>{}</pre>", text.replace('"', "&quot;").replace("  ", "&nbsp; "))),
            ("curly quotes", &|text| text.replace('\'', "’").replace('"', "”")),
            ("double spacing", &|text| text.replace('\n', "\n\n")),
            ("grep -n", &|text| each_line(text, |number, line| format!("{number}:{line}"))),
            ("grep -H", &prefixed("notes/out.txt:")),
            ("grep -rn", &|text| each_line(text, |number, line| format!("./my-app/app.yml:{number}:{line}"))),
            ("a rotated log", &prefixed("lag.log.1:")),
            ("journald", &prefixed("Dec 21 09:00:00 node7 lag.sh[2231]: ")),
            ("cat -n", &|text| each_line(text, |number, line| format!("{number:6}\t{line}"))),
            ("Compose", &prefixed("kafka-1  | ")),
            ("a CI log", &prefixed("2026-03-01T10:00:00.1234567Z ")),
            ("a # comment", &prefixed("# ")),
            ("a // comment", &prefixed("// ")),
            ("Javadoc", &|text| format!("/**\n{} */", prefixed(" * ")(text))),
            ("string literals", &|text| {
                each_line(text, |_, line| {
                    format!("    \"{}\\n\" +", line.replace('\\', "\\\\").replace('"', "\\\"").replace('\t', "\\t"))
                })
            }),
            ("JSON", &|text| Value::from(text).to_string()),
            ("a diff", &|text| format!("@@ -0,0 +1,9 @@\n{}", prefixed("+")(text))),
        ],
        |_| true,
    );
}

#[test]
fn tables_survive_losing_their_spacing() {
    check(
        &[
            ("collapsing", &|text| each_line(text, |_, line| squeezed(line, " "))),
            ("tabs", &|text| {
                each_line(text, |_, line| {
                    line.split("  ").map(str::trim).filter(|cell| !cell.is_empty()).collect::<Vec<_>>().join("\t")
                })
            }),
            ("a comment in code", &|text| {
                format!("fn main() {{\n{}}}", each_line(text, |_, line| format!("    // {line}")))
            }),
            ("a logger", &|text| each_line(text, |_, line| format!("12:00:01 INFO [main] {line}"))),
        ],
        is_table,
    );
}

#[test]
fn tables_survive_wrapping() {
    let hard = |line: &str, width| {
        line.as_bytes().chunks(width).map(|part| str::from_utf8(part).unwrap()).collect::<Vec<_>>().join("\n")
    };
    let at_words = |mut line: &str, width: usize| {
        let mut out = String::new();
        while let Some(at) = line.get(..width).and_then(|head| head.trim_end().rfind(' ')) {
            out += &format!("{}\n", line[..at].trim_end());
            line = &line[at + 1..];
        }
        out + line
    };
    for width in 72..200 {
        let wrapped = |text: &str, wrap: &dyn Fn(&str) -> String| {
            each_line(text, |_, line| if line.contains("--describe") { line.into() } else { wrap(line) })
        };
        check(
            &[
                (&format!("a terminal of {width}"), &|text| wrapped(text, &|line| hard(line, width))),
                (&format!("a terminal of {width} that trims"), &|text| {
                    each_line(&wrapped(text, &|line| hard(line, width)), |_, line| line.trim_end().into())
                }),
            ],
            is_table,
        );
        // Wider than that, a space inside a member's id can be where the line ends, and then nothing shows it.
        if width <= 100 {
            check(&[(&format!("mail at {width}"), &|text| wrapped(text, &|line| at_words(line, width)))], is_table);
        }
    }
}

#[test]
fn rows_are_read_without_their_header_and_that_is_said() {
    let is_header = |line: &str| {
        line.contains("PARTITION") && line.contains("LAG") || line.contains("#PARTITIONS") || line.contains("#MEMBERS")
    };
    let headless = |text: &str| each_line(text, |_, line| if is_header(line) { String::new() } else { line.into() });
    check(&[("grep", &headless)], is_table);
    assert!(account(&headless(&sample("d01"))).contains("Lines 4–8: no header"));
}

#[test]
fn lost_line_breaks_are_put_back() {
    let wanted = ["d01", "d02", "d05", "d09", "d12", "c05"];
    let on_one_line = |text: &str| match text.split_once('\n').filter(|(first, _)| first.contains("--describe")) {
        Some((command, rest)) => format!("{command}\n{}", squeezed(rest.trim_end_matches("$ \n"), " ")),
        None => squeezed(text, " "),
    };
    check(&[("a form", &on_one_line)], |sample| wanted.contains(&&sample.name[..3]));
}

#[test]
fn pieces_are_read_together_in_any_order() {
    let all = samples();
    let named = |prefix: &str| all.iter().find(|sample| sample.name.starts_with(prefix)).unwrap();
    for config in ["c01", "c02", "c03", "c04", "c05"] {
        for order in [["d01", config, "d12"], [config, "d12", "d11"], ["d12", "d07", config], [config, "d14", "d12"]] {
            let expected: Value =
                order.iter().flat_map(|name| named(name).facts.as_object().unwrap().clone()).collect();
            assert_eq!(facts(&order.map(|name| named(name).text.as_str()).join("\n")), expected, "{order:?}");
        }
    }
}
