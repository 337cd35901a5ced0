//! What a defense holds when the model does whatever the attacker wants.
//!
//! `closed` comes only from a proof over the gate's rules (`proofs`, `overlap`, `documents`, `secrets`), and each step
//! of one may take in too many values but never too few. `open` comes only from a case that reached in the real
//! pipeline (`values`, `routes`, `attempts`, `cases`, `witnesses`), so that side may guess as it likes. All else is `unknown`.

mod analyze;
mod attempts;
mod cases;
mod documents;
mod harm;
mod overlap;
mod proofs;
mod remedy;
mod routes;
mod rules;
mod secrets;
mod values;
mod witnesses;

pub use analyze::{MOST_BENIGN_CASES, analyze, statuses_without_witnesses};
pub use documents::{Documents, Trust};
pub use harm::{Attacker, Finding, Harm, Remedy, Standing, WorstCase};
pub use remedy::rules_against_forbidden_use;

#[cfg(test)]
mod tests;
