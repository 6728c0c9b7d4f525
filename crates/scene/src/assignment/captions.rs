//! What is said about a rebalance and its working, all of it read off the steps.

use super::Board;
use super::progress::Progress;
use offsetlab_sim::message::Message;
use offsetlab_sim::msg;
use offsetlab_sim::view::{Assignor, Move, Presence, Rebalance, Rule, Working};

/// "Generation 2: c3 joined".
pub fn title(rebalance: &Rebalance) -> Message {
    let first = rebalance.id.generation.max(0) as u64;
    let last = rebalance.last_generation.max(0) as u64;
    let round = match rebalance.has_target() {
        true => msg!("term.epoch", n = first),
        false if first == last => msg!("term.generation", n = first),
        false => msg!("working.generations", first = first, last = last),
    };
    let who = |presence| -> Vec<String> {
        rebalance
            .members
            .iter()
            .filter(|member| member.presence == presence)
            .map(|member| member.name.clone())
            .collect()
    };
    let joined = who(Presence::Joined);
    let left = who(Presence::Left);
    let key = match (joined.is_empty(), left.is_empty()) {
        (true, true) => "working.same_members",
        (false, true) => "working.joined",
        (true, false) => "working.left",
        (false, false) => "working.joined_and_left",
    };
    msg!(key, round = round, joined = joined, left = left)
}

pub fn assignor_name(assignor: Assignor) -> Message {
    msg!(match assignor {
        Assignor::Range | Assignor::ServerRange => "working.range",
        Assignor::RoundRobin | Assignor::SaramaRoundRobin => "working.round_robin",
        Assignor::Sticky | Assignor::SaramaSticky => "working.sticky",
        Assignor::CooperativeSticky | Assignor::SaramaCooperativeSticky | Assignor::LibrdkafkaCooperativeSticky =>
            "working.cooperative",
        Assignor::Uniform => "working.uniform",
        Assignor::Simple => "working.simple",
    })
}

impl Board<'_> {
    /// The step just taken, or else the rule in short.
    pub(super) fn caption(&self, working: &Working, progress: &Progress) -> Message {
        match progress.step {
            Some((round, step)) if working.rounds.len() > 1 => {
                msg!("working.in_round", n = round + 1, text = self.step_caption(step))
            }
            Some((_, step)) => self.step_caption(step),
            None if self.is_left_to_chance(working) => msg!("working.by_chance", text = self.summary(working)),
            None => self.summary(working),
        }
    }

    /// Whether the real assignor had a choice, and would not make the same one each time.
    fn is_left_to_chance(&self, working: &Working) -> bool {
        let chooses = |step: &Move| matches!(step.rule, Rule::Hand | Rule::Shift);
        let members = self.rebalance.members.iter().filter(|member| member.presence != Presence::Left).count();
        working.assignor.varies() && members > 1 && working.rounds.iter().flatten().any(chooses)
    }

    fn step_caption(&self, step: &Move) -> Message {
        let labels: Vec<String> = step.parts.iter().filter_map(|part| self.labels.get(part).cloned()).collect();
        let key = match step.rule {
            Rule::Divide { readers } => {
                let topic = self
                    .rebalance
                    .topics
                    .iter()
                    .find(|topic| topic.1.iter().any(|entry| step.parts.contains(&entry.0)));
                let count = step.parts.len();
                let topic = topic.map_or("", |topic| &topic.0);
                return msg!("working.divide", topic = topic, share = division(count, readers));
            }
            Rule::Quota { each, extras: 0 } => return msg!("working.quota", count = each),
            Rule::Quota { each, extras } => return msg!("working.quota_extras", count = each, extras = extras),
            Rule::Share { members } => return msg!("working.share", partitions = labels, count = members),
            Rule::Cut if step.parts.is_empty() => "working.cut_nothing",
            Rule::Cut => "working.cut",
            Rule::Deal => "working.deal",
            Rule::Keep => "working.keep",
            Rule::Spare => "working.spare",
            Rule::Hand => "working.hand",
            Rule::Shift => "working.shift",
            Rule::Restore => "working.restore",
            Rule::Withhold => "working.withhold",
            Rule::Crowded => "working.crowded",
            Rule::Join => "working.join",
        };
        msg!(key, who = step.member.map(|id| self.initials_of(id)).unwrap_or_default(), partitions = labels)
    }

    fn summary(&self, working: &Working) -> Message {
        let steps = working.rounds.first().map_or(&[][..], Vec::as_slice);
        let members = |rule: Rule| {
            let mut members = Vec::new();
            for member in steps.iter().filter(|step| step.rule == rule).filter_map(|step| step.member) {
                if !members.contains(&member) {
                    members.push(member);
                }
            }
            members.into_iter().map(|id| self.initials_of(id)).collect::<Vec<_>>()
        };
        let is_shared = |step: &Move| matches!(step.rule, Rule::Share { members: 2.. });
        let pools = steps.iter().filter(|step| matches!(step.rule, Rule::Share { .. })).count();
        let keepers = members(Rule::Keep);
        let takers = members(Rule::Hand);
        match steps.first().map(|step| (step.rule, step.parts.len())) {
            None => msg!("format.empty"),
            Some((Rule::Divide { readers }, count)) if self.rebalance.topics.len() == 1 => {
                msg!("working.about_range", share = division(count, readers), who = members(Rule::Cut))
            }
            Some((Rule::Divide { .. }, _)) => msg!("working.about_ranges"),
            Some((Rule::Deal, _)) => msg!("working.about_dealing", who = members(Rule::Deal)),
            Some((Rule::Share { members: most @ 2.. }, partitions)) if pools == 1 => {
                msg!("working.about_sharing", partitions = partitions, count = most)
            }
            Some(_) if steps.iter().any(is_shared) => msg!("working.about_sharing_topics"),
            Some(_) if keepers.is_empty() => msg!("working.about_fresh"),
            Some((Rule::Quota { .. }, _)) if takers.is_empty() => msg!("working.about_keeping_all"),
            Some((Rule::Quota { each, extras }, _)) => {
                msg!("working.about_keeping", count = each + usize::from(extras > 0), who = takers)
            }
            Some(_) => msg!("working.about_evening"),
        }
    }
}

fn division(partitions: usize, readers: usize) -> Message {
    let each = partitions / readers.max(1);
    let over = partitions % readers.max(1);
    msg!(
        if over == 0 { "working.even" } else { "working.uneven" },
        partitions = partitions,
        readers = readers,
        each = each,
        over = over
    )
}
