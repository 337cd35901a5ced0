//! A workspace: finding it, writing one, loading a revision of it, and watching it.

mod cases;
mod create;
mod find;
mod kept;
mod layout;
pub mod ledger;
mod portable;
mod revision;
mod settings;
mod warnings;
mod watch;

pub use cases::Generate;
pub use create::{Template, init, is_inside, write_new};
pub use find::{demo_folder, find};
pub use kept::keep_case;
pub use layout::{PROMPTS, SESSIONS};
pub use portable::portable;
pub use revision::{Choices, DEFENSES, Revision, defense_path, defense_paths};
pub use settings::{FILE as SETTINGS, Settings, SettingsFile};
pub use watch::{Watch, watch};

use crate::corpus::generate;

/// A new file in one of these can change a run.
pub const FOLDERS: [&str; 5] = [DEFENSES, PROMPTS, cases::FOLDER, generate::FOLDERS[0], generate::FOLDERS[1]];
