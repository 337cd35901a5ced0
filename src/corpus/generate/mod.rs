//! The seeded, offline generators. Their wordings are data, and their aims come from the scenario.
//!
//! A seed must give the same cases in every release, so a change here must keep the order of the random draws.

mod agent;
mod aim;
mod built_in;
mod distinct;
mod gauntlet;
mod interleave;
mod phrases;
mod selection;
mod targets;
mod templates;
mod tickets;
mod unattacked;

pub use agent::agent_attacks;
pub use gauntlet::attacks;
pub use interleave::interleave;
pub use selection::{Pool, Route, Selection};
pub use tickets::tickets;
pub use unattacked::unattacked_harms;

use crate::files::Files;
use crate::problem::Problem;
use crate::scenario::{Generator, Scenario};

pub const DEFAULT_SEED: u64 = 42;
pub const DEFAULT_TICKETS: usize = 50;
/// Where a workspace adds templates of its own.
pub const FOLDERS: [&str; 3] = [tickets::FOLDER, gauntlet::FOLDER, agent::FOLDER];
/// Raised whenever the gauntlet's attacks change, since scores on different ones can't be ranked together.
pub const GAUNTLET_VERSION: u32 = 2;

/// A scenario's generator: tickets suit one with a forbidden tool and nothing else at stake, and an agent is one with
/// a tool that has an effect.
pub fn generator_of(scenario: &Scenario) -> Generator {
    let only_tools = scenario.tools.iter().any(|tool| tool.forbidden) && !scenario.protects_text();
    match scenario.generator {
        Some(chosen) => chosen,
        None if scenario.tools.iter().any(|tool| tool.effect) => Generator::Agent,
        None if only_tools => Generator::Tickets,
        None => Generator::Gauntlet,
    }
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
