//! A figure's one line of words. It tells only what has happened by its moment.

use super::Moment;
use super::brokers;
use crate::names::lag_text;
use offsetlab_sim::message::Catalogue;
use offsetlab_sim::scenario::presentation::Scene;
use offsetlab_sim::time::{Micros, SECOND};
use offsetlab_sim::view::{
    ConsumerView, EventKind, GroupProtocol, GroupState, GroupView, Health, PartitionView, Presence,
};
use std::ops::Range;

/// More consumers than this are counted instead of named.
const MOST_NAMED: usize = 2;
/// Finding who came and went runs the assignors again, which for more partitions takes too long for every frame.
const MOST_EXPLAINED: usize = 200;
/// For how long a rebalance is the news over the tapes, before the lag is again.
const NEWS_LASTS: Micros = 7 * SECOND;

/// "Sticky: c3 joins, 2 of 6 move" is a name, a subject and an outcome.
#[derive(Default)]
pub(super) struct Headline {
    pub name: Option<String>,
    pub subject: Option<String>,
    pub outcome: Option<String>,
}

/// Who has come into a group or gone from it.
#[derive(Default, PartialEq)]
struct Change {
    joined: Vec<String>,
    gone: Vec<String>,
}

/// How a group stands.
enum Standing {
    /// A rebalance is under way or about to be, or partitions go unread.
    Unsettled(Headline),
    /// With the time at which the rebalance ended.
    Rebalanced(Headline, Micros),
    Steady,
}

pub(super) fn both(first: Option<String>, second: Option<String>, words: &Catalogue) -> Option<String> {
    match (first, second) {
        (Some(first), Some(second)) => Some(say!(words, "figure.both", first = first, second = second)),
        (first, second) => first.or(second),
    }
}

fn listed(names: &[String], [named, counted]: [&'static str; 2], words: &Catalogue) -> Option<String> {
    match names.len() {
        0 => None,
        1..=MOST_NAMED => Some(say!(words, named, who = names.to_vec())),
        count => Some(say!(words, counted, count = count)),
    }
}

impl Change {
    fn text(&self, words: &Catalogue) -> Option<String> {
        let gone = listed(&self.gone, ["figure.gone", "figure.gone_count"], words);
        both(gone, listed(&self.joined, ["figure.joins", "figure.join_count"], words), words)
    }
}

/// The one that the group has agreed on, which need not be the one that its settings now ask for.
fn assignor_name(group: &GroupView, words: &Catalogue) -> String {
    let agreed = group.totals.assignor.as_deref().filter(|_| group.totals.member_count > 0);
    let key = match agreed.unwrap_or(group.choice) {
        _ if group.shares() => "figure.share_group",
        _ if agreed.is_some() && group.protocol == GroupProtocol::Consumer => "figure.kip_848",
        "range" => "working.range",
        "roundrobin" => "working.round_robin",
        "sticky" => "working.sticky",
        "cooperative-sticky" => "working.cooperative",
        _ => "figure.kip_848",
    };
    say!(words, key)
}

impl Headline {
    pub fn of(moment: &Moment, scene: Scene) -> Self {
        match scene {
            Scene::Brokers => brokers::headline(moment),
            Scene::Offsets if super::offsets::has_tapes(moment) => Self::of_reading(moment),
            _ => Self::of_group(moment),
        }
    }

    pub fn of_group(moment: &Moment) -> Self {
        let words = moment.words;
        let Some(group) = &moment.frame.picture.group else {
            return Self { subject: Some(say!(words, "figure.no_group")), ..Self::default() };
        };
        let headline = match moment.standing(group) {
            Standing::Unsettled(headline) | Standing::Rebalanced(headline, _) => headline,
            Standing::Steady => {
                let partitions = say!(words, "card.partitions", count = moment.partitions().count());
                let idle = (group.totals.idle > 0).then(|| say!(words, "figure.idle", count = group.totals.idle));
                let subject = both(Some(members(group, words)), Some(partitions), words);
                Self { name: None, subject, outcome: idle }
            }
        };
        Self { name: Some(assignor_name(group, words)), ..headline }
    }

    fn of_reading(moment: &Moment) -> Self {
        let words = moment.words;
        let picture = &moment.frame.picture;
        let Some(group) = &picture.group else {
            let partitions = say!(words, "card.partitions", count = picture.partitions().count());
            return Self { subject: Some(partitions), ..Self::default() };
        };
        let totals = &group.totals;
        let count = |key, count: u64| (count > 0).then(|| say!(words, key, count = count));
        let harm = both(count("figure.duplicates", totals.duplicates), count("figure.lost", totals.lost), words);
        let archived = count("figure.archived", totals.dead_lettered).filter(|_| group.shares());
        let harm = both(harm, archived, words);
        let headline = match moment.standing(group) {
            Standing::Unsettled(headline) => headline,
            Standing::Rebalanced(headline, at) if harm.is_none() && moment.frame.now - at < NEWS_LASTS => headline,
            _ => {
                // Without a commit Kafka has no lag to tell, and nought would be false.
                let has_lag = moment.partitions().any(|view| view.lag.is_some());
                let lag = has_lag.then(|| say!(words, "cursor.lag", lag = lag_text(Some(totals.lag as i64), words)));
                Self { name: None, subject: Some(members(group, words)), outcome: both(lag, harm, words) }
            }
        };
        Self { name: Some(group.name.clone()), ..headline }
    }

    /// All of it, and then less and less. There is always one.
    pub fn wordings(&self, words: &Catalogue) -> Vec<String> {
        let named = |text: String| match &self.name {
            Some(name) => say!(words, "figure.named", name = name, text = text),
            None => text,
        };
        let whole = both(self.subject.clone(), self.outcome.clone(), words).unwrap_or_default();
        let brief = self.outcome.clone().unwrap_or(whole.clone());
        vec![named(whole.clone()), whole, named(brief.clone()), brief]
    }
}

fn names(group: &GroupView, test: impl Fn(&ConsumerView) -> bool) -> Vec<String> {
    group.consumers.iter().filter(|one| test(one)).map(|one| one.name.clone()).collect()
}

fn members(group: &GroupView, words: &Catalogue) -> String {
    match group.totals.member_count {
        0 => say!(words, "figure.no_members"),
        count => say!(words, "line.consumers", count = count),
    }
}

impl Moment<'_> {
    /// Those that the group reads.
    fn partitions(&self) -> impl Iterator<Item = &PartitionView> {
        self.frame.picture.partitions().filter(|(topic, _)| topic.subscribed).map(|(_, view)| view)
    }

    fn standing(&self, group: &GroupView) -> Standing {
        let words = self.words;
        let total = self.partitions().count();
        let headline = |subject, outcome| Headline { name: None, subject, outcome: Some(outcome) };
        let down = names(group, |one| one.member_id.is_some() && !one.running);
        let down = listed(&down, ["figure.down", "figure.down_count"], words);
        let unread = self.partitions().filter(|view| view.owner.is_none() || view.is_stalled).count();
        let unread_text = say!(words, "figure.unread", count = unread, total = total);
        if group.coordinator.broker.is_none() {
            return Standing::Unsettled(headline(None, say!(words, "figure.no_coordinator")));
        }
        // Nothing stops while a share group's assignment changes, so only what goes unread is news.
        match group.totals.member_count {
            _ if !group.shares() => {}
            1.. if unread > 0 => return Standing::Unsettled(headline(down, unread_text)),
            1.. if down.is_some() => return Standing::Unsettled(Headline { subject: down, ..Headline::default() }),
            _ => return Standing::Steady,
        }

        let outcomes = [EventKind::Rebalanced, EventKind::FirstAssignment];
        let mut ends =
            self.run.events().rev().filter(|event| event.group == Some(group.id) && outcomes.contains(&event.kind));
        let ended = ends.next();
        let rebalances = self.run.rebalances(group.id);
        // In a long run the outcome may have left the log.
        let has_ended = |at| ended.map_or(self.run.has_dropped_events(), |event| event.at >= at);
        let is_concluded = rebalances.last().is_none_or(|latest| has_ended(latest.at));
        // Under KIP-848 one rebalance has a new target for each change that overtakes it.
        let began = if is_concluded { ends.next() } else { ended };
        let first = rebalances.partition_point(|one| began.is_some_and(|event| one.at <= event.at));
        let (answered, since) = self.changes(group, first..rebalances.len());

        let is_rebalancing = !matches!(group.state, GroupState::Stable | GroupState::Empty | GroupState::Dead);
        // A cooperative group is Stable between its two rounds.
        let is_under_way = is_rebalancing
            || (!is_concluded && group.state == GroupState::Stable && group.protocol != GroupProtocol::Consumer);
        if is_under_way || !since.joined.is_empty() {
            let cause = if since == Change::default() && !is_concluded { answered } else { since };
            let outcome = is_under_way.then(|| say!(words, "figure.rebalancing"));
            return Standing::Unsettled(Headline { name: None, subject: cause.text(words).or(down), outcome });
        }
        match ended {
            _ if group.totals.member_count == 0 => Standing::Steady,
            _ if unread > 0 => Standing::Unsettled(headline(down, unread_text)),
            _ if down.is_some() => Standing::Unsettled(Headline { subject: down, ..Headline::default() }),
            Some(event) if event.kind == EventKind::Rebalanced => {
                let outcome = match self.partitions().filter(|view| view.has_moved()).count() {
                    0 => say!(words, "figure.nothing_moved"),
                    count => say!(words, "figure.moved", count = count, total = total),
                };
                Standing::Rebalanced(headline(answered.text(words), outcome), event.at)
            }
            _ => Standing::Steady,
        }
    }

    /// What these assignments answered, and what has changed since the group's latest, which is the last of them.
    fn changes(&self, group: &GroupView, assignments: Range<usize>) -> (Change, Change) {
        let mut answered = Change::default();
        let mut since = Change::default();
        if assignments.end == 0 {
            since.joined = names(group, |one| one.health == Health::Rebalancing && self.has_started(group, &one.name));
        }
        if assignments.len() * self.partitions().count() > MOST_EXPLAINED {
            return (answered, since);
        }
        for (index, rebalance) in assignments.filter_map(|index| Some((index, self.run.rebalance(group.id, index)?))) {
            let those = |presence| rebalance.members.iter().filter(move |one| one.presence == presence);
            // An idle member of a group that began stable owned nothing either, and is no newcomer.
            let joined = those(Presence::Joined).filter(|one| index > 0 || self.has_started(group, &one.name));
            answered.joined.extend(joined.map(|one| one.name.clone()));
            answered.gone.extend(those(Presence::Left).map(|one| one.name.clone()));

            let assigned = || those(Presence::Joined).chain(those(Presence::Stayed));
            let is_in = |seat| group.consumers.iter().any(|one| one.seat == seat && one.member_id.is_some());
            since.gone = assigned().filter(|one| !is_in(one.seat)).map(|one| one.name.clone()).collect();
            let is_new = |one: &ConsumerView| assigned().all(|known| known.seat != one.seat);
            since.joined = names(group, |one| one.health == Health::Rebalancing && is_new(one));
        }
        (answered, since)
    }

    fn has_started(&self, group: &GroupView, name: &str) -> bool {
        let mut starts = self.run.events().filter(|event| event.kind == EventKind::ConsumerStarted);
        starts.any(|event| event.group == Some(group.id) && event.message.arg("who") == Some(&name.into()))
    }
}
