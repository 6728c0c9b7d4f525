//! The `offsetlab` command. It is a library only so that the repository's checks can build the program too.

#![doc(hidden)]
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod assign;
mod compare;
mod failure;
mod import;
mod input;
mod log;
mod output;
mod progress;
mod render;
mod run;
mod trace;
mod words;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use failure::Failure;
use input::{duration, read_scenario};
use offsetlab_sim::time::Micros;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

/// Simulates Kafka consumer groups. In every command, a FILE of `-` is standard input.
#[derive(Parser)]
#[command(name = "offsetlab", version)]
enum Command {
    /// Runs a scenario. Exits with 1 if an expectation fails, and 2 for bad input.
    Run {
        #[arg(required_unless_present = "lesson")]
        file: Option<PathBuf>,
        /// Run a bundled lesson instead of a file.
        #[arg(long, value_name = "ID", conflicts_with = "file", value_parser = PossibleValuesParser::new(input::lesson_ids()))]
        lesson: Option<String>,
        /// Stop at this time, such as 90s, instead of the scenario's end.
        #[arg(long, value_parser = duration)]
        until: Option<Micros>,
        /// Print only the report.
        #[arg(long)]
        json: bool,
        /// Print what happened before the summary.
        #[arg(long, conflicts_with = "json")]
        events: bool,
    },
    /// Prints a group's messages as a Mermaid sequence diagram.
    Trace {
        file: PathBuf,
        #[command(flatten)]
        options: trace::Options,
    },
    /// Prints a scene as a self-contained SVG: a still, or with --from or --loop an animation.
    Render {
        file: PathBuf,
        #[command(flatten)]
        options: render::Options,
    },
    /// Prints one assignment for each line of JSON that describes a group.
    Assign { file: PathBuf },
    /// Runs a scenario under each of its variants, each assignor, or each value of another setting.
    Compare {
        file: PathBuf,
        #[command(flatten)]
        options: compare::Options,
    },
    /// Makes a scenario of a real group from the output of Kafka's tools and its settings, and diagnoses it.
    Import(import::Options),
    /// Prints the fragment of a link that opens a scenario in the page.
    Link {
        file: PathBuf,
        /// The moment to open it at.
        #[arg(long, value_parser = duration)]
        at: Option<Micros>,
    },
}

pub fn main() -> ExitCode {
    let outcome = match Command::try_parse() {
        Ok(command) => execute(command).map(|()| ExitCode::SUCCESS),
        Err(answer) => output::usage(&answer).map(|()| ExitCode::from(if answer.use_stderr() { 2 } else { 0 })),
    };
    let (message, code) = match outcome {
        Ok(code) => return code,
        Err(Failure::Unmet(message)) => (message, 1),
        Err(Failure::BadInput(message)) => (message, 2),
        Err(Failure::Unprinted(error)) => (format!("The output could not be written: {error}"), 2),
    };
    ExitCode::from(if output::note(message).is_ok() { code } else { 2 })
}

fn execute(command: Command) -> Result<(), Failure> {
    let mut out = String::new();
    let outcome = match command {
        Command::Run { file, lesson, until, json, events } => {
            let name = file.or(lesson.clone().map(PathBuf::from)).unwrap_or_default();
            let scenario = if lesson.is_some() { input::read_lesson(&name) } else { read_scenario(&name) };
            scenario.and_then(|scenario| run::run(&name, &scenario, until, json, events, &mut out))
        }
        Command::Trace { file, options } => trace::trace(&file, &options, &mut out),
        Command::Render { file, options } => render::render(&file, options, &mut out),
        Command::Assign { file } => assign::assign(&file, &mut out),
        Command::Compare { file, options } => compare::compare(&file, &options, &mut out),
        Command::Import(options) => import::import(&options, &mut out),
        Command::Link { file, at } => read_scenario(&file).map(|scenario| {
            out = offsetlab_sim::link::encode(&scenario, at.unwrap_or(scenario.presentation().start), None) + "\n";
        }),
    };
    let mut stdout = output::open();
    let printed = stdout.write_all(out.as_bytes()).and_then(|()| stdout.flush());
    printed.map_err(Failure::Unprinted).and(outcome)
}
