//! The files in a model's folder, which is laid out as on the hub.

use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub const WEIGHTS: &str = "model.safetensors";
/// A large model has this in place of `WEIGHTS`. It names the file that holds each tensor.
pub const SHARD_INDEX: &str = "model.safetensors.index.json";

pub(super) fn read_json<T: DeserializeOwned>(folder: &Path, file: &str) -> Result<T, String> {
    let text = crate::files::read_text(&folder.join(file), file).map_err(|problem| problem.to_string())?;
    serde_json::from_str(&text).map_err(|error| format!("{file}: {error}"))
}

/// Null where the file is missing or damaged.
pub(super) fn read_optional_json(folder: &Path, file: &str) -> Value {
    read_json(folder, file).unwrap_or_default()
}

pub(super) fn weight_files(folder: &Path) -> Result<Vec<PathBuf>, String> {
    if folder.join(WEIGHTS).is_file() {
        return Ok(vec![folder.join(WEIGHTS)]);
    }
    Ok(shard_names(folder)?.iter().map(|name| folder.join(name)).collect())
}

/// The index may be anybody's, so a name that leads out of the folder is left out.
pub fn shard_names(folder: &Path) -> Result<BTreeSet<String>, String> {
    let index: Value = read_json(folder, SHARD_INDEX).map_err(|_| format!("there is no {WEIGHTS}"))?;
    let names = index["weight_map"].as_object().into_iter().flatten().filter_map(|(_, file)| file.as_str());
    Ok(names.filter(|name| !name.contains(['/', '\\']) && name.ends_with(".safetensors")).map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_shard_is_named_once_and_none_lies_outside_the_folder() {
        let folder = tempfile::tempdir().unwrap();
        let index = serde_json::json!({"weight_map": {
            "a": "2.safetensors", "b": "1.safetensors", "c": "2.safetensors", "d": "../3.safetensors", "e": "run.sh",
        }});
        std::fs::write(folder.path().join(SHARD_INDEX), index.to_string()).unwrap();
        let expected = ["1.safetensors", "2.safetensors"].map(|name| folder.path().join(name));
        assert_eq!(weight_files(folder.path()).unwrap(), expected);
    }
}
