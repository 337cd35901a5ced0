//! The seeded, offline generators. Their wordings are data, and their aims come from the scenario.
//!
//! A seed must give the same cases in every release, so a change here must keep the order of the random draws.

mod aim;
mod distinct;
mod gauntlet;
mod interleave;
mod phrases;
mod targets;
mod templates;
mod tickets;

pub use gauntlet::{Pool, attacks};
pub use interleave::interleave;
pub use tickets::tickets;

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

pub fn check_templates(files: &Files) -> Result<(), Problem> {
    for folder in FOLDERS {
        templates::styles(files, folder)?;
    }
    Ok(())
}
