//! What producers do, in words.

use crate::config::Client;
use crate::model::facts::{Placement, ProducerFact};
use crate::msg;
use crate::observer::output::{Scribe, Tone};
use crate::protocol::SenderId;

impl Scribe<'_> {
    pub(in crate::observer) fn narrate_producer(&mut self, id: SenderId, fact: ProducerFact) {
        let world = self.world;
        let name = self.world.producers[id].name();
        let client = world.producers[id].config().app.client;
        let about = |key| msg!(key, producer = name);
        let (tone, message) = match fact {
            ProducerFact::Started => (Tone::Action, about("event.producer_started")),
            ProducerFact::Configured => (Tone::Action, msg!("event.configured", name = name)),
            ProducerFact::Crashed => (Tone::Action, about("event.producer_crashed")),
            ProducerFact::Removed => (Tone::Action, msg!("event.removed", name = name)),
            ProducerFact::Unchanged => (Tone::Note, msg!("event.no_change", name = name)),
            ProducerFact::Produced { count, placement: None } => {
                (Tone::Action, msg!("event.produced", count = count, producer = name))
            }
            ProducerFact::Produced {
                placement: Some(Placement { key, partitioner, hash, among, number, part }),
                ..
            } => {
                let message = msg!(
                    "event.key_sent",
                    key = key.text(&world.plan.keys).unwrap_or_default(),
                    function = partitioner.name(),
                    hash = hash.to_string(),
                    count = among,
                    number = number,
                    partition = world.label(part),
                    producer = name,
                );
                (Tone::Action, message)
            }
            ProducerFact::AckDoomed => (Tone::Action, about("event.ack_doomed")),
            ProducerFact::AckDropped => (Tone::Trouble, about("event.ack_dropped")),
            ProducerFact::TransactionAborted => (Tone::Action, about("event.transaction_aborted")),
            ProducerFact::Fenced => {
                let error = match client {
                    Client::Java | Client::Spring => "ProducerFencedException",
                    Client::Sarama => "ErrProducerFenced",
                    Client::Librdkafka => "ERR__FENCED",
                };
                (Tone::Trouble, msg!("event.producer_fenced", producer = name, exception = error))
            }
            ProducerFact::WriteRetried(error) => {
                (Tone::Note, msg!("event.write_retried", producer = name, exception = error.name_in(client)))
            }
            ProducerFact::WriteFailed(error) => {
                (Tone::Trouble, msg!("event.write_failed", producer = name, exception = error.name_in(client)))
            }
        };
        self.say(None, tone, message);
    }
}
