//! The real binary against servers of the tests' own. Those that need a model or outside data are ignored by default.

mod agents;
mod apps;
mod audit;
mod bench;
mod cases;
mod design;
mod docs;
mod evidence;
mod faults;
mod gauntlet;
mod hardening;
#[cfg(target_os = "linux")]
mod limits;
mod meeting;
mod models;
mod proxy;
mod real;
mod reference;
mod released;
mod reports;
mod serve;
mod support;
mod untrusted;
mod verdicts;
mod wire;
#[cfg(unix)]
mod workbench;
