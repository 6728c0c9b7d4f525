//! Many small squares as a few paths, so that ten thousand partitions are a dozen elements.

use crate::shape::path_data;
use crate::{Rect, Shape};
use std::collections::BTreeMap;

#[derive(Default)]
pub(crate) struct Squares(BTreeMap<String, String>);

impl Squares {
    pub fn add(&mut self, class: String, Rect { x, y, width, height }: Rect) {
        let outline = path_data(&[('M', &[x, y]), ('h', &[width]), ('v', &[height]), ('h', &[-width]), ('z', &[])]);
        *self.0.entry(class).or_default() += &outline;
    }

    /// A square's outline and a dot in it, which show without their colour too.
    pub fn mark_moved(&mut self, square: Rect) {
        self.add("square-moved".into(), square);
        self.add("square-pip".into(), square.inset(square.width * 0.33));
    }

    pub fn draw(self) -> Shape {
        Shape::group(
            "squares",
            self.0.into_iter().map(|(class, data)| Shape::path(&class, data).keyed(class)).collect(),
        )
    }
}
