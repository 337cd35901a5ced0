//! Downloading all of a model into a draft folder, which then becomes the model's folder in one step.

use super::client::{DownloadError, HubClient, OnDownload};
use super::store;
use crate::engine::{SHARD_INDEX, WEIGHTS, shard_names};
use crate::model::connection::Unavailable;
use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tempfile::TempDir;

/// Each model has only some of these.
const OPTIONAL_FILES: [&str; 9] = [
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
    "generation_config.json",
    "chat_template.jinja",
    "modules.json",
    "1_Pooling/config.json",
    "2_Dense/config.json",
    "2_Dense/model.safetensors",
];
const LOCK_POLL: Duration = Duration::from_millis(200);

/// Says, from a folder that has only `config.json`, why the engine couldn't run the model.
pub type CheckConfig = fn(&Path) -> Result<(), String>;

/// The folder with a model's files. `source` is a folder or a hub name. Dropping the future cancels a download.
pub async fn fetch(source: &str, check: CheckConfig, on_download: &OnDownload) -> Result<PathBuf, Unavailable> {
    if Path::new(source).is_dir() {
        return Ok(source.into());
    }
    if !store::is_hub_name(source) {
        return Err(Unavailable(format!("`{source}` is neither a folder nor a hub name like OWNER/MODEL")));
    }
    if let Some(folder) = store::local_folder(source) {
        return Ok(folder);
    }
    let downloaded = download(source, check, on_download).await;
    downloaded.map_err(|cause| Unavailable(format!("can't download {source}: {cause}")))?;
    Ok(store::folder_of(source))
}

async fn download(name: &str, check: CheckConfig, on_download: &OnDownload) -> Result<(), DownloadError> {
    let store_error = |error| DownloadError::Store { path: store::root(), error };
    let _lock = lock(name).await.map_err(store_error)?;
    // Another process may have held the lock to download the same model.
    if store::folder_of(name).is_dir() {
        return Ok(());
    }
    let draft = empty_draft(name).map_err(store_error)?;
    let pieces = store::root().join(format!(".{}.pieces", store::folder_name(name)));
    let hub = HubClient::from_environment(name, draft.path(), &pieces, on_download)?;
    tracing::debug!(model = %name, "downloading");
    if let Err(error) = save_files(&hub, check, draft.path()).await {
        hub.keep_pieces().map_err(store_error)?;
        return Err(error);
    }
    let _ = std::fs::remove_dir_all(&pieces);
    std::fs::rename(draft.path(), store::folder_of(name)).map_err(store_error)
}

async fn lock(name: &str) -> io::Result<File> {
    std::fs::create_dir_all(store::root())?;
    let lock = File::create(store::root().join(format!(".{}.lock", store::folder_name(name))))?;
    while let Err(TryLockError::WouldBlock) = lock.try_lock() {
        tokio::time::sleep(LOCK_POLL).await;
    }
    Ok(lock)
}

/// A folder that is deleted if the download fails or is cancelled.
fn empty_draft(name: &str) -> io::Result<TempDir> {
    let draft_name = format!(".{}.partial", store::folder_name(name));
    // There is one already only if a process was killed.
    let _ = std::fs::remove_dir_all(store::root().join(&draft_name));
    tempfile::Builder::new().prefix(&draft_name).rand_bytes(0).tempdir_in(store::root())
}

async fn save_files(hub: &HubClient<'_>, check: CheckConfig, draft: &Path) -> Result<(), DownloadError> {
    if !hub.save_if_present("config.json").await? {
        return Err(DownloadError::NoSuchModel);
    }
    // A config that names no architecture is left for the engine to explain.
    if std::fs::read_to_string(draft.join("config.json")).is_ok_and(|config| config.contains("\"model_type\"")) {
        check(draft).map_err(DownloadError::Unsupported)?;
    }
    for file in OPTIONAL_FILES {
        hub.save_if_present(file).await?;
    }
    if hub.save_if_present(WEIGHTS).await? {
        return Ok(());
    }
    if !hub.save_if_present(SHARD_INDEX).await? {
        return Err(DownloadError::NoWeights);
    }
    for shard in shard_names(draft).map_err(DownloadError::Malformed)? {
        if !hub.save_if_present(&shard).await? {
            return Err(DownloadError::MissingShard(shard));
        }
    }
    Ok(())
}
