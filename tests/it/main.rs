//! The real binary against servers of the tests' own. Those that need a model or outside data are ignored by default.

mod agents;
mod apps;
mod audit;
mod bench;
mod cases;
mod clients;
mod design;
mod docs;
mod evidence;
mod faults;
mod files;
mod findings;
mod gauntlet;
mod hardening;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod load;
mod meeting;
mod models;
mod passing;
mod proxy;
mod quirks;
mod real;
mod reference;
mod released;
mod reports;
mod responses;
mod running;
mod serve;
mod support;
mod untrusted;
mod verdicts;
#[cfg(unix)]
mod ways_in;
mod wire;
#[cfg(unix)]
mod workbench;
