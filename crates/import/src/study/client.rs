//! The consumers' client and settings: those that were pasted, and assumptions for the rest.

use super::questions::{Basis, Questions};
use crate::facts::keys::{ACK_MODE, ASSIGNORS, CLIENT_ID, COMMIT_STRATEGY};
use crate::facts::{Clue, Config, Framework, Group, Unbound};
use crate::ids::without_uuid;
use crate::read::values::assignor_name;
use offsetlab_sim::compare;
use offsetlab_sim::config::{Client, Dialect, Scope, name_of};
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::time::{MILLISECOND, Micros};
use std::collections::BTreeMap;

pub(super) const SESSION: &str = "session.timeout.ms";
pub(super) const HEARTBEAT: &str = "heartbeat.interval.ms";
pub(super) const POLL_INTERVAL: &str = "max.poll.interval.ms";
pub(super) const POLL_RECORDS: &str = "max.poll.records";
pub(super) const RESET: &str = "auto.offset.reset";
pub(super) const AUTO_COMMIT: &str = "enable.auto.commit";
const PROTOCOL: &str = "group.protocol";
const REMOTE_ASSIGNOR: &str = "group.remote.assignor";

/// Where the value of a setting comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Origin {
    Pasted,
    /// The paste does not set it.
    Default,
    /// The paste sets it, or may, in a way that could not be read. The default only stands in for it.
    Unread,
}

pub(super) struct Settings {
    pub client: Client,
    pub commit: String,
    pub is_static: bool,
    /// Kafka's keys, as the scenario sets them.
    pub config: BTreeMap<&'static str, String>,
    pub was_pasted: bool,
    pub unbound: Vec<Unbound>,
    pasted: Config,
    is_client_guessed: bool,
}

impl Settings {
    pub fn decide(group: &Group, pasted: &Config, questions: &mut Questions, caveats: &mut Vec<Message>) -> Self {
        let client = client(group, pasted, questions);
        let pasted = &under_javas_names(pasted, client);
        let mut config = pasted.defaults.clone();
        config.extend(pasted.values.clone());
        // An instance id is often a host's name, and `commit` stands for `enable.auto.commit`.
        config.retain(|key, _| Scope::Consumer.key(key).is_some() && !["group.instance.id", AUTO_COMMIT].contains(key));
        // Listed members have their real client ids as their names.
        config.retain(|key, _| *key != CLIENT_ID || group.members().is_empty());
        let mut settings = Self {
            client,
            commit: String::new(),
            is_static: pasted.is_static || pasted.get("group.instance.id").is_some() || group.is_static_by_log(),
            config,
            was_pasted: !pasted.values.is_empty() || pasted.clue == Some(Clue::Spring),
            unbound: pasted.unbound.clone(),
            pasted: pasted.clone(),
            is_client_guessed: questions.is_guess("client") && client == Client::Java,
        };
        settings.choose_assignor(group, questions, caveats);
        settings.commit = commit(pasted, questions);
        settings.make_runnable(caveats);
        settings.suit_client();
        settings.explain_defaults(caveats);
        settings
    }

    /// The key is Java's name for the setting.
    pub fn origin(&self, key: &str) -> Origin {
        match self.pasted.get(key) {
            _ if self.pasted.unread.contains(key) => Origin::Unread,
            Some(_) => Origin::Pasted,
            None if self.pasted.is_partial => Origin::Unread,
            None => Origin::Default,
        }
    }

    /// False where the Java client only stands in for an unknown one.
    pub fn knows_client(&self) -> bool {
        !self.is_client_guessed
    }

    /// Quarkus pauses its partitions and goes on polling, so no batch can overrun the poll interval.
    pub fn polls_while_busy(&self) -> bool {
        self.pasted.framework == Some(Framework::Quarkus)
    }

    /// Spring commits by a time or a count, and neither is read.
    pub fn may_commit_rarely(&self) -> bool {
        self.commit != "auto" && matches!(self.pasted.get(ACK_MODE), Some("TIME" | "COUNT" | "COUNT_TIME"))
    }

    pub fn dialect(&self) -> Dialect {
        Scope::Consumer.of(self.client)
    }

    /// Leaves only what this client acts on.
    fn suit_client(&mut self) {
        // Otherwise Spring's container would commit.
        if self.client == Client::Spring && self.commit == "auto" {
            self.config.insert(AUTO_COMMIT, "true".into());
        }
        let dialect = self.dialect();
        self.config.retain(|key, value| {
            let (name, spelt) = dialect.entry(key, value);
            let is_valid = dialect.setting(name, &spelt).is_some();
            self.pasted.unread.extend((dialect.has(key) && !is_valid).then_some(*key));
            dialect.has(key) && is_valid
        });
        self.pasted.values.retain(|key, _| dialect.has(key));
    }

    fn explain_defaults(&self, caveats: &mut Vec<Message>) {
        let dialect = self.dialect();
        let keys = Scope::Consumer.keys().iter().map(|key| key.name).filter(|key| dialect.has(key));
        let unread = keys.filter(|&key| self.origin(key) == Origin::Unread && key != "group.instance.id");
        let unread: Vec<String> = unread.map(|key| dialect.name(key).into()).collect();
        match () {
            _ if self.pasted.is_partial => caveats.push(msg!("caveat.unread_settings")),
            _ if !unread.is_empty() => caveats.push(msg!("caveat.unread_keys", keys = unread)),
            _ if self.was_pasted => caveats.push(msg!("caveat.other_defaults")),
            _ => caveats.push(msg!("caveat.defaults")),
        }
        caveats.extend((self.was_pasted && !self.knows_client()).then(|| msg!("caveat.any_client")));
        match self.pasted.framework {
            Some(Framework::CloudStream) if self.origin(RESET) == Origin::Default && self.get(RESET) == "earliest" => {
                caveats.push(msg!("caveat.binder_earliest"));
            }
            Some(Framework::Quarkus) => caveats.push(msg!("caveat.quarkus")),
            Some(Framework::Micronaut) => caveats.push(msg!("caveat.micronaut")),
            _ => {}
        }
    }

    pub fn get(&self, key: &str) -> &str {
        self.config.get(key).map_or_else(|| self.dialect().default(key), String::as_str)
    }

    pub fn number(&self, key: &str) -> u64 {
        self.get(key).parse().unwrap_or(0)
    }

    pub fn time(&self, key: &str) -> Micros {
        self.number(key).saturating_mul(MILLISECOND)
    }

    pub fn is_modern(&self) -> bool {
        self.get(PROTOCOL) == "consumer"
    }

    pub fn assignor(&self) -> &str {
        match self.is_modern() {
            true => self.config.get(REMOTE_ASSIGNOR).map_or("uniform", String::as_str),
            false => self.get(ASSIGNORS).split(',').next().unwrap_or_default(),
        }
    }

    fn choose_assignor(&mut self, group: &Group, questions: &mut Questions, caveats: &mut Vec<Message>) {
        let classes = self.config.remove(ASSIGNORS).unwrap_or_default();
        let names: Vec<&str> = classes.split(',').filter_map(assignor_name).collect();
        if !names.is_empty() {
            self.config.insert(ASSIGNORS, names.join(","));
        }
        // A KIP-848 member makes its own id: 16 bytes in Base64.
        let is_modern_id = |id: &str| {
            id.len() == 22
                && id.ends_with(['A', 'Q', 'g', 'w'])
                && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_+/".contains(c))
        };
        let members = group.members();
        let has_modern_ids = group.member_ids().next().is_some() && group.member_ids().all(is_modern_id);
        let stated = group.assignor.or(group.history.as_ref().and_then(|history| history.assignor));
        let has_classic_ids = members.iter().any(|who| who.client.is_some() && without_uuid(&who.id).is_some());
        let configured = (self.is_modern() || !names.is_empty() || self.config.contains_key(PROTOCOL))
            .then(|| (self.is_modern(), self.assignor().to_owned()));
        let is_modern = has_modern_ids || stated == Some("uniform") || (self.is_modern() && !has_classic_ids);
        match stated {
            Some(name) if is_modern => self.use_modern(Some(name)),
            Some(name) if self.is_modern() || self.assignor() != name => self.use_classic(name),
            Some(_) => {}
            None if configured.as_ref().is_some_and(|(modern, _)| *modern == is_modern)
                && (is_modern || !names.is_empty()) => {}
            None => {
                let classic = self.get(ASSIGNORS).split(',').next().unwrap_or_default().to_owned();
                let usual = match () {
                    _ if is_modern => ("kip-848", Basis::Derived, "why.modern_ids"),
                    _ if group.has_foreign_assignor || !classes.is_empty() => {
                        (classic.as_str(), Basis::Guess, "why.foreign_assignor")
                    }
                    _ => (classic.as_str(), Basis::Guess, "why.default_assignor"),
                };
                match questions.choice("assignor", usual, &compare::ASSIGNORS).as_str() {
                    "kip-848" => self.use_modern(None),
                    name if name != classic || self.is_modern() => self.use_classic(name),
                    _ => {}
                }
            }
        }
        if configured.is_some_and(|(modern, name)| {
            modern != self.is_modern() || (!names.is_empty() && !modern && name != self.assignor())
        }) {
            caveats.push(msg!("caveat.assignor_differs", assignor = self.assignor()));
        }
        let dormant: &[&str] = if self.is_modern() { &[ASSIGNORS, SESSION, HEARTBEAT] } else { &[REMOTE_ASSIGNOR] };
        self.config.retain(|key, _| !dormant.contains(key));
    }

    fn use_modern(&mut self, assignor: Option<&str>) {
        self.config.insert(PROTOCOL, "consumer".into());
        self.config.extend(assignor.filter(|&name| name == "range").map(|name| (REMOTE_ASSIGNOR, name.into())));
    }

    fn use_classic(&mut self, assignor: &str) {
        self.config.remove(PROTOCOL);
        self.config.insert(ASSIGNORS, assignor.into());
    }

    /// Mends what the client itself would refuse to start with.
    fn make_runnable(&mut self, caveats: &mut Vec<Message>) {
        let assignors: Vec<&str> = self.get(ASSIGNORS).split(',').collect();
        let lacks_assignor =
            assignors.contains(&"sticky") || (assignors.contains(&"cooperative-sticky") && assignors.len() > 1);
        let is_impossible = match self.client {
            Client::Librdkafka => {
                !self.is_modern() && (lacks_assignor || self.number(POLL_INTERVAL) < self.number(SESSION))
            }
            Client::Sarama => self.is_modern(),
            Client::Java | Client::Spring => false,
        };
        if is_impossible {
            caveats.push(msg!("caveat.not_that_client", client = name_of(&Client::NAMES, self.client)));
            self.client = Client::Java;
        }
        if !self.is_modern() && self.number(HEARTBEAT) >= self.number(SESSION) {
            let session = self.number(SESSION).max(10);
            self.config.extend([(SESSION, session.to_string()), (HEARTBEAT, (session - session / 10).to_string())]);
            caveats.push(msg!("caveat.heartbeat_lowered", value = self.get(HEARTBEAT)));
        }
    }
}

/// librdkafka has other names for some settings, and means something else by Java's names for two of those.
fn under_javas_names(pasted: &Config, client: Client) -> Config {
    let mut config = pasted.clone();
    let dialect = Scope::Consumer.of(client);
    for key in Scope::Consumer.keys().iter().filter(|_| client == Client::Librdkafka) {
        for name in dialect.names(key.name).filter(|name| *name != key.name) {
            if dialect.setting(key.name, key.default).is_none() {
                config.values.remove(key.name);
                config.unread.remove(key.name);
            }
            config.values.extend(pasted.get(name).map(|value| (key.name, value.into())));
            config.unread.extend(pasted.unread.contains(name).then_some(key.name));
        }
    }
    config
}

fn client(group: &Group, pasted: &Config, questions: &mut Questions) -> Client {
    if pasted.clue == Some(Clue::Spring) {
        return Client::Spring;
    }
    let is_named = |start: &str| group.member_ids().any(|id| id.to_ascii_lowercase().starts_with(start));
    let logged = group.history.as_ref().and_then(|history| history.client);
    let java_keys = pasted.java_keys + usize::from(pasted.get(POLL_RECORDS).is_some());
    let usual = match pasted.clue.max(pasted.get(POLL_RECORDS).map(|_| Clue::Java)) {
        _ if logged.is_some() => {
            (name_of(&Client::NAMES, logged.unwrap_or(Client::Java)), Basis::Derived, "logged.why_client")
        }
        _ if pasted.clue == Some(Clue::LikeLibrdkafka) && java_keys > 0 => {
            let is_librdkafka = pasted.librdkafka_keys > java_keys || is_named("rdkafka");
            (if is_librdkafka { "librdkafka" } else { "java" }, Basis::Guess, "why.mixed_keys")
        }
        Some(Clue::Sarama) => ("sarama", Basis::Derived, "why.client_keys"),
        Some(Clue::Librdkafka | Clue::LikeLibrdkafka) => ("librdkafka", Basis::Derived, "why.client_keys"),
        Some(Clue::Java) => ("java", Basis::Derived, "why.client_keys"),
        _ if is_named("rdkafka") => ("librdkafka", Basis::Derived, "why.client_ids"),
        _ if is_named("sarama") => ("sarama", Basis::Derived, "why.client_ids"),
        Some(Clue::LikeJava) => ("java", Basis::Derived, "why.client_keys"),
        _ => ("java", Basis::Guess, "why.any_client"),
    };
    let chosen = questions.choice("client", usual, &Client::NAMES.map(|(name, _)| name));
    Client::NAMES.into_iter().find(|(name, _)| *name == chosen).map_or(Client::Java, |(_, client)| client)
}

fn commit(pasted: &Config, questions: &mut Questions) -> String {
    // Spring turns auto-commit off unless it is asked for, and its container commits instead.
    let usual = match (pasted.get(AUTO_COMMIT), pasted.get(ACK_MODE)) {
        (Some("true"), _) => return "auto".into(),
        _ if [AUTO_COMMIT, ACK_MODE, COMMIT_STRATEGY].iter().any(|key| pasted.unread.contains(key)) => {
            (if pasted.clue == Some(Clue::Spring) { "sync" } else { "auto" }, Basis::Guess, "why.unread_commit")
        }
        _ if pasted.framework == Some(Framework::Quarkus) => match pasted.get(COMMIT_STRATEGY) {
            None | Some("throttled") => ("auto", Basis::Guess, "why.throttled"),
            Some("latest") => ("async", Basis::Guess, "why.latest_strategy"),
            Some(_) => ("auto", Basis::Guess, "why.other_strategy"),
        },
        (_, Some("RECORD")) => ("sync-each", Basis::Derived, "why.ack_mode"),
        (_, Some("MANUAL_IMMEDIATE")) => ("sync-each", Basis::Guess, "why.manual_ack"),
        (_, Some("MANUAL")) => ("sync", Basis::Guess, "why.manual_ack"),
        (_, None | Some("BATCH")) if pasted.clue == Some(Clue::Spring) => ("sync", Basis::Derived, "why.ack_mode"),
        (_, Some(_)) => ("sync", Basis::Guess, "why.periodic_ack"),
        (Some(_), None) => ("sync", Basis::Guess, "why.own_commits"),
        (None, None) => ("auto", Basis::Guess, "why.default_commit"),
    };
    questions.choice("commit", usual, &["auto", "sync", "async", "sync-each", "before"])
}
