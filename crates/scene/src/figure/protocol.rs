//! The Protocol scene of a figure: the latest few messages.

use super::{Block, Moment};
use crate::protocol::{Columns, ROW, Script};
use offsetlab_sim::view::protocol::Folding;

/// How many of the trace's entries are read for each member. Routine ones fold into a single line.
const ENTRIES_A_MEMBER: usize = 40;
const LEAST_ENTRIES: usize = 400;
const WIDE: f64 = 600.0;

pub(super) fn draw(Moment { run, frame, words }: &Moment, width: f64) -> Block {
    let Some(group) = &frame.picture.group else { return Block::default() };
    let (lanes, rows) = if width >= WIDE { (6, 11) } else { (4, 7) };
    let from = run.span_of(group.id, (group.consumers.len() * ENTRIES_A_MEMBER).max(LEAST_ENTRIES)).start;
    // Nothing later is read, so the picture is the same whether or not the run has been further.
    let mut stretch = run.stretch(group.id, from, frame.now);
    // The timeline has acted at the present instant, although nothing has been sent in it yet.
    stretch.until += 1;
    let script = Script::whole(run.sequence(&stretch, Folding::Routine), lanes);
    let end = script.present(frame.now);
    let columns = Columns::new(&script, width);

    let mut lines = Vec::new();
    let mut used = 0.0;
    for row in (0..end).rev().map(|index| script.row(index, &columns, frame.now, words)) {
        used += row.height;
        if used > f64::from(rows) * ROW {
            break;
        }
        lines.insert(0, row.text);
    }
    let (shapes, _) = script.still(width, frame.now, lines.len(), words);
    // The rows are all there within a second of any group's start, so their room is kept from the first.
    Block { shapes, height: Columns::HEAD_HEIGHT + f64::from(rows) * ROW, text: lines }
}
