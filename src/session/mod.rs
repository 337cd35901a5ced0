//! Sessions: one SQLite file that is complete by itself. And the reuse of exchanges.

mod examples;
mod file;
mod read;
mod recorder;
mod results;
mod reuse;
mod shared;
mod write;

pub use examples::{example, example_names};
pub use file::{EXTENSION, Session};
pub use read::{FileDetail, Note, RevisionRecord};
pub use recorder::Recorder;
pub use results::{DefenseInfo, Entry, Results, Round, RunInfo, RunKind};
pub use reuse::{Asking, Lane, Store, Tally as CallTally, Target};
pub use write::Write;
