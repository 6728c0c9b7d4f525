//! Offset Lab's page. It draws the model's views and sends it actions, and knows none of Kafka's rules.
//!
//! Components in `ui` send intents to the reducer in `state`, and `shell` carries out the effects that it asks for.

mod api;
mod blob;
mod shell;
mod state;
mod ui;
mod words;

fn main() {}
