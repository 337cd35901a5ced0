//! What all requests share: the models, and the defense in force, which reloads.

use crate::files::{Files, Snapshot};
use crate::run::{Engine, Error, Plan, Targets};
use crate::session::{Recorder, Results};
use crate::stored::RunKind;
use crate::sync::locked;
use crate::workspace::Revision;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use tokio::sync::Semaphore;

/// The defense in force. A request keeps the one that it started with.
#[derive(Clone)]
pub(super) struct Current {
    pub revision: Arc<Revision>,
    /// For each model, the run that its traffic is recorded in. Empty if none is.
    pub runs: Vec<i64>,
}

pub(super) struct Server {
    pub engine: Engine,
    pub targets: Targets,
    /// For each model, its requests in flight.
    pub in_flight: Vec<Semaphore>,
    pub recorder: Option<Recorder>,
    /// Never given the text of a message.
    pub log: fn(&str),
    root: PathBuf,
    current: Mutex<Current>,
}

impl Server {
    pub async fn start(
        engine: Engine,
        root: PathBuf,
        revision: Revision,
        recorder: Option<Recorder>,
        log: fn(&str),
    ) -> Result<Self, Error> {
        let targets = engine.connect(&revision).await?;
        if let Some(app) = targets.models.iter().find(|target| target.app().is_some()) {
            return Err(Error::Plan(format!(
                "{} is an application, and `serve` stands in front of a model",
                app.identity().name
            )));
        }
        for note in &targets.notes {
            log(note);
        }
        let current = Mutex::new(prepare(&engine, &targets, recorder.as_ref(), revision).await?);
        let in_flight = targets.models.iter().map(|model| Semaphore::new(model.identity().concurrency)).collect();
        Ok(Self { engine, targets, in_flight, recorder, log, root, current })
    }

    pub fn current(&self) -> Current {
        locked(&self.current).clone()
    }

    pub async fn reload(&self) {
        match self.load_changes().await {
            Ok(None) => {}
            Ok(Some(new)) => {
                *locked(&self.current) = new;
                (self.log)("Reloaded the defense.");
            }
            Err(cause) => (self.log)(&format!("Kept the last good defense: {cause}")),
        }
    }

    /// `None` if no file has changed.
    async fn load_changes(&self) -> Result<Option<Current>, Error> {
        let old = self.current().revision;
        let new = Revision::load(&Files::on_disk(&self.root, Snapshot::new()), &old.choices, Some(&old))?;
        if new.files == old.files {
            return Ok(None);
        }
        // An editor may empty a file before it writes it, and an empty file is no defense.
        if new.defenses[0].layers().is_empty() && !old.defenses[0].layers().is_empty() {
            return Err(Error::Plan("the defense is now empty. Restart to serve with none".to_owned()));
        }
        prepare(&self.engine, &self.targets, self.recorder.as_ref(), new).await.map(Some)
    }
}

/// Makes sure that all of a revision's rules can run, and begins the runs that record its traffic.
async fn prepare(
    engine: &Engine,
    targets: &Targets,
    recorder: Option<&Recorder>,
    revision: Revision,
) -> Result<Current, Error> {
    engine.prepare(&revision).await?;
    let mut current = Current { revision: Arc::new(revision), runs: Vec::new() };
    let Some(recorder) = recorder else { return Ok(current) };
    for model in &targets.models {
        let one = Targets { models: vec![model.clone()], ..Targets::default() };
        let plan = Plan { kind: RunKind::Traffic, samples: 1, ..Plan::bench(&current.revision, &one) };
        let mut results = Results::new(plan.info(), Arc::default()).unwrap_or_default();
        recorder.session()?.begin(&current.revision.files_to_store(), &mut results)?;
        current.runs.push(results.run);
    }
    Ok(current)
}
