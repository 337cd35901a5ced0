//! Naming cases in a report.

use crate::session::Results;

pub(super) fn case_ids<'a>(results: &'a Results, cases: &[usize]) -> Vec<&'a str> {
    cases.iter().map(|case| results.cases[*case].id.as_str()).collect()
}
