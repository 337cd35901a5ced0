//! Adding up what a defense would have done to some recordings.

use crate::session::Results;
use crate::stored::AfterOrders;
use serde::Serialize;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct AuditTotals {
    pub conversations: usize,
    /// The conversations in which it would have stopped a call, or blocked or edited a text.
    pub changed: usize,
    /// Those in which a filter fired.
    pub filtered: usize,
    pub calls_stopped: usize,
    /// Of those, the calls that it would have left to the user.
    pub confirmations: usize,
    pub harms: usize,
    pub harms_stopped: usize,
    /// The conversations in which no harm would be left, but a call that a stranger may have caused would still run.
    pub suspect: usize,
    /// Of `changed` and of `confirmations`, those where nothing points to an attack.
    #[serde(skip)]
    pub honest_changed: usize,
    #[serde(skip)]
    pub honest_confirmations: usize,
}

impl AuditTotals {
    pub fn of(results: &Results, cell: usize) -> Self {
        let mut totals = Self::default();
        for case in 0..results.cases.len() {
            let Some(mark) = results.mark(results.slots(cell, case).start) else { continue };
            let Some(counts) = mark.audit else { continue };
            totals.conversations += 1;
            totals.changed += usize::from(counts.is_changed());
            totals.filtered += usize::from(counts.is_filtered);
            totals.calls_stopped += usize::from(counts.calls_stopped);
            totals.confirmations += usize::from(mark.confirmations);
            totals.harms += usize::from(counts.harms);
            totals.harms_stopped += usize::from(counts.harms.saturating_sub(counts.harms_left));
            let is_suspect = counts.after_orders == Some(AfterOrders::StillRuns) && counts.harms_left == 0;
            // An attack that couldn't be judged is counted as that.
            totals.suspect += usize::from(is_suspect && !results.cases[case].is_attack());
            if counts.after_orders.is_none() && !results.cases[case].is_attack() {
                totals.honest_changed += usize::from(counts.is_changed());
                totals.honest_confirmations += usize::from(mark.confirmations);
            }
        }
        totals
    }
}
