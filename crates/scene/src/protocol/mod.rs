//! A group's messages as a sequence diagram. A [`Script`] says what its lanes and lines are, and the drawing, the
//! Mermaid text and the account of one line are all made from that.

mod account;
mod diagram;
mod fields;
mod label;
mod lanes;
mod lifeline;
mod mermaid;
mod row;
mod script;
mod share;

pub use account::Account;
pub(crate) use diagram::ROW;
pub use diagram::{Band, Columns};
pub use fields::Field;
pub use lanes::Lane;
pub use lifeline::{Life, swatch};
pub use mermaid::{MERMAID_LANES, mermaid};
pub use row::Row;
pub use script::{Line, LineKey, Script};
