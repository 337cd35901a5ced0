//! The hub's settings, read from the places where `huggingface_hub` reads them.

use std::path::PathBuf;

fn variable(names: &[&str]) -> Option<String> {
    names.iter().filter_map(|name| std::env::var(name).ok()).find(|value| !value.trim().is_empty())
}

fn home() -> PathBuf {
    let cache = || variable(&["XDG_CACHE_HOME"]).map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".cache")));
    variable(&["HF_HOME"]).map_or_else(|| cache().unwrap_or_default().join("huggingface"), PathBuf::from)
}

pub(super) fn shared_cache() -> PathBuf {
    variable(&["HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"]).map_or_else(|| home().join("hub"), PathBuf::from)
}

pub(super) fn endpoint() -> String {
    variable(&["HF_ENDPOINT"]).unwrap_or_else(|| "https://huggingface.co".to_owned())
}

pub(super) fn is_offline() -> bool {
    let said = variable(&["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"]).unwrap_or_default();
    ["1", "ON", "YES", "TRUE"].contains(&said.trim().to_uppercase().as_str())
}

pub(super) fn token() -> Option<String> {
    let file = || variable(&["HF_TOKEN_PATH"]).map_or_else(|| home().join("token"), PathBuf::from);
    let token = variable(&["HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"]).or_else(|| std::fs::read_to_string(file()).ok())?;
    Some(token.trim().to_owned()).filter(|token| !token.is_empty())
}
