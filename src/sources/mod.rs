//! Where values come from: the texts that a conversation has shown its model, and the search for a value in them.
//! It knows no rule. What it finds goes to the gate as data.

mod ledger;
pub mod orders;
mod python;
mod result;

pub use ledger::{Entry, Ledger};
pub use result::{fields_of, joined_values, visit_values};
