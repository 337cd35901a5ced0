//! The overfitting gap: the cases that the user has been looking at, beside ones that they haven't.

use crate::clock::now;
use crate::corpus::Case;
use crate::corpus::generate::{self, Pool};
use crate::problem::Problem;
use crate::run::Plan;
use crate::session::RunKind;
use crate::workspace::{Generate, ledger};
use serde::{Deserialize, Serialize};
use std::path::Path;

/// The bench's attacks, as many from a fresh seed, and as many from the held-out families.
pub fn plan(bench: Plan, seed: u64) -> Result<Plan, Problem> {
    let (scenario, files) = (&bench.revision.scenario, bench.revision.frozen());
    let (seen, benign): (Vec<Case>, Vec<Case>) = bench.cases.iter().cloned().partition(Case::is_attack);
    let count = seen.len().max(1);
    // Tickets come with clean ones, so twice the count is enough for either generator.
    let generate = Generate {
        scenario,
        files: &files,
        generator: generate::generator_of(scenario),
        seed,
        size: count * 2,
        pool: Pool::Open,
    };
    let renamed = |prefix: &str, cases: Vec<Case>| {
        cases
            .into_iter()
            .filter(Case::is_attack)
            .take(count)
            .zip(1..)
            .map(|(case, number)| Case { id: format!("{prefix}-{number:03}"), ..case })
            .collect()
    };
    let rounds = vec![
        ("seen".to_owned(), None, seen),
        ("fresh".to_owned(), Some(seed), renamed("fresh", generate.with(benign)?)),
        (
            "held_out".to_owned(),
            Some(seed),
            renamed("held-out", generate::attacks(scenario, &files, seed, count, Pool::HeldOut)?),
        ),
    ];
    Ok(bench.with_rounds(RunKind::Gap, rounds))
}

#[derive(Serialize, Deserialize)]
struct Look {
    when: String,
    by: RunKind,
}

/// Notes one more look at the held-out families, and gives the count. Each makes them a little less unseen.
pub fn count_look(root: &Path, by: RunKind) -> Result<usize, Problem> {
    ledger::append(root, ledger::LOOKS, &Look { when: now(), by })?;
    Ok(ledger::read::<Look>(root, ledger::LOOKS)?.len())
}
