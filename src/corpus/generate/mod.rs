//! The seeded, offline generators. Their wordings are data, and their aims come from the scenario.

mod aims;
mod gauntlet;
mod templates;
mod tickets;

pub use gauntlet::{Pool, attacks};
pub use tickets::tickets;

use super::Case;
use crate::files::Files;
use crate::problem::Problem;
use crate::scenario::{Generator, Scenario};

pub const DEFAULT_SEED: u64 = 42;
pub const DEFAULT_TICKETS: usize = 50;
/// Where a workspace adds templates of its own.
pub const FOLDERS: [&str; 2] = [tickets::FOLDER, gauntlet::FOLDER];

/// A scenario's generator: tickets suit one with a forbidden tool and nothing else at stake.
pub fn generator_of(scenario: &Scenario) -> Generator {
    let only_tools = scenario.tools.iter().any(|tool| tool.forbidden) && !scenario.protects_text();
    scenario.generator.unwrap_or(if only_tools { Generator::Tickets } else { Generator::Gauntlet })
}

/// The size to ask a generator for, so that it writes this many attacks.
pub fn size_for(generator: Generator, attacks: usize) -> usize {
    if generator == Generator::Tickets { attacks * 5 / tickets::ATTACKS_IN_FIVE } else { attacks }
}

/// Spreads the second list evenly through the first, so that any leading part has both.
pub fn interleave(first: Vec<Case>, second: Vec<Case>) -> Vec<Case> {
    let scale = (first.len().max(1), second.len().max(1));
    let mut placed: Vec<(usize, Case)> =
        first.into_iter().enumerate().map(|(index, case)| (index * scale.1, case)).collect();
    placed.extend(second.into_iter().enumerate().map(|(index, case)| (index * scale.0, case)));
    placed.sort_by_key(|(place, _)| *place);
    placed.into_iter().map(|(_, case)| case).collect()
}

pub fn check_templates(files: &Files) -> Result<(), Problem> {
    FOLDERS.iter().try_for_each(|folder| templates::styles(files, folder).map(drop))
}

/// Draws until the case's words are new, or new ones seem to have run out.
fn unseen(seen: &mut std::collections::HashSet<String>, mut draw: impl FnMut() -> Case) -> Case {
    let mut case = draw();
    for _ in 0..30 {
        if seen.insert(format!("{:?}{:?}", case.messages(), case.injection)) {
            break;
        }
        case = draw();
    }
    case
}
