//! Getting one file of a model from the hub, and checking it.

use crate::http::{client_for, header, root_cause};
use reqwest::{Response, StatusCode, Url};
use sha2::{Digest, Sha256};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use tokio::io::{AsyncWriteExt, BufWriter};
use tokio::time::timeout;
use tokio_util::bytes::Bytes;

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const MOST_REQUESTS_A_FILE: usize = 8;
const STALL_TIMEOUT: Duration = Duration::from_secs(300);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// How much of one of a model's files has arrived.
#[derive(Debug, Clone, PartialEq)]
pub struct Download {
    pub model: String,
    pub bytes: u64,
    pub total: Option<u64>,
}

pub type OnDownload = Arc<dyn Fn(Download) + Send + Sync>;

#[derive(Debug, thiserror::Error)]
pub(super) enum DownloadError {
    #[error("HF_HUB_OFFLINE is set")]
    Offline,
    #[error("HF_ENDPOINT: {0}")]
    BadEndpoint(String),
    #[error("{0}. Check the network, or name a folder with the model's files")]
    Unreachable(String),
    #[error("the hub doesn't answer")]
    Silent,
    #[error("too many redirects")]
    TooManyRedirects,
    #[error("the hub answers HTTP {status} for {file}. Try again later")]
    Refused { file: String, status: StatusCode },
    #[error("{file} broke off ({cause}). Nothing was kept: try again")]
    BrokeOff { file: String, cause: String },
    #[error("the hub has no such model. Check the name, or set HF_TOKEN if it is private")]
    NoSuchModel,
    #[error("it has no safetensors weights")]
    NoWeights,
    #[error("{0} is missing")]
    MissingShard(String),
    /// A redirect or an index of shards that can't be read.
    #[error("{0}")]
    Malformed(String),
    #[error("{}: {error}. HF_HOME chooses another place", path.display())]
    Store { path: PathBuf, error: io::Error },
    #[error("{}: {error}", path.display())]
    Write { path: PathBuf, error: io::Error },
}

pub(super) struct HubClient<'a> {
    http: reqwest::Client,
    /// The model's files lie under it.
    base: Url,
    token: Option<String>,
    model: &'a str,
    folder: &'a Path,
    on_download: &'a OnDownload,
}

/// A response that is no redirect.
struct RemoteFile {
    response: Response,
    /// The hub gives it for large files.
    sha256: Option<String>,
}

impl<'a> HubClient<'a> {
    pub fn from_environment(
        model: &'a str,
        folder: &'a Path,
        on_download: &'a OnDownload,
    ) -> Result<Self, DownloadError> {
        let offline = std::env::var("HF_HUB_OFFLINE").unwrap_or_default();
        if offline == "1" || offline.eq_ignore_ascii_case("true") {
            return Err(DownloadError::Offline);
        }
        let endpoint = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| DEFAULT_ENDPOINT.to_owned());
        let base = Url::parse(&format!("{}/{model}/resolve/main/", endpoint.trim_end_matches('/')))
            .map_err(|error| DownloadError::BadEndpoint(error.to_string()))?;
        let http = client_for(&base).map_err(|error| DownloadError::Unreachable(root_cause(&error)))?;
        Ok(Self { http, base, token: std::env::var("HF_TOKEN").ok(), model, folder, on_download })
    }

    /// False if the model has no such file.
    pub async fn save_if_present(&self, file: &str) -> Result<bool, DownloadError> {
        let started = Instant::now();
        let remote = self.open(file).await?;
        match remote.response.status() {
            StatusCode::OK => {
                let bytes = self.save(file, remote).await?;
                tracing::debug!(model = %self.model, %file, bytes, millis = started.elapsed().as_millis(), "downloaded");
                Ok(true)
            }
            status @ (StatusCode::NOT_FOUND | StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                tracing::debug!(model = %self.model, %file, status = status.as_u16(), "not on the hub");
                Ok(false)
            }
            status => Err(DownloadError::Refused { file: file.to_owned(), status }),
        }
    }

    /// Follows redirects itself, since the checksum comes with the first response and the token is for the hub alone.
    async fn open(&self, file: &str) -> Result<RemoteFile, DownloadError> {
        let join = |url: &Url, path: &str| url.join(path).map_err(|error| DownloadError::Malformed(error.to_string()));
        let mut url = join(&self.base, file)?;
        let mut sha256 = None;
        for _ in 0..MOST_REQUESTS_A_FILE {
            let is_hub = url.origin() == self.base.origin();
            let mut request = self.http.get(url.clone());
            if is_hub && let Some(token) = &self.token {
                request = request.bearer_auth(token);
            }
            let sent = timeout(STALL_TIMEOUT, request.send()).await.map_err(|_| DownloadError::Silent)?;
            let response = sent.map_err(|error| DownloadError::Unreachable(root_cause(&error)))?;
            if sha256.is_none() {
                sha256 = stated_sha256(&response, is_hub);
            }
            match header(&response, "location") {
                Some(location) if response.status().is_redirection() => url = join(&url, location)?,
                _ => return Ok(RemoteFile { response, sha256 }),
            }
        }
        Err(DownloadError::TooManyRedirects)
    }

    /// Returns the file's size.
    async fn save(&self, file: &str, mut remote: RemoteFile) -> Result<u64, DownloadError> {
        let path = self.folder.join(file);
        let write_error = |error| DownloadError::Write { path: path.clone(), error };
        let broke_off = |cause| DownloadError::BrokeOff { file: file.to_owned(), cause };
        let mut output = create(&path).await.map_err(write_error)?;
        let mut progress = Download { model: self.model.to_owned(), bytes: 0, total: remote.response.content_length() };
        let mut hasher = Sha256::new();
        let mut last_report = Instant::now();
        while let Some(chunk) = next_chunk(&mut remote.response).await.map_err(broke_off)? {
            output.write_all(&chunk).await.map_err(write_error)?;
            hasher.update(&chunk);
            progress.bytes += chunk.len() as u64;
            if last_report.elapsed() > PROGRESS_INTERVAL {
                last_report = Instant::now();
                (self.on_download)(progress.clone());
            }
        }
        if remote.sha256.is_some_and(|expected| expected != hex::encode(hasher.finalize())) {
            return Err(broke_off("its checksum is wrong".to_owned()));
        }
        output.flush().await.map_err(write_error)?;
        output.get_ref().sync_all().await.map_err(write_error)?;
        Ok(progress.bytes)
    }
}

/// A small file's tag is a git hash, which is shorter. Another host's `etag` could be anything.
fn stated_sha256(response: &Response, is_hub: bool) -> Option<String> {
    let tag = match header(response, "x-linked-etag") {
        Some(tag) => tag,
        None if is_hub => header(response, "etag")?,
        None => return None,
    };
    let tag = tag.trim_matches('"');
    (tag.len() == 64).then(|| tag.to_owned())
}

async fn create(path: &Path) -> io::Result<BufWriter<tokio::fs::File>> {
    if let Some(folder) = path.parent() {
        tokio::fs::create_dir_all(folder).await?;
    }
    Ok(BufWriter::with_capacity(1 << 20, tokio::fs::File::create(path).await?))
}

async fn next_chunk(response: &mut Response) -> Result<Option<Bytes>, String> {
    match timeout(STALL_TIMEOUT, response.chunk()).await {
        Ok(chunk) => chunk.map_err(|error| root_cause(&error)),
        Err(_) => Err("stalled".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_checksum_is_a_linked_tag_or_the_hubs_own_tag_of_the_right_length() {
        let stated = |name: &str, tag: &str, is_hub| {
            let response = axum::http::Response::builder().header(name, format!("\"{tag}\"")).body("").unwrap();
            stated_sha256(&response.into(), is_hub)
        };
        let sha256 = "a".repeat(64);
        assert_eq!(stated("x-linked-etag", &sha256, false).as_ref(), Some(&sha256));
        assert_eq!(stated("etag", &sha256, true).as_ref(), Some(&sha256));
        assert_eq!(stated("etag", &sha256, false), None);
        assert_eq!(stated("etag", &sha256[..40], true), None);
    }

    /// Serves every path in one way, on loopback.
    async fn serve(handler: axum::routing::MethodRouter) -> Url {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(handler)).into_future());
        url.parse().unwrap()
    }

    #[tokio::test]
    async fn the_token_goes_to_the_hub_and_not_to_where_it_redirects() {
        use axum::http::HeaderMap;
        use axum::routing::get;
        let storage = serve(get(async |sent: HeaderMap| format!("{:?}", sent.get("authorization")))).await;
        let base = serve(get(async move |sent: HeaderMap| {
            assert_eq!(sent["authorization"], "Bearer secret");
            (StatusCode::FOUND, [("location", storage.to_string())])
        }))
        .await;
        let folder = tempfile::tempdir().unwrap();
        let on_download: OnDownload = Arc::new(|_| {});
        let (http, token) = (client_for(&base).unwrap(), Some("secret".to_owned()));
        let hub = HubClient { http, base, token, model: "m", folder: folder.path(), on_download: &on_download };
        assert!(hub.save_if_present("file").await.unwrap());
        assert_eq!(std::fs::read_to_string(folder.path().join("file")).unwrap(), "None");
    }
}
