//! A group as its operators see it: lag, `kafka-consumer-groups --describe`, and `__consumer_offsets`.

use super::trend::Trend;
use super::{GroupId, GroupProtocol, GroupState, Offset, ShareListing};
use crate::Run;
use crate::observer::output::Happening;
use crate::protocol::{BrokerId, Committed, DESCRIBE_COLUMNS, PartId};
use crate::time::{MINUTE, Micros, SECOND};
use index_vec::index_vec;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LagView {
    pub records: u64,
    /// The age of the oldest record that is not committed.
    pub oldest: Micros,
    pub change_per_minute: i64,
    pub growing: bool,
    pub drains_in: Option<Micros>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OffsetsTopic {
    pub partition: u32,
    pub partitions: u32,
    pub coordinator: Option<usize>,
    /// Newest first.
    pub records: Vec<OffsetsRecord>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OffsetsRecord {
    /// Its own place in `__consumer_offsets`, if it was written during the run.
    pub log_offset: Option<Offset>,
    pub topic: String,
    pub partition: u32,
    pub offset: Offset,
    pub at: Micros,
    /// A later record has the same key, so compaction will remove this one.
    pub superseded: bool,
}

/// Columns padded to their widest cell.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        row.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}  ")).collect::<String>()
    };
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}

#[doc(hidden)]
impl Run {
    pub fn lag_view(&self, id: GroupId) -> LagView {
        let world = &self.world;
        let written = |(part, committed): (PartId, Committed)| {
            let partition = world.cluster.partition(part);
            let from = committed.offset;
            partition.log.time_of(from).filter(|_| from < partition.high_watermark)
        };
        let oldest = world.all_committed(id).filter_map(written).min().map_or(0, |at| world.now() - at);
        let mut view = LagView { records: world.total_lag(id), oldest, ..LagView::default() };

        if let Some(Trend { change, step: span, backlog }) = self.trend(id) {
            view.change_per_minute = (i128::from(change) * i128::from(MINUTE) / i128::from(span)) as i64;
            view.growing = change > 0;
            let drains_in = u128::from(backlog) * u128::from(span) / u128::from(change.unsigned_abs());
            view.drains_in =
                Some(drains_in.min(Micros::MAX.into()) as Micros).filter(|&time| change < 0 && time >= SECOND);
        }
        view
    }

    /// What `kafka-consumer-groups --describe` would print, or for a share group `kafka-share-groups`.
    pub fn describe(&self, id: GroupId) -> String {
        let world = &self.world;
        let group = &self.world.groups[id];
        if group.shares() {
            return self.describe_share_group(id, ShareListing::Offsets);
        }
        let banner = match group.described().state() {
            GroupState::Dead => return format!("Error: Consumer group '{}' does not exist.\n", group.name),
            GroupState::Empty => format!("Consumer group '{}' has no active members.\n\n", group.name),
            GroupState::Stable => String::new(),
            _ => format!("Warning: Consumer group '{}' is rebalancing.\n\n", group.name),
        };
        // A classic coordinator describes assignments only while the group is stable.
        let members = group.described().members().iter().filter(|_| {
            group.described().protocol() == GroupProtocol::Consumer || group.described().state() == GroupState::Stable
        });
        let mut owners = index_vec![None; world.cluster.partitions().len()];
        members.for_each(|(id, member)| member.holds().for_each(|part| owners[part] = Some((id.consumer, member))));
        let mut rows = vec![DESCRIBE_COLUMNS.map(String::from).to_vec()];
        for part in world.cluster.live_parts() {
            let partition = world.cluster.partition(part);
            let owner = owners[part];
            let committed = group.coordinator.committed(part);
            let cells = [
                Some(group.name.clone()),
                Some(world.cluster.topic(partition.topic).name.clone()),
                Some(partition.number.to_string()),
                committed.map(|committed| committed.offset.to_string()),
                Some(partition.high_watermark.to_string()),
                world.lag(id, part).map(|lag| lag.to_string()),
                owner.map(|(_, member)| member.member_id().to_string()),
                owner.map(|_| "/127.0.0.1".into()),
                owner
                    .map(|(consumer, _)| &world.consumers[consumer])
                    .map(|who| who.config().client_id(who.name()).into()),
            ];
            if committed.is_some() || owner.is_some() {
                rows.push(cells.map(|cell| cell.unwrap_or_else(|| "-".into())).to_vec());
            }
        }
        banner + &table(&rows)
    }

    /// The group's latest commits as records, or with `compacted` only the last of each key.
    pub fn offsets_topic(&self, id: GroupId, compacted: bool, most: usize) -> OffsetsTopic {
        let world = &self.world;
        let group = &self.world.groups[id];
        let record = |part: PartId, log_offset, offset, at, superseded| {
            let partition = world.cluster.partition(part);
            OffsetsRecord {
                log_offset,
                topic: world.cluster.topic(partition.topic).name.clone(),
                partition: partition.number,
                offset,
                at,
                superseded,
            }
        };
        let mut seen = index_vec![false; world.cluster.partitions().len()];
        let mut records = Vec::new();
        let recent = self.history.traces.iter().rev().filter(|trace| trace.group == id && trace.at <= world.now());
        let commits = recent.filter_map(|trace| match trace.what {
            Happening::Committed { offset, log_offset } => Some((trace, offset, log_offset)),
            _ => None,
        });
        for (trace, offset, log_offset) in commits.take(most) {
            let superseded = std::mem::replace(&mut seen[trace.part], true);
            if !(superseded && compacted) {
                records.push(record(trace.part, Some(log_offset), offset, trace.at, superseded));
            }
        }
        let older = world.tracked(id).filter(|(part, _)| !seen[*part]);
        records.extend(
            older
                .filter_map(|(part, progress)| progress.committed.map(|c| record(part, None, c.offset, c.at, false)))
                .take(most - records.len()),
        );
        let home = world.cluster.partition(group.home);
        OffsetsTopic {
            partition: home.number,
            partitions: world.plan.cluster.offsets_partitions,
            coordinator: home.leader.map(BrokerId::number),
            records,
        }
    }
}
