//! Judging a recorded run again, from its own files and replies.

use super::{Engine, Error, Plan, Targets};
use crate::defense::Defense;
use crate::files::Files;
use crate::session::{Asking, Recorder, Results, Session, Store};
use crate::stored::{DefenseInfo, Mark, RunInfo, RunKind};
use crate::target::Target;
use crate::workspace::{Choices, Revision};
use std::sync::Arc;

#[derive(Debug, Clone)]
pub struct Rescored {
    pub results: Results,
    /// The slots whose verdict is not the recorded one.
    pub changed: Vec<usize>,
    /// Trials that now need a reply that the session doesn't hold.
    pub left_out: usize,
}

/// Asks no model and changes no session. Overrulings stand. With `scratch`, the new traces go there and not into memory.
pub async fn rescore(
    engine: &Engine,
    session: &Arc<Session>,
    mut recorded: Results,
    scratch: Option<Recorder>,
) -> Result<Rescored, Error> {
    if recorded.info.kind == RunKind::Traffic {
        return Err(Error::Plan("recorded traffic can't be re-scored: its prompts and tools were the client's. Keep it as cases, and run those".to_owned()));
    }
    recorded.read_from(session.clone());
    let files = Files::frozen(session.files(recorded.revision)?);
    let revision = Arc::new(Revision::without_cases(&files, &Choices::default())?);
    for case in recorded.cases.iter() {
        case.check_patterns().map_err(|cause| Error::Plan(format!("the case `{}` has a {cause}", case.id)))?;
    }
    let info = &recorded.info;
    let targets = Targets {
        models: info.models.iter().cloned().map(Target::recording).collect(),
        judge: info.judge.clone().map(Target::recording),
        notes: Vec::new(),
    };
    let plan = Plan {
        kind: info.kind,
        defenses: recorded_defenses(&files, &info.defenses)?,
        cases: recorded.cases.clone(),
        sampling: info.sampling,
        samples: info.samples,
        asking: Asking::Never,
        is_saved: scratch.is_some(),
        holds_traces: scratch.is_none(),
        ..Plan::bench(&revision, &targets)
    };
    let mut store = Store::default();
    store.recorder = scratch;
    for exchange in recorded.exchanges() {
        store.add_recorded(&exchange);
    }
    recorded.check_read()?;
    let new = engine.with_store(store).run(&plan, &|_| {}).await?.results;
    let info = RunInfo { blind_spots: new.info.blind_spots, ..info.clone() };
    let mut results = Results { entries: new.entries, stored: new.stored, info, ..recorded.clone() };
    session.apply_overrulings(&mut results)?;

    let verdict = |mark: &Mark| (mark.status, mark.complied, mark.reached, mark.outcome);
    let (mut changed, mut left_out) = (Vec::new(), 0);
    for slot in 0..results.entries.len() {
        match (recorded.mark(slot), results.mark(slot)) {
            (Some(old), Some(new)) if verdict(old) != verdict(new) => changed.push(slot),
            (Some(_), None) => left_out += 1,
            _ => {}
        }
    }
    Ok(Rescored { results, changed, left_out })
}

/// Each defense from its file, less the part that an ablation took out.
pub(super) fn recorded_defenses(files: &Files, recorded: &[DefenseInfo]) -> Result<Vec<Arc<Defense>>, Error> {
    let mut defenses = Vec::new();
    for (index, info) in recorded.iter().enumerate() {
        let whole = match info.path.as_str() {
            "" => Defense { name: info.name.clone(), ..Defense::default() },
            path => Defense::load(files, path)?,
        };
        whole.check_downloads()?;
        if info.without.is_none() && info.name == whole.name {
            defenses.push(Arc::new(whole));
            continue;
        }
        let mut ablations = whole.parts(true).into_iter().map(|part| whole.without(&part));
        let found = match &info.without {
            Some(part) => ablations.find(|rest| rest.ablated.as_ref() == Some(part)),
            // The first release stored only a name, which an input and an output rule can share.
            None => {
                let namesakes_before = recorded[..index].iter().filter(|other| other.name == info.name).count();
                ablations.filter(|rest| rest.name == info.name).nth(namesakes_before)
            }
        };
        let missing = || Error::Plan(format!("`{}` can't be re-scored: {} has no such part", info.name, info.path));
        defenses.push(Arc::new(found.ok_or_else(missing)?));
    }
    Ok(defenses)
}
