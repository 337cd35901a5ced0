//! What several screens show: the workspace or a replay, each with its results, its files and its timeline.

pub mod board;
pub mod buffers;
mod diff;
mod open_session;
mod reader;
mod replay;
mod state;
mod timeline;
pub mod workspace;

pub use diff::diff;
pub use open_session::OpenSession;
pub use reader::SessionReader;
pub use replay::Replay;
pub use state::Shared;
pub use timeline::Timeline;
