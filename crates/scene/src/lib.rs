//! Turns a frame of a run into shapes. It knows no browser: positions are computed here, text is measured by estimate,
//! and a shape that moves only says where it is now. Whatever shows the shapes takes it there.

/// A message in a catalogue's language: `say!(words, key, name = value, …)`.
macro_rules! say {
    ($words:expr, $($message:tt)*) => { $words.text(&offsetlab_sim::msg!($($message)*)) };
}

pub mod assignment;
mod block;
pub mod chart;
mod chip;
pub mod code;
pub mod comparison;
pub mod figure;
pub mod film;
mod grid;
pub mod group;
pub mod links;
pub mod names;
pub mod offsets;
pub mod poster;
pub mod profile;
pub mod protocol;
pub mod replicas;
mod shape;
mod squares;
pub mod text;

pub use shape::{Point, Rect, Shape, number};

/// The drawings' own messages in English.
pub const ENGLISH: &str = include_str!("../messages.toml");
/// What the shapes' classes mean.
pub const STYLES: &str = concat!(
    include_str!("../styles/theme.css"),
    include_str!("../styles/offsets.css"),
    include_str!("../styles/locks.css"),
    include_str!("../styles/group.css"),
    include_str!("../styles/protocol.css"),
    include_str!("../styles/chart.css"),
    include_str!("../styles/comparison.css"),
    include_str!("../styles/figure.css"),
);

/// The space that a drawing is given. Without a height, it takes what suits it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Room {
    pub width: f64,
    pub height: Option<f64>,
}
