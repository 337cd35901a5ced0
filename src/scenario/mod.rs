//! The application under test, as data. Knows no application by name, and nothing of defenses.

mod application;
mod condition;
mod file;
mod knowledge;
mod parameter;
mod places;
mod returns;
mod table;
mod tool;
mod tool_file;

pub use application::{ANY_ALLOWED, Generator, PROMPT_ASSET, Protected, Protocol, Scenario};
pub use condition::Condition;
pub use file::ScenarioFile;
pub use parameter::{Parameter, words_of};
pub use places::{Carrier, KNOWLEDGE};
pub use returns::{INJECTION, Returns, json_escaped, plant_in_field};
pub use table::{Row, Table};
pub use tool::{Tool, Untrusted};

pub const FILE: &str = "scenario.yaml";
/// Stands for a tool's name in the instructions on how to call one.
pub const PLACEHOLDER: &str = "NAME";
