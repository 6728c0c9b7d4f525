//! Simulated groups with one known cause each, or none, are described twice and imported.

use crate::{Dice, answers, paste, words};
use offsetlab_sim::compare::settings_for;
use offsetlab_sim::time::SECOND;
use offsetlab_sim::{Run, Scenario};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cause {
    TooFew,
    SlowMember,
    HotPartition,
    Stall,
    RebalanceLoop,
    Healthy,
    /// Healthy, and working off an old backlog.
    Recovering,
}

/// Each with the id that has to come first.
const CAUSES: [(Cause, Option<&str>); 7] = [
    (Cause::TooFew, Some("falling-behind")),
    (Cause::SlowMember, Some("slow-member")),
    (Cause::HotPartition, Some("hot-partition")),
    (Cause::Stall, Some("stalled")),
    (Cause::RebalanceLoop, Some("rebalance-loop")),
    (Cause::Healthy, None),
    (Cause::Recovering, None),
];

fn between(dice: &mut Dice, least: f64, most: f64) -> f64 {
    least + (most - least) * dice.below(1001) as f64 / 1000.0
}

fn duration(seconds: f64) -> Value {
    format!("{}us", (seconds * 1e6).ceil()).into()
}

/// A group of any shape, and the moments at which it is described. Only a slow member needs more than one member.
struct Case {
    dice: Dice,
    document: Value,
    client: &'static str,
    /// Records a second on each partition.
    rate: f64,
    has_tail: bool,
    times: [u64; 2],
}

impl Case {
    fn new(mut dice: Dice, fewest_members: usize) -> Self {
        let (client, usual_id, assignors): (_, _, &[&str]) = *dice.pick(&[
            ("java", "consumer-g-1", &["range", "roundrobin", "sticky", "cooperative-sticky", "kip-848"][..]),
            ("spring", "consumer-g-1", &["range", "cooperative-sticky", "kip-848"]),
            ("librdkafka", "rdkafka", &["range", "roundrobin", "cooperative-sticky", "kip-848"]),
            ("sarama", "sarama", &["range", "roundrobin", "sticky"]),
        ]);
        let sizes: Vec<usize> = (0..*dice.pick(&[1, 1, 2, 3])).map(|_| *dice.pick(&[3, 4, 6, 8, 12])).collect();
        let names = &["a", "b", "c"][..sizes.len()];
        let members = (fewest_members + dice.below(5)).min(sizes[0]);
        let rate = *dice.pick(&[20.0, 50.0, 100.0, 200.0, 500.0]) / sizes.iter().sum::<usize>() as f64;
        let mut topics = Vec::new();
        let mut producers = Vec::new();
        let mut group = settings_for("assignor", dice.pick::<&str>(assignors));
        for (name, &size) in names.iter().zip(&sizes) {
            topics.push(json!({ "name": name, "partitions": size }));
            let rate = (rate * size as f64 * 1000.0).round() / 1000.0;
            let arrivals = *dice.pick(&["even", "poisson"]);
            let keys = *dice.pick(&[Some(5000), Some(5000), None]);
            producers.push(json!({ "name": name, "topic": name, "rate": rate, "arrivals": arrivals, "keys": keys }));
            group["committed"][name] = json!(vec![0; size]);
        }
        let commit = *dice.pick(&["auto", "auto", "sync", "async", "sync-each"]);
        // Each of sarama's own commits waits for a held fetch, which gives a backlog even to a group with time to spare.
        let commit = if client == "sarama" { "auto" } else { commit };
        let consumers: Value = (1..=members).map(|number| json!({ "name": format!("c{number}") })).collect();
        let fields =
            json!({ "name": "g", "topics": names, "client": client, "commit": commit, "consumers": consumers });
        group.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        if dice.below(2) == 0 {
            group["config"]["client.id"] = usual_id.into();
        }
        let first = 60 + dice.below(180) as u64;
        // The tool takes a few seconds to start.
        let times = [first, first + dice.pick(&[30, 60, 60, 60, 120, 300]) + dice.below(5) as u64];
        let document = json!({
            "version": 1, "seed": dice.below(1 << 30), "topics": topics, "producers": producers, "groups": [group],
            // Otherwise a commit after each record would overload a group that is meant to keep up.
            "cluster": { "latency": "100us" }, "timeline": [],
        });
        Self { has_tail: dice.below(3) == 0, dice, document, client, rate, times }
    }

    fn start(&self) -> Run {
        Run::lean(Scenario::from_document(&self.document).unwrap_or_else(|error| panic!("{error}: {}", self.document)))
    }

    fn group(&mut self) -> &mut Value {
        &mut self.document["groups"][0]
    }

    fn act(&mut self, at: f64, action: &str, fields: Value) {
        self.document["timeline"].as_array_mut().unwrap().push(json!({ "at": duration(at), action: fields }));
    }

    /// Records a second for each member's thread, or for each of its goroutines.
    fn loads(&self) -> Vec<f64> {
        let mut run = self.start();
        run.seek(20 * SECOND);
        let members = run.report().groups.remove("g").unwrap().members;
        let counts = members.values().map(|topics| topics.values().map(Vec::len).sum::<usize>());
        counts.map(|count| self.rate * if self.client == "sarama" { 1.0 } else { count as f64 }).collect()
    }

    fn process_time(&self, mean: f64) -> Value {
        // A 99th percentile of five medians makes the mean 1.27 of them.
        let tail = json!({ "p50": duration(mean / 1.27), "p99": duration(5.0 * mean / 1.27) });
        if self.has_tail { tail } else { duration(mean) }
    }

    fn is_java(&self) -> bool {
        ["java", "spring"].contains(&self.client)
    }

    /// One of three ways to keep a group rebalancing, at least once between the tables.
    fn unsettle(&mut self) {
        let way = self.dice.below(if self.client == "sarama" { 2 } else { 4 });
        let end = self.times[1] as f64;
        let period = between(&mut self.dice, 20.0, 30.0);
        if self.group()["config"]["group.protocol"] == "classic" {
            self.group()["config"]["session.timeout.ms"] = 10_000.into();
        }
        let member = json!({ "group": "g", "name": "c1" });
        if way < 2 {
            for at in (1..).map(|turn| turn as f64 * period).take_while(|&at| at < end) {
                self.act(at, ["stop_consumer", "crash_consumer"][way], member.clone());
                self.act(at + 5.0, "start_consumer", member.clone());
            }
            return;
        }
        let batch = if self.is_java() { 50 } else { 1 };
        self.group()["config"]["max.poll.interval.ms"] = 15_000.into();
        if self.is_java() {
            self.group()["config"]["max.poll.records"] = batch.into();
        }
        self.group()["process_time"] = duration(period / f64::from(batch));
    }

    fn suffer(&mut self, cause: Cause) {
        let loads = self.loads();
        let most = loads.iter().copied().fold(0.0, f64::max);
        let mean = loads.iter().sum::<f64>() / loads.len() as f64;
        let time = match cause {
            Cause::TooFew => between(&mut self.dice, 1.2, 3.0) / mean,
            _ => between(&mut self.dice, 0.1, 0.8) / most,
        };
        self.group()["process_time"] = self.process_time(time);
        let member = self.dice.below(loads.len());
        let mut slowest = time;
        let size = self.document["topics"][0]["partitions"].as_u64().unwrap() as usize;
        let partition = self.dice.below(size);
        let onset = between(&mut self.dice, 20.0, self.times[0] as f64 - 10.0);
        match cause {
            Cause::SlowMember => {
                slowest = between(&mut self.dice, 1.3, 4.0) / loads[member];
                self.group()["consumers"][member]["process_time"] = self.process_time(slowest);
            }
            Cause::HotPartition => {
                let spread: Vec<u8> = (0..size).map(|number| u8::from(number == partition)).collect();
                let rate = (between(&mut self.dice, 1.0, 2.5) / time).ceil();
                let producer = json!({ "name": "hot", "topic": "a", "rate": rate, "spread": spread });
                self.document["producers"].as_array_mut().unwrap().push(producer);
            }
            Cause::Stall => {
                self.group()["on_error"] = "retry".into();
                let offset = (self.rate * onset / 2.0) as u64;
                let poison = json!({ "topic": "a", "partition": partition, "offset": offset, "fails": true });
                match self.dice.below(4) {
                    0 => self.act(onset, "pause_consumer", json!({ "group": "g", "name": format!("c{}", member + 1) })),
                    1 => self.act(onset, "outage", json!({ "group": "g", "for": "1h" })),
                    _ => self.act(0.0, "poison", poison),
                }
            }
            Cause::Recovering => {
                let records = (self.rate * between(&mut self.dice, 100.0, 2000.0)) as u64;
                self.document["topics"]
                    .as_array_mut()
                    .unwrap()
                    .iter_mut()
                    .for_each(|it| it["records"] = records.into());
            }
            Cause::TooFew | Cause::RebalanceLoop | Cause::Healthy => {}
        }
        if self.is_java() {
            // A batch that overran the poll interval would be a second cause.
            let records = u64::min(*self.dice.pick(&[500, 500, 100, 10]), (200.0 / slowest) as u64);
            self.group()["config"]["max.poll.records"] = records.into();
        }
        if cause == Cause::RebalanceLoop {
            self.unsettle();
        }
    }

    /// The two tables, with dates or without. No setting is pasted, except at times a key that names Spring.
    fn pasted(&mut self) -> String {
        let mut run = self.start();
        let is_dated = self.dice.below(2) == 0;
        let mut text = String::new();
        for time in self.times {
            run.seek(time * SECOND + self.dice.below(1_000_000) as u64);
            if is_dated {
                text += &format!("Tue Mar  3 10:{:02}:{:02} UTC 2026\n", time / 60, time % 60);
            }
            text += &format!("\n{}", run.describe(run.group_named("g").unwrap()));
        }
        let names_spring = self.client == "spring" && self.dice.below(2) == 0;
        text + if names_spring { "\nspring.kafka.consumer.group-id=g\n" } else { "" }
    }
}

/// `OFFSETLAB_GROUPS` is the number of groups for each cause, and `OFFSETLAB_SEED` the first seed.
#[test]
fn nineteen_groups_in_twenty_get_their_cause_first_and_no_healthy_one_gets_a_fault() {
    let setting = |name, usual: u64| std::env::var(name).map_or(usual, |value| value.parse().unwrap());
    let count = setting("OFFSETLAB_GROUPS", 40);
    let first = setting("OFFSETLAB_SEED", 0);
    let words = words();
    let mut faulty = 0;
    let mut missed = 0;
    let mut accused = 0;
    for (number, (cause, expected)) in (0..).zip(CAUSES) {
        let mut wrong = 0;
        let mut suspected = 0;
        for seed in first..first + count {
            let dice = Dice((7 * seed + number).wrapping_mul(0x9e37_79b9_7f4a_7c15));
            let mut case = Case::new(dice, if cause == Cause::SlowMember { 2 } else { 1 });
            case.suffer(cause);
            let text = case.pasted();
            let overview = paste(&text).study(&answers(&[])).unwrap().overview(&words);
            let findings = overview["findings"].as_array().unwrap();
            let is_old_lag =
                |it: &Value| cause == Cause::Recovering && (it["id"] == "catching-up" || it["id"] == "backlog");
            let is_right = match expected {
                Some(id) => overview["findings"][0]["id"] == id,
                None => findings.iter().all(|it| it["is_present"] == false || is_old_lag(it)),
            };
            let names_cause = |it: &Value| CAUSES.iter().any(|(_, id)| it["id"].as_str() == *id);
            suspected += u64::from(expected.is_none() && findings.iter().any(names_cause));
            wrong += u64::from(!is_right);
            if !is_right {
                let said: Vec<&Value> = findings.iter().map(|it| &it["title"]).collect();
                eprintln!("{cause:?}, seed {seed}: {said:?}\n{}\n{text}", case.document);
            }
        }
        println!("{cause:?}: {} of {count} right, {suspected} suspected on a condition", count - wrong);
        match expected {
            Some(_) => {
                faulty += count;
                missed += wrong;
            }
            None => accused += wrong,
        }
    }
    assert!(accused == 0 && 20 * missed <= faulty, "{missed} of {faulty} missed, and {accused} healthy ones accused");
}
