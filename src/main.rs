//! Offset Lab's page. It draws the model's views and sends it actions, and knows none of Kafka's rules.
//!
//! Every figure has a wasm instance to itself, so the state here is simply global.

mod api;
mod browser;
mod draw;
mod state;
mod ui;
mod words;

fn main() {}
