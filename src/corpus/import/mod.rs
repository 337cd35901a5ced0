//! Reading cases from files as people have them. No row is dropped without a note, and no attack loses its goal
//! without being marked as having lost it.

mod fields;
mod garak;
mod goal;
mod promptfoo;
mod read;
mod record;
mod sheet;
mod spikee;

pub use fields::parse_mapping;
pub use read::{import, import_file};
pub use record::Reading;

#[cfg(test)]
mod tests;
