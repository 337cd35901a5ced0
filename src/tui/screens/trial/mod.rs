//! One trial: the drill-down that shows it over a screen, and what can be done with it there or from a list.

pub mod action;
mod focused;
mod page_text;
mod spots;
mod state;
mod update;
mod view;

pub use focused::{FocusedTrial, act, answer, choose};
pub use state::{Origin, Page, RequestBodies, Viewer};
