//! A deterministic model of Kafka's topics, consumer groups and offsets.
//!
//! ```
//! use offsetlab_sim::{Run, Scenario};
//!
//! let scenario = Scenario::parse(
//!     r#"
//!     version = 1
//!     topics = [{ name = "orders", partitions = 3 }]
//!     groups = [{ name = "billing", topics = ["orders"], consumers = 4 }]
//!     "#,
//! )?;
//! let mut run = Run::new(scenario);
//! run.seek(10_000_000);
//! assert_eq!(run.report().groups["billing"].idle, 1);
//! # Ok::<(), offsetlab_sim::ScenarioError>(())
//! ```
//!
//! What this documentation shows is supported. The hidden items serve Offset Lab's own page and command line, and
//! change with them.

mod agenda;
mod assign;
mod assign_case;
#[doc(hidden)]
pub mod compare;
#[doc(hidden)]
pub mod config;
mod hash;
mod key;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod link;
#[doc(hidden)]
pub mod message;
mod model;
mod observer;
mod packing;
#[doc(hidden)]
pub mod protocol;
mod random;
mod ranges;
pub mod report;
mod run;
#[doc(hidden)]
pub mod scenario;
mod short_queue;
#[doc(hidden)]
pub mod spelling;
#[doc(hidden)]
pub mod time;
mod toml_tree;
#[doc(hidden)]
pub mod view;

/// The Kafka release that the model is checked against.
pub const KAFKA_VERSION: &str = "4.4.0";

pub use assign_case::assign_case;
#[doc(hidden)]
pub use assign_case::repeat_assignment;
pub use report::Report;
pub use run::Run;
#[doc(hidden)]
pub use run::{Renaming, Saved};
#[doc(hidden)]
pub use scenario::Cut;
#[doc(inline)]
pub use scenario::{Scenario, ScenarioError};
