//! A comparison as a table of text, and as Markdown for a design document.

use super::assumptions::listed;
use super::{Column, Comparison, Measure};
use crate::message::{Catalogue, Message};
use crate::msg;
use serde_json::Value;

/// Text that Markdown shows as it is, in a table's cell too.
fn escaped(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    let is_in_word = |at: usize| {
        let is_letter = |at: Option<usize>| at.and_then(|at| letters.get(at)).is_some_and(|c| c.is_alphanumeric());
        is_letter(at.checked_sub(1)) && is_letter(Some(at + 1))
    };
    let spelt = |(at, &c): (usize, &char)| match c {
        '_' if is_in_word(at) => c.into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '|' | '~' | '&' | '#' | '$' => format!("\\{c}"),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    };
    letters.iter().enumerate().map(spelt).collect()
}

impl Comparison {
    /// A heading row and a row for each measure. `plain` writes any text, and `best` marks a winner's median.
    pub fn table(&self, words: &Catalogue, plain: fn(&str) -> String, best: fn(String) -> String) -> Vec<Vec<String>> {
        let cell = |column: &Column, measure: Measure| {
            let (median, spread) = column.cell(measure, words).unwrap_or_default();
            let median = if self.is_best(column, measure) { best(median) } else { median };
            spread.map_or(median.clone(), |spread| format!("{median} ({spread})"))
        };
        let row = |first: &str, cell: &dyn Fn(&Column) -> String| {
            [plain(first)].into_iter().chain(self.runnable().map(cell)).collect()
        };
        let rows = self.measures().map(|measure| row(&words.text(&measure.label()), &|column| cell(column, measure)));
        [row(&self.group, &|column| plain(&column.variant.name))].into_iter().chain(rows).collect()
    }

    pub fn has_winner(&self) -> bool {
        self.measures().any(|measure| self.runnable().any(|column| self.is_best(column, measure)))
    }

    /// `link` opens the comparison in the page. It may be only the fragment.
    pub fn markdown(&self, words: &Catalogue, link: &str) -> String {
        let say = |message: &Message| escaped(&words.text(message));
        let list = |lines: &[Message]| lines.iter().map(|line| format!("- {}\n", say(line))).collect::<String>();
        let title = |column: &Column| column.variant.name.clone();
        let variant = |column: &Column| match column.refusal() {
            Some(refusal) => msg!("compare.refused", name = title(column), cause = refusal.message()),
            None => match listed(&column.variant.to_table(), &["name"], &Value::Null) {
                settings if settings.is_empty() => msg!("compare.unchanged", name = title(column)),
                settings => msg!("compare.variant", name = title(column), settings = settings),
            },
        };

        let mut rows = self.table(words, escaped, |median| format!("**{median}**"));
        rows.insert(1, vec!["---".into(); rows[0].len()]);
        let table: String = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
        let method = self.method().into_iter().chain(self.has_winner().then(|| msg!("compare.bold")));
        let mut assumptions = self.assumptions(&title);
        assumptions.extend(self.constant_time());
        assumptions.push(msg!("compare.recovery_means"));
        let blocks = [
            format!("### {}", say(&msg!("compare.heading", group = &self.group))),
            list(&[self.cautions(&title), self.findings(&title)].concat()),
            method.map(|sentence| say(&sentence)).collect::<Vec<_>>().join(" "),
            table,
            format!("#### {}", say(&msg!("compare.variants"))),
            list(&self.columns.iter().map(variant).collect::<Vec<_>>()),
            format!("#### {}", say(&msg!("compare.assumptions"))),
            list(&assumptions),
            match link {
                "" => String::new(),
                _ if link.starts_with('#') => format!("{} `{link}`", say(&msg!("compare.fragment"))),
                _ => format!("[{}](<{link}>)", say(&msg!("compare.open"))),
            },
        ];
        let blocks: Vec<&str> = blocks.iter().map(|block| block.trim_end()).filter(|block| !block.is_empty()).collect();
        blocks.join("\n\n") + "\n"
    }
}
