//! The Brokers scene, which on the page is a table.

use super::sheet::{BAD, NOTE, STRONG, Sheet};
use crate::grid::{Grid, Square, lettering};
use crate::offsets::legend;
use crate::offsets::tape::Metrics;
use crate::squares::Squares;
use crate::{Shape, replicas, text};
use offsetlab_sim::Run;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{BrokerState, BrokerView, Frame, MOST_TAPES, Picture, ReplicaView, Replication};

/// Up to this many brokers each have a column. With more, a partition's replicas close ranks and name their brokers.
const MOST_COLUMNS: usize = 4;
const PACKED_COLUMNS: usize = 3;
const GAP: f64 = 10.0;

struct Table<'a> {
    brokers: Vec<BrokerView>,
    columns: usize,
    cell_width: f64,
    words: &'a Catalogue,
}

pub(super) fn add(sheet: &mut Sheet, run: &Run, frame: &Frame, words: &Catalogue) {
    let picture = &frame.picture;
    let group = frame.picture.group.as_ref().map(|group| group.id);
    let brokers = run.brokers(group);
    let columns = if brokers.len() > MOST_COLUMNS { PACKED_COLUMNS } else { brokers.len() };
    let table = Table { brokers, columns, cell_width: sheet.width / columns as f64 - GAP, words };
    let is_map = picture.partitions().count() > MOST_TAPES;
    if is_map {
        add_map(sheet, run, picture, words);
    }
    sheet.skip(GAP);
    sheet.add_table(table.brokers.iter().map(|broker| table.heading(broker)).collect(), columns);

    let most = if is_map { replicas::FEW_ROWS } else { MOST_TAPES };
    let rows = replicas::rows(run, picture, most, group, table.cell_width);
    for (replication, metrics) in &rows {
        table.add_row(sheet, replication, metrics);
    }
    let copies = rows.iter().flat_map(|row| row.0.replicas.iter().flatten());
    sheet.add_legend(legend::of_cells(copies.flat_map(|copy| &copy.cells)), words);
}

/// Every partition, with its leader and whether its replicas keep up.
fn add_map(sheet: &mut Sheet, run: &Run, picture: &Picture, words: &Catalogue) {
    let (mut grid, height) = Grid::of_every_topic(picture, sheet.width);
    let mut layers = Squares::default();
    let is_lettered = grid.is_lettered();
    for &Square { view, rect, .. } in &grid.squares {
        let replicas = run.replication(view.part, 4).replicas;
        let is_behind = replicas.iter().flatten().any(|replica| !replica.in_sync);
        let (class, ink) = match (view.offline, is_behind) {
            (true, _) => ("square-dead", "on-heat"),
            (false, true) => ("heat-3", "on-heat on-amber"),
            (false, false) => ("heat-0", "on-heat"),
        };
        layers.add(class.into(), rect);
        if is_lettered {
            let leader = replicas.iter().position(|replica| replica.as_ref().is_some_and(|replica| replica.leads));
            let leader = leader.filter(|_| !view.offline).map(|index| say!(words, "poster.leader", id = index + 1));
            grid.labels.extend(lettering(rect, view, leader, ink));
        }
    }
    sheet.add(vec![layers.draw(), Shape::group("", grid.labels)], height);
    let details = say!(words, "poster.worst_replicas", count = replicas::FEW_ROWS);
    sheet.add_key(picture, &say!(words, "poster.by_replicas"), &details, words);
}

impl Table<'_> {
    fn name_of(&self, broker: &BrokerView) -> String {
        say!(self.words, "brokers.name", id = broker.id)
    }

    fn heading(&self, broker: &BrokerView) -> Sheet {
        let mut cell = Sheet::new(self.cell_width);
        let role = broker.coordinates.then(|| format!(" · {}", say!(self.words, "brokers.coordinator")));
        cell.write(STRONG, &(self.name_of(broker) + &role.unwrap_or_default()));
        if let Some((is_bad, condition)) = replicas::condition(broker) {
            cell.write(if is_bad { BAD } else { NOTE }, &self.words.text(&condition));
        }
        cell.skip(4.0);
        cell
    }

    fn add_row(&self, sheet: &mut Sheet, replication: &Replication, metrics: &Metrics) {
        let words = self.words;
        let Replication { high_watermark, leader_epoch, .. } = replication;
        let watermark = say!(words, "brokers.watermark", offset = *high_watermark, epoch = *leader_epoch);
        let warning = replication.under_min_in_sync.then(|| say!(words, "brokers.under_min"));
        let label = text::abridged(&replication.label, STRONG.1, sheet.width * 0.45);
        let after = text::width(&label, STRONG.1) + GAP;
        let mut line = vec![
            Shape::path("rule", format!("M0 0H{}", sheet.width)),
            Shape::text(STRONG.0, 0.0, 17.0, label),
            Shape::text(NOTE.0, after, 17.0, watermark),
        ];
        line.extend(warning.map(|warning| Shape::text("bad end", sheet.width, 17.0, warning)));
        sheet.add(line, 22.0);

        let cell = |(replica, broker): (&Option<ReplicaView>, &BrokerView)| match replica {
            Some(replica) => Some(self.replica(replica, broker, metrics)),
            None => (!self.is_packed()).then(|| Sheet::new(self.cell_width)),
        };
        sheet.add_table(replication.replicas.iter().zip(&self.brokers).filter_map(cell).collect(), self.columns);
        sheet.skip(4.0);
    }

    fn is_packed(&self) -> bool {
        self.brokers.len() > self.columns
    }

    fn replica(&self, replica: &ReplicaView, broker: &BrokerView, metrics: &Metrics) -> Sheet {
        let mut cell = Sheet::new(self.cell_width);
        let name = if self.is_packed() { format!("{} · ", self.name_of(broker)) } else { String::new() };
        let style = match (replica.leads, replica.in_sync) {
            (true, _) => ("", NOTE.1),
            (false, true) => NOTE,
            (false, false) => BAD,
        };
        cell.write(style, &(name + &self.words.text(&replicas::caption(replica))));
        let tape = Shape::group("tape", metrics.cells(&replica.cells, self.words));
        let class = if broker.state == BrokerState::Up { "" } else { "offline" };
        cell.add(vec![Shape::group(class, vec![tape])], metrics.height());
        cell
    }
}
