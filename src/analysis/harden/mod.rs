//! Writing a defense for the user. Changes are proposed from honest work and from what got through, each is measured,
//! and those that earn their place are kept.

mod filters;
mod gate;
mod labels;
mod measure;
mod proposal;
mod search;
mod suggest;
mod unseen;
mod writer;

pub use labels::{labelled, note_on_guesses};
pub use measure::Effect;
pub use search::{Hardened, Hardening, Kept};
pub use suggest::{Suggestion, suggest};
pub use unseen::LeftOut;
pub use writer::Writer;
