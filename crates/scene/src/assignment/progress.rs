//! Where one assignor's working stands after some of its steps. It only adds the steps up, and knows no assignor's rule.

use offsetlab_sim::view::{Assignor, ConsumerId, Holders, Move, PartId, Presence, Rebalance, Rule, Working, has_moved};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Note {
    /// Its place in the deal, counted from 1.
    Dealt(usize),
    Kept,
    Spare,
    Free,
    Withheld,
}

#[derive(Default)]
pub(super) struct Round<'a> {
    pub owners: Holders,
    pub notes: BTreeMap<PartId, Note>,
    /// The runs that range has cut.
    pub cuts: Vec<(ConsumerId, &'a [PartId])>,
}

pub(super) struct Progress<'a> {
    /// One for each of the working's, of which the later may not have begun.
    pub rounds: Vec<Round<'a>>,
    /// Who has what, over all the rounds so far.
    pub owners: Holders,
    /// Taken from their owners and not yet given to anyone.
    pub withheld: BTreeSet<PartId>,
    /// The step just taken and its round, unless the working is shown finished.
    pub step: Option<(usize, &'a Move)>,
    pub is_finished: bool,
}

pub(super) fn holds(holders: &Holders, part: PartId, id: ConsumerId) -> bool {
    holders.get(&part).is_some_and(|ids| ids.contains(&id))
}

pub(super) fn held_by(holders: &Holders, id: ConsumerId) -> impl Iterator<Item = PartId> {
    holders.iter().filter(move |(_, ids)| ids.contains(&id)).map(|(&part, _)| part)
}

pub(super) fn length(working: &Working) -> usize {
    working.rounds.iter().map(Vec::len).sum()
}

impl<'a> Progress<'a> {
    pub fn after(working: &'a Working, steps: Option<usize>) -> Self {
        let mut progress = Self {
            rounds: working.rounds.iter().map(|_| Round::default()).collect(),
            owners: Holders::new(),
            withheld: BTreeSet::new(),
            step: None,
            is_finished: steps.is_none_or(|steps| steps > length(working)),
        };
        let all =
            working.rounds.iter().enumerate().flat_map(|(round, steps)| steps.iter().map(move |step| (round, step)));
        for (round, step) in all.take(steps.unwrap_or(usize::MAX)) {
            progress.take(round, step, working.assignor);
        }
        if progress.is_finished {
            progress.step = None;
            // A partition of an earlier round may be in no later one.
            progress.owners = progress.rounds.last().map(|round| round.owners.clone()).unwrap_or_default();
        }
        progress
    }

    fn take(&mut self, index: usize, step: &'a Move, assignor: Assignor) {
        let round = &mut self.rounds[index];
        let owner = step.member.filter(|_| step.rule.gives());
        for &part in &step.parts {
            let note = match step.rule {
                Rule::Deal => Some(Note::Dealt(round.owners.len() + 1)),
                Rule::Keep => Some(Note::Kept),
                Rule::Spare | Rule::Shift | Rule::Crowded => Some(Note::Spare),
                Rule::Hand => round.notes.get(&part).copied().or(Some(Note::Free)),
                Rule::Withhold => Some(Note::Withheld),
                Rule::Divide { .. } | Rule::Cut | Rule::Quota { .. } | Rule::Restore => None,
                Rule::Share { .. } | Rule::Join => None,
            };
            round.notes.remove(&part);
            round.notes.extend(note.map(|note| (part, note)));
            for owners in [&mut round.owners, &mut self.owners] {
                if assignor != Assignor::Simple {
                    owners.remove(&part);
                }
                if let Some(owner) = owner {
                    owners.entry(part).or_default().insert(owner);
                }
            }
            self.withheld.remove(&part);
            self.withheld.extend((step.rule == Rule::Withhold).then_some(part));
        }
        round.cuts.extend(owner.filter(|_| step.rule == Rule::Cut).map(|owner| (owner, &step.parts[..])));
        self.step = Some((index, step));
    }

    pub fn has_moved(&self, part: PartId, before: &Holders) -> bool {
        has_moved(part, before, &self.owners)
    }

    /// The fewest and the most partitions that a member has.
    pub fn balance(&self, rebalance: &Rebalance) -> (usize, usize) {
        let present = rebalance.members.iter().filter(|member| member.presence != Presence::Left);
        let mut loads: BTreeMap<ConsumerId, usize> = present.map(|member| (member.seat.id, 0)).collect();
        self.owners.values().flatten().for_each(|owner| *loads.entry(*owner).or_default() += 1);
        (loads.values().copied().min().unwrap_or(0), loads.values().copied().max().unwrap_or(0))
    }
}
