//! Standard output and standard error. Nothing else writes to them, since `println!` panics when it fails.

use crate::failure::Failure;
use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};

pub fn open() -> impl Write {
    BufWriter::new(Patient(io::stdout()))
}

/// Writes a line to standard error.
pub fn note(line: impl Display) -> Result<(), Failure> {
    Patient(io::stderr()).write_all(format!("{line}\n").as_bytes()).map_err(Failure::Unprinted)
}

/// Prints the help, the version or a complaint about the arguments, each where it belongs.
pub fn usage(answer: &clap::Error) -> Result<(), Failure> {
    unless_closed(answer.print().and_then(|()| io::stdout().flush()), ()).map_err(Failure::Unprinted)
}

/// A reader that stops early, such as `head`, is not a failure: the exit status still tells of the expectations.
struct Patient<W>(W);

impl<W: Write> Write for Patient<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        unless_closed(self.0.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        unless_closed(self.0.flush(), ())
    }
}

fn unless_closed<T>(outcome: io::Result<T>, instead: T) -> io::Result<T> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(instead),
        outcome => outcome,
    }
}
