//! Each assignor on two large groups: new, and after a member has left and another has joined.
//!
//! `OFFSETLAB_KAFKA_TIMES` names a file with the microseconds that Kafka's classes took on the printed cases.

use crate::seconds;
use offsetlab_sim::{assign_case, repeat_assignment};
use serde_json::{Map, Value, json};

const ASSIGNORS: [&str; 6] = ["range", "roundrobin", "sticky", "cooperative-sticky", "uniform", "server-range"];

fn group(assignor: &str, members: u64, topics: u64, partitions: u64) -> Value {
    let name = |topic| format!("topic-{topic}");
    let member = |number: u64| {
        // With several topics, each member reads its own two thirds of them.
        let reads =
            |&topic: &u64| topics == 1 || !(((number + 1) * (topic + 1) * 2_654_435_761) >> 13).is_multiple_of(3);
        json!({ "id": format!("consumer-{number}"), "topics": (0..topics).filter(reads).map(name).collect::<Vec<_>>() })
    };
    let topics: Map<String, Value> = (0..topics).map(|topic| (name(topic), partitions.into())).collect();
    json!({ "assignor": assignor, "topics": topics, "members": (0..members).map(member).collect::<Vec<_>>() })
}

fn disturbed(mut case: Value) -> Value {
    let answer = assign_case(&case.to_string()).unwrap();
    let members = case["members"].as_array_mut().unwrap();
    for member in &mut members[1..] {
        member["owned"] = answer[member["id"].as_str().unwrap()].clone();
        member["generation"] = 1.into();
    }
    members[0]["id"] = "newcomer".into();
    case
}

fn cases() -> Vec<(String, String)> {
    let mut cases = Vec::new();
    for (size, members, topics, partitions) in [("2,000 x 10,000", 2000, 1, 10_000), ("500 x 50 x 100", 500, 50, 100)] {
        for assignor in ASSIGNORS {
            let fresh = group(assignor, members, topics, partitions);
            cases.push((format!("{assignor}, {size}, new"), fresh.to_string()));
            cases.push((format!("{assignor}, {size}, one replaced"), disturbed(fresh).to_string()));
        }
    }
    cases
}

pub fn print_cases() {
    cases().iter().for_each(|(_, case)| println!("{case}"));
}

pub fn measure() {
    let kafka = std::env::var_os("OFFSETLAB_KAFKA_TIMES").map(|path| std::fs::read_to_string(path).unwrap());
    let mut kafka = kafka.iter().flat_map(|times| times.lines());
    for (name, case) in cases() {
        let mut best = f64::MAX;
        repeat_assignment(&case, &mut |assign| best = (0..30).map(|_| seconds(assign)).fold(best, f64::min)).unwrap();
        let theirs = kafka.next().map(|micros| format!(", Kafka {micros} us")).unwrap_or_default();
        println!("{name}: {:.0} us{theirs}", best * 1e6);
    }
}
