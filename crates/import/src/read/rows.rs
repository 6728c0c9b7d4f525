//! One row of a table that describes a group. Cells are found by what they hold, since the spacing rarely survives.

use super::header::{Column, Column::*, Layout, View, words};
use crate::facts::Offsets;
use crate::ids::{Identity, Place, is_topic_name, without_uuid};

pub(super) struct Row {
    pub group: Option<String>,
    pub content: Content,
    /// Every cell is there and looks right, so the line was not wrapped or cut.
    pub whole: bool,
    /// Something to tell the reader about it.
    pub doubt: Option<&'static str>,
}

impl Row {
    /// Whole, without having had to take stray words for part of the group's name.
    pub fn is_sound(&self) -> bool {
        self.whole && self.group.as_ref().is_none_or(|name| !name.contains(' '))
    }
}

pub(super) enum Content {
    /// Old releases list a member without partitions on a row of dashes.
    Offsets(Option<(Place, Offsets)>, Option<Identity>),
    /// The partitions are None where the view does not name their topics.
    Member(Identity, u32, Option<Vec<Place>>),
    State {
        assignor: String,
        state: String,
        members: u32,
    },
}

fn is_null(cell: &str) -> bool {
    ["", "-", "unknown", "none", "null", "n/a"].iter().any(|word| word.eq_ignore_ascii_case(cell))
}

/// A number or a null. Digits may have been grouped by a spreadsheet.
fn number(cell: &str) -> Option<Option<i64>> {
    if is_null(cell) {
        return Some(None);
    }
    let is_grouped = cell.contains(',') && cell.split(',').skip(1).all(|digits| digits.len() == 3);
    if is_grouped { cell.replace(',', "").parse() } else { cell.parse() }.ok().map(Some)
}

fn is_host(cell: &str) -> bool {
    let address = cell.rsplit('/').next().unwrap_or(cell);
    let is_ipv4 = address.split('.').count() == 4 && address.split('.').all(|part| part.parse::<u8>().is_ok());
    let is_ipv6 =
        address.matches(':').count() >= 2 && address.chars().all(|c| c.is_ascii_hexdigit() || ":[]%".contains(c));
    (cell.starts_with('/') && cell.len() > 1) || is_ipv4 || is_ipv6
}

/// The row's words, with a host parted from a member id that overflowed its column, as 0.10.2 to 1.0 print them.
fn cells_of<'a>(text: &'a str, layout: &Layout) -> Vec<(usize, &'a str)> {
    let mut cells = Vec::new();
    for (at, word) in words(text) {
        match word.rfind('/').filter(|&slash| layout.has(Host) && without_uuid(&word[..slash]).is_some()) {
            Some(slash) => cells.extend([(at, &word[..slash]), (at + slash, &word[slash..])]),
            None => cells.push((at, word)),
        }
    }
    cells
}

pub(super) fn read(text: &str, layout: &Layout) -> Option<Row> {
    let mut spaced = None;
    if let Some(mark) = layout.delimiter.filter(|&mark| text.contains(mark)) {
        let inner = if mark == '|' { text.trim().trim_matches('|') } else { text };
        let mut cells: Vec<&str> = inner.split(mark).map(|cell| cell.trim().trim_matches(['"', '`'])).collect();
        while cells.len() > layout.columns.len() && cells.last() == Some(&"") {
            cells.pop();
        }
        cells[0] = cells[0].splitn(layout.prefix + 1, ' ').nth(layout.prefix).unwrap_or(cells[0]);
        if cells.len() == layout.columns.len() {
            if layout.view == View::Offsets {
                let first = layout.columns.iter().rposition(|column| column.is_number())? + 1;
                return offsets(&cells[..first], &cells[first..], layout);
            }
            cells.iter_mut().filter(|cell| cell.is_empty()).for_each(|cell| *cell = "-");
        }
        spaced = Some(cells.join(" "));
    }
    let placed = cells_of(spaced.as_deref().unwrap_or(text), layout);
    let cells: Vec<&str> = placed.iter().map(|cell| cell.1).collect();
    let read = |cells: &[&str]| match layout.view {
        View::Offsets => by_position(&placed, layout).or_else(|| by_content(cells, layout)),
        View::Members => member(cells, layout),
        View::State => state(cells, layout),
    };
    cells.get(layout.prefix..).filter(|_| layout.prefix > 0).and_then(read).or_else(|| read(&cells))
}

/// Where the columns still line up, a cell can be blank.
fn by_position(placed: &[(usize, &str)], layout: &Layout) -> Option<Row> {
    let count = layout.columns.iter().rposition(|column| column.is_number())? + 1;
    let starts = layout.starts.get(..count)?;
    let placed = &placed[placed.iter().position(|cell| cell.0 == starts[0])?..];
    let ends = layout.starts.get(count).copied().unwrap_or(usize::MAX);
    let (head, tail) = placed.split_at(placed.partition_point(|cell| cell.0 < ends));
    let mut cells = vec![""; count];
    for (at, cell) in head {
        cells[starts.iter().position(|start| start == at)?] = cell;
    }
    let mut row = offsets(&cells, &tail.iter().map(|cell| cell.1).collect::<Vec<_>>(), layout)?;
    if tail.is_empty() && cells[count - 1].is_empty() {
        row.whole = false;
        row.doubt = Some("doubt.cut_short");
    }
    Some(row)
}

fn by_content(cells: &[&str], layout: &Layout) -> Option<Row> {
    let lead = layout.columns.iter().position(|column| column.is_number())?;
    let count = layout.columns.iter().rposition(|column| column.is_number())? + 1 - lead;
    // Only a group's name can have spaces in it.
    let most = if layout.columns[0] == Group { lead + 5 } else { lead };
    (lead..=most).find_map(|first| {
        let numbers = cells.get(first..first + count)?;
        let extra = first - lead;
        let name = cells[..=extra].join(" ");
        let head = [&[name.as_str()], cells.get(extra + 1..first)?, numbers].concat();
        offsets(&head, &cells[first + count..], layout)
    })
}

fn offsets(head: &[&str], tail: &[&str], layout: &Layout) -> Option<Row> {
    let cell =
        |wanted: Column| layout.columns.iter().zip(head).find(|(column, _)| **column == wanted).map(|found| *found.1);
    let value = |column| number(cell(column).unwrap_or(""));
    let offset = |column| Some(value(column)?.and_then(|offset| u64::try_from(offset).ok()));
    let found = Offsets { committed: offset(Committed)?, start: offset(Start)?, end: offset(End)? };
    let topic = cell(Topic)?;
    let lag = value(Lag)?;
    let _ = value(Epoch)?;
    let (owner, whole) = identity(tail, layout.columns.get(head.len()..)?);
    let place = match value(Partition)? {
        Some(partition) if is_topic_name(topic) => Some(((topic.to_owned(), u32::try_from(partition).ok()?), found)),
        None if is_null(topic) && owner.is_some() => None,
        _ => return None,
    };
    // rpk shows a negative lag as zero.
    let adds_up = lag.zip(found.lag()).is_none_or(|(shown, real)| shown == real || (shown == 0 && real < 0));
    let is_cut = !whole && owner.is_some() && layout.has(Host) && tail.len() < 2;
    let doubt = if adds_up { is_cut.then_some("doubt.cut_short") } else { Some("doubt.lag_differs") };
    let group = cell(Group).filter(|name| !name.is_empty()).map(String::from);
    // The tools always print a lag that they can compute, so a blank one has run into the offset before it.
    let lost_its_lag = cell(Lag) == Some("") && found.lag().is_some();
    Some(Row { group, content: Content::Offsets(place, owner), whole: whole && adds_up && !lost_its_lag, doubt })
}

/// Reads the member's id and client id from the cells around its host, and says whether they are all there.
fn identity(cells: &[&str], columns: &[Column]) -> (Option<Identity>, bool) {
    let columns: Vec<Column> = columns.iter().copied().filter(|column| *column != Other).collect();
    let place = |wanted: Column| columns.iter().position(|column| *column == wanted);
    if place(Member).is_none() || cells.first().is_none_or(|cell| is_null(cell)) {
        let is_rpk = place(Client) < place(Host) && place(Client).is_some();
        return (None, cells.len() >= columns.len() || is_rpk);
    }
    let text = |cells: &[&str]| Some(cells.join(" ")).filter(|text| !is_null(text));
    let Some(host_column) = place(Host) else {
        let id = if columns.len() == 1 { cells.join(" ") } else { cells[0].into() };
        let client = place(Client).and_then(|at| text(cells.get(at..=at)?));
        return (Some(Identity { id, client, is_static: false, names_host: false }), cells.len() == columns.len());
    };
    let is_plain = cells.len() == columns.len();
    let uuid_end = cells.iter().position(|cell| without_uuid(cell).is_some()).map(|at| at + 1);
    let host = (uuid_end.unwrap_or(1)..cells.len()).find(|&at| is_host(cells[at]));
    let id_end = match (uuid_end, host) {
        (Some(end), _) => end,
        (None, Some(host)) if host_column == 1 => host,
        (None, None) if cells.len() < columns.len() && host_column == 1 => cells.len().min(1),
        _ => 1,
    };
    // A host that was blanked out by hand is still in its place.
    let host_at = host.or(is_plain.then_some(host_column)).unwrap_or(cells.len()).max(id_end);
    let between = &cells[id_end..host_at];
    let after = cells.get(host_at + 1..).unwrap_or(&[]);
    let client_first = place(Client).is_some_and(|client| client < host_column);
    let instances = usize::from(place(Instance).is_some() && between.len() > usize::from(client_first));
    let client = text(if client_first { &between[instances..] } else { after });
    let id = cells[..id_end].join(" ");
    let names_client = client.as_deref().is_some_and(|client| without_uuid(&id) == Some(client));
    let lacks_instance = place(Instance).is_some() && cells.len() + 1 == columns.len() && client.is_some();
    let whole = host.is_some() && ((is_plain && host == Some(host_column)) || names_client || lacks_instance);
    let machine = cells.get(host_at).and_then(|host| host.split(['.', '/']).next());
    let names_host = machine.is_some_and(|name| name.contains(char::is_alphabetic) && id.contains(name));
    (Some(Identity { id, client, is_static: text(&between[..instances]).is_some(), names_host }), whole)
}

fn member(cells: &[&str], layout: &Layout) -> Option<Row> {
    let first = usize::from(layout.has(Group));
    let count_column = layout.columns.iter().position(|c| *c == Count)?;
    let is_count = |at: &usize| cells.get(*at).is_some_and(|cell| cell.parse::<u32>().is_ok());
    let at = match (first + 1..cells.len()).find(|&at| is_host(cells[at])) {
        Some(host) => (host + 2..cells.len()).find(is_count).or(Some(host + 1).filter(is_count))?,
        None => {
            Some(count_column).filter(is_count).filter(|_| cells.iter().any(|cell| without_uuid(cell).is_some()))?
        }
    };
    let (who, whole) = identity(cells.get(first..at)?, layout.columns.get(first..count_column)?);
    let count = cells[at].parse().ok()?;
    let rest = &cells[at + 1..];
    let listed = if layout.has(Epoch) { rest.get(1).copied().unwrap_or("").into() } else { rest.concat() };
    let (partitions, found) = assignment(&listed).unwrap_or_default();
    let is_listed = !layout.has(Assignment) || found == count as usize;
    let has_all_cells = !layout.has(Epoch) || rest.len() + count_column + 1 >= layout.columns.len();
    let is_named = layout.has(Assignment) && is_listed && partitions.len() == found;
    let doubt = match () {
        _ if !is_listed => Some("doubt.assignment"),
        _ => (layout.has(Assignment) && !is_named).then_some("doubt.no_topic_names"),
    };
    let content = Content::Member(who?, count, is_named.then_some(partitions));
    Some(Row {
        group: cells[..first].first().map(|&name| name.into()),
        content,
        whole: whole && is_listed && has_all_cells,
        doubt,
    })
}

/// Reads `a(0,1),b(0)`, `a:0,1;b:0` or `(0,1),(0)`: the partitions whose topic is named, and the count of all.
fn assignment(text: &str) -> Option<(Vec<Place>, usize)> {
    let mut places = Vec::new();
    let mut count = 0;
    let lists: Vec<&str> = match text.contains('(') {
        _ if is_null(text) => Vec::new(),
        true => text.strip_suffix(')')?.split("),").collect(),
        false => text.split(';').collect(),
    };
    for list in lists {
        let (topic, numbers) = list.split_once(['(', ':'])?;
        for number in numbers.split(',') {
            let number = number.parse().ok()?;
            places.extend(is_topic_name(topic).then(|| (topic.to_owned(), number)));
            count += 1;
        }
    }
    Some((places, count))
}

pub(super) fn state_named(word: &str) -> Option<String> {
    let states = [
        "Stable",
        "Empty",
        "Dead",
        "PreparingRebalance",
        "CompletingRebalance",
        "AwaitingSync",
        "Assigning",
        "Reconciling",
        "Unknown",
    ];
    states.into_iter().find(|state| state.eq_ignore_ascii_case(&word.replace('_', ""))).map(String::from)
}

fn state(cells: &[&str], layout: &Layout) -> Option<Row> {
    let is_broker = |cell: &&str| {
        cell.strip_suffix(')').and_then(|cell| cell.rsplit_once('(')).is_some_and(|(_, id)| id.parse::<i32>().is_ok())
    };
    let broker = cells.iter().position(is_broker)?;
    let host = broker.checked_sub(usize::from(cells[broker].starts_with('(')))?;
    let (at, state) = (broker + 1..cells.len()).find_map(|at| Some((at, state_named(cells[at])?)))?;
    let epochs = layout.columns.iter().filter(|column| **column == Epoch).count();
    let members = cells.get(at + 1 + epochs)?.parse().ok()?;
    let group = Some(cells[..host].join(" ")).filter(|name| layout.has(Group) && !name.is_empty());
    Some(Row {
        group,
        content: Content::State { assignor: cells[broker + 1..at].concat(), state, members },
        whole: true,
        doubt: None,
    })
}

/// The layout of a row whose header is missing, as after `grep`. It has to prove itself: by a lag that is the
/// difference of the offsets, or by a host in its place.
pub(super) fn infer(text: &str) -> Option<(Layout, Row)> {
    const OFFSETS: [&[Column]; 8] = [
        &[Topic, Partition, Committed, Start, End, Lag, Member, Client, Host],
        &[Topic, Partition, Committed, End, Lag, Member, Host, Client],
        &[Topic, Partition, Committed, End, Lag, Member, Client, Host],
        &[Group, Topic, Partition, Committed, End, Lag, Member, Host, Client],
        &[Group, Topic, Partition, Epoch, Committed, End, Lag, Member, Host, Client],
        &[Group, Topic, Partition, Committed, End, Lag, Member],
        &[Group, Topic, Partition, Committed, End, Lag],
        &[Topic, Partition, Committed, End, Lag],
    ];
    const OTHERS: [(View, &[Column]); 6] = [
        (View::Members, &[Group, Member, Host, Client, Count, Epoch, Assignment, Epoch, Other]),
        (View::Members, &[Group, Member, Host, Client, Count, Assignment]),
        (View::Members, &[Group, Member, Host, Client, Count]),
        (View::Members, &[Member, Host, Client, Count, Assignment]),
        (View::State, &[Group, State, Epoch, Epoch, MemberCount]),
        (View::State, &[Group, State, MemberCount]),
    ];
    let cells: Vec<&str> = text.split_whitespace().take(40).collect();
    if !(4..40).contains(&cells.len()) || !cells.iter().any(|cell| cell.parse::<u64>().is_ok()) {
        return None;
    }
    let has_host = cells.iter().any(|cell| is_host(cell)) || cells.ends_with(&["-", "-"]);
    let layouts = OFFSETS.iter().map(|columns| (View::Offsets, *columns)).chain(OTHERS);
    layouts.map(|(view, columns)| Layout::of(view, columns)).find_map(|layout| {
        let row = read(text, &layout).filter(Row::is_sound)?;
        let is_proven = match &row.content {
            Content::Offsets(place, owner) => {
                let ends_there = layout.has(Member) || cells.len() == layout.columns.len();
                let is_rpk = layout.columns.ends_with(&[Client, Host]);
                let is_number = owner.as_ref().is_some_and(|owner| number(&owner.id).is_some());
                let has_lag = place.as_ref().is_some_and(|(_, offsets)| offsets.lag().is_some());
                let fits =
                    !is_rpk || owner.is_some() || cells.last() != Some(&"-") || cells.len() + 3 == layout.columns.len();
                ends_there && fits && !is_number && (has_lag || has_host)
            }
            _ => true,
        };
        is_proven.then_some((layout, row))
    })
}
