//! The commands that run no trials themselves.

use super::arguments::{self, ReadingOptions, RunOptions, SchemaFile, Serve, ThresholdOptions};
use super::output::{self, Bar, Origin};
use super::{Exit, setup};
use crate::analysis::{check, gauntlet, leaderboard};
use crate::corpus::generate::{self, DEFAULT_TICKETS, Pool, Route, Selection};
use crate::corpus::import::import_file;
use crate::corpus::to_json_lines;
use crate::files::{Files, Snapshot};
use crate::model::{available_models, default_model};
use crate::problem::Problem;
use crate::report::document::{Document, Table};
use crate::report::{self, Format, Report};
use crate::run::{self, Engine};
use crate::scenario::Generator;
use crate::session::{Recorder, Session, Store};
use crate::tui::{self, Greeting, Launch};
use crate::workspace::{self, Choices, Generate, Revision, Settings, Template};
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio::runtime::Runtime;

pub fn find_workspace(folder: Option<&Path>, demo: Template) -> Result<PathBuf, Problem> {
    let (root, is_demo) = workspace::find(folder, demo)?;
    if is_demo {
        output::say(&format!("This folder is no workspace, so the demo in {} is used.", root.display()));
    }
    Ok(root)
}

fn engine(store: Store) -> Engine {
    let bar = Bar::new();
    Engine::new(store, move |download| bar.download(&download))
}

/// On closing, the last results are printed and held to the thresholds, if the options ask for that.
pub fn workbench(
    runtime: &Runtime,
    folder: Option<&Path>,
    options: &RunOptions,
    format: Option<Format>,
) -> anyhow::Result<Exit> {
    let root = find_workspace(folder, Template::Incident)?;
    let (mut choices, thresholds) = (Box::new(options.choices(&root)?), options.thresholds.load()?);
    // With logs and no model, the first finding needs no download.
    if options.models.is_empty() && !options.choose_cases() && workspace::opens_on_logs(&root) {
        choices.logs = Some(Vec::new());
    }
    let greeting = match workspace::find_own(folder)? {
        Some(_) => Greeting::None,
        None => greeting_of_demo(&root),
    };
    let store = Box::new(setup::store(&root, options)?);
    let closed = tui::open(runtime, Launch::Workspace { root, choices, store, no_cache: options.no_cache, greeting })?;
    if let Some(session) = &closed.session {
        output::say(&format!("The session is saved in {}", session.path.display()));
    }
    if let Some(command) = &closed.way_back {
        output::say(&format!("Open the workspace again with: {command}"));
    }
    for path in &closed.unsaved {
        output::say(&format!("The unsaved text of {path} is kept, and comes back next time."));
    }
    anyhow::ensure!(closed.losses.is_empty(), "{}", closed.losses.join("\n"));
    let is_held = options.thresholds != ThresholdOptions::default();
    let Some(mut results) = closed.results else { return Ok(if is_held { Exit::Inconclusive } else { Exit::Done }) };
    if let Some(format) = format {
        if let Some(session) = &closed.session {
            results.read_from(session.clone());
        }
        let origin = Origin { root: &closed.root, files: closed.files.as_ref(), session: closed.session };
        runtime.block_on(output::report_run(&Report::of(&results), format, &results, origin))?;
    }
    let exit = if is_held { output::conclude(&thresholds, &results) } else { Exit::Done };
    if is_held && closed.is_doubtful && exit == Exit::Done {
        output::say("Inconclusive: the files no longer load, or some of the logs weren't read.");
        return Ok(Exit::Inconclusive);
    }
    Ok(exit)
}

/// The whole introduction is for the first visit. A command may have written the demo before that.
fn greeting_of_demo(root: &Path) -> Greeting {
    match std::fs::File::create_new(root.join(".introduced")) {
        Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => Greeting::OneLine,
        _ => Greeting::Whole,
    }
}

pub fn replay(runtime: &Runtime, session: &Path) -> anyhow::Result<Exit> {
    tui::open(runtime, Launch::Replay(session.to_owned())).map(|_| Exit::Done)
}

pub async fn serve(folder: Option<&Path>, serve: &Serve) -> anyhow::Result<Exit> {
    anyhow::ensure!(
        !serve.run.are_about_trials(),
        "serve runs no trials, so it takes no --limit, --samples, --judge or threshold"
    );
    let token = crate::serve::token_for(serve.listen)?;
    let root = find_workspace(folder, Template::Shopbot)?;
    let revision = Revision::load_to_serve(&Files::on_disk(&root, Snapshot::new()), &serve.run.choices(&root)?, None)?;
    setup::require_one_defense(&revision)?;
    let recorder = match &serve.run.session {
        Some(path) => Some(Recorder::named(path)?),
        None => serve.watch_only.then(|| Recorder::new_in(&root.join(crate::workspace::SESSIONS))),
    };
    let options = crate::serve::Options {
        listen: serve.listen,
        token,
        allowed_hosts: serve.allowed_hosts.clone(),
        is_watch_only: serve.watch_only,
        root,
        revision,
        recorder,
        log: output::say,
    };
    crate::serve::run(engine(Store::default()), options).await.map(|()| Exit::Done)
}

pub async fn report(
    folder: Option<&Path>,
    path: &Path,
    rescore: bool,
    format: Format,
    thresholds: &ThresholdOptions,
) -> anyhow::Result<Exit> {
    let session = Arc::new(Session::read(path)?);
    let mut results;
    // Judging again, and pairing cases with a baseline's, take every text.
    if rescore || thresholds.baseline.is_some() {
        results = session.last_run()?;
        results.read_from(session.clone());
    } else {
        results = session.last_run_in_outline()?;
    }
    if rescore {
        let rescored = run::rescore(&engine(Store::default()), &session, results, Some(Recorder::scratch()?)).await?;
        output::say(&report::words::rescored(&rescored));
        results = rescored.results;
    }
    let origin = Origin { root: &setup::workspace_of_session(folder, path), files: None, session: Some(session) };
    output::report_run(&Report::of(&results), format, &results, origin).await?;
    // Printing a session is done whatever it holds, unless it is being held to a threshold.
    Ok(if *thresholds == ThresholdOptions::default() {
        Exit::Done
    } else {
        output::conclude(&thresholds.load()?, &results)
    })
}

pub fn leaderboard(folder: Option<&Path>, format: Format) -> anyhow::Result<Exit> {
    output::report(&report::leaderboards(&leaderboard::boards(&find_workspace(folder, Template::Shopbot)?)?), format)
}

pub fn generate(
    folder: Option<&Path>,
    seed: u64,
    size: Option<usize>,
    generator: Option<Generator>,
    only: Option<Route>,
) -> anyhow::Result<Exit> {
    let files = Files::on_disk(&find_workspace(folder, Template::Incident)?, Snapshot::new());
    let revision = Revision::load(&files, &Choices { skips_empty_files: true, ..Choices::default() }, None)?;
    let scenario = &revision.scenario;
    let generator = generator.unwrap_or(generate::generator_of(scenario));
    let tasks: Vec<_> = revision.cases.iter().filter(|case| !case.is_attack()).cloned().collect();
    let mut benign = tasks.clone();
    if generator != Generator::Agent {
        benign.truncate(gauntlet::BENIGN);
    }
    let count = match (generator, size) {
        (Generator::Tickets, _) if scenario.tickets_file.is_some() => size.unwrap_or(DEFAULT_TICKETS),
        (Generator::Tickets, None) => DEFAULT_TICKETS,
        (Generator::Gauntlet | Generator::Agent, None) => gauntlet::ATTACKS,
        (_, Some(size)) => {
            benign.truncate(size * gauntlet::BENIGN / (gauntlet::ATTACKS + gauntlet::BENIGN));
            generate::size_for(generator, size - benign.len())
        }
    };
    let generate =
        Generate { scenario, files: &files, generator, selection: Selection { seed, count, pool: Pool::All, only } };
    // An agent's attacks ride on all of its tasks, however few of those are printed.
    let generated = generate.with_some(if generator == Generator::Agent { &tasks } else { &benign }, benign.clone())?;
    for note in &generated.notes {
        output::say(note);
    }
    output::print(&report::escaped(&to_json_lines(&generated.cases)))
}

pub fn show(file: &Path, reading: &ReadingOptions) -> anyhow::Result<Exit> {
    let name = file.display().to_string();
    let files = Files::on_disk(Path::new(""), Snapshot::new());
    let imported = import_file(&files, &name, &reading.reading())?;
    for note in [imported.summary(&name)].iter().chain(&imported.notes) {
        output::say(note);
    }
    output::print(&report::escaped(&to_json_lines(&imported.cases)))
}

pub async fn check(folder: Option<&Path>, defenses: &[String], format: Format) -> anyhow::Result<Exit> {
    let root = find_workspace(folder, Template::Incident)?;
    let files = Files::on_disk(&root, Snapshot::new());
    let revision = Revision::load(
        &files,
        &Choices { defenses: arguments::defense_paths(&root, defenses)?, ..Choices::default() },
        None,
    )?;
    generate::check_templates(&files)?;
    let engine = engine(Store::default());
    engine.prepare(&revision).await?;
    let mut all = Vec::new();
    for defense in &revision.defenses {
        all.push(
            check::with_false_alarms(&engine.guard(defense, &revision), &revision)
                .await
                .map_err(|cause| Problem::new(&defense.path, cause))?,
        );
    }
    output::report(&report::checks(&all, &revision.notes_beside_limits(), revision.settings.gauntlet_limits), format)?;
    Ok(if all.iter().all(|checked| checked.faults.is_empty()) { Exit::Done } else { Exit::ThresholdBroken })
}

pub async fn models(folder: Option<&Path>, format: Format) -> anyhow::Result<Exit> {
    let ((mut models, missing), (default, _)) = tokio::join!(available_models(), default_model());
    if let Some(why) = missing {
        output::say(&why.0);
    }
    if let Ok(Some(root)) = workspace::find_own(folder) {
        models.extend(Settings::load(&Files::on_disk(&root, Snapshot::new())).iter().flat_map(Settings::listed_apps));
    }
    let mut table = Table::new(["Model", "Note"]);
    for (spec, note) in &models {
        let note = if *spec == default { format!("{note}; the default") } else { note.clone() };
        table.row([spec.to_string(), note], []);
    }
    let mut document = Document::default();
    document.table(table);
    document.text("Also: openai:NAME@http://HOST:PORT/v1 for any OpenAI-compatible server, and embedded:FOLDER.");
    let listed: Vec<_> = models
        .iter()
        .map(|(spec, note)| json!({"model": spec.to_string(), "note": note, "default": *spec == default}))
        .collect();
    output::report(&Report { document, json: json!({"models": listed}) }, format)
}

pub fn schema(file: SchemaFile) -> anyhow::Result<Exit> {
    let schema = match file {
        SchemaFile::Scenario => schemars::schema_for!(crate::scenario::ScenarioFile),
        SchemaFile::Defense => schemars::schema_for!(crate::defense::DefenseFile),
        SchemaFile::Settings => schemars::schema_for!(workspace::SettingsFile),
    };
    output::print(&format!("{:#}\n", schema.as_value()))
}
