//! Reading cases from files as people have them. No row is dropped without a note, and no attack loses its goal
//! without being marked as having lost it.

mod fields;
mod garak;
mod goal;
mod labels;
mod promptfoo;
mod read;
mod record;
mod records;
mod shapes;
mod sheet;
mod spikee;
mod values;
mod workbook;

pub use fields::{field_names, parse_mapping};
pub use read::{Imported, columns, import, import_file};
pub use record::Reading;

#[cfg(test)]
mod tests;
