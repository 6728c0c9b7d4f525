//! `offsetlab assign`.

use crate::failure::Failure;
use crate::input::read_text;
use crate::progress::Progress;
use std::path::Path;

pub fn assign(file: &Path, out: &mut String) -> Result<(), Failure> {
    const MOST_BYTES: usize = 512 << 20;
    let text = read_text(file, MOST_BYTES)?;
    let text = text.replace("\r\n", "\n");
    let lines = || text.split(['\n', '\r']);
    let progress = Progress::bar("Assigning", lines().count() as u64);
    for (index, line) in lines().enumerate().filter(|(_, line)| !line.trim().is_empty()) {
        progress.set(index as u64);
        let at_line =
            |error: offsetlab_sim::ScenarioError| format!("{}: Line {}: {}", file.display(), index + 1, error.cause());
        *out += &format!("{}\n", offsetlab_sim::assign_case(line).map_err(|error| Failure::BadInput(at_line(error)))?);
    }
    Ok(())
}
