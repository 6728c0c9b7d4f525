//! The element's methods.

use super::{Bookmark, Destination, Effect, Source, State};
use offsetlab_sim::message::Message;
use offsetlab_sim::scenario::limits;
use offsetlab_sim::time::MILLISECOND;
use offsetlab_sim::{Scenario, msg};
use serde_json::Value;

/// A method of the element, whose promise waits for the run to get where it was sent.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    Open(Result<Source, Message>),
    /// The element is the whole page, and opens what the address names.
    OpenPage {
        destination: Destination,
        bookmark: Bookmark,
        /// The mark of a page that froze or failed.
        abandoned: Option<String>,
    },
    Load(String),
    Seek {
        ms: f64,
    },
    Act(Value),
}

impl State {
    /// Why the element's methods have no run to answer for.
    pub fn lack_of_run(&self) -> Option<Message> {
        self.fault.clone().or_else(|| (!self.started).then(|| msg!("notice.not_ready")))
    }

    pub(super) fn answer(&mut self, call: Call) {
        if let Some(reason) = self.lack_of_run().filter(|_| matches!(call, Call::Seek { .. } | Call::Act(_))) {
            // The failure has had its event already.
            return self.effects.push(Effect::Reject(reason));
        }
        if let Err(message) = self.try_call(call) {
            self.effects.push(Effect::Complain(message.clone()));
            self.effects.push(Effect::Reject(message));
        }
    }

    fn try_call(&mut self, call: Call) -> Result<(), Message> {
        match call {
            Call::Open(Ok(source)) => {
                self.started = true;
                self.open_source(source);
            }
            Call::Open(Err(reason)) => {
                self.started = true;
                self.player.seeking = None;
                self.fault = Some(reason.clone());
                return Err(reason);
            }
            Call::OpenPage { destination, bookmark, abandoned } => {
                self.become_the_page(destination, bookmark, abandoned);
                self.started = true;
            }
            Call::Load(text) => {
                let scenario = Scenario::parse(&text).map_err(|error| error.message())?;
                self.rewrite(scenario.clone());
                // Its actions are the author's, even those that a reader took first.
                if !self.is_page() {
                    self.run.set_original(&scenario);
                }
            }
            Call::Seek { ms } => {
                let time = (ms * MILLISECOND as f64).round();
                if !(0.0..=limits::DURATION as f64).contains(&time) {
                    return Err(msg!("notice.bad_time"));
                }
                self.seek(time as u64);
            }
            Call::Act(entry) => self.try_act(&entry)?,
        }
        Ok(())
    }
}
