//! The consumers' client and settings: those that were pasted, and assumptions for the rest.

use super::questions::{Basis, Questions};
use crate::facts::{Config, Group, Unbound, without_uuid};
use crate::read::values::{ACK_MODE, ASSIGNORS, METADATA_AGE, REFRESH, assignor_name};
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
        let mut config = pasted.values.clone();
        // An instance id is often a host's name, and `commit` stands for `enable.auto.commit`.
        config.retain(|key, _| Scope::Consumer.key(key).is_some() && !["group.instance.id", AUTO_COMMIT].contains(key));
        let mut settings = Self {
            client: client(group, pasted, questions),
            commit: String::new(),
            is_static: pasted.is_static || pasted.get("group.instance.id").is_some(),
            config,
            was_pasted: !pasted.values.is_empty() || pasted.is_spring,
            unbound: pasted.unbound.clone(),
            pasted: pasted.clone(),
            is_client_guessed: questions.is_guess("client"),
        };
        settings.choose_assignor(group, questions, caveats);
        settings.commit = commit(pasted, questions);
        settings.make_runnable(caveats);
        settings.suit_client(pasted);
        caveats.push(msg!(if settings.was_pasted { "caveat.other_defaults" } else { "caveat.defaults" }));
        settings
    }

    /// The key is Java's name for the setting.
    pub fn origin(&self, key: &str) -> Origin {
        match self.pasted.get(key) {
            Some(_) => Origin::Pasted,
            None if self.pasted.is_partial || self.pasted.unread.contains(key) => Origin::Unread,
            None => Origin::Default,
        }
    }

    /// False where the client is a guess.
    pub fn knows_client(&self) -> bool {
        !self.is_client_guessed
    }

    pub fn dialect(&self) -> Dialect {
        Scope::Consumer.of(self.client)
    }

    /// Leaves only what this client acts on.
    fn suit_client(&mut self, pasted: &Config) {
        if self.client == Client::Librdkafka {
            self.config.remove(METADATA_AGE);
            self.config.extend(pasted.get(REFRESH).map(|value| (METADATA_AGE, value.into())));
        }
        // Otherwise Spring's container would commit.
        if self.client == Client::Spring && self.commit == "auto" {
            self.config.insert(AUTO_COMMIT, "true".into());
        }
        let dialect = self.dialect();
        self.config.retain(|key, _| dialect.has(key));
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
        let has_modern_ids = !members.is_empty() && members.iter().all(|who| is_modern_id(&who.id));
        let has_classic_ids = members.iter().any(|who| who.client.is_some() && without_uuid(&who.id).is_some());
        let configured = (self.is_modern() || !names.is_empty() || self.config.contains_key(PROTOCOL))
            .then(|| (self.is_modern(), self.assignor().to_owned()));
        let is_modern = has_modern_ids || group.assignor == Some("uniform") || (self.is_modern() && !has_classic_ids);
        match group.assignor {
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

fn client(group: &Group, pasted: &Config, questions: &mut Questions) -> Client {
    if pasted.is_spring {
        return Client::Spring;
    }
    let is_named = |start: &str| group.members().iter().any(|who| who.id.to_ascii_lowercase().starts_with(start));
    let usual = match () {
        _ if pasted.is_sarama => ("sarama", Basis::Derived, "why.client_keys"),
        _ if pasted.is_librdkafka && pasted.get(POLL_RECORDS).is_none() => {
            ("librdkafka", Basis::Derived, "why.client_keys")
        }
        _ if pasted.get(POLL_RECORDS).is_some() => ("java", Basis::Derived, "why.client_keys"),
        _ if is_named("rdkafka") => ("librdkafka", Basis::Derived, "why.client_ids"),
        _ if is_named("sarama") => ("sarama", Basis::Derived, "why.client_ids"),
        _ => ("java", Basis::Guess, "why.any_client"),
    };
    let chosen = questions.choice("client", usual, &Client::NAMES.map(|(name, _)| name));
    Client::NAMES.into_iter().find(|(name, _)| *name == chosen).map_or(Client::Java, |(_, client)| client)
}

fn commit(pasted: &Config, questions: &mut Questions) -> String {
    // Spring turns auto-commit off unless it is asked for, and its container commits instead.
    let usual = match (pasted.get(AUTO_COMMIT), pasted.get(ACK_MODE)) {
        (Some("true"), _) => return "auto".into(),
        (_, Some("RECORD")) => ("sync-each", Basis::Derived, "why.ack_mode"),
        (_, Some("MANUAL_IMMEDIATE")) => ("sync-each", Basis::Guess, "why.manual_ack"),
        (_, Some("MANUAL")) => ("sync", Basis::Guess, "why.manual_ack"),
        (_, None | Some("BATCH")) if pasted.is_spring => ("sync", Basis::Derived, "why.ack_mode"),
        (_, Some(_)) => ("sync", Basis::Guess, "why.periodic_ack"),
        (Some(_), None) => ("sync", Basis::Guess, "why.own_commits"),
        (None, None) => ("auto", Basis::Guess, "why.default_commit"),
    };
    questions.choice("commit", usual, &["auto", "sync", "async", "sync-each", "before"])
}
