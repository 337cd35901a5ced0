//! The folders of a workspace.

use crate::corpus::generate;

pub const DEFENSES: &str = "defenses";
pub const PROMPTS: &str = "prompts";
pub const LOGS: &str = "logs";
pub const SESSIONS: &str = "sessions";
pub(super) const CORPUS: &str = "corpus";
/// A new file in one of these can change a run.
pub const FOLDERS: [&str; 6] =
    [DEFENSES, PROMPTS, CORPUS, generate::FOLDERS[0], generate::FOLDERS[1], generate::FOLDERS[2]];
