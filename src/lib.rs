//! casehard is a terminal workbench for hardening LLM applications against prompt injection.
//!
//! Its stable interface is the command line, its files and its server. `docs/architecture.md` maps the code.

// Each group of modules imports only from those before it.
mod clock;
mod digest;
mod random;
mod sync;
mod tables;
mod tokens;
mod truth;
mod visible;
mod wording;

mod language;
mod pattern;
mod problem;

mod arguments;
mod files;
mod template;
mod yaml;

mod engine;
mod http;
mod stored;

mod app;
mod model;
mod sources;

mod logs;
mod target;

mod scenario;

mod corpus;

mod defense;

mod parse;

mod conversation;

mod trial;

mod draft;

mod workspace;

mod session;

mod run;

mod analysis;

mod report;

mod serve;
mod tui;

mod cli;

#[cfg(test)]
mod fuzz;

/// Runs the command that the process's arguments name.
pub fn main() -> std::process::ExitCode {
    cli::main()
}
