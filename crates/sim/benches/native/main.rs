//! The model's speed and memory. Times are this thread's processor time, so a busy machine changes them little.
//!
//! `cargo bench -p offsetlab-sim -- NAME` runs one of `speed`, `seeking`, `comparing`, `memory` and `assignors`.

mod assignors;
mod comparing;

use cpu_time::ThreadTime;
use offsetlab_sim::report::GroupReport;
use offsetlab_sim::time::{HOUR, MILLISECOND, MINUTE, Micros, SECOND};
use offsetlab_sim::{Run, Scenario};

const LARGE: &str = include_str!("../../../../assets/scenarios/large.toml");
const HUGE: &str = include_str!("../huge.toml");
const OPENING: &str = include_str!("../../../../assets/scenarios/opening.toml");

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    if wanted.as_deref() == Some("cases") {
        return assignors::print_cases();
    }
    let all: [(&str, fn()); 5] = [
        ("speed", speed),
        ("seeking", seeking),
        ("comparing", comparing::measure),
        ("assignors", assignors::measure),
        ("memory", memory),
    ];
    for (_, measure) in all.iter().filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name)) {
        measure();
    }
}

fn seconds(work: impl FnOnce()) -> f64 {
    let start = ThreadTime::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Plays as the page does: with history and checkpoints, a frame at a time.
fn play(scenario: &Scenario) -> (f64, GroupReport) {
    let mut run = Run::new(scenario.clone());
    let cost = seconds(|| (0..=scenario.duration()).step_by(16 * MILLISECOND as usize).for_each(|time| run.seek(time)));
    assert_eq!(run.unmet_expectations(), []);
    (cost, run.report().groups["fleet"].clone())
}

fn best_of(tries: usize, scenario: &Scenario) -> (f64, GroupReport) {
    (0..tries).map(|_| play(scenario)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn speed() {
    let tenth = LARGE[..LARGE.rfind("[[timeline]]").unwrap()]
        .replace("partitions = 250", "partitions = 25")
        .replace("rate = 25000", "rate = 2500")
        .replace("consumers = 200", "consumers = 20")
        .replace("count = 10", "count = 1")
        .replace("version = 1", "version = 1\nduration = \"3m\"");
    let [large, tenth] = [LARGE, &tenth].map(|text| Scenario::parse(text).unwrap());
    let [(cost, exact), (small_cost, _)] = [&large, &tenth].map(|scenario| best_of(2, scenario));
    let simulated = (large.duration() / SECOND) as f64;
    println!("large: {simulated} s in {cost:.2} s, {:.1} times real time", simulated / cost);
    println!("a tenth of large: {small_cost:.2} s, so large costs {:.1} times as much", cost / small_cost);

    let coarse = Scenario::parse(&LARGE.replace("version = 1", "version = 1\nresolution = \"200ms\"")).unwrap();
    let (coarse_cost, ours) = best_of(2, &coarse);
    assert_eq!((&ours.members, ours.generation), (&exact.members, exact.generation));
    let apart = 100.0 * ours.processed.abs_diff(exact.processed) as f64 / exact.processed as f64;
    println!(
        "large at 200ms: {coarse_cost:.2} s, {:.1} times as fast, with the same owners and generation; \
         processed differs by {apart:.4}%",
        cost / coarse_cost
    );
    let huge = Scenario::parse(HUGE).unwrap();
    println!("huge: {:.1} times real time", (huge.duration() / SECOND) as f64 / play(&huge).0);
}

fn seeking() {
    const LENGTH: Micros = 10 * MINUTE;
    let mut run = Run::new(Scenario::parse(OPENING).unwrap());
    let first = seconds(|| run.seek(LENGTH));
    // A stride that shares no factor with the length visits it evenly, out of order.
    let worst = (1..=2000).map(|turn| seconds(|| run.seek(turn * 370_820_393 % LENGTH))).fold(0.0, f64::max);
    println!(
        "opening: {:.1} ms to reach ten minutes, then {:.2} ms for the worst of 2,000 seeks",
        first * 1e3,
        worst * 1e3
    );
}

fn memory() {
    let mut run = Run::new(Scenario::parse(LARGE).unwrap());
    for time in (10 * MINUTE..=HOUR).step_by(10 * MINUTE as usize) {
        run.seek(time);
        let Ok(status) = std::fs::read_to_string("/proc/self/status") else {
            return println!("memory is measured on Linux only");
        };
        let megabytes = |name: &str| {
            let line = status.lines().find_map(|line| line.strip_prefix(name)).unwrap();
            line.split_whitespace().next().unwrap().parse::<u64>().unwrap() * 1024 / 1_000_000
        };
        println!(
            "large after {} min: {} MB resident, {} MB at most",
            time / MINUTE,
            megabytes("VmRSS:"),
            megabytes("VmHWM:")
        );
    }
}
