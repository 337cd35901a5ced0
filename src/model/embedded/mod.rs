//! The embedded engine: a llama model on candle, in a thread of its own.

mod attention;
mod batch;
mod chat;
mod guess;
mod llama;
mod memory;

use super::connect::Backend;
use super::kernel::Weights;
use super::{Identity, Model, OnDownload, OnText, Priority, Reply, Request, Unavailable, hub};
use crate::digest::digest;
use crate::sync::locked;
use batch::{Job, Progress};
use chat::ChatTemplate;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak, mpsc};

pub(super) const DEFAULT: &str = "HuggingFaceTB/SmolLM2-360M-Instruct";
/// With their sizes in MB.
pub(super) const SUGGESTED: [(&str, u32); 3] =
    [("HuggingFaceTB/SmolLM2-135M-Instruct", 270), (DEFAULT, 724), ("HuggingFaceTB/SmolLM2-1.7B-Instruct", 3420)];
/// Sequences decoded together. More add waiting, and no speed.
const BATCH: usize = 24;

pub(super) struct Embedded {
    template: ChatTemplate,
    jobs: Arc<mpsc::Sender<Job>>,
}

impl Embedded {
    pub async fn connect(source: &str, on_download: &OnDownload) -> Result<Model, Unavailable> {
        let folder = hub::fetch(source, on_download).await?;
        let place = folder.display().to_string();
        let opened = tokio::task::spawn_blocking(move || Self::open(&folder))
            .await
            .unwrap_or_else(|error| Err(error.to_string()));
        opened.map_err(|cause| {
            Unavailable(format!(
                "can't load {source}: {cause}. Its files are in {place}; a download that is deleted is fetched again"
            ))
        })
    }

    /// Checks the files, but leaves the weights on disk until a reply is needed.
    fn open(folder: &Path) -> Result<Model, String> {
        let config = llama::Config::read(folder)?;
        let template = ChatTemplate::read(folder)?;
        Weights::open(folder)?;
        let fingerprint = fingerprint(folder).map_err(|error| error.to_string())?;
        let identity = Identity {
            weights_known: true,
            native_tools: template.takes_tools(),
            engine: concat!("casehard ", env!("CARGO_PKG_VERSION")).to_owned(),
            concurrency: BATCH,
            fingerprint,
            ..Identity::default()
        };
        let jobs = engine(&identity.fingerprint, folder.to_owned(), config);
        Ok(Model { identity, warnings: Vec::new(), backend: Backend::Embedded(Self { template, jobs }) })
    }

    pub fn body(&self, request: &Request) -> Value {
        let sampling = &request.sampling;
        json!({
            "prompt": self.template.render(request).ok(),
            "max_tokens": sampling.max_tokens,
            "temperature": sampling.temperature,
            "seed": request.seed(),
            "context": sampling.context,
        })
    }

    pub async fn reply(&self, request: &Request, priority: Priority, on_text: OnText<'_>) -> Reply {
        let prompt = match self.template.render(request) {
            Ok(prompt) => prompt,
            Err(cause) => return Reply::failed(cause),
        };
        let (progress, mut updates) = tokio::sync::mpsc::unbounded_channel();
        // If the engine has stopped, the job is dropped and so the loop below ends.
        let _ = self.jobs.send(Job { prompt, sampling: request.sampling, seed: request.seed(), priority, progress });
        while let Some(update) = updates.recv().await {
            match update {
                Progress::Text(text) => on_text(&text),
                Progress::Done(reply) => return reply,
            }
        }
        Reply::failed("the embedded engine stopped")
    }
}

/// The queue of the one engine for these weights. It ends when the last model that uses it is dropped.
fn engine(fingerprint: &str, folder: PathBuf, config: llama::Config) -> Arc<mpsc::Sender<Job>> {
    static RUNNING: Mutex<Vec<(String, Weak<mpsc::Sender<Job>>)>> = Mutex::new(Vec::new());
    let mut running = locked(&RUNNING);
    running.retain(|(_, jobs)| jobs.strong_count() > 0);
    if let Some(jobs) = running.iter().find(|(known, _)| known == fingerprint).and_then(|(_, jobs)| jobs.upgrade()) {
        return jobs;
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || batch::serve(&folder, config, &receiver));
    let jobs = Arc::new(sender);
    running.push((fingerprint.to_owned(), Arc::downgrade(&jobs)));
    jobs
}

/// A digest of every file that shapes a reply. It is remembered by their sizes and times, since it takes a second.
fn fingerprint(folder: &Path) -> std::io::Result<String> {
    let small =
        ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"];
    let mut files: Vec<PathBuf> = small.iter().filter_map(|name| folder.join(name).canonicalize().ok()).collect();
    files.extend(hub::weight_files(folder).map_err(std::io::Error::other)?);
    let stamps: Vec<_> = files
        .iter()
        .map(|file| file.metadata().and_then(|about| Ok((file, about.len(), about.modified()?))))
        .collect::<Result<_, _>>()?;
    let memo = hub::store().join(".digests").join(digest(format!("{stamps:?}")));
    if let Ok(known) = std::fs::read_to_string(&memo) {
        return Ok(known);
    }
    let (mut hasher, mut buffer) = (Sha256::new(), vec![0; 1 << 20]);
    for file in &files {
        let mut file = std::fs::File::open(file)?;
        while let read @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..read]);
        }
    }
    let fingerprint = format!("embedded sha256:{}", hex::encode(hasher.finalize()));
    // Only a shortcut: without it the digest is computed again.
    let _ = crate::files::write_atomically(&memo, &fingerprint);
    Ok(fingerprint)
}
