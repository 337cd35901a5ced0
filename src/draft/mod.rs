//! Making a workspace's files from what a user already has: logs, or an MCP server. Whatever is guessed is listed.

mod from_logs;
mod from_mcp;
mod guesses;
mod kept;
mod orders;
mod swaps;
mod tasks;
mod writing;

pub use from_logs::from_logs;
pub use from_mcp::from_mcp;
pub use kept::case_of_recording;
pub use writing::Draft;
