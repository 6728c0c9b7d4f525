//! The settings of a group, consumer, producer or topic, and the things that can be done to it.

use super::application::{PauseButton, Retries, Subscription, commits_and_threads};
use super::profile::Profile;
use super::setting::{Fields, KafkaKeys, as_text, dialect, is_shared};
use super::workload::{ProcessTime, Scaling};
use crate::state::{CodeIntent, Intent, Panel, Setting, State, Switch};
use crate::ui::Snapshot;
use crate::ui::controls::{Button, Section};
use crate::ui::fields::{Ask, Form, Toggle, ask, choices, one_of};
use crate::{t, words};
use offsetlab_sim::Cut;
use offsetlab_sim::config::Client;
use offsetlab_sim::protocol::SenderId;
use offsetlab_sim::scenario::presentation::Control;
use offsetlab_sim::scenario::{Action, Address, Entry, Field};
use offsetlab_sim::view::{ConsumerId, Subject, TopicId};
use serde_json::Value;
use std::rc::Rc;
use yew::prelude::*;
use yew_autoprops::autoprops;

const CONSUMER_FIELDS: [Field; 5] = [Field::Client, Field::Topics, Field::Commit, Field::OnError, Field::Static];
const SHARE_FIELDS: [Field; 4] = [Field::Topics, Field::Commit, Field::OnError, Field::Renew];
const COMMIT_AND_THREAD_FIELDS: [Field; 5] =
    [Field::CommitOnRevoke, Field::OffByOne, Field::RetryAsync, Field::Workers, Field::OutputTopic];
const PRODUCER_FIELDS: [Field; 5] = [Field::Topic, Field::Keys, Field::RecordBytes, Field::Transaction, Field::Client];
const STRATEGIES: [&str; 6] = ["", "range", "roundrobin", "sticky", "cooperative-sticky", "cooperative-sticky,range"];
const NOT_IN_LIBRDKAFKA: [&str; 2] = ["sticky", "cooperative-sticky,range"];

#[autoprops]
#[component]
pub fn Settings(snapshot: &Snapshot, subject: &Subject) -> Html {
    let state = snapshot.read();
    let sheet = Sheet { snapshot, state: &state, subject: *subject, settings: Rc::new(state.run.settings(*subject)) };
    match *subject {
        Subject::Group(_) => sheet.group(),
        Subject::Consumer(id) => sheet.consumer(id),
        Subject::Producer(id) => sheet.producer(id),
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

    fn form(&self, message: &'static str, entry: Entry, asks: Vec<Ask>) -> Html {
        html! { <Form snapshot={self.snapshot.clone()} {message} {entry} {asks} /> }
    }

    /// For forms that look alike.
    fn titled(&self, title: &'static str, message: &'static str, entry: Entry, asks: Vec<Ask>) -> Html {
        html! { <div class="titled"><h3>{t!(title)}</h3>{self.form(message, entry, asks)}</div> }
    }

    /// It stands apart, so that it is not taken for a part of the section above.
    fn removal(&self, message: &'static str, entry: Entry) -> Html {
        html! { <div class="removal">{self.form(message, entry, Vec::new())}</div> }
    }

    fn rows(&self, fields: &[Field]) -> Html {
        html! {
            <Fields snapshot={self.snapshot.clone()} subject={self.subject} settings={&self.settings}
                fields={fields.to_vec()} />
        }
    }

    fn fields(&self, title: &'static str, fields: &[Field], open: bool) -> Html {
        html! { <Section title={t!(title)} {open}>{self.rows(fields)}</Section> }
    }

    /// A share consumer has no position, no offsets to commit, no assignor to choose and only one client.
    fn shares(&self) -> bool {
        is_shared(&self.settings)
    }

    fn application(&self) -> Html {
        self.rows(if self.shares() { &SHARE_FIELDS } else { &CONSUMER_FIELDS })
    }

    fn process_time(&self) -> Html {
        html! { <ProcessTime snapshot={self.snapshot.clone()} subject={self.subject} settings={&self.settings} /> }
    }

    fn deploys(&self) -> Html {
        let restart = || Action::RollingRestart.on(self.address());
        let surging = vec![ask(Field::Every, "20s"), ask(Field::Startup, "10s"), ask(Field::Grace, "30s")];
        let in_place = vec![
            ask(Field::Every, "15s"),
            ask(Field::Startup, ""),
            Ask::Optional(Field::Grace.into(), t!("settings.no_limit")),
        ];
        let strategies = Vec::from_iter((!self.shares()).then(|| self.strategies()));
        let [surging, in_place] = [surging, in_place].map(|asks| [asks, strategies.clone()].concat());
        html! {
            <Section title={t!("settings.deploys")}>
                {self.titled("settings.as_deployment", "do.surge", restart().with(Field::Surge, true), surging)}
                {self.titled("settings.as_stateful_set", "do.rolling_restart", restart(), in_place)}
                <p class="hint">{t!("settings.about_deploys")}</p>
            </Section>
        }
    }

    fn choices(&self) -> Html {
        html! {
            <>
                <Retries snapshot={self.snapshot.clone()} subject={self.subject} settings={&self.settings} />
                if !self.shares() {
                    <Subscription snapshot={self.snapshot.clone()} subject={self.subject} settings={&self.settings} />
                    {self.fields("settings.commits_and_threads", &commits_and_threads(&COMMIT_AND_THREAD_FIELDS, &self.settings), false)}
                }
            </>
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
            if !self.shares() {
                {self.form("do.fail_commit", Action::FailCommit.on(self.address()), vec![ask(Field::After, "2s")])}
                {self.form("do.delay_commit", Action::DelayCommit.on(self.address()), vec![ask(Field::By, "5s")])}
            }
        }
    }

    /// The assignors that a rolling restart may bring in.
    fn strategies(&self) -> Ask {
        let dialect = dialect(self.subject, &self.settings);
        let key = "partition.assignment.strategy";
        let is_possible = |list: &&str| dialect.client != Client::Librdkafka || !NOT_IN_LIBRDKAFKA.contains(list);
        let label = |list: &str| if list.is_empty() { t!("settings.unchanged") } else { list.to_owned() };
        let lists = STRATEGIES.into_iter().filter(is_possible).map(|list| (dialect.spell(key, list), label(list)));
        Ask::OneOf(Setting::Key(dialect.name(key)), lists.collect())
    }

    /// None for sarama, which is configured in Go.
    fn properties(&self, name: &str) -> Option<String> {
        let dialect = Some(dialect(self.subject, &self.settings)).filter(|dialect| dialect.client != Client::Sarama)?;
        let line = |(key, value): (&String, &Value)| {
            let (key, value) = dialect.entry(key, &as_text(value));
            let value = if key == "client.id" && value.is_empty() { name } else { &value };
            (!value.is_empty()).then(|| format!("{key}={value}\n"))
        };
        let lines: String = self.settings[Field::Config.name()].as_object()?.iter().filter_map(line).collect();
        Some(format!("group.id={}\n{lines}", as_text(&self.settings[Field::Group.name()])))
    }

    fn group(&self) -> Html {
        let topics: Vec<String> =
            self.settings[Field::Topics.name()].as_array().into_iter().flatten().map(as_text).collect();
        let target = vec![one_of(Field::Topic, topics), ask(Field::Partition, ""), ask(Field::To, "earliest")];
        let by_name = Address::Named { name: as_text(&self.settings[Field::Group.name()]) };
        html! {
            <>
                <Section title={t!("settings.application")} open=true>
                    {self.application()}
                    {self.process_time()}
                    {self.rows(&[Field::Slo])}
                    if self.state.is_full() {
                        <div class="row">
                            <Button class="small" label={t!("settings.show_latency")} intent={Intent::ShowPanel(Panel::Latency)} />
                        </div>
                    }
                </Section>
                <Section title={t!(if self.shares() { "settings.offset_reset" } else { "settings.reset_and_seek" })}>
                    {self.titled("settings.for_stopped", "do.reset_offsets", Action::ResetOffsets.on(self.address()), target.clone())}
                    if !self.shares() {
                        {self.titled("settings.for_running", "do.seek", Action::Seek.on(self.address()), target)}
                    }
                </Section>
                {self.kafka_keys(false)}
                <Scaling snapshot={self.snapshot.clone()} subject={self.subject} settings={&self.settings} />
                {self.deploys()}
                {self.choices()}
                <Section title={t!("settings.faults")}>
                    {self.form("do.outage", Action::Outage.on(self.address()), vec![ask(Field::For, "30s")])}
                    {self.commit_faults()}
                </Section>
                {self.removal("do.remove_group", Action::RemoveGroup.on(by_name))}
            </>
        }
    }

    fn consumer(&self, id: ConsumerId) -> Html {
        let view = self.state.run.consumer(id);
        let state = self.state;
        let ends = Ask::OneOf(Field::From.into(), choices("cut", Cut::NAMES.map(|(name, _)| name)));
        let cut = vec![ends, ask(Field::For, "60s")];
        let button = |label: &'static str, action| {
            html! {
                <Button label={t!(label)} intent={Intent::Act(action)} single_click=true />
            }
        };
        html! {
            <>
                <div class="row">
                    if view.running && state.has_control(Control::Stop) {
                        {button("consumer.stop", Action::StopConsumer.on(self.address()))}
                    }
                    if !view.running {
                        {button("consumer.restart", Action::StartConsumer.on(self.address()))}
                    } else if state.has_control(Control::Crash) {
                        {button("consumer.crash", Action::CrashConsumer.on(self.address()))}
                    }
                </div>
                <p class="doing">{words::text(&view.status)}</p>
                <p class="hint">{[view.member_id.clone().unwrap_or_default(), view.partitions.join(" ")].join("\n").trim()}</p>
                // A card too small for its buttons opens this even where there are no settings.
                if state.has_control(Control::Settings) {
                    <div class="row">
                        <Button label={t!("listing.show")} intent={Intent::Code(CodeIntent::Follow(id))} />
                        if !self.shares() {
                            <PauseButton group={as_text(&self.settings[Field::Group.name()])} consumer={view.clone()} />
                        }
                    </div>
                    <Section title={t!("settings.faults")} open=true>
                        {self.form("do.freeze", Action::FreezeConsumer.on(self.address()), vec![ask(Field::For, "60s")])}
                        {self.form("do.disconnect", Action::Disconnect.on(self.address()), cut)}
                        {self.commit_faults()}
                    </Section>
                    <Section title={t!("settings.application")}>{self.process_time()}{self.application()}</Section>
                    {self.choices()}
                    {self.kafka_keys(false)}
                    if let Some(properties) = self.properties(&view.name) {
                        <Section title={t!("settings.properties")}><pre tabindex="0">{properties}</pre></Section>
                    }
                    {self.removal("do.remove_consumer", Action::RemoveConsumer.on(self.address()))}
                }
            </>
        }
    }

    fn producer(&self, id: SenderId) -> Html {
        let view = self.state.run.picture(None).producers.into_iter().find(|producer| producer.id == id);
        let producer = || as_text(&self.settings[Field::Name.name()]);
        html! {
            <>
                <Section title={t!("settings.traffic")} open=true>
                    // A rate would take the profile's place.
                    if self.settings[Field::Profile.name()].is_null() {
                        {self.rows(&[Field::Rate])}
                    }
                    {self.rows(&[Field::Arrivals])}
                    <Toggle snapshot={self.snapshot.clone()} switch={Switch::Acknowledgements}
                        label={t!("settings.show_acks")} />
                </Section>
                if let Some(producer) = view {
                    <Profile snapshot={self.snapshot.clone()} {producer} />
                }
                {self.fields("settings.application", &PRODUCER_FIELDS, true)}
                {self.kafka_keys(false)}
                <Section title={t!("settings.faults")} open=true>
                    {self.form("do.drop_ack", Action::DropAck.with(Field::Producer, producer()), Vec::new())}
                    if self.settings[Field::Transaction.name()] != 0 {
                        {self.form("do.abort", Action::AbortTransaction.with(Field::Producer, producer()), Vec::new())}
                    }
                    <div class="row">
                        {self.form("consumer.crash", Action::CrashProducer.on(self.address()), Vec::new())}
                        {self.form("consumer.restart", Action::StartProducer.on(self.address()), Vec::new())}
                    </div>
                </Section>
                {self.removal("do.remove_producer", Action::RemoveProducer.on(self.address()))}
            </>
        }
    }

    fn topic(&self, id: TopicId) -> Html {
        let picture = self.state.run.picture(None);
        let count = picture.topics.iter().find(|topic| topic.id == id).map_or(0, |topic| topic.partitions.len());
        let grow = Action::AddPartitions.with(Field::Topic, as_text(&self.settings[Field::Name.name()]));
        html! {
            <>
                <p>{t!("topic.partitions", count = count)}</p>
                {self.form("do.add_partitions", grow, vec![ask(Field::Total, 2 * count)])}
                {self.kafka_keys(true)}
                {self.removal("do.remove_topic", Action::RemoveTopic.on(self.address()))}
            </>
        }
    }
}
