//! The settings of a group, consumer, producer or topic, and the things that can be done to it.

use super::poll_loop::PollLoop;
use super::setting::{Fields, KafkaKeys, as_text};
use crate::state::{Action, Address, Intent, State};
use crate::ui::Snapshot;
use crate::ui::controls::{Button, Section};
use crate::ui::fields::{Ask, Form, ask};
use crate::{t, words};
use offsetlab_sim::view::{ConsumerId, Subject, TopicId};
use serde_json::Value;
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

const CONSUMER_FIELDS: [&str; 6] = ["topics", "process_time", "commit", "on_error", "client", "static"];
const CONSUMER_HABITS: [&str; 5] = ["commit_on_revoke", "off_by_one", "retry_async", "workers", "output_topic"];
const PRODUCER_FIELDS: [&str; 6] = ["topic", "rate", "keys", "record_bytes", "transaction", "client"];
const STRATEGIES: [&str; 6] = ["", "range", "roundrobin", "sticky", "cooperative-sticky", "cooperative-sticky,range"];

#[autoprops]
#[component]
pub fn Settings(snapshot: &Snapshot, subject: &Subject) -> Html {
    let state = snapshot.read();
    let sheet = Sheet { snapshot, state: &state, subject: *subject, settings: Rc::new(state.run.settings(*subject)) };
    match *subject {
        Subject::Group(_) => sheet.group(),
        Subject::Consumer(id) => sheet.consumer(id),
        Subject::Producer(_) => sheet.producer(),
        Subject::Topic(id) => sheet.topic(id),
    }
}

/// The parts that the four kinds of settings are put together from.
struct Sheet<'a> {
    snapshot: &'a Snapshot,
    state: &'a State,
    subject: Subject,
    settings: Rc<Value>,
}

impl Sheet<'_> {
    fn address(&self) -> Address {
        Address::of(&self.settings)
    }

    fn form(&self, message: &'static str, action: Action, asks: Vec<Ask>) -> Html {
        html! { <Form snapshot={self.snapshot.clone()} {message} {action} {asks} /> }
    }

    fn fields(&self, title: &'static str, names: &[&'static str], open: bool) -> Html {
        html! {
            <Section title={t!(title)} {open}>
                <Fields snapshot={self.snapshot.clone()} subject={self.subject} settings={&self.settings}
                    names={names.to_vec()} />
            </Section>
        }
    }

    fn kafka_keys(&self, open: bool) -> Html {
        html! {
            <Section title={t!("settings.kafka")} {open}>
                <KafkaKeys snapshot={self.snapshot.clone()} subject={self.subject} settings={&self.settings} />
            </Section>
        }
    }

    fn commit_faults(&self) -> Html {
        html! {
            <>
                {self.form("do.fail_commit", Action::FailCommit(self.address()), vec![ask("after", "2s")])}
                {self.form("do.delay_commit", Action::DelayCommit(self.address()), vec![ask("by", "5s")])}
            </>
        }
    }

    fn group(&self) -> Html {
        let topics: Vec<String> = self.settings["topics"].as_array().into_iter().flatten().map(as_text).collect();
        let target = vec![Ask::OneOf("topic", topics), ask("partition", ""), ask("to", "earliest")];
        let restart =
            vec![ask("every", "15s"), Ask::OneOf("partition.assignment.strategy", STRATEGIES.map(String::from).into())];
        let by_name = Address::Named { name: as_text(&self.settings["group"]) };
        html! {
            <>
                {self.fields("settings.application", &CONSUMER_FIELDS, true)}
                {self.fields("settings.habits", &CONSUMER_HABITS, false)}
                {self.kafka_keys(false)}
                <Section title={t!("settings.operations")}>
                    {self.form("do.rolling_restart", Action::RollingRestart(self.address()), restart)}
                    {self.form("do.reset_offsets", Action::ResetOffsets(self.address()), target.clone())}
                    {self.form("do.seek", Action::Seek(self.address()), target)}
                    {self.form("do.remove", Action::RemoveGroup(by_name), Vec::new())}
                </Section>
                <Section title={t!("settings.faults")}>{self.commit_faults()}</Section>
            </>
        }
    }

    fn consumer(&self, id: ConsumerId) -> Html {
        let (view, state) = (self.state.run.consumer(id), self.state);
        let set = self.settings["config"].as_object().into_iter().flatten().filter(|(_, value)| *value != "");
        let properties: String = set.map(|(key, value)| format!("{key}={}\n", as_text(value))).collect();
        let properties =
            format!("group.id={}\nclient.id={}\n{properties}", as_text(&self.settings["group"]), view.name);
        let button = |label: &'static str, action| {
            html! {
                <Button label={t!(label)} intent={Intent::Act(action)} single_click=true />
            }
        };
        html! {
            <>
                <div class="row">
                    if view.running && state.has_control("stop") {
                        {button("consumer.stop", Action::StopConsumer(self.address()))}
                    }
                    if !view.running {
                        {button("consumer.restart", Action::StartConsumer(self.address()))}
                    } else if state.has_control("crash") {
                        {button("consumer.crash", Action::CrashConsumer(self.address()))}
                    }
                </div>
                <p class="doing">{words::text(&view.status)}</p>
                <p class="hint">{[view.member_id.unwrap_or_default(), view.partitions.join(" ")].join("\n").trim()}</p>
                // A card too small for its buttons opens this even where there are no settings.
                if state.has_control("settings") {
                    <PollLoop settings={(*self.settings).clone()} current={view.line} />
                    <Section title={t!("settings.faults")} open=true>
                        {self.form("do.freeze", Action::FreezeConsumer(self.address()), vec![ask("for", "60s")])}
                        {self.commit_faults()}
                    </Section>
                    {self.fields("settings.application", &CONSUMER_FIELDS, false)}
                    {self.fields("settings.habits", &CONSUMER_HABITS, false)}
                    {self.kafka_keys(false)}
                    <Section title={t!("settings.properties")}><pre tabindex="0">{properties}</pre></Section>
                    {self.form("do.remove", Action::RemoveConsumer(self.address()), Vec::new())}
                }
            </>
        }
    }

    fn producer(&self) -> Html {
        let producer = || as_text(&self.settings["name"]);
        html! {
            <>
                {self.fields("settings.application", &PRODUCER_FIELDS, true)}
                {self.kafka_keys(false)}
                <Section title={t!("settings.faults")} open=true>
                    {self.form("do.drop_ack", Action::DropAck { producer: producer() }, Vec::new())}
                    if self.settings["transaction"] != 0 {
                        {self.form("do.abort", Action::AbortTransaction { producer: producer() }, Vec::new())}
                    }
                    <div class="row">
                        {self.form("consumer.crash", Action::CrashProducer(self.address()), Vec::new())}
                        {self.form("consumer.restart", Action::StartProducer(self.address()), Vec::new())}
                    </div>
                </Section>
                {self.form("do.remove", Action::RemoveProducer(self.address()), Vec::new())}
            </>
        }
    }

    fn topic(&self, id: TopicId) -> Html {
        let picture = self.state.run.picture(None);
        let count = picture.topics.iter().find(|topic| topic.id == id).map_or(0, |topic| topic.partitions.len());
        let grow = Action::AddPartitions { topic: as_text(&self.settings["name"]), total: None };
        html! {
            <>
                <p>{t!("topic.partitions", count = count)}</p>
                {self.form("do.add_partitions", grow, vec![ask("total", 2 * count)])}
                {self.kafka_keys(true)}
                {self.form("do.remove", Action::RemoveTopic(self.address()), Vec::new())}
            </>
        }
    }
}
