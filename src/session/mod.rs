//! Sessions: one SQLite file that is complete by itself. And the reuse of exchanges.

mod asker;
mod batches;
mod budget;
mod case_lists;
mod examples;
mod fault;
mod file;
mod outline;
mod queue;
mod read;
mod recorder;
mod repeats;
mod requests;
mod results;
mod schema;
mod shared;
mod spill;
mod store;
mod write;

pub use asker::{Asker, Asking};
pub use examples::{example, example_names};
pub use file::{EXTENSION, Session};
pub use queue::{CallTally, RequestQueue};
pub use read::{FileDetail, Note, RevisionRecord};
pub use recorder::Recorder;
pub use results::{Entry, Place, Results};
pub use store::Store;
pub use write::Write;

#[cfg(test)]
mod tests;
