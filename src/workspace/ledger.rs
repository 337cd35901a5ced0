//! Records that a workspace keeps for good, one JSON object a line: gauntlet attempts, and looks at unseen attacks.

use crate::files::read_text;
use crate::problem::Problem;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::io::Write;
use std::path::Path;

pub const LEADERBOARD: &str = "leaderboard.jsonl";
pub const LOOKS: &str = "looks.jsonl";
const FORMAT: u64 = 1;

pub fn read<T: DeserializeOwned>(root: &Path, file: &str) -> Result<Vec<T>, Problem> {
    if !root.join(file).exists() {
        return Ok(Vec::new());
    }
    let record = |(line, number): (&str, usize)| {
        let damaged = |error: serde_json::Error| {
            Problem::at(file, number, format!("is damaged ({error}). Mend or delete that line"))
        };
        let value: Value = serde_json::from_str(line).map_err(damaged)?;
        if value["format"].as_u64() > Some(FORMAT) {
            return Err(Problem::at(file, number, "was written by a newer casehard. Upgrade to read it"));
        }
        serde_json::from_value(value).map_err(damaged)
    };
    read_text(&root.join(file), file)?
        .lines()
        .zip(1..)
        .filter(|(line, _)| !line.trim().is_empty())
        .map(record)
        .collect()
}

/// One write under a lock, so that two instances can't mix their lines.
pub fn append(root: &Path, file: &str, record: &impl Serialize) -> Result<(), Problem> {
    let write = || -> std::io::Result<()> {
        let mut value = serde_json::to_value(record)?;
        value["format"] = FORMAT.into();
        let mut output = std::fs::File::options().create(true).append(true).open(root.join(file))?;
        output.lock()?;
        let before = std::fs::read(root.join(file))?;
        let gap = if before.last().is_none_or(|last| *last == b'\n') { "" } else { "\n" };
        // Half a line, as a full disk leaves, would spoil the file.
        output
            .write_all(format!("{gap}{value}\n").as_bytes())
            .or_else(|error| output.set_len(before.len() as u64).and(Err(error)))
    };
    write().map_err(|error| Problem::new(file, format!("can't be written: {error}")))
}
