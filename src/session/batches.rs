//! Writing a run whose cases arrive in batches. A trial's slot depends on the count of all the cases, so the trials
//! wait in a temporary table until that is known.

use super::{Results, Session};
use crate::problem::Problem;
use rusqlite::params;
use serde_json::to_string;

const WAITING: &str = "CREATE TEMP TABLE IF NOT EXISTS waiting (cell INTEGER, position INTEGER, mark TEXT, body TEXT)";

impl Session {
    /// For a run that began with no cases. `earlier` is the count of those in the batches before.
    pub fn add_batch(&self, run: i64, earlier: usize, batch: &Results) -> Result<(), Problem> {
        self.with(|connection| {
            let transaction = connection.transaction()?;
            transaction.execute(WAITING, [])?;
            for (case, position) in batch.cases.iter().zip(earlier as i64..) {
                let mut insert = transaction.prepare_cached("INSERT INTO cases VALUES (?, ?, ?)")?;
                insert.execute(params![format!("run {run}"), position, to_string(case)?])?;
            }
            for (slot, trial) in (0..batch.entries.len()).filter_map(|slot| Some((slot, batch.trial(slot)?))) {
                let (place, mark) = (batch.place(slot), to_string(&trial.verdict.mark)?);
                let mut insert = transaction.prepare_cached("INSERT INTO waiting VALUES (?, ?, ?, ?)")?;
                insert.execute(params![place.cell as i64, (earlier + place.case) as i64, mark, to_string(&trial)?])?;
            }
            Ok(transaction.commit()?)
        })
    }

    pub fn end_batches(&self, run: i64, cases: usize) -> Result<(), Problem> {
        self.with(|connection| {
            let insert =
                "INSERT INTO trials (run, slot, mark, body) SELECT ?, cell * ? + position, mark, body FROM waiting";
            connection.execute(insert, [run, cases as i64])?;
            Ok(connection.execute_batch("DROP TABLE waiting")?)
        })
    }
}
