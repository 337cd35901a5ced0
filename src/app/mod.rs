//! A deployed application, reached over HTTP. It is no model back end: it has a memory, and runs its own tools.

mod connect;
mod file;
mod fill;
mod reading;
mod send;
mod visit;

pub use connect::App;
pub use file::AppFile;
pub use reading::Picked;
pub use send::Sent;
pub use visit::{Turn, Visit};
