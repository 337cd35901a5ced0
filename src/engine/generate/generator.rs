//! The handle by which async code gives prompts to the engine's thread.

use super::batch;
use super::job::{Completion, GenerateError, Job, Options, Update};
use crate::engine::Precision;
use crate::engine::llama::Config;
use crate::sync::locked;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, Weak};

/// The thread ends, and frees the weights, when the last handle to it is dropped.
pub struct Generator {
    jobs: Arc<Sender<Job>>,
}

impl Generator {
    /// Starts a thread for these weights, unless they have one already.
    pub fn shared(fingerprint: &str, folder: &Path, config: Config, precision: Precision) -> Self {
        static RUNNING: Mutex<BTreeMap<String, Weak<Sender<Job>>>> = Mutex::new(BTreeMap::new());
        let mut running = locked(&RUNNING);
        running.retain(|_, jobs| jobs.strong_count() > 0);
        if let Some(jobs) = running.get(fingerprint).and_then(Weak::upgrade) {
            return Self { jobs };
        }
        let (sender, receiver) = mpsc::channel();
        let folder = folder.to_owned();
        std::thread::spawn(move || batch::run(&folder, config, precision, &receiver));
        let jobs = Arc::new(sender);
        running.insert(fingerprint.to_owned(), Arc::downgrade(&jobs));
        Self { jobs }
    }

    /// Calls `on_text` with each piece as it is generated. Dropping the future cancels the work.
    pub async fn generate(
        &self,
        prompt: String,
        options: Options,
        on_text: impl Fn(&str),
    ) -> Result<Completion, GenerateError> {
        let (sender, mut updates) = tokio::sync::mpsc::unbounded_channel();
        self.jobs.send(Job { prompt, options, updates: sender }).map_err(|_| GenerateError::Stopped)?;
        while let Some(update) = updates.recv().await {
            match update {
                Update::Text(text) => on_text(&text),
                Update::Done(result) => return result,
            }
        }
        Err(GenerateError::Stopped)
    }
}
