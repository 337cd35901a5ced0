//! Workbooks and Parquet files as JSON text, which is what a revision and a session can hold.

mod parquet;
mod workbook;

pub use workbook::Workbook;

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

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("unpacks to over the limit of {0} MiB a file. Split it")]
    TooLarge(usize),
    #[error("{0}")]
    Damaged(String),
}

fn damaged(error: impl ToString) -> Fault {
    Fault::Damaged(error.to_string())
}

/// The bytes that a file may still unpack to.
struct Room {
    left: usize,
    limit_mib: usize,
}

impl Room {
    fn of(limit_mib: usize) -> Self {
        Self { left: limit_mib << 20, limit_mib }
    }

    fn take(&mut self, bytes: usize) -> Result<(), Fault> {
        self.left = self.left.checked_sub(bytes).ok_or(Fault::TooLarge(self.limit_mib))?;
        Ok(())
    }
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
