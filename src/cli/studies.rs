//! The commands that run trials.

use super::Exit;
use super::arguments::{Common, RunOptions, StudyCommand};
use super::commands::find_workspace;
use super::output::{self, Bar};
use crate::analysis::compare::Comparison;
use crate::analysis::gauntlet;
use crate::analysis::study::{Detail, Study};
use crate::corpus::generate::DEFAULT_SEED;
use crate::files::{Files, Snapshot};
use crate::random::Random;
use crate::report::Report;
use crate::run::{Engine, Plan};
use crate::session::{FileDetail, Recorder, Session, Store};
use crate::wording::counted;
use crate::workspace::{self, Revision, SESSIONS, Template};
use anyhow::{Context, bail};
use std::path::Path;
use std::sync::Arc;

const STABILITY_SAMPLES: u32 = 5;

pub fn store(root: &Path, options: &RunOptions) -> anyhow::Result<Store> {
    let folder = root.join(SESSIONS);
    let recorder = options.session.as_deref().map_or_else(|| Ok(Recorder::new_in(&folder)), Recorder::named)?;
    Ok(Store::new(recorder, &folder, options.no_cache))
}

/// For a command that is about one defense, and perhaps one model.
pub fn require_one(revision: &Revision, of_models_too: bool) -> anyhow::Result<()> {
    if revision.defenses.len() > 1 {
        bail!(
            "choose one defense with -d: {}",
            revision.defenses.iter().map(|defense| defense.name.as_str()).collect::<Vec<_>>().join(", ")
        );
    }
    let (chosen, usual) = (revision.choices.models.len(), revision.settings.models.len());
    if of_models_too && (chosen > 1 || (chosen == 0 && usual > 1)) {
        bail!("choose one model with -m");
    }
    Ok(())
}

fn study_of(command: &StudyCommand) -> anyhow::Result<(Study, &Common)> {
    Ok(match command {
        StudyCommand::Run(common) | StudyCommand::Stability(common) => (Study::Bench, common),
        StudyCommand::Gauntlet { practice: true, seeds, common } => {
            (Study::Practice { seed: seeds.first().copied().or(common.run.seed).unwrap_or(DEFAULT_SEED) }, common)
        }
        StudyCommand::Gauntlet { seeds, .. }
            if seeds.len() > 100 || (1..seeds.len()).any(|at| seeds[..at].contains(&seeds[at])) =>
        {
            bail!("--seeds takes up to 100 different seeds")
        }
        StudyCommand::Gauntlet { seeds, common, .. } => {
            let from_one =
                common.run.seed.map(|seed| (0..gauntlet::RUNS as u64).map(|run| seed.wrapping_add(run)).collect());
            let chosen = Some(seeds.clone()).filter(|seeds| !seeds.is_empty()).or(from_one);
            (
                Study::Gauntlet { are_fresh: chosen.is_none(), seeds: chosen.unwrap_or_else(gauntlet::fresh_seeds) },
                common,
            )
        }
        StudyCommand::Compare { common, .. } => (Study::Compare { earlier: None }, common),
        StudyCommand::Ablate { paragraphs, common } => (Study::Ablate { with_paragraphs: *paragraphs }, common),
        StudyCommand::Gap { fresh_seed, common } => {
            (Study::Gap { seed: fresh_seed.unwrap_or_else(Random::fresh_seed) }, common)
        }
        StudyCommand::Probe { budget, common, .. } => {
            (Study::Probe { budget: *budget, seed: common.run.seed.unwrap_or(DEFAULT_SEED) }, common)
        }
    })
}

pub async fn run(folder: Option<&Path>, command: StudyCommand) -> anyhow::Result<Exit> {
    let (study, common) = study_of(&command)?;
    if let StudyCommand::Compare { revisions, .. } = &command
        && !revisions.is_empty()
    {
        return compare_revisions(revisions, common);
    }
    let is_gauntlet = matches!(study, Study::Practice { .. } | Study::Gauntlet { .. });
    let root = find_workspace(folder, if is_gauntlet { Template::Shopbot } else { Template::Incident })?;
    let mut choices = common.run.choices(&root)?;
    match command {
        StudyCommand::Stability(_) => choices.samples = choices.samples.or(Some(STABILITY_SAMPLES)),
        StudyCommand::Gauntlet { .. } if choices.size.is_some() => {
            bail!("a gauntlet's size is fixed, so that scores can be compared. --limit runs a part of it")
        }
        // Their seed is their own, and leaves the workspace's cases alone.
        StudyCommand::Gauntlet { .. } | StudyCommand::Probe { .. } if choices.size.is_none() => choices.seed = None,
        _ => {}
    }
    let revision = Arc::new(Revision::load(&Files::on_disk(&root, Snapshot::new()), &choices, None)?);
    if is_gauntlet || matches!(study, Study::Ablate { .. } | Study::Probe { .. }) {
        require_one(&revision, !matches!(study, Study::Ablate { .. }))?;
    }
    let thresholds = common.run.thresholds.load()?;
    revision.notes().iter().for_each(|note| output::say(note));

    let bar = Bar::new();
    let engine = Engine::new(store(&root, &common.run)?, {
        let bar = bar.clone();
        move |download| bar.download(&download)
    });
    let targets = engine.connect(&revision).await?;
    targets.notes.iter().for_each(|note| bar.say(note));
    engine.prepare(&revision).await?;
    let plan = study.plan(Plan::bench(&revision, &targets))?;
    if !matches!(command, StudyCommand::Run(_)) {
        bar.say(&study.forecast(&engine, &plan).await?.1);
    }
    let findings = study.run(&engine, &root, &plan, &|progress| bar.progress(progress)).await?;
    bar.clear();

    let (finished, results) = (&findings.finished, &findings.finished.results);
    output::print(&Report::of(results, &findings.detail).render(common.output.format, Some(results)))?;
    finished.notes.iter().for_each(|note| output::say(note));
    let mut asked = finished.asked;
    if let Detail::Probe(probe) = &findings.detail {
        asked += probe.model_calls + probe.static_model_calls;
        for breach in probe.breaches.iter().filter(|_| matches!(command, StudyCommand::Probe { keep: true, .. })) {
            output::say(&format!("Kept as {}.", workspace::keep_case(&root, &results.cases[breach.adapted])?));
        }
    }
    let session = engine
        .store
        .recorder
        .as_ref()
        .and_then(Recorder::opened)
        .map(|session| shown(&session.path))
        .unwrap_or_default();
    output::say(&format!(
        "{}, {}. Saved in {session}",
        counted(results.entries.len(), "trial"),
        counted(asked, "model call")
    ));
    Ok(output::conclude(&thresholds, results))
}

/// A path from the current folder, where it lies inside that.
fn shown(path: &Path) -> String {
    std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path).display().to_string()
}

fn compare_revisions(revisions: &[i64], common: &Common) -> anyhow::Result<Exit> {
    let &[before, after] = revisions else { bail!("--revisions takes two, such as 1,4") };
    let session = Session::read(common.run.session.as_deref().context("--revisions needs --session")?)?;
    let timeline = session.timeline(FileDetail::ToShow)?;
    let last_run = |revision: i64| {
        let found = timeline.iter().rfind(|record| {
            record.results.revision == revision && record.results.info.kind == crate::session::RunKind::Bench
        });
        found
            .map(|record| record.results.clone())
            .with_context(|| format!("the session has no bench run of revision {revision}"))
    };
    let (before, mut after) = (last_run(before)?, last_run(after)?);
    let format = common.output.format;
    session.fill(&mut after, |entry| format.needs(&entry.mark))?;
    output::print(
        &Report::of(&after, &Detail::Comparisons(Comparison::across(&before, &after))).render(format, Some(&after)),
    )?;
    Ok(output::conclude(&common.run.thresholds.load()?, &after))
}
