//! What a partition's records would come to in a queue that all its groups shared, with a commit for an acknowledgement.

use super::Row;
use super::tape::TOP;
use crate::{Point, Shape, text};
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::view::{Cell, Look, MarkerKind, Offset};

const HEADING: f64 = 40.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Queue {
    pub shapes: Vec<Shape>,
    pub height: f64,
    /// What the shapes say, for those who cannot see them.
    pub summary: String,
}

impl Row {
    /// A message goes as soon as any one reader has acknowledged it.
    fn queue_head(&self) -> Offset {
        let own = self.tape.markers.iter().filter(|marker| marker.kind == MarkerKind::Committed);
        let commits = self.cursors.iter().filter_map(|cursor| cursor.committed).chain(own.map(|marker| marker.offset));
        commits.max().unwrap_or(Offset(0))
    }

    /// Its messages stand under the row's own records.
    pub fn queue(&self, words: &Catalogue) -> Queue {
        let head = self.queue_head();
        let message = |cell: &Cell| {
            let look = if cell.offset + cell.count <= head { Look::Deleted } else { Look::Unread };
            Cell { look, poisoned: false, repeated: false, ..*cell }
        };
        let messages: Vec<Cell> = self.tape.cells.iter().map(message).collect();
        // The tooltips of records would speak of retention.
        let untitled = |mut cell: Shape| {
            cell.children.retain(|part| part.tag != "title");
            cell
        };
        let cells = self.metrics.cells(&messages, words).into_iter().map(untitled).collect();
        let title = say!(words, "queue.title");
        let left = say!(words, "queue.left", count = self.tape.end.since(head));
        let rule = text::shortened(&say!(words, "queue.rule"), 12.0, self.rect.width);
        let height = HEADING + TOP + self.metrics.cell_height + 4.0;
        Queue {
            summary: format!("{title}: {left}"),
            shapes: vec![
                Shape::text("heading", 0.0, 20.0, title),
                Shape::text("strong end", self.rect.width, 20.0, left),
                Shape::text("status", 0.0, 35.0, rule),
                Shape::group("queue", cells).at(Point::new(self.label_width, HEADING)),
            ],
            height,
        }
    }
}
