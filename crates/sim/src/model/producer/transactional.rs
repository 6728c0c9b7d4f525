//! A producer's side of transactions.

use super::{Producer, ProducerState};
use crate::config::ProducerConfig;
use crate::model::net::{Address, Message};
use crate::model::{SenderId, World};
use crate::msg;
use crate::observer::output::Tone;
use crate::protocol::{ProducerEpoch, TransactionRequest, TransactionResponse};
use std::collections::VecDeque;

#[derive(Clone)]
pub(super) struct Transacting {
    pub producer: Option<ProducerEpoch>,
    stage: Stage,
    /// The records of the open transaction, then of those that wait their turn.
    units: VecDeque<Unit>,
    /// The number of the first unit.
    current: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Initialising,
    Open,
    Ending,
}

#[derive(Clone, Default)]
struct Unit {
    records: u64,
    unresolved: u64,
    sealed: bool,
    doomed: bool,
}

impl Transacting {
    /// The unit that the record joins, and whether it is the last.
    pub fn add_record(&mut self, config: &ProducerConfig) -> (u64, bool) {
        if self.units.back().is_none_or(|unit| unit.sealed) {
            self.units.push_back(Unit::default());
        }
        let last = self.units.len() - 1;
        let unit = &mut self.units[last];
        (unit.records, unit.unresolved) = (unit.records + 1, unit.unresolved + 1);
        unit.sealed = config.app.transaction.is_some_and(|size| unit.records >= size);
        (self.current + last as u64, unit.sealed)
    }

    pub fn may_send(&self, unit: u64) -> bool {
        self.stage == Stage::Open && unit == self.current
    }

    pub fn resolve(&mut self, unit: u64, count: u64, written: bool) {
        let unit = &mut self.units[(unit - self.current) as usize];
        unit.unresolved -= count;
        unit.doomed |= !written;
    }
}

impl Producer {
    pub fn has_open_transaction(&self) -> bool {
        self.transacting.as_ref().is_some_and(|t| t.stage == Stage::Open && !t.units.is_empty())
    }

    /// Its id and epoch, once it may write.
    pub(in crate::model) fn transaction(&self) -> Option<ProducerEpoch> {
        self.transacting.as_ref().filter(|t| t.stage == Stage::Open).and_then(|t| t.producer)
    }
}

impl World {
    pub(super) fn init_transactions(&mut self, id: SenderId) {
        let producer = &self.producers[id];
        if producer.config.app.transaction.is_none() {
            return;
        }
        let name = producer.config.app.properties.get("transactional.id").unwrap_or(&producer.name).clone();
        let timeout = producer.config.transaction_timeout;
        let transacting =
            Transacting { producer: None, stage: Stage::Initialising, units: VecDeque::new(), current: 0 };
        self.ask_coordinator(id, TransactionRequest::InitProducerId { transactional_id: name, timeout });
        self.producers[id].transacting = Some(transacting);
    }

    fn ask_coordinator(&mut self, sender: SenderId, request: TransactionRequest) {
        let life = self.producers[sender].life;
        self.net.send(
            Address::Producer(sender, life),
            Address::AnyBroker,
            Message::TransactionRequest(Box::new(request)),
        );
    }

    /// `commitTransaction()` or `abortTransaction()`.
    pub(in crate::model) fn end_unit(&mut self, id: SenderId, commit: bool) {
        let Some(transacting) = &mut self.producers[id].transacting else { return };
        if transacting.units.is_empty() {
            transacting.units.push_back(Unit::default());
        }
        transacting.units[0].sealed = true;
        transacting.units[0].doomed |= !commit;
        self.flush(id);
        self.pump(id);
    }

    pub(super) fn end_transaction_if_flushed(&mut self, id: SenderId) {
        let producer = &mut self.producers[id];
        let Some(transacting) = producer.transacting.as_mut().filter(|t| t.stage == Stage::Open) else { return };
        // A consumer's transaction ends when the consumer says so, however its writes have fared.
        let is_over =
            |unit: &&mut Unit| unit.unresolved == 0 && (unit.sealed || (unit.doomed && producer.owner.is_none()));
        let Some(unit) = transacting.units.front_mut().filter(is_over) else { return };
        unit.sealed = true;
        transacting.stage = Stage::Ending;
        let (producer, commit) = (transacting.producer.expect("it is open"), !unit.doomed);
        self.ask_coordinator(id, TransactionRequest::EndTxn { producer, commit });
    }

    pub(super) fn on_transaction_reply(&mut self, id: SenderId, reply: TransactionResponse) {
        let producer = &mut self.producers[id];
        let Some(transacting) = &mut producer.transacting else { return };
        let TransactionResponse::Ready { producer: epoch, committed } = reply else {
            let (owner, message) = (producer.owner, msg!("event.producer_fenced", producer = &producer.name));
            self.say(None, Tone::Trouble, message);
            self.halt_producer(id, ProducerState::Fenced);
            return owner.into_iter().for_each(|owner| self.on_output_fenced(owner));
        };
        transacting.producer = Some(epoch);
        if std::mem::replace(&mut transacting.stage, Stage::Open) == Stage::Ending {
            transacting.units.pop_front();
            transacting.current += 1;
            if let Some(owner) = producer.owner {
                self.on_output_written(owner, committed);
            }
        }
        self.flush(id);
    }
}
