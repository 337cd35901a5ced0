//! Workbooks and Parquet files as JSON text, which is what a revision and a session can hold.

mod fault;
mod parquet;
mod table;
mod workbook;

pub use fault::Fault;
pub use table::{Table, is_unpacking};
pub use workbook::Workbook;
