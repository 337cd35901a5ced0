//! Making a workspace from logs, an MCP server or an application's endpoint, and a case from a recording.
//! Whatever is guessed is listed.

mod from_application;
mod from_logs;
mod from_mcp;
pub mod guesses;
mod kept;
mod swaps;
mod tasks;
mod writing;

pub use from_application::{Application, from_application};
pub use from_logs::from_logs;
pub use from_mcp::from_mcp;
pub use kept::case_of_recording;
pub use tasks::{expectation_of, without_drafts_of};
pub use writing::Draft;
