//! The pages other than the playground.

mod compare;
mod course;
mod import;

pub use compare::ComparePage;
pub use course::CoursePage;
pub use import::ImportPage;
