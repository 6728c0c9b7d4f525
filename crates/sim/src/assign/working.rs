//! The steps that an assignor takes, which it reports as it runs to whoever is watching.

use super::Slot;

/// Why a step was taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Range begins on a topic that this many members read.
    Divide {
        readers: usize,
    },
    /// Range gives a member the next run of the topic.
    Cut,
    /// Round-robin gives a partition to the next member that reads its topic.
    Deal,
    /// Every member is due `each`, and `extras` of them one more.
    Quota {
        each: usize,
        extras: usize,
    },
    Keep,
    /// A member has these over its quota.
    Spare,
    /// A free partition goes to a member that is short.
    Hand,
    /// A partition goes from a heavily loaded member to a lighter one.
    Shift,
    /// Shifting made the group no more even, so a partition goes back.
    Restore,
    /// The cooperative assignor gives these to nobody until their owners have let go.
    Withhold,
    /// The simple assignor begins on partitions that are each to have this many members.
    Share {
        members: usize,
    },
    /// A member gives up a partition that has too many members.
    Crowded,
    /// A member that is short gets a partition, and those that have it already keep it.
    Join,
}

impl Rule {
    /// Whether the step's partitions are now its member's. After any other step they are nobody's.
    ///
    /// The simple assignor reports all that is given up before anything that is kept, and never takes back what it gave.
    pub fn gives(self) -> bool {
        matches!(self, Self::Cut | Self::Deal | Self::Keep | Self::Hand | Self::Shift | Self::Restore | Self::Join)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub rule: Rule,
    /// An index into the input's members.
    pub member: Option<usize>,
    pub slots: Vec<Slot>,
}

/// The assignors are generic over this, so that an unwatched one is compiled without its reporting.
pub(crate) trait Witness {
    fn note(&mut self, rule: Rule, member: Option<usize>, slots: impl IntoIterator<Item = Slot>);
}

pub(crate) struct Unwatched;

impl Witness for Unwatched {
    fn note(&mut self, _: Rule, _: Option<usize>, _: impl IntoIterator<Item = Slot>) {}
}

impl Witness for Vec<Step> {
    fn note(&mut self, rule: Rule, member: Option<usize>, slots: impl IntoIterator<Item = Slot>) {
        let slots: Vec<Slot> = slots.into_iter().collect();
        if !slots.is_empty() || matches!(rule, Rule::Quota { .. } | Rule::Cut) {
            self.push(Step { rule, member, slots });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Assignor, Candidate, Input};
    use super::*;
    use crate::hash::java_hash;
    use crate::random::Random;

    #[test]
    fn the_steps_end_in_the_assignment_whatever_the_subscriptions_and_claims() {
        use Assignor::*;
        let mut random = Random::new(3, "working", "");
        let ids: Vec<String> = (0..8).map(|_| random.uuid()).collect();
        let mut rules = Vec::new();
        for _ in 0..1500 {
            let names = &["a", "b", "c", "d"][..1 + random.below(4) as usize];
            let topics = names.iter().map(|&name| (name, 1 + random.below(12) as u32)).collect();
            let mut input =
                Input { topics, topic_hashes: names.iter().map(|name| java_hash(name)).collect(), members: Vec::new() };
            let count = 1 + random.below(8) as usize;
            let is_mixed = random.below(2) == 0;
            let mut owners = input.per_slot(0);
            input.slots().for_each(|slot| owners[slot] = random.below(count as u64 + 1) as usize);
            for (member, id) in ids[..count].iter().enumerate() {
                let reads = |&topic: &usize| !is_mixed || member == 0 || topic == 0 || random.below(2) == 0;
                let topics: Vec<usize> = (0..names.len()).filter(reads).collect();
                let owned = input.slots().filter(|&slot| owners[slot] == member && topics.contains(&slot.0)).collect();
                let generation = random.below(2) as i32;
                input.members.push(Candidate { id, hash: java_hash(id), instance_id: None, topics, owned, generation });
            }
            let ports = [SaramaRoundRobin, SaramaSticky, SaramaCooperativeSticky, LibrdkafkaCooperativeSticky];
            for assignor in Assignor::CLIENT_SIDE.into_iter().chain(ports).chain([Uniform, ServerRange]) {
                let mut steps = Vec::new();
                let mut owners = input.per_slot(None);
                assignor.work(&input, &mut steps);
                for step in steps {
                    step.slots.iter().for_each(|&slot| owners[slot] = step.member.filter(|_| step.rule.gives()));
                    rules.push(step.rule);
                }
                assert_eq!(input.gather(&owners), assignor.assign(&input), "{assignor:?}");
            }
        }
        for rule in [Rule::Cut, Rule::Deal, Rule::Keep, Rule::Spare, Rule::Hand, Rule::Shift, Rule::Withhold] {
            assert!(rules.contains(&rule), "no case took a {rule:?} step");
        }
    }

    #[test]
    fn the_simple_assignors_steps_add_up_as_members_come_and_go() {
        let mut random = Random::new(4, "working", "");
        let ids: Vec<String> = (0..300).map(|_| random.uuid()).collect();
        let mut rules = Vec::new();
        for is_mixed in [false, true] {
            let mut input = Input { topics: vec![("a", 2), ("b", 3)], topic_hashes: vec![97, 98], members: Vec::new() };
            for id in &ids {
                let topics = if is_mixed && random.below(2) == 0 { vec![0] } else { vec![0, 1] };
                let hash = java_hash(id);
                input.members.retain(|_| random.below(8) > 0);
                input.members.push(Candidate { id, hash, instance_id: None, topics, owned: Vec::new(), generation: 0 });
                let mut steps = Vec::new();
                let assignment = Assignor::Simple.work(&input, &mut steps);
                let mut given = vec![Vec::new(); input.members.len()];
                for step in steps {
                    let is_taken = |slot| given.iter().any(|slots: &Vec<Slot>| slots.contains(slot));
                    if step.rule != Rule::Keep {
                        assert_eq!(step.slots.iter().any(is_taken), step.rule == Rule::Join, "{step:?}");
                    }
                    if let Some(member) = step.member.filter(|_| step.rule.gives()) {
                        given[member].extend(&step.slots);
                        given[member].sort_unstable();
                    }
                    rules.push(step.rule);
                }
                assert_eq!(given, assignment);
                for (member, slots) in input.members.iter_mut().zip(assignment) {
                    member.owned = slots;
                }
            }
        }
        for rule in [Rule::Share { members: 2 }, Rule::Spare, Rule::Crowded, Rule::Keep, Rule::Hand, Rule::Join] {
            assert!(rules.contains(&rule), "no case took a {rule:?} step");
        }
    }
}
