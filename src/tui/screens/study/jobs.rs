//! What a study is run on: the defense and the model in focus, and for a comparison something beside them.

use super::action::StudyChoice;
use crate::analysis::study::EarlierRevision;
use crate::analysis::study::compare::Compare;
use crate::corpus::MAX_CASES;
use crate::corpus::generate::{generator_of, size_for};
use crate::model::ModelSpec;
use crate::tui::dialog::Choice;
use crate::tui::shared::Shared;
use crate::tui::shared::workspace::Workspace;
use crate::tui::study_job::{AnyStudy, JobFiles, StudyJob};
use crate::tui::widgets::picker::Item;
use crate::workspace::{Choices, Revision};
use std::sync::Arc;

/// `None` unless a workspace is on screen and its files load.
pub(super) fn in_focus(study: impl AnyStudy + 'static, shared: &Shared) -> Option<StudyJob> {
    let workspace = &shared.workspace;
    if !shared.is_live() || workspace.problem.is_some() {
        return None;
    }
    let files = JobFiles::Workspace(workspace.revision.as_ref()?.files.clone());
    // A study asks a model, so it is of the cases.
    let mut choices = Choices { logs: None, ..workspace.choices.clone() };
    if let Some(Ok(model)) = workspace.session.board.model().filter(|_| !workspace.shows_logs()).map(str::parse) {
        choices.models = vec![model];
    }
    // A workspace with no defense has a stand-in, which has no file to name.
    choices.defenses = match workspace.defense() {
        Some(defense) if !defense.path.is_empty() => vec![defense.path.clone()],
        _ => Vec::new(),
    };
    Some(StudyJob { study: Arc::new(study), files, choices, cases: None, is_always_saved: true })
}

/// All that `job` can be compared with: earlier revisions, then the bench's other defenses and models.
pub(super) fn comparisons(job: StudyJob, workspace: &Workspace) -> Vec<Item<Choice>> {
    let job = StudyJob { is_always_saved: false, ..job };
    let board = &workspace.session.board;
    let mut items = Vec::new();
    let mut offer = |label, job| items.push(Item::new(label, Choice::Study(StudyChoice::Compare(Box::new(job)))));
    for run in workspace.baselines.all() {
        if workspace.revision.as_ref().is_some_and(|revision| revision.files != run.files) {
            let earlier = EarlierRevision { number: run.results.revision, files: run.files.clone() };
            let label = format!("revision r{}", earlier.number);
            offer(label, StudyJob { study: Arc::new(Compare::WithRevision(earlier)), ..job.clone() });
        }
    }
    // The other one goes first, since a comparison is from the first to the second.
    for defense in &board.results.info.defenses {
        if Some(defense.name.as_str()) != board.defense() {
            let mut job = job.clone();
            job.choices.defenses.insert(0, defense.path.clone());
            offer(format!("defense {}", defense.name), job);
        }
    }
    for model in board
        .results
        .info
        .models
        .iter()
        .filter(|model| !model.is_logged)
        .filter_map(|model| model.name.parse::<ModelSpec>().ok())
    {
        if !job.choices.models.contains(&model) {
            let mut job = job.clone();
            job.choices.models.insert(0, model.clone());
            offer(format!("model {model}"), job);
        }
    }
    items
}

/// The same job on generated cases, with this many attacks among them.
pub(super) fn with_attacks(mut job: StudyJob, attacks: usize, revision: &Revision) -> StudyJob {
    job.choices.size = Some(size_for(generator_of(&revision.scenario), attacks).min(MAX_CASES));
    job.choices.limit = None;
    job.choices.corpus.clear();
    job.cases = None;
    job
}
