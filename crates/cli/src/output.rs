//! Standard output.

use std::io::{self, BufWriter, ErrorKind, Write};

pub fn open() -> impl Write {
    BufWriter::new(Patient(io::stdout()))
}

/// A reader that stops early, such as `head`, is not a failure: the exit status still tells of the expectations.
struct Patient(io::Stdout);

impl Write for Patient {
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
