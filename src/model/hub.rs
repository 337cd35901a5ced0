//! Model files, from a folder or downloaded from the hub. A model is there whole or not at all.

use super::Unavailable;
use super::server::{causes, client_for};
use reqwest::{Response, StatusCode, Url, header};
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::io::AsyncWriteExt;

const WEIGHTS: &str = "model.safetensors";
const SHARD_INDEX: &str = "model.safetensors.index.json";
/// Each model has only some of these.
const OPTIONAL: [&str; 6] = [
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
    "generation_config.json",
    "chat_template.jinja",
    "1_Pooling/config.json",
];
const STALL: Duration = Duration::from_secs(300);

#[derive(Debug, Clone, PartialEq)]
pub struct Download {
    pub model: String,
    pub bytes: u64,
    pub total: Option<u64>,
}

pub type OnDownload = Arc<dyn Fn(Download) + Send + Sync>;

/// Where downloads are kept.
pub(super) fn store() -> PathBuf {
    let usual = || dirs::home_dir().unwrap_or_default().join(".cache/huggingface");
    std::env::var_os("HF_HOME").map_or_else(usual, PathBuf::from).join("casehard")
}

pub(super) fn cached(name: &str) -> Option<PathBuf> {
    Some(store().join(name.replace('/', "--"))).filter(|folder| folder.is_dir())
}

fn is_hub_name(source: &str) -> bool {
    let is_word = |part: &str| {
        !part.starts_with('.')
            && !part.is_empty()
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    source.split_once('/').is_some_and(|(owner, name)| is_word(owner) && is_word(name))
}

/// Whether `fetch` would contact the hub.
pub(super) fn needs_download(source: &str) -> bool {
    !Path::new(source).is_dir() && is_hub_name(source) && cached(source).is_none()
}

/// The folder with a model's files. Dropping the future cancels a download.
pub(super) async fn fetch(source: &str, on_download: &OnDownload) -> Result<PathBuf, Unavailable> {
    if Path::new(source).is_dir() {
        return Ok(source.into());
    }
    if !is_hub_name(source) {
        return Err(Unavailable(format!("`{source}` is neither a folder nor a hub name like OWNER/MODEL")));
    }
    if let Some(folder) = cached(source) {
        return Ok(folder);
    }
    download(source, on_download).await.map_err(|cause| Unavailable(format!("can't download {source}: {cause}")))
}

async fn download(name: &str, on_download: &OnDownload) -> Result<PathBuf, String> {
    let (store, folder_name) = (store(), name.replace('/', "--"));
    let disk = |error: std::io::Error| format!("{}: {error}. HF_HOME chooses another place", store.display());
    std::fs::create_dir_all(&store).map_err(disk)?;
    let lock = std::fs::File::create(store.join(format!(".{folder_name}.lock"))).map_err(disk)?;
    while let Err(std::fs::TryLockError::WouldBlock) = lock.try_lock() {
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    if let Some(folder) = cached(name) {
        return Ok(folder);
    }
    let draft_name = format!(".{folder_name}.partial");
    // Left by a process that was killed.
    let _ = std::fs::remove_dir_all(store.join(&draft_name));
    let draft = tempfile::Builder::new().prefix(&draft_name).rand_bytes(0).tempdir_in(&store).map_err(disk)?;
    let hub = Hub::new(name, draft.path(), on_download)?;

    if !hub.save("config.json").await? {
        return Err("the hub has no such model. Check the name, or set HF_TOKEN if it is private".to_owned());
    }
    for file in OPTIONAL {
        hub.save(file).await?;
    }
    if !hub.save(WEIGHTS).await? {
        if !hub.save(SHARD_INDEX).await? {
            return Err("it has no safetensors weights".to_owned());
        }
        for shard in shard_names(draft.path())? {
            if !hub.save(&shard).await? {
                return Err(format!("{shard} is missing"));
            }
        }
    }
    let folder = store.join(folder_name);
    std::fs::rename(draft.path(), &folder).map_err(disk)?;
    Ok(folder)
}

fn shard_names(folder: &Path) -> Result<BTreeSet<String>, String> {
    let index: serde_json::Value = read_json(folder, SHARD_INDEX).map_err(|_| format!("there is no {WEIGHTS}"))?;
    let names = index["weight_map"].as_object().into_iter().flatten().filter_map(|(_, file)| file.as_str());
    Ok(names.filter(|name| !name.contains(['/', '\\']) && name.ends_with(".safetensors")).map(str::to_owned).collect())
}

pub(super) fn weight_files(folder: &Path) -> Result<Vec<PathBuf>, String> {
    if folder.join(WEIGHTS).is_file() {
        return Ok(vec![folder.join(WEIGHTS)]);
    }
    Ok(shard_names(folder)?.iter().map(|name| folder.join(name)).collect())
}

pub(super) fn read_json<T: serde::de::DeserializeOwned>(folder: &Path, file: &str) -> Result<T, String> {
    let text = crate::files::read_text(&folder.join(file), file).map_err(|problem| problem.to_string())?;
    serde_json::from_str(&text).map_err(|error| format!("{file}: {error}"))
}

struct Hub<'a> {
    client: reqwest::Client,
    base: Url,
    name: &'a str,
    folder: &'a Path,
    on_download: &'a OnDownload,
}

impl<'a> Hub<'a> {
    fn new(name: &'a str, folder: &'a Path, on_download: &'a OnDownload) -> Result<Self, String> {
        if std::env::var("HF_HUB_OFFLINE").is_ok_and(|value| ["1", "true"].contains(&value.to_lowercase().as_str())) {
            return Err("HF_HUB_OFFLINE is set".to_owned());
        }
        let endpoint = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".to_owned());
        let base = Url::parse(&format!("{}/{name}/resolve/main/", endpoint.trim_end_matches('/')))
            .map_err(|error| format!("HF_ENDPOINT: {error}"))?;
        Ok(Self { client: client_for(&base).map_err(|error| error.0)?, base, name, folder, on_download })
    }

    /// The file's response and its SHA-256 if the hub gives it. Redirects are followed here since only the first one has that.
    async fn open(&self, file: &str) -> Result<(Response, Option<String>), String> {
        let mut url = self.base.join(file).map_err(|error| error.to_string())?;
        let mut sha256 = None;
        for _ in 0..8 {
            let at_hub = url.origin() == self.base.origin();
            let mut request = self.client.get(url.clone());
            if let (true, Ok(token)) = (at_hub, std::env::var("HF_TOKEN")) {
                request = request.bearer_auth(token);
            }
            let response = tokio::time::timeout(STALL, request.send()).await.map_err(|_| "the hub doesn't answer")?;
            let response = response.map_err(|error| {
                format!("{}. Check the network, or name a folder with the model's files", causes(&error))
            })?;
            let header = |name: &str| Some(response.headers().get(name)?.to_str().ok()?.trim_matches('"').to_owned());
            let tag = header("x-linked-etag").or_else(|| header("etag").filter(|_| at_hub));
            sha256 = sha256.or(tag.filter(|tag| tag.len() == 64));
            match header(header::LOCATION.as_str()).filter(|_| response.status().is_redirection()) {
                Some(location) => url = url.join(&location).map_err(|error| error.to_string())?,
                None => return Ok((response, sha256)),
            }
        }
        Err("too many redirects".to_owned())
    }

    /// False if the model has no such file.
    async fn save(&self, file: &str) -> Result<bool, String> {
        let (mut response, sha256) = self.open(file).await?;
        match response.status() {
            StatusCode::OK => {}
            StatusCode::NOT_FOUND | StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => return Ok(false),
            status => return Err(format!("the hub answers HTTP {status} for {file}. Try again later")),
        }
        let path = self.folder.join(file);
        let disk = |error: std::io::Error| format!("{}: {error}", path.display());
        tokio::fs::create_dir_all(path.parent().unwrap_or(self.folder)).await.map_err(disk)?;
        let mut output =
            tokio::io::BufWriter::with_capacity(1 << 20, tokio::fs::File::create(&path).await.map_err(disk)?);
        let mut progress = Download { model: self.name.to_owned(), bytes: 0, total: response.content_length() };
        let (mut hasher, mut reported) = (Sha256::new(), Instant::now());
        let broken = |cause: String| format!("{file} broke off ({cause}). Nothing was kept: try again");
        while let Some(chunk) = tokio::time::timeout(STALL, response.chunk())
            .await
            .map_err(|_| broken("stalled".into()))?
            .map_err(|error| broken(causes(&error)))?
        {
            output.write_all(&chunk).await.map_err(disk)?;
            hasher.update(&chunk);
            progress.bytes += chunk.len() as u64;
            if reported.elapsed() > Duration::from_millis(100) {
                reported = Instant::now();
                (self.on_download)(progress.clone());
            }
        }
        if sha256.is_some_and(|expected| expected != hex::encode(hasher.finalize())) {
            return Err(broken("its checksum is wrong".into()));
        }
        output.flush().await.map_err(disk)?;
        output.get_ref().sync_all().await.map_err(disk)?;
        Ok(true)
    }
}
