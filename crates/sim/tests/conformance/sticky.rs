//! sarama's and librdkafka's sticky assignors. `conformance/clients/sticky/outcomes.go` describes the recording.

use crate::{assert_none, lines_with};
use offsetlab_sim::assign_case;
use serde_json::Value;

const SARAMA: [&str; 2] = ["sarama-sticky", "sarama-cooperative-sticky"];
const LIBRDKAFKA: &str = "librdkafka-cooperative-sticky";

/// The model's answer, in the recorder's terms.
#[derive(Debug)]
struct Answer {
    owners: String,
    loads: Vec<u64>,
    /// Claimed partitions that go to none of their claimants.
    moved: u64,
}

impl Answer {
    fn to(case: &Value, assignor: &str) -> Self {
        let mut asked = case.clone();
        asked["assignor"] = assignor.into();
        let given = assign_case(&asked.to_string()).unwrap();
        let members = case["members"].as_array().unwrap();
        let mut answer = Self { owners: String::new(), loads: vec![0; members.len()], moved: 0 };
        for (topic, count) in case["topics"].as_object().unwrap() {
            for number in 0..count.as_u64().unwrap() {
                let is_in = |share: &Value| share[topic].as_array().is_some_and(|all| all.contains(&number.into()));
                let claims = |member: &Value| is_in(&member["owned"]);
                let owner = members.iter().position(|member| is_in(&given[member["id"].as_str().unwrap()]));
                answer.owners += &owner.map_or("-".into(), |place| place.to_string());
                if let Some(place) = owner {
                    answer.loads[place] += 1;
                }
                let is_kept = owner.is_some_and(|place| claims(&members[place]));
                answer.moved += u64::from(members.iter().any(claims) && !is_kept);
            }
        }
        answer
    }

    fn is_within(&self, outcome: &Value) -> bool {
        let within = |span: &Value, value| (span[0].as_u64().unwrap()..=span[1].as_u64().unwrap()).contains(&value);
        let gap = self.loads.iter().max().unwrap() - self.loads.iter().min().unwrap();
        self.loads.iter().enumerate().all(|(place, &load)| within(&outcome["loads"][place], load))
            && within(&outcome["gap"], gap)
            && within(&outcome["moved"], self.moved)
    }
}

/// Checks the cases whose outcome is `wanted`, of which there must be some.
fn check(assignor: &str, wanted: impl Fn(&Value) -> bool, agrees: impl Fn(&Answer, &Value) -> bool) {
    let mut cases = lines_with("sticky.jsonl", "outcomes");
    cases.retain(|case| wanted(&case["outcomes"][assignor]));
    assert!(!cases.is_empty(), "no such case of {assignor}");
    let differs = |case: &Value| {
        let answer = Answer::to(case, assignor);
        (!agrees(&answer, &case["outcomes"][assignor])).then(|| format!("{assignor}: {case} gave {answer:?}"))
    };
    assert_none(&cases.iter().filter_map(differs).collect::<Vec<_>>());
}

fn is_the_first(answer: &Answer, outcome: &Value) -> bool {
    outcome["first"] == answer.owners
}

#[test]
fn librdkafka_gives_the_same_owners_to_members_listed_oldest_first() {
    // There is no first answer where librdkafka crashed or did not finish.
    check(LIBRDKAFKA, |outcome| outcome["first"].is_string(), is_the_first);
}

#[test]
fn sarama_gives_the_same_owners_where_it_has_one_answer() {
    for assignor in SARAMA {
        check(assignor, |outcome| outcome["answers"] == 1, is_the_first);
    }
}

#[test]
fn where_sarama_varies_the_loads_and_the_number_moved_are_within_its_spread() {
    for assignor in SARAMA {
        check(assignor, |outcome| outcome["answers"].as_u64() > Some(1), Answer::is_within);
    }
}
