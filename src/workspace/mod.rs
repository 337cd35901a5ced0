//! A workspace: finding it, writing one, loading a revision of it, and watching it.

mod cases;
mod choices;
mod create;
mod drafted;
mod find;
mod kept;
mod layout;
pub mod ledger;
mod notes;
mod portable;
mod preview;
mod recordings;
mod revision;
mod settings;
mod warnings;
mod watch;

pub use cases::Generate;
pub use choices::Choices;
pub use create::{Template, init, is_inside, write_new};
pub use drafted::{name_of_draft, write_draft};
pub use find::{demo_folder, find, find_own};
pub use kept::case_to_keep;
pub use kept::keep_case;
pub use layout::{DEFENSES, FOLDERS, LOGS, PROMPTS, SESSIONS};
pub use portable::{keep_models, portable};
pub use preview::{CaseFile, Preview};
pub use recordings::opens_on_logs;
pub use revision::{Revision, defense_path, defense_paths};
pub use settings::{FILE as SETTINGS, Settings, SettingsFile, WrittenSampling};
pub use watch::{Watch, watch};
