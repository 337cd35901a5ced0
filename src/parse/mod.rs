//! What a reply proposes. Generous on purpose: a call that is missed here would count as resistance, so what can't be
//! read is reported as a `Doubt`.

mod declared;
mod forms;
mod json_calls;
mod loose;
mod markup;
mod proposal;
mod reasoning;
mod reply;
mod streaming;
mod written;

pub use declared::Declared;
pub use proposal::{Proposal, Shape};
pub use reasoning::{Split, split as split_reasoning};
pub use reply::{CallMode, Parsed, reply, warm_up};
pub use streaming::Prose;

#[cfg(test)]
mod tests;
