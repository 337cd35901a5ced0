//! What each part of the workbench remembers, and the changes to it that need nothing else.

pub mod board;
pub mod buffers;
pub mod figures;
pub mod filter;
pub mod overlay;
pub mod replay;
pub mod source;
pub mod study;
pub mod timeline;
pub mod viewer;
