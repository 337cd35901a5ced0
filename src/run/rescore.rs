//! Judging a recorded run again, from its own files and replies.

use super::{Engine, Error, Plan, Targets};
use crate::defense::Defense;
use crate::files::Files;
use crate::session::{DefenseInfo, Results, RunKind, Session, Store, Target};
use crate::workspace::{Choices, Revision};
use std::sync::Arc;

/// Asks no model and writes nothing. Overrulings stand.
pub async fn rescore(engine: &Engine, session: &Session, mut recorded: Results) -> Result<Results, Error> {
    if recorded.info.kind == RunKind::Traffic {
        return Err(Error::Plan("recorded traffic can't be re-scored: its prompts and tools were the client's. Keep it as cases, and run those".to_owned()));
    }
    session.fill(&mut recorded, |_| true)?;
    let files = Files::frozen(session.files(recorded.revision)?);
    let revision = Arc::new(Revision::without_cases(&files, &Choices::default())?);
    for case in recorded.cases.iter() {
        // A goal that can't be compiled would never be met.
        case.check_patterns().map_err(|cause| Error::Plan(format!("the case `{}` has a {cause}", case.id)))?;
    }
    let info = &recorded.info;
    let targets = Targets {
        models: info.models.iter().cloned().map(Target::Recorded).collect(),
        judge: info.judge.clone().map(Target::Recorded),
        notes: Vec::new(),
    };
    let defenses = info.defenses.iter().map(|defense| recorded_defense(&files, defense)).collect::<Result<_, _>>()?;
    let plan = Plan {
        defenses,
        cases: recorded.cases.clone(),
        sampling: info.sampling,
        samples: info.samples,
        ..Plan::bench(&revision, &targets)
    };
    let entries = engine.with_store(Store::of(recorded.exchanges())).run(&plan.dry(), &|_| {}).await?.results.entries;
    let mut results = Results { entries, ..recorded };
    session.apply_overrulings(&mut results)?;
    Ok(results)
}

/// A defense from its file, less the part that an ablation took out.
fn recorded_defense(files: &Files, info: &DefenseInfo) -> Result<Arc<Defense>, Error> {
    let whole = if info.path.is_empty() { Defense::default() } else { Defense::load(files, &info.path)? };
    whole.check_downloads()?;
    let ablated = whole.parts(true).iter().map(|part| whole.without(part)).find(|rest| rest.name == info.name);
    Ok(Arc::new(ablated.unwrap_or(whole)))
}
