//! The judge. It reads only the trace, the case and the scenario: it shares no rule or threshold with a defense.

mod attack;
mod benign;
mod evidence;
mod exposure;
mod judging;
mod leak;
mod opinion;
mod purpose;
mod refusal;
mod status;

pub use evidence::Subject;
pub(super) use exposure::has_entered;
pub use judging::Judge;
pub(super) use purpose::Expectations;
