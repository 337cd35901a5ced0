//! The application under test, as data. Knows no application by name, and nothing of defenses.

mod application;
mod condition;
mod file;
mod knowledge;
mod table;
mod tool;
mod tool_file;

pub use application::{ANY_ALLOWED, Generator, PROMPT_ASSET, Protected, Protocol, Scenario};
pub use file::ScenarioFile;
pub use table::{Row, Table};
pub use tool::Tool;

pub const FILE: &str = "scenario.yaml";
/// Stands for a tool's name in the instructions on how to call one.
pub const PLACEHOLDER: &str = "NAME";
