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
const OPTIONAL_FILES: [&str; 6] = [
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
    "generation_config.json",
    "chat_template.jinja",
    "1_Pooling/config.json",
];
const LOCK_POLL: Duration = Duration::from_millis(200);

/// The folder with a model's files. `source` is a folder or a hub name. Dropping the future cancels a download.
pub async fn fetch(source: &str, on_download: &OnDownload) -> Result<PathBuf, Unavailable> {
    if Path::new(source).is_dir() {
        return Ok(source.into());
    }
    if !store::is_hub_name(source) {
        return Err(Unavailable(format!("`{source}` is neither a folder nor a hub name like OWNER/MODEL")));
    }
    if !store::is_downloaded(source) {
        download(source, on_download)
            .await
            .map_err(|cause| Unavailable(format!("can't download {source}: {cause}")))?;
    }
    Ok(store::folder_of(source))
}

async fn download(name: &str, on_download: &OnDownload) -> Result<(), DownloadError> {
    let store_error = |error| DownloadError::Store { path: store::root(), error };
    let _lock = lock(name).await.map_err(store_error)?;
    // Another process may have held the lock to download the same model.
    if store::is_downloaded(name) {
        return Ok(());
    }
    let draft = empty_draft(name).map_err(store_error)?;
    let hub = HubClient::from_environment(name, draft.path(), on_download)?;
    tracing::debug!(model = %name, "downloading");
    save_files(&hub, draft.path()).await?;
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

async fn save_files(hub: &HubClient<'_>, draft: &Path) -> Result<(), DownloadError> {
    if !hub.save_if_present("config.json").await? {
        return Err(DownloadError::NoSuchModel);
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
