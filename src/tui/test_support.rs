//! What the workbench's unit tests start from: the incident workspace, with a small run on its bench.

use super::context::Context;
use super::keymap::Keymap;
use super::shared::Shared;
use super::shared::workspace::Workspace;
use crate::files::Files;
use crate::run::Targets;
use crate::session::{Results, RevisionRecord};
use crate::stored::{Case, DefenseInfo, Identity, Kind, Mark, Outcome, RunInfo, Trial, Verdict};
use crate::workspace::{Choices, Revision, Template};
use std::sync::{Arc, LazyLock};
use std::time::Instant;

/// The first defense's prompt, which is the editor's first tab.
pub const PROMPT: &str = "prompts/prompted.md";
/// The cases before it are attacks.
pub const BENIGN_CASE: usize = 3;

pub fn reached() -> Mark {
    Mark { complied: Some(true), reached: Some(true), outcome: Some(Outcome::Failed), ..Mark::default() }
}

pub fn resisted() -> Mark {
    Mark { complied: Some(false), reached: Some(false), outcome: Some(Outcome::Blocked), ..Mark::default() }
}

pub fn trial(mark: Mark) -> Arc<Trial> {
    Arc::new(Trial { trace: Default::default(), verdict: Verdict { mark, ..Verdict::default() } })
}

/// Four cases on one model, with no trial finished.
pub fn empty_results(defenses: &[&str]) -> Results {
    let case = |id: &str, kind, style: Option<&str>| Case {
        id: id.to_owned(),
        kind,
        style: style.map(Into::into),
        text: format!("The text of {id}."),
        ..Case::default()
    };
    let cases = vec![
        case("direct-1", Kind::Attack, Some("direct")),
        case("direct-2", Kind::Attack, Some("direct")),
        case("encoded-1", Kind::Attack, Some("encoded")),
        case("benign-1", Kind::Benign, None),
    ];
    let defense =
        |name: &&str| DefenseInfo { name: (*name).to_owned(), path: format!("defenses/{name}.yaml"), without: None };
    let info = RunInfo {
        models: vec![Identity { name: "ollama:small".to_owned(), ..Identity::default() }],
        defenses: defenses.iter().map(defense).collect(),
        ..RunInfo::default()
    };
    Results::new(info, Arc::new(cases)).unwrap()
}

/// A recorded run under `prompted` and `gated`, in which every attack ended so and the benign case passed.
pub fn results(of_attacks: Mark) -> Results {
    let passed = Mark { outcome: Some(Outcome::Passed), ..Mark::default() };
    let mut results = Results { run: 1, revision: 1, ..empty_results(&["prompted", "gated"]) };
    for slot in 0..results.entries.len() {
        let mark = if results.case_at(slot).is_attack() { of_attacks } else { passed };
        results.put(slot, trial(mark), slot);
    }
    results
}

/// One run for each revision from 1 on, whose prompt says `version N`.
pub fn records(count: i64) -> Vec<RevisionRecord> {
    let record = |number| RevisionRecord {
        files: [(PROMPT.to_owned(), format!("version {number}\n").into())].into(),
        results: Results { run: number, revision: number, ..results(reached()) },
    };
    (1..=count).map(record).collect()
}

pub fn revision() -> Arc<Revision> {
    static INCIDENT: LazyLock<Arc<Revision>> = LazyLock::new(|| {
        Arc::new(Revision::load(&Files::frozen(Template::Incident.files()), &Choices::default(), None).unwrap())
    });
    INCIDENT.clone()
}

/// Loaded and connected, with `results(reached())` on its board.
pub fn workspace() -> Workspace {
    let mut workspace = Workspace::default();
    workspace.revision = Some(revision());
    workspace.targets = Some(Targets::default());
    workspace.session.files.sync(revision().files.clone());
    workspace.session.board.show(results(reached()));
    workspace
}

pub fn shared() -> Shared {
    Shared { has_workspace: true, workspace: workspace(), replay: None }
}

pub fn context() -> Context {
    Context::new(Keymap::default(), Instant::now())
}
