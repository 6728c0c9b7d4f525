//! A scenario replayed under several variants and seeds, on identical traffic.
//!
//! A [`Question`] about one group becomes a [`Comparison`], which hands out [`Job`]s and takes their [`Answer`]s. Jobs
//! are plain data, so its caller decides where they run: in threads, in workers or in slices.

mod assumptions;
mod comparison;
mod deal;
mod findings;
mod job;
mod markdown;
mod measure;
mod probe;
mod prune;
mod question;
mod recovery;
mod reseat;
mod retype;
mod settings;
mod setup;
mod share;
mod sharers;
mod trial;
mod vary;
mod window;

pub use crate::scenario::presentation::ASSIGNORS;
pub use assumptions::rounded_for_show;
pub use comparison::{Column, Comparison};
pub use job::{Answer, Job, Work};
pub use measure::{Figure, Measure, Spread};
pub use question::{Alternatives, MOST_SEEDS, Question, USUAL_SEEDS, dimensions, usual_values};
pub use settings::{Variant, settings_for};
pub use sharers::Sharing;
pub use trial::{Counts, Outcome, Sketch, Trial};
pub use vary::vary;
pub use window::{Window, clock};
