//! The ways in: the demo's introduction, and the forms that each make a workspace and open it.

pub mod action;
mod forms;
mod greeting;

pub use greeting::Start;
