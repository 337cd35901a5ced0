//! What all requests share: the models, and the defense in force, which reloads.

use super::metrics::{Counter, Metrics};
use super::models::Served;
use super::record::Traffic;
use super::responses::Kept;
use crate::defense::{Defense, Guard};
use crate::files::{Files, Snapshot};
use crate::run::{Engine, Error, Plan, Targets};
use crate::session::{Recorder, Results, Write};
use crate::stored::{RunKind, Stage};
use crate::sync::locked;
use crate::workspace::Revision;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use tokio::sync::Semaphore;

const WATCHED: &str = "Watch-only: these are the decisions that the defense would have made. Nothing was changed.";

pub struct Options {
    pub listen: SocketAddr,
    pub token: Option<String>,
    pub allowed_hosts: Vec<String>,
    pub is_watch_only: bool,
    pub root: PathBuf,
    pub revision: Revision,
    pub recorder: Option<Recorder>,
    /// Never given the text of a message.
    pub log: fn(&str),
}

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
    pub models: Vec<Served>,
    pub traffic: Option<Traffic>,
    /// Under `--watch-only`, the empty defense that acts in place of the watched one.
    pub stand_in: Option<Guard>,
    pub metrics: Metrics,
    pub kept: Mutex<Kept>,
    /// Large requests are worked on one at a time, which leaves a core and the memory to the others.
    pub heavy_work: Semaphore,
    pub log: fn(&str),
    root: PathBuf,
    current: Mutex<Current>,
}

impl Server {
    pub async fn start(engine: Engine, options: Options) -> Result<Self, Error> {
        let Options { is_watch_only, root, revision, recorder, log, .. } = options;
        let (targets, revision) = (engine.connect(&revision).await?, Arc::new(revision));
        let server = Self {
            models: targets.models.iter().map(|target| Served::new(target, &revision)).collect::<Result<_, _>>()?,
            engine,
            targets,
            traffic: recorder.map(|recorder| Traffic::new(recorder, log)),
            stand_in: is_watch_only.then(|| Guard::without_encoders(Defense::default())),
            metrics: Metrics::default(),
            kept: Mutex::default(),
            heavy_work: Semaphore::new(1),
            log,
            root,
            current: Mutex::new(Current { revision: revision.clone(), runs: Vec::new() }),
        };
        *locked(&server.current) = server.prepare(revision.clone()).await?;
        for note in server.targets.notes.iter().chain(&rules_that_may_not_act(&revision)) {
            log(note);
        }
        if let Some(session) =
            server.traffic.as_ref().filter(|_| is_watch_only).and_then(|traffic| traffic.recorder.opened())
        {
            log(&format!(
                "Watching only: nothing is changed. Recording in {}.",
                crate::files::from_here(&session.path)
            ));
        }
        Ok(server)
    }

    pub fn current(&self) -> Current {
        locked(&self.current).clone()
    }

    pub async fn reload(&self) {
        let old = self.current().revision;
        match self.load_changes(&old).await {
            Ok(None) => {}
            Ok(Some(new)) => {
                let (layers, known) = (new.revision.defenses[0].layers(), rules_that_may_not_act(&old));
                let lost: Vec<&str> = old.defenses[0]
                    .layers()
                    .iter()
                    .filter(|layer| !layers.contains(layer))
                    .map(|layer| layer.key())
                    .collect();
                let news = rules_that_may_not_act(&new.revision).into_iter().filter(|note| !known.contains(note));
                *locked(&self.current) = new;
                self.metrics.add(Counter::Reloads, &[("result", "loaded")]);
                let loss =
                    if lost.is_empty() { String::new() } else { format!(" It no longer has: {}.", lost.join(", ")) };
                for line in [format!("Reloaded the defense.{loss}")].into_iter().chain(news) {
                    (self.log)(&line);
                }
            }
            Err(cause) => {
                self.metrics.add(Counter::Reloads, &[("result", "refused")]);
                (self.log)(&format!("Kept the last good defense: {cause}"));
            }
        }
    }

    /// `None` if no file has changed.
    async fn load_changes(&self, old: &Revision) -> Result<Option<Current>, Error> {
        let new = Revision::load_to_serve(&Files::on_disk(&self.root, Snapshot::new()), &old.choices, Some(old))?;
        if new.is_same_but_for_cases(old) {
            locked(&self.current).revision = Arc::new(new);
            return Ok(None);
        }
        // An editor may empty a file before it writes it, and an empty file is no defense.
        if new.defenses[0].layers().is_empty() && !old.defenses[0].layers().is_empty() {
            return Err(Error::Plan("the defense is now empty. Restart to serve with none".to_owned()));
        }
        self.prepare(Arc::new(new)).await.map(Some)
    }

    /// Makes sure that all of a revision's rules can run, and begins the runs that record its traffic.
    async fn prepare(&self, revision: Arc<Revision>) -> Result<Current, Error> {
        self.engine.prepare(&revision).await?;
        let mut current = Current { revision, runs: Vec::new() };
        let Some(Traffic { recorder, .. }) = &self.traffic else { return Ok(current) };
        for model in &self.targets.models {
            let one = Targets { models: vec![model.clone()], ..Targets::default() };
            let plan = Plan { kind: RunKind::Traffic, samples: 1, ..Plan::bench(&current.revision, &one) };
            let mut results = Results::new(plan.info(), Arc::default()).unwrap_or_default();
            recorder.session()?.begin(&current.revision.files_to_store(), &mut results)?;
            if self.stand_in.is_some() {
                recorder.record(Write::Note {
                    run: results.run,
                    slot: None,
                    text: WATCHED.to_owned(),
                    outcome: None,
                })?;
            }
            current.runs.push(results.run);
        }
        Ok(current)
    }
}

/// The guard sees only messages, so some rules depend on the client, and some can't act at all.
fn rules_that_may_not_act(revision: &Revision) -> Vec<String> {
    let conditions = [
        (Stage::Knowledge, "knowledge", "the client puts it between <knowledge> and </knowledge>"),
        (
            Stage::ToolResult,
            "a tool_result",
            "it is a tool's message, follows a written call, or stands between <tool_result> and </tool_result>",
        ),
    ];
    let mut notes = revision.notes_on_rules();
    for (stage, what, condition) in conditions {
        for part in revision.defenses[0].parts_that_read(stage) {
            notes.push(format!("`{part}` can't act on {what} unless {condition}."));
        }
    }
    notes
}
