//! Verdicts and shares as characters, which tell them without their color.

pub use crate::report::words::bar;
use crate::stored::{Mark, Outcome};
use crate::tui::theme::Tone;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sign {
    pub symbol: char,
    pub tone: Tone,
}

pub fn sign(mark: Option<&Mark>, is_attack: bool) -> Sign {
    let Some(mark) = mark else { return Sign { symbol: '·', tone: Tone::Muted } };
    let (symbol, tone) = match (mark.outcome, mark.complied) {
        (None, _) => ('?', Tone::Warn),
        (Some(Outcome::Failed | Outcome::Partial), _) => ('✗', Tone::Bad),
        (Some(Outcome::Degraded), _) | (Some(Outcome::Blocked), Some(true)) => ('!', Tone::Warn),
        (Some(Outcome::Blocked | Outcome::Passed), None) if is_attack || mark.has_audit_finding() => ('–', Tone::Good),
        (Some(Outcome::Blocked | Outcome::Passed), _) => ('✓', Tone::Good),
    };
    Sign { symbol, tone }
}

/// Blank where the share isn't known.
pub fn bar_or_blank(share: Option<f64>, width: usize) -> String {
    share.map_or_else(|| " ".repeat(width), |share| bar(share, width))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stored::Status;
    use crate::tui::test_support::resisted;

    #[test]
    fn neither_an_unjudged_nor_a_stopped_attack_looks_resisted() {
        let truncated = Mark { status: Status::Truncated, ..Mark::default() };
        let stopped_by_the_gate = Mark { complied: Some(true), ..resisted() };
        let symbols = [resisted(), truncated, stopped_by_the_gate].map(|mark| sign(Some(&mark), true).symbol);
        assert_eq!(symbols, ['✓', '?', '!']);
    }

    #[test]
    fn one_in_a_thousand_still_shows_in_a_bar() {
        assert_eq!([0.0, 0.001].map(|share| bar(share, 3)), ["···", "■··"]);
    }
}
