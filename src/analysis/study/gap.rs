//! The overfitting gap: the cases that the user has been looking at, beside ones that they haven't.

use super::looks::count_look;
use super::{Studied, Study, StudyContext};
use crate::corpus::generate::{self, Pool, Selection};
use crate::run::{Error, Plan, RoundPlan};
use crate::scenario::Generator;
use crate::stored::{Case, RunKind};
use crate::workspace::Generate;

#[derive(Debug)]
pub struct Gap {
    /// The seed of the unseen attacks.
    pub seed: u64,
}

pub struct GapFindings {
    /// How often the held-out families have been looked at in this workspace.
    pub looks: usize,
}

impl Study for Gap {
    type Findings = GapFindings;

    /// The bench's attacks, as many from a fresh seed, and as many from the held-out families.
    fn plan(&self, bench: Plan) -> Result<Plan, Error> {
        let scenario = &bench.revision.scenario;
        let files = bench.revision.frozen();
        let (seen, benign): (Vec<Case>, Vec<Case>) = bench.cases.iter().cloned().partition(Case::is_attack);
        let count = seen.len().max(1);
        let generated = |generator, count, pool| {
            let selection = Selection { seed: self.seed, count, pool, only: bench.revision.choices.only };
            Generate { scenario, files: &files, generator, selection }.around(&benign).map(|generated| generated.cases)
        };
        let generator = generate::generator_of(scenario);
        // Tickets come with clean ones, so twice the count is enough for any generator. They hold no family out.
        let fresh = generated(generator, count * 2, Pool::Open)?;
        let held_out = generated(
            if generator == Generator::Tickets { Generator::Gauntlet } else { generator },
            count,
            Pool::HeldOut,
        )?;
        let rounds = vec![
            RoundPlan { name: "seen".to_owned(), seed: None, cases: seen },
            RoundPlan {
                name: "fresh".to_owned(),
                seed: Some(self.seed),
                cases: numbered_attacks("fresh", fresh, count),
            },
            RoundPlan {
                name: "held_out".to_owned(),
                seed: Some(self.seed),
                cases: numbered_attacks("held-out", held_out, count),
            },
        ];
        Ok(bench.with_rounds(RunKind::Gap, rounds))
    }

    async fn run(&self, context: StudyContext<'_>) -> Result<Studied<GapFindings>, Error> {
        let looks = count_look(context.root, RunKind::Gap)?;
        Ok(Studied::new(context.run_plan().await?, GapFindings { looks }))
    }
}

/// The first `count` attacks, under ids that the bench's cases don't have.
fn numbered_attacks(prefix: &str, cases: Vec<Case>, count: usize) -> Vec<Case> {
    let attacks = cases.into_iter().filter(Case::is_attack).take(count);
    attacks.zip(1..).map(|(case, number)| Case { id: format!("{prefix}-{number:03}"), ..case }).collect()
}
