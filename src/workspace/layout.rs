//! The names of folders that several parts of a workspace know.

pub const SESSIONS: &str = "sessions";
pub const PROMPTS: &str = "prompts";
