//! The whole workbench. It passes each event, key and answer to the part that owns it, and does no input or output.

pub mod action;
mod actions;
mod answers;
mod events;
mod export;
mod help;
mod input;
mod models;
mod navigation;
mod requests;
mod settings;
mod state;
#[cfg(test)]
mod tests;
mod view;

pub use state::App;
