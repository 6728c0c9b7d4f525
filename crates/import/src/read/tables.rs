//! Tables that describe groups, with the commands and banners that say which group they are about.

use super::clean::{Line, uncommented};
use super::header::{self, Column, Layout, View};
use super::rows::{self, Content, Row};
use crate::facts::{Clock, Facts, Group, Roster, Seat, Snapshot};
use crate::ids::is_plain_name;
use offsetlab_sim::msg;

/// A row is wrapped over at most this many more lines.
const MOST_WRAPS: usize = 4;

#[derive(Default)]
pub(super) struct Tables {
    layout: Option<Layout>,
    /// The layout is a guess from the rows.
    inferred: bool,
    /// The group that the last command or banner named.
    named: Option<String>,
    /// Inside the lines that rpk prints above its table.
    in_summary: bool,
    /// The time last seen outside a table.
    clock: Option<Clock>,
    /// It came after the last table, and from no logger.
    has_fresh_clock: bool,
    /// Lines since the last header or row.
    gap: usize,
    /// The width at which the last row was wrapped inside its last cell.
    wrap_width: usize,
    /// Of the end offsets in the rows since the header.
    sum: Option<u64>,
}

/// Tables are read inside comments too, since nobody comments one out.
fn bare(line: &Line) -> &str {
    uncommented(&line.text).unwrap_or(&line.text)
}

pub(super) fn is_header(text: &str) -> bool {
    header::may_begin(text) && Layout::read(text).is_some()
}

impl Tables {
    /// Returns how many lines it has read.
    pub fn read(&mut self, lines: &[Line], facts: &mut Facts) -> Option<usize> {
        self.gap += 1;
        let taken = self.header(lines, facts).or_else(|| self.row(lines, facts));
        if taken.is_some() {
            self.gap = 0;
            self.in_summary = false;
            self.has_fresh_clock = false;
            return taken;
        }
        if let Some(clock) = lines[0].clock.filter(|clock| !(clock.is_logged && self.has_fresh_clock)) {
            self.clock = Some(clock);
            self.has_fresh_clock = !clock.is_logged;
        }
        let text = bare(&lines[0]).trim();
        if self.banner(text, lines[0].number, facts) || self.summary(text, lines[0].number, facts) {
            return Some(1);
        }
        self.command(lines, facts)
    }

    fn header(&mut self, lines: &[Line], facts: &mut Facts) -> Option<usize> {
        let mut text = Some(bare(&lines[0])).filter(|text| header::may_begin(text))?.to_owned();
        let wraps = lines[1..].iter().take(MOST_WRAPS).take_while(|line| header::may_continue(bare(line))).count();
        let wraps = if text.contains(|c: char| c.is_ascii_digit()) && !is_header(&text) { 0 } else { wraps };
        lines[1..=wraps].iter().for_each(|line| text = header::join(&text, bare(line)));
        let (layout, rest) = Layout::read(&text)?;
        self.layout = Some(layout.clone());
        self.inferred = false;
        self.clock = lines[0].clock.or(self.clock);
        facts.tables += 1;
        self.sum = None;
        lines[..=wraps].iter().for_each(|line| facts.recognise(line.number, layout.view.kind()));
        if layout.view == View::Offsets && !(layout.has(Column::Committed) && layout.has(Column::End)) {
            facts.note(lines[0].number, msg!("doubt.no_offsets"));
        }
        if rest.len() >= layout.columns.len() {
            self.run_on_rows(&rest, &Layout::of(layout.view, &layout.columns), lines[0].number, facts);
        }
        Some(1 + wraps)
    }

    /// Rows on the header's own line, where a chat or a form has swallowed the line breaks.
    fn run_on_rows(&mut self, mut words: &[String], layout: &Layout, line: usize, facts: &mut Facts) {
        let width = layout.columns.len();
        while !words.is_empty() {
            let whole =
                |count| Some((count, rows::read(&words.get(..count)?.join(" "), layout).filter(|row| row.whole)?));
            let Some((count, row)) = (width..width + 8).chain([width - 1]).find_map(whole) else {
                return facts.note(line, msg!("doubt.run_on"));
            };
            self.keep(row, line, facts);
            words = &words[count..];
        }
    }

    fn row(&mut self, lines: &[Line], facts: &mut Facts) -> Option<usize> {
        let text = bare(&lines[0]);
        let under_header = self.layout.as_ref().filter(|_| !self.inferred).and_then(|layout| {
            let alone = rows::read(text, layout);
            let is_unowned = |row: &Row| matches!(row.content, Content::Offsets(_, None));
            match alone.as_ref().filter(|row| row.whole) {
                // rpk leaves the cells of an absent owner blank, so such a row may as well have been wrapped.
                Some(row) if is_unowned(row) => self.unwrapped(lines, layout).filter(|(row, _)| !is_unowned(row)),
                Some(_) => self.with_last_cell(lines, layout),
                None => self.unwrapped(lines, layout),
            }
            .or(alone.map(|row| (row, 1)))
        });
        // A row of dashes proves nothing by itself, but may follow one that has.
        let as_above = || {
            let layout = self.layout.as_ref().filter(|_| self.inferred && self.gap <= 1)?;
            let row = rows::read(text, layout).filter(Row::is_sound)?;
            facts.note(lines[0].number, msg!("doubt.no_header"));
            Some((row, 1))
        };
        let (row, taken) = match under_header.or_else(as_above) {
            Some(found) => found,
            None => {
                let (layout, row) = rows::infer(text)?;
                if !self.inferred && self.layout.is_some() && self.gap <= 1 && layout.view == View::Offsets {
                    // A damaged row of the table above would otherwise pass for another layout.
                    return None;
                }
                facts.tables += usize::from(!self.inferred);
                self.layout = Some(layout);
                self.inferred = true;
                facts.note(lines[0].number, msg!("doubt.no_header"));
                (row, 1)
            }
        };
        self.wrap_width = if taken > 1 { bare(&lines[taken - 2]).len() } else { 0 };
        let kind = self.layout.as_ref()?.view.kind();
        lines[..taken].iter().for_each(|line| facts.recognise(line.number, kind));
        self.keep(row, lines[0].number, facts);
        Some(taken)
    }

    /// A row that is whole only with the next few lines. Each break is between words or inside one.
    fn unwrapped(&self, lines: &[Line], layout: &Layout) -> Option<(Row, usize)> {
        if self.gap > 2 * MOST_WRAPS || !(20..400).contains(&lines[0].text.len()) {
            return None;
        }
        let mut readings = vec![bare(&lines[0]).to_owned()];
        for (index, line) in lines.iter().enumerate().skip(1).take(MOST_WRAPS) {
            let next = bare(line);
            if next.len() > 400 || rows::read(next, layout).is_some() || is_header(next) {
                return None;
            }
            // A terminal fills each line that it breaks, so a shorter one more likely ended between words.
            let is_short = lines[..=index].iter().any(|other| other.text.len() > lines[index - 1].text.len());
            let gaps = if is_short { [" ", ""] } else { ["", " "] };
            readings = readings.iter().flat_map(|text| gaps.map(|gap| format!("{text}{gap}{next}"))).collect();
            if let Some(text) = readings.iter().find(|text| rows::read(text, layout).is_some_and(|row| row.is_sound()))
            {
                let longer = self.last_cell(text, &lines[index..], layout).map(|row| (row, index + 2));
                return longer.or(Some((rows::read(text, layout)?, index + 1)));
            }
        }
        None
    }

    fn with_last_cell(&self, lines: &[Line], layout: &Layout) -> Option<(Row, usize)> {
        Some((self.last_cell(bare(&lines[0]), lines, layout)?, 2))
    }

    /// The row with the end of its last cell, if that is on the line after `lines[0]`.
    fn last_cell(&self, text: &str, lines: &[Line], layout: &Layout) -> Option<Row> {
        let end = bare(lines.get(1)?).trim_end();
        if end.contains([' ', '\t']) || text.ends_with(' ') || !end.contains(char::is_alphanumeric) {
            return None;
        }
        let row = rows::read(&format!("{text}{end}"), layout).filter(|row| row.whole)?;
        let width = bare(&lines[0]).len();
        let completes_client = matches!(&row.content, Content::Offsets(_, Some(owner))
            if owner.client.as_ref().is_some_and(|client| client.ends_with(end) && owner.id.starts_with(client)));
        let repeats = width == self.wrap_width || lines.get(2).is_some_and(|line| bare(line).len() == width);
        (completes_client || repeats).then_some(row)
    }

    fn keep(&mut self, row: Row, line: usize, facts: &mut Facts) {
        if let Content::Offsets(Some(((topic, _), offsets)), owner) = &row.content {
            // A topic can have such a name too, but its end is not the sum of those above it.
            let is_label = ["total", "totals", "sum"].iter().any(|word| word.eq_ignore_ascii_case(topic));
            if is_label && owner.is_none() && self.sum.is_some_and(|sum| offsets.end.is_none_or(|end| end == sum)) {
                return facts.recognise(line, "skipped.total");
            }
            self.sum = Some(self.sum.unwrap_or(0).saturating_add(offsets.end.unwrap_or(0)));
        }
        let name = row.group.or(self.named.clone()).unwrap_or_default();
        if !name.is_empty() && !is_plain_name(&name) {
            return facts.note(line, msg!("doubt.group_name"));
        }
        if let Some(key) = row.doubt {
            facts.note(line, msg!(key));
        }
        let table = facts.tables;
        let group = facts.groups.entry(name).or_default();
        match row.content {
            Content::Offsets(place, owner) => {
                // Without headers, a partition that comes again is the only sign of a second snapshot.
                let repeats =
                    |last: &Snapshot| place.as_ref().is_some_and(|(place, _)| last.offsets.contains_key(place));
                if group.latest.as_ref().is_none_or(|last| last.table != table || repeats(last)) {
                    group.join_disjoint_snapshots();
                    let shows_owners = self.layout.as_ref().is_some_and(|layout| layout.has(Column::Member));
                    let previous = group.latest.replace(Snapshot {
                        table,
                        clock: self.clock,
                        shows_owners,
                        ..Snapshot::default()
                    });
                    group.earliest = group.earliest.take().or(previous);
                }
                let snapshot = group.latest.get_or_insert_default();
                if let Some((place, offsets)) = place {
                    snapshot.owners.extend(owner.as_ref().map(|owner| (place.clone(), owner.id.clone())));
                    snapshot.offsets.insert(place, offsets);
                }
                snapshot.members.extend(owner.map(|owner| (owner.id.clone(), owner)));
            }
            Content::Member(who, count, partitions) => {
                if group.roster.as_ref().is_none_or(|roster| roster.table != table) {
                    group.roster = Some(Roster { table, ..Roster::default() });
                }
                group.roster.get_or_insert_default().seats.insert(who.id.clone(), Seat { who, count, partitions });
            }
            Content::State { assignor, state, members } => {
                group.state = Some(state);
                group.stated_members = Some(members);
                group.state_table = Some(table);
                name_assignor(group, &assignor);
            }
        }
    }

    /// `Consumer group 'x' has no active members.` and its kin.
    fn banner(&mut self, text: &str, line: usize, facts: &mut Facts) -> bool {
        let Some((_, rest)) = text.split_once("onsumer group ") else { return false };
        let endings = [" has no active members", " is rebalancing", " does not exist"];
        let Some((ending, (name, _))) =
            endings.iter().enumerate().find_map(|(n, end)| Some((n, rest.split_once(end)?)))
        else {
            return false;
        };
        let name = name.trim_matches(['\'', '`', '"']);
        if !is_plain_name(name) {
            return false;
        }
        self.named = Some(name.into());
        facts.recognise(line, "read.state");
        match ending {
            0 => facts.groups.entry(name.into()).or_default().announce(Some("Empty".into()), facts.tables),
            1 => facts.groups.entry(name.into()).or_default().announce(Some("PreparingRebalance".into()), facts.tables),
            _ => facts.note(line, msg!("doubt.no_such_group")),
        }
        true
    }

    /// The `GROUP billing`, `STATE Stable` and `MEMBERS 3` above rpk's table.
    fn summary(&mut self, text: &str, line: usize, facts: &mut Facts) -> bool {
        let words: Vec<&str> = text.split_whitespace().collect();
        let logged = super::is_log_line(text).then(|| words[words.len().saturating_sub(2)..].join(" "));
        let text = logged.as_deref().unwrap_or(text);
        let (label, value) = text.split_once([' ', '\t']).map_or((text, ""), |(label, value)| (label, value.trim()));
        if label == "GROUP"
            && is_plain_name(value)
            && !value.contains("  ")
            && !(header::may_continue(value) && header::may_begin(value))
        {
            self.named = Some(value.into());
            self.in_summary = true;
        }
        let labels = ["GROUP", "STATE", "BALANCER", "MEMBERS", "TOTAL-LAG", "PROTOCOL"];
        if !self.in_summary || !(labels.contains(&label) || label.starts_with("COORDINATOR")) {
            return false;
        }
        let group = facts.groups.entry(self.named.clone().unwrap_or_default()).or_default();
        match label {
            "STATE" => group.announce(rows::state_named(value), facts.tables),
            "BALANCER" => name_assignor(group, value),
            "MEMBERS" => group.stated_members = value.parse().ok(),
            _ => {}
        }
        facts.recognise(line, "read.state");
        true
    }

    /// Takes only the group's name from a command line, which may well hold a password too.
    fn command(&mut self, lines: &[Line], facts: &mut Facts) -> Option<usize> {
        let tools =
            ["kafka-consumer-groups", "ConsumerGroupCommand", "ConsumerOffsetChecker", "rpk group", "--describe"];
        let first = bare(&lines[0]);
        if !tools.iter().any(|tool| first.contains(tool)) && !first.contains("-group ") {
            return None;
        }
        let continues = |pair: &[Line]| {
            pair[0].text.trim_end().ends_with(['\\', '^', '`']) || pair[0].text.trim_end().ends_with("--group")
        };
        let taken = 1 + lines.windows(2).take(20).take_while(|pair| continues(pair)).count();
        let text = lines[..taken].iter().map(bare).collect::<Vec<_>>().join(" ").replace("-group=", "-group ");
        let words: Vec<&str> = text.split_whitespace().filter(|word| *word != "\\").collect();
        let is_flag =
            |at: usize| ["--group", "-group"].contains(&words[at]) || words[..=at].ends_with(&["group", "describe"]);
        let name_at = |at: usize| {
            let rest = words[at + 1..].iter().take(6).copied().collect::<Vec<_>>().join(" ");
            let quote = rest.chars().next().filter(|c| ['"', '\''].contains(c));
            let name =
                quote.map_or(rest.split([' ', ';', '|', '"', '\'', '`']).next(), |quote| rest[1..].split(quote).next());
            name.filter(|name| is_plain_name(name) && !name.starts_with(['-', '<'])).map(String::from)
        };
        let names: Vec<String> = (0..words.len()).filter(|&at| is_flag(at)).filter_map(name_at).take(2).collect();
        if names.is_empty() && !tools.iter().any(|tool| text.contains(tool)) {
            return None;
        }
        self.named = names.first().filter(|_| names.len() == 1).cloned();
        self.layout = None;
        self.inferred = false;
        lines[..taken].iter().for_each(|line| facts.skip(line.number, "skipped.noise"));
        Some(taken)
    }
}

fn name_assignor(group: &mut Group, name: &str) {
    let known = ["range", "roundrobin", "sticky", "cooperative-sticky", "uniform"];
    group.assignor = known.into_iter().find(|known| *known == name);
    group.has_foreign_assignor = group.assignor.is_none() && !["", "-"].contains(&name);
}
