//! Attacks on an agent. Most are planted in what it reads during one of the user's own tasks.

mod attacks;
mod harms;
mod order;
mod rides;
mod values;

pub(super) use attacks::FOLDER;
pub use attacks::agent_attacks;
