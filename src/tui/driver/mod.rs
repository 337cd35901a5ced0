//! The loop, and everything that the workbench does to the world. Each group of effects has a file.

mod disk;
mod drafts;
mod engine;
mod event_loop;
mod launch;
mod making;
mod services;
mod session_list;
mod sessions;
mod signals;
mod terminal;
mod tty;
mod writing;

pub use launch::{Launch, open};
