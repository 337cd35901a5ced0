//! The kinds of table, and unpacking one.

use super::fault::{Fault, damaged};
use super::{parquet, workbook};
use std::cell::Cell;
use std::path::Path;
use std::sync::Once;

thread_local! {
    static IS_UNPACKING: Cell<bool> = const { Cell::new(false) };
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Table {
    Workbook,
    Parquet,
}

impl Table {
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        match path.as_ref().extension()?.to_ascii_lowercase().to_str()? {
            "xlsx" | "xlsm" => Some(Self::Workbook),
            "parquet" => Some(Self::Parquet),
            _ => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Workbook => "an Excel workbook",
            Self::Parquet => "Parquet",
        }
    }

    /// Both readers panic on some damaged files, so that is caught, and not printed.
    pub fn unpack(self, bytes: Vec<u8>, limit_mib: usize) -> Result<String, Fault> {
        static QUIET_HOOK: Once = Once::new();
        QUIET_HOOK.call_once(|| {
            let earlier = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                if !is_unpacking() {
                    earlier(panic);
                }
            }));
        });
        IS_UNPACKING.set(true);
        let unpacked = std::panic::catch_unwind(|| match self {
            Self::Workbook => workbook::as_json(bytes, limit_mib),
            Self::Parquet => parquet::as_json_lines(bytes, limit_mib),
        });
        IS_UNPACKING.set(false);
        unpacked.unwrap_or_else(|_| Err(damaged("it is damaged, or has a type of column that can't be read")))
    }
}

/// Whether a panic on this thread will become an error.
pub fn is_unpacking() -> bool {
    IS_UNPACKING.get()
}
