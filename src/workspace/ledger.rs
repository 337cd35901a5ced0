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
    let mut records = Vec::new();
    for (line, number) in read_text(&root.join(file), file)?.lines().zip(1..) {
        if !line.trim().is_empty() {
            records.push(parse_line(line).map_err(|message| Problem::at(file, number, message))?);
        }
    }
    Ok(records)
}

fn parse_line<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    let damaged = |error: serde_json::Error| format!("is damaged ({error}). Mend or delete that line");
    let value: Value = serde_json::from_str(line).map_err(damaged)?;
    if value["format"].as_u64().is_some_and(|format| format > FORMAT) {
        return Err("was written by a newer casehard. Upgrade to read it".to_owned());
    }
    serde_json::from_value(value).map_err(damaged)
}

pub fn append(root: &Path, file: &str, record: &impl Serialize) -> Result<(), Problem> {
    append_line(&root.join(file), record).map_err(|error| Problem::new(file, format!("can't be written: {error}")))
}

/// One write under a lock, so that two instances can't mix their lines.
fn append_line(path: &Path, record: &impl Serialize) -> std::io::Result<()> {
    let mut value = serde_json::to_value(record)?;
    value["format"] = FORMAT.into();
    let mut output = std::fs::File::options().create(true).read(true).append(true).open(path)?;
    output.lock()?;
    let mut before = Vec::new();
    std::io::Read::read_to_end(&mut output, &mut before)?;
    let missing_line_end = if before.is_empty() || before.ends_with(b"\n") { "" } else { "\n" };
    let written = output.write_all(format!("{missing_line_end}{value}\n").as_bytes());
    if written.is_err() {
        // Half a line, as a full disk leaves, would spoil the file.
        output.set_len(before.len() as u64)?;
    }
    written
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_record_gets_its_format_and_a_line_of_its_own() {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join(LOOKS), r#"{"n": 1}"#).unwrap();
        append(root.path(), LOOKS, &json!({"n": 2})).unwrap();
        assert_eq!(read::<Value>(root.path(), LOOKS).unwrap(), [json!({"n": 1}), json!({"n": 2, "format": 1})]);
    }

    #[test]
    fn a_damaged_or_newer_line_is_named_and_not_skipped() {
        let root = tempfile::tempdir().unwrap();
        for (line, phrase) in [("{\"n\":", "is damaged"), ("{\"format\": 2}", "newer casehard")] {
            std::fs::write(root.path().join(LOOKS), format!("{{}}\n\n{line}\n")).unwrap();
            let problem = read::<Value>(root.path(), LOOKS).unwrap_err();
            assert!(problem.line == Some(3) && problem.message.contains(phrase), "{problem}");
        }
    }
}
