//! From keys and values, wherever they were found, to the settings that a consumer would end up with.

use super::binding::{Effect, File, Layer, Notation, Target};
use super::entry::{Entry, MOST_ENTRIES, Standing};
use super::values::{self, TRANSPORT, squashed};
use super::{frameworks, profiles, signs, spring};
use crate::facts::keys::{ASSIGNORS, CLIENT_ID, CONCURRENCY, GROUP, RESET, TOPICS};
use crate::facts::{Clue, Config, Facts, Framework, Source, Unbound};
use crate::ids::is_plain_name;
use offsetlab_sim::msg;
use offsetlab_sim::scenario::limits;
use std::collections::{BTreeMap, BTreeSet};

type Rank = (Layer, Standing);
type Bound<'a> = (&'a Entry, Standing, Target);

/// The settings of one consumer, or those that all share.
#[derive(Default)]
struct Draft {
    config: Config,
    /// None where the key is set to nothing.
    chosen: BTreeMap<&'static str, (Rank, Option<String>)>,
    unread: BTreeMap<&'static str, Rank>,
}

/// One file's settings, or one logged block's. `sign` is what the text around them shows of the client.
pub(super) fn resolve(mut entries: Vec<Entry>, source: Source, mut sign: Option<Clue>, facts: &mut Facts) {
    let application = profiles::last(&entries, &APPLICATION_NAMES).map(String::from);
    let standings = profiles::standings(&mut entries);
    let mut file = File::new(&entries);
    let mut bound: Vec<Bound> = Vec::new();
    let mut clue = None;
    if let Some(entry) = entries.iter().find(|entry| entry.key.contains("cloud.stream.kafka.streams.")) {
        facts.note(entry.line, msg!("doubt.declined_settings", name = "Kafka Streams binder"));
        facts.has_unread_settings = true;
        file.framework = None;
    }
    // Kafka Connect gives its sink tasks other defaults for these, and the worker's file may change them again.
    if entries.iter().any(|entry| frameworks::is_connects(&entry.key)) {
        facts.mentioned.extend([RESET, "enable.auto.commit"]);
    }
    let names_micronaut = entries.iter().any(|entry| entry.key.starts_with("micronaut."));
    let is_overwritten = |entry: &Entry, target: &Target| {
        let label = target.label.as_deref();
        file.framework == Some(Framework::Micronaut)
            && (names_micronaut || label == Some("default"))
            && target.key == GROUP
            && entry.value.as_deref().and_then(|value| fill(value, application.as_deref())).as_deref()
                != label.filter(|&label| label != "default").or(application.as_deref())
    };
    let mut java_keys = 0;
    let mut librdkafka_keys = 0;
    for (entry, standing) in entries.iter().zip(standings) {
        let Some(standing) = standing else {
            match file.bind(entry) {
                Some(_) => facts.note(entry.line, msg!("doubt.profile")),
                None => facts.skip(entry.line, "skipped.settings"),
            }
            continue;
        };
        let is_variable =
            entry.key.starts_with("SPRING_") || (file.framework.is_some() && entry.key.starts_with(char::is_uppercase));
        let own_clue = values::clue_in(entry.own_name().unwrap_or(&entry.key));
        java_keys += usize::from(own_clue == Some(Clue::LikeJava));
        librdkafka_keys += usize::from(own_clue == Some(Clue::LikeLibrdkafka));
        clue = clue.max(own_clue);
        sign = sign.max(signs::client(&entry.key));
        match file.bind(entry) {
            Some(target) if is_overwritten(entry, &target) => {
                facts.skip(entry.line, "skipped.settings");
                facts.note(entry.line, msg!("doubt.micronaut_group"));
            }
            // A log always has an id, which the client made up for that one member.
            Some(target) if !(target.key == CLIENT_ID && source == Source::Log) => {
                bound.push((entry, if is_variable { Standing::Variable } else { standing }, target));
            }
            None if file.is_misprefixed(&entry.key) => {
                facts.note(entry.line, msg!("doubt.consumer_prefix"));
                leave_unread(entry, facts);
            }
            _ => leave_unread(entry, facts),
        }
    }
    let is_telling = |target: &Target| {
        !values::is_producers_too(target.key) || target.key.contains("metadata") || target.layer > Layer::Common
    };
    // Otherwise it may as well be a producer's file, or a broker's.
    if bound.iter().any(|(.., target)| is_telling(target)) {
        clue = bound.iter().map(|(entry, _, target)| file.clue(entry, target)).fold(clue.max(sign), Option::max);
    } else {
        bound.drain(..).for_each(|(entry, ..)| facts.skip(entry.line, "skipped.settings"));
    }
    let mut bound = match file.framework {
        Some(framework) => among_consumers(bound, framework, facts),
        None => among_sections(bound, facts),
    };

    // With no binding to read from Kafka, Boot's group is for a plain listener, which the binder's settings pass by.
    if file.framework == Some(Framework::CloudStream)
        && bound.iter().all(|(.., target)| target.label.is_none())
        && bound.iter().any(|(.., target)| target.key == GROUP && target.layer < Layer::Binder)
    {
        bound.retain(|(.., target)| target.layer < Layer::Binder);
        file.framework = None;
    }

    let mut drafts = BTreeMap::from([(None, Draft::default())]);
    for (entry, standing, target) in &bound {
        let kind = match source {
            Source::Log | Source::GrouplessLog => "read.log",
            _ if target.notation == Notation::Spring => "read.spring",
            _ => "read.properties",
        };
        facts.recognise(entry.line, kind);
        let draft = drafts.entry(target.label.as_deref()).or_default();
        draft.take(entry, (target.layer, *standing), target, application.as_deref(), clue, facts);
    }
    let is_inherited = file.framework.is_some() || drafts.len() > 1;
    let mut configs = Vec::new();
    for (label, Draft { mut config, chosen, unread }) in drafts {
        config.unread.extend(
            unread
                .iter()
                .filter(|(key, rank)| chosen.get(*key).is_none_or(|held| held.0 <= **rank))
                .map(|(key, _)| key),
        );
        config.values.extend(chosen.into_iter().filter_map(|(key, (_, value))| Some((key, value?))));
        let default = match (file.framework, label) {
            (Some(Framework::CloudStream | Framework::Quarkus), Some(label)) => Some((TOPICS, label)),
            (Some(Framework::Micronaut), Some(label)) if label != "default" => Some((GROUP, label)),
            (Some(Framework::Quarkus | Framework::Micronaut), None) => {
                application.as_deref().filter(|name| is_plain_name(name)).map(|name| (GROUP, name))
            }
            _ => None,
        };
        config.defaults.extend(default.map(|(key, value)| (key, value.into())));
        configs.push(Config {
            source,
            label: label.map(String::from),
            is_inherited: is_inherited && label.is_none(),
            clue: clue.max(config.clue),
            framework: file.framework,
            java_keys,
            librdkafka_keys,
            ..config
        });
    }
    configs.sort_by_key(|config| config.line);
    if !bound.is_empty() || clue.is_some() {
        facts.configs.extend(configs);
    }
}

const APPLICATION_NAMES: [&str; 3] =
    ["spring.application.name", "quarkus.application.name", "micronaut.application.name"];

fn leave_unread(entry: &Entry, facts: &mut Facts) {
    facts.skip(entry.line, "skipped.settings");
    facts.mentioned.extend(values::mentioned(&entry.key));
}

/// Keeps the labels that are Kafka's consumers, and gives each what its own binder sets.
fn among_consumers<'a>(bound: Vec<Bound<'a>>, framework: Framework, facts: &mut Facts) -> Vec<Bound<'a>> {
    let mut labels: BTreeMap<String, (String, Option<&str>, Vec<&str>)> = BTreeMap::new();
    for (entry, _, target) in &bound {
        if let Some(label) = &target.label {
            let (_, transport, keys) =
                labels.entry(squashed(label)).or_insert_with(|| (label.clone(), None, Vec::new()));
            keys.push(target.key);
            if target.key == TRANSPORT {
                *transport = entry.value.as_deref();
            }
        }
    }
    labels.retain(|_, (label, transport, keys)| frameworks::is_consumer(framework, label, *transport, keys));
    labels.values_mut().for_each(|(label, ..)| *label = known_label(label, facts).unwrap_or_default());
    labels.retain(|_, (label, ..)| !label.is_empty());
    let is_default_binder = |(.., target): &&Bound| target.key == TRANSPORT && target.label.is_none();
    let usual_binder = bound.iter().rfind(is_default_binder).and_then(|(entry, ..)| entry.value.as_deref());

    let mut kept = Vec::new();
    for (entry, standing, target) in bound {
        let is_ignored = target.key == GROUP
            || (target.key == CONCURRENCY && target.layer == Layer::Named)
            || (target.key == "enable.auto.commit"
                && entry.value.as_deref().is_some_and(|on| on.eq_ignore_ascii_case("true")));
        let binder = frameworks::binder_of(&entry.key);
        let owners: Vec<Option<&String>> = match &target.label {
            Some(label) => labels.get(&squashed(label)).map(|(label, ..)| Some(label)).into_iter().collect(),
            None if labels.is_empty() => vec![None],
            None if framework == Framework::CloudStream && is_ignored && target.layer < Layer::EveryConsumer => {
                facts.note(entry.line, msg!("doubt.not_for_bindings", key = target.key));
                Vec::new()
            }
            None if kept.len() > MOST_ENTRIES => Vec::new(),
            None if binder.is_some() => {
                let users =
                    labels.values().filter(|(_, own, _)| own.or(usual_binder).is_none_or(|own| Some(own) == binder));
                users.map(|(label, ..)| Some(label)).collect()
            }
            None => vec![None],
        };
        facts.skip(entry.line, "skipped.settings");
        kept.extend(
            owners.into_iter().map(|label| (entry, standing, Target { label: label.cloned(), ..target.clone() })),
        );
    }
    kept
}

/// Where several objects or statements each name a group, they are different consumers.
fn among_sections<'a>(mut bound: Vec<Bound<'a>>, facts: &mut Facts) -> Vec<Bound<'a>> {
    let section = |(entry, _, target): &Bound<'a>| match entry.dotnet_name() {
        Some((section, _)) if target.notation == Notation::Dotnet => section,
        _ => entry.section.trim_end_matches("default.topic.config").trim_end_matches('.'),
    };
    let groups = bound.iter().filter(|(.., target)| target.key == GROUP && target.notation != Notation::Spring);
    let is_sarama = bound.iter().any(|(.., target)| target.notation == Notation::Sarama);
    let names: BTreeSet<_> = groups.clone().map(|(entry, ..)| &entry.value).collect();
    let is_apart = |(entry, _, target): &&Bound<'a>| {
        let is_dictionary = entry.section.starts_with('#') && names.len() > 1;
        target.notation == Notation::Dotnet || entry.own_name().is_some() || is_sarama || is_dictionary
    };
    let mut seen = BTreeSet::new();
    let sections: Vec<&str> =
        groups.filter(|found| seen.insert(section(found))).filter(is_apart).map(section).collect();
    if sections.len() > 1 {
        let label = |section| (section, new_label(facts));
        let labels: BTreeMap<&str, Option<String>> = sections.into_iter().map(label).collect();
        bound.retain_mut(|found| {
            let label = labels.get(section(found));
            found.2.label = label.cloned().flatten();
            label.is_none_or(Option::is_some)
        });
    }
    bound
}

/// A number, since a section's own name could be a host's.
pub(super) fn new_label(facts: &mut Facts) -> Option<String> {
    known_label(&format!("consumer-{}", facts.labels.len() + 1), facts)
}

/// The label as the paste first spelt it. None if there are too many.
fn known_label(label: &str, facts: &mut Facts) -> Option<String> {
    if facts.labels.len() >= limits::GROUPS as usize && !facts.labels.contains_key(&squashed(label)) {
        facts.has_unread_settings = true;
        return None;
    }
    Some(facts.labels.entry(squashed(label)).or_insert_with(|| label.into()).clone())
}

impl Draft {
    fn take(
        &mut self,
        entry: &Entry,
        rank: Rank,
        target: &Target,
        application: Option<&str>,
        clue: Option<Clue>,
        facts: &mut Facts,
    ) {
        let key = target.key;
        let config = &mut self.config;
        if let Effect::Stray { spelling, right } = target.effect.clone() {
            let value = entry.value.as_deref().and_then(|value| fill(value, None));
            let value = value.and_then(|value| values::check(key, &spring::plain_value(key, value)));
            config.unbound.retain(|known| known.key != key);
            return config.unbound.push(Unbound { key, spelling, right, value });
        }
        if key == TRANSPORT {
            return;
        }
        if let Some(doubt) = target.doubt {
            facts.note(entry.line, msg!(doubt));
        }
        let Some(value) = read_value(entry, target, application, facts) else {
            // Whatever fills it in, the members are static.
            config.is_static |= key == "group.instance.id";
            self.unread.insert(key, rank);
            return;
        };
        if target.notation == Notation::Kafka
            && entry.value.as_deref().is_some_and(|raw| values::is_librdkafka_value(key, raw))
        {
            config.clue = Some(Clue::LikeLibrdkafka);
        }
        config.line = entry.line;
        match self.chosen.get(key) {
            Some((held, _)) if *held > rank => return,
            // Go sets a field twice in the branches of an `if` or a `switch`.
            Some((_, old)) if *old != value && clue == Some(Clue::Sarama) && key != GROUP => {
                facts.note(entry.line, msg!("doubt.computed", key = key));
                self.chosen.insert(key, (rank, None));
                self.unread.insert(key, rank);
                return;
            }
            Some((held, old)) if *held == rank && *old != value => {
                facts.note(entry.line, msg!("doubt.set_again", key = key));
            }
            _ => {}
        }
        self.unread.retain(|unread, held| *unread != key || *held > rank);
        self.chosen.insert(key, (rank, value));
    }
}

/// The value, which may be "unset". None if it cannot be read, and then a note says why without repeating it.
fn read_value(entry: &Entry, target: &Target, application: Option<&str>, facts: &mut Facts) -> Option<Option<String>> {
    let key = target.key;
    // Only its presence matters to the model, and its value is often a host's name.
    if key == CLIENT_ID {
        return Some(Some("client".into()));
    }
    let mut doubt = |cause| facts.note(entry.line, msg!(cause, key = key));
    let Some(mut text) = entry.value.as_deref().map(str::trim) else {
        doubt("doubt.computed");
        return None;
    };
    if let Some(at) = [" #", "\t#", " //", " ;"].iter().filter_map(|mark| text.find(mark)).min() {
        doubt("doubt.comment");
        text = text[..at].trim_end();
    }
    let text = text.trim_end_matches([',', ';']).trim_matches(['"', '\'']);
    let Some(text) = fill(text, application) else {
        doubt("doubt.placeholder");
        return None;
    };
    if entry.value.as_ref().is_some_and(|raw| raw.contains("${") && raw.contains(':')) {
        doubt("doubt.default");
    }
    if ["", "null", "~", "[]"].contains(&text.as_str()) {
        return Some(None);
    }
    let text = match target.notation {
        Notation::Spring if target.layer == Layer::Named => spring::plain_value(key, text),
        Notation::Dotnet => values::dotnet_value(key, text),
        _ => text,
    };
    let value = values::check(key, &text);
    match &value {
        // That is a pattern.
        None if key == TOPICS => {}
        None => doubt("doubt.value"),
        Some(classes) if key == ASSIGNORS && classes.split(',').any(|class| values::assignor_name(class).is_none()) => {
            doubt("doubt.custom_assignor")
        }
        Some(_) => {}
    }
    value.map(Some)
}

/// Replaces each `${NAME:default}` with its default. No other key is ever looked up, since it could be a secret.
pub(super) fn fill(value: &str, application: Option<&str>) -> Option<String> {
    let mut text = Some(value).filter(|value| value.len() < 2_000)?.to_owned();
    while let Some(start) = text.rfind("${") {
        let end = start + text[start..].find('}')?;
        let filled = match text[start + 2..end].split_once(':') {
            Some((_, default)) => default.strip_prefix('-').unwrap_or(default),
            None if APPLICATION_NAMES.contains(&&text[start + 2..end]) => {
                application.filter(|name| name.len() < 250 && !name.contains(['$', '{']))?
            }
            None => return None,
        };
        text = format!("{}{filled}{}", &text[..start], &text[end + 1..]);
    }
    Some(text).filter(|text| !text.starts_with('$'))
}
