//! Getting one file of a model from the hub, and checking it.

use super::environment;
use crate::http::{client_for, header, root_cause};
use crate::sync::locked;
use futures::TryStreamExt;
use reqwest::{Response, StatusCode, Url};
use sha2::{Digest, Sha256};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use tokio::io::{AsyncSeekExt, AsyncWriteExt, BufWriter};
use tokio::time::timeout;
use tokio_util::bytes::Bytes;
use tokio_util::io::ReaderStream;

const MOST_RESUMPTIONS: usize = 5;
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
    #[error("{file} broke off ({cause}), so try again")]
    BrokeOff { file: String, cause: String },
    #[error("the hub has no such model. Check the name, or set HF_TOKEN if it is private")]
    NoSuchModel,
    #[error("it is gated. Ask for access on its page, and then log in with `hf auth login` or put a token in HF_TOKEN")]
    Gated,
    #[error("{0}")]
    Unsupported(String),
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
    /// Where the large files of a download that broke off wait, under their checksums.
    pieces: &'a Path,
    /// The large files that have been begun, with their checksums.
    begun: Mutex<Vec<(PathBuf, String)>>,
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
        pieces: &'a Path,
        on_download: &'a OnDownload,
    ) -> Result<Self, DownloadError> {
        if environment::is_offline() {
            return Err(DownloadError::Offline);
        }
        let endpoint = environment::endpoint();
        let base = Url::parse(&format!("{}/{model}/resolve/main/", endpoint.trim_end_matches('/')))
            .map_err(|error| DownloadError::BadEndpoint(error.to_string()))?;
        let http = client_for(&base).map_err(|error| DownloadError::Unreachable(root_cause(&error)))?;
        Ok(Self {
            http,
            base,
            token: environment::token(),
            model,
            folder,
            pieces,
            begun: Mutex::default(),
            on_download,
        })
    }

    /// Puts the large files aside, for the next try to go on from. A checksum tells whether they still fit.
    pub fn keep_pieces(&self) -> io::Result<()> {
        for (path, sha256) in locked(&self.begun).iter().filter(|(path, _)| path.is_file()) {
            std::fs::create_dir_all(self.pieces)?;
            std::fs::rename(path, self.pieces.join(sha256))?;
        }
        Ok(())
    }

    /// False if the model has no such file.
    pub async fn save_if_present(&self, file: &str) -> Result<bool, DownloadError> {
        let started = Instant::now();
        let remote = self.open(file, 0).await?;
        match remote.response.status() {
            StatusCode::OK => {
                let bytes = self.save(file, remote).await?;
                tracing::debug!(model = %self.model, %file, bytes, millis = started.elapsed().as_millis(), "downloaded");
                Ok(true)
            }
            _ if header(&remote.response, "x-error-code") == Some("GatedRepo") => Err(DownloadError::Gated),
            // The hub hides a private model behind 401, so 403 is for one that it admits to having.
            StatusCode::FORBIDDEN if file == "config.json" => Err(DownloadError::Gated),
            status @ (StatusCode::NOT_FOUND | StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
                tracing::debug!(model = %self.model, %file, status = status.as_u16(), "not on the hub");
                Ok(false)
            }
            status => Err(DownloadError::Refused { file: file.to_owned(), status }),
        }
    }

    /// Follows redirects itself, since the checksum comes with the first response and the token is for the hub alone.
    async fn open(&self, file: &str, from_byte: u64) -> Result<RemoteFile, DownloadError> {
        let join = |url: &Url, path: &str| url.join(path).map_err(|error| DownloadError::Malformed(error.to_string()));
        let mut url = join(&self.base, file)?;
        let mut sha256 = None;
        for _ in 0..MOST_REQUESTS_A_FILE {
            let is_hub = url.origin() == self.base.origin();
            let mut request = self.http.get(url.clone());
            if from_byte > 0 {
                request = request.header("range", format!("bytes={from_byte}-"));
            }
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
    async fn save(&self, file: &str, remote: RemoteFile) -> Result<u64, DownloadError> {
        let (path, RemoteFile { mut response, sha256 }) = (self.folder.join(file), remote);
        let write_error = |error| DownloadError::Write { path: path.clone(), error };
        let broke_off = |cause| DownloadError::BrokeOff { file: file.to_owned(), cause };
        let total = response.content_length();
        if let Some(sha256) = &sha256 {
            locked(&self.begun).push((path.clone(), sha256.clone()));
            // Most often there is none.
            let _ = std::fs::rename(self.pieces.join(sha256), &path);
        }
        let size = || path.metadata().map_or(0, |about| about.len());
        for resumptions in 0.. {
            let had = size();
            if had > 0 && Some(had) == total {
                break;
            }
            if had > 0 {
                response = self.open(file, had).await?.response;
            }
            // A server that knows nothing of ranges sends the whole file again.
            let from_byte = match response.status() {
                StatusCode::PARTIAL_CONTENT => had,
                StatusCode::OK => 0,
                status => return Err(DownloadError::Refused { file: file.to_owned(), status }),
            };
            let progress = Download { model: self.model.to_owned(), bytes: from_byte, total };
            match self.append(&path, &mut response, progress).await.map_err(write_error)? {
                Ok(()) => break,
                // Without a checksum, nothing would show that the two halves belong together.
                Err(cause) if sha256.is_none() || size() <= had || resumptions == MOST_RESUMPTIONS => {
                    return Err(broke_off(cause));
                }
                Err(_) => {}
            }
        }
        if let Some(expected) = sha256
            && expected != sha256_of(&path).await.map_err(write_error)?
        {
            std::fs::remove_file(&path).map_err(write_error)?;
            return Err(broke_off("its checksum is wrong".to_owned()));
        }
        Ok(size())
    }

    /// Writes a response from `progress.bytes` on. The inner error is why the response broke off.
    async fn append(
        &self,
        path: &Path,
        response: &mut Response,
        mut progress: Download,
    ) -> io::Result<Result<(), String>> {
        let mut output = open_at(path, progress.bytes).await?;
        let mut last_report = Instant::now();
        let ending = loop {
            let chunk = match next_chunk(response).await {
                Ok(Some(chunk)) => chunk,
                ending => break ending.map(|_| ()),
            };
            output.write_all(&chunk).await?;
            progress.bytes += chunk.len() as u64;
            if last_report.elapsed() > PROGRESS_INTERVAL {
                last_report = Instant::now();
                (self.on_download)(progress.clone());
            }
        };
        output.flush().await?;
        output.get_ref().sync_all().await?;
        Ok(ending)
    }
}

async fn sha256_of(path: &Path) -> io::Result<String> {
    let mut chunks = ReaderStream::with_capacity(tokio::fs::File::open(path).await?, 1 << 20);
    let mut hasher = Sha256::new();
    while let Some(chunk) = chunks.try_next().await? {
        hasher.update(&chunk);
    }
    Ok(hex::encode(hasher.finalize()))
}

/// A small file's tag is a git hash, which is shorter. Another host's `etag` could be anything.
fn stated_sha256(response: &Response, is_hub: bool) -> Option<String> {
    let tag = match header(response, "x-linked-etag") {
        Some(tag) => tag,
        None if is_hub => header(response, "etag")?,
        None => return None,
    };
    let tag = tag.trim_matches('"');
    (tag.len() == 64 && tag.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| tag.to_owned())
}

async fn open_at(path: &Path, byte: u64) -> io::Result<BufWriter<tokio::fs::File>> {
    if let Some(folder) = path.parent() {
        tokio::fs::create_dir_all(folder).await?;
    }
    let mut file = tokio::fs::OpenOptions::new().create(true).write(true).truncate(byte == 0).open(path).await?;
    file.seek(io::SeekFrom::Start(byte)).await?;
    Ok(BufWriter::with_capacity(1 << 20, file))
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
        let hub = HubClient {
            http,
            base,
            token,
            model: "m",
            folder: folder.path(),
            pieces: folder.path(),
            begun: Mutex::default(),
            on_download: &on_download,
        };
        assert!(hub.save_if_present("file").await.unwrap());
        assert_eq!(std::fs::read_to_string(folder.path().join("file")).unwrap(), "None");
    }
}
