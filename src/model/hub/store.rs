//! Where downloaded models are kept: `$HF_HOME/casehard/OWNER--NAME`. Released versions put them there too.

use super::environment;
use crate::engine::{WEIGHTS, shard_names};
use std::path::{Path, PathBuf};

pub(super) fn root() -> PathBuf {
    let home = match std::env::var_os("HF_HOME").filter(|home| !home.is_empty()) {
        Some(home) => PathBuf::from(home),
        None => dirs::home_dir().unwrap_or_default().join(".cache/huggingface"),
    };
    home.join("casehard")
}

pub fn fingerprint_cache() -> PathBuf {
    root().join(".digests")
}

pub(super) fn folder_name(hub_name: &str) -> String {
    hub_name.replace('/', "--")
}

pub(super) fn folder_of(hub_name: &str) -> PathBuf {
    root().join(folder_name(hub_name))
}

pub fn is_downloaded(hub_name: &str) -> bool {
    local_folder(hub_name).is_some()
}

/// Our own copy, or else the one that `huggingface_hub` has made.
pub(super) fn local_folder(hub_name: &str) -> Option<PathBuf> {
    Some(folder_of(hub_name)).filter(|folder| folder.is_dir()).or_else(|| shared_snapshot(hub_name))
}

/// That library fetches file by file, so a snapshot counts only if it has all that a model needs.
fn shared_snapshot(hub_name: &str) -> Option<PathBuf> {
    let repository = environment::shared_cache().join(format!("models--{}", folder_name(hub_name)));
    let revision = std::fs::read_to_string(repository.join("refs/main")).ok()?;
    let snapshot = repository.join("snapshots").join(Some(revision.trim()).filter(|name| is_plain_word(name))?);
    let has = |file: &str| snapshot.join(file).is_file();
    let has_weights = has(WEIGHTS) || shard_names(&snapshot).is_ok_and(|shards| shards.iter().all(|shard| has(shard)));
    (has("config.json") && (has("tokenizer.json") || has("vocab.txt")) && has_weights).then_some(snapshot)
}

/// Whether using this model would contact the hub.
pub fn needs_download(source: &str) -> bool {
    !Path::new(source).is_dir() && is_hub_name(source) && !is_downloaded(source)
}

/// `OWNER/NAME`, with nothing that could lead elsewhere in a path or a URL.
pub(super) fn is_hub_name(source: &str) -> bool {
    source.split_once('/').is_some_and(|(owner, name)| is_plain_word(owner) && is_plain_word(name))
}

fn is_plain_word(word: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    !word.is_empty() && !word.starts_with('.') && word.chars().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hub_name_cannot_lead_out_of_the_store_or_change_the_url() {
        assert!(is_hub_name("HuggingFaceTB/SmolLM2-1.7B-Instruct"));
        for source in ["model", "a/b/c", "../b", "a/..", "/b", "a/", "a/b?x=1", "a/b#", "a\\c/b", "a/.hidden"] {
            assert!(!is_hub_name(source), "{source}");
        }
    }
}
