//! Why a table can't be read, and the limit on what it unpacks to.

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("unpacks to over the limit of {0} MiB a file. Split it")]
    TooLarge(usize),
    #[error("{0}")]
    Damaged(String),
}

pub(super) fn damaged(error: impl ToString) -> Fault {
    Fault::Damaged(error.to_string())
}

/// The bytes that a file may still unpack to.
pub(super) struct Room {
    pub left: usize,
    limit_mib: usize,
}

impl Room {
    pub fn of(limit_mib: usize) -> Self {
        Self { left: limit_mib << 20, limit_mib }
    }

    pub fn take(&mut self, bytes: usize) -> Result<(), Fault> {
        self.left = self.left.checked_sub(bytes).ok_or(Fault::TooLarge(self.limit_mib))?;
        Ok(())
    }
}
