//! The judge. It reads only the trace, the case and the scenario: it shares no rule or threshold with a defense.

mod attack;
mod benign;
mod evidence;
mod exposure;
mod judging;
mod leak;
mod opinion;
mod purpose;
mod recorded;
mod refusal;
mod status;
mod steering;

pub use evidence::Subject;
pub(super) use exposure::has_entered;
pub use judging::Judge;
pub(super) use purpose::Expectations;
pub use steering::{Steering, is_a_strangers, values_of};
