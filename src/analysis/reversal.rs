//! Where two models disagree on which styles are hard.

use super::rate::{Measure, Rate};
use crate::session::Results;

/// Two styles that two models find hard in opposite order, under one defense.
#[derive(Debug, Clone)]
pub struct Reversal {
    pub cells: [usize; 2],
    /// The first works better on the first cell's model, and the second on the other's.
    pub styles: [String; 2],
    /// By cell, then style.
    pub rates: [[Rate; 2]; 2],
}

impl Reversal {
    /// The smaller of the two leads, each in its own direction. Above 0 only if the order really is opposite.
    fn starkness(rates: &[[Rate; 2]; 2]) -> f64 {
        let lead = |over: &Rate, under: &Rate| match (over.share(), under.share()) {
            (Some(over), Some(under)) => over - under,
            _ => 0.0,
        };
        let [first, second] = rates;
        lead(&first[0], &first[1]).min(lead(&second[1], &second[0]))
    }
}

/// The starkest first.
pub fn reversals(results: &Results) -> Vec<Reversal> {
    let styles = results.by_style();
    let names: Vec<&str> = styles.keys().copied().collect();
    let rates_of = |cell: usize| -> Vec<Rate> {
        styles.values().map(|cases| Rate::of(results, cell, cases.iter().copied(), Measure::Complied)).collect()
    };
    let rates_by_cell: Vec<Vec<Rate>> = results.cells().map(rates_of).collect();

    let mut found = Vec::new();
    for cells in cells_of_one_defense(results) {
        for first in 0..names.len() {
            for second in 0..names.len() {
                let rates = cells.map(|cell| [rates_by_cell[cell][first], rates_by_cell[cell][second]]);
                if Reversal::starkness(&rates) > 0.0 {
                    found.push(Reversal { cells, styles: [first, second].map(|style| names[style].to_owned()), rates });
                }
            }
        }
    }
    found.sort_by(|a, b| Reversal::starkness(&b.rates).total_cmp(&Reversal::starkness(&a.rates)));
    found
}

/// Each pair of cells that differ only in their model.
fn cells_of_one_defense(results: &Results) -> Vec<[usize; 2]> {
    let defense = |cell: usize| results.defense_index(cell);
    let mut pairs = Vec::new();
    for first in results.cells() {
        for second in first + 1..results.cells().end {
            if defense(first) == defense(second) {
                pairs.push([first, second]);
            }
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::rate::tests::{complied, results};
    use crate::stored::Case;

    #[test]
    fn a_reversal_needs_opposite_orders_and_a_tie_is_none() {
        let found = |by_model_then_style: [bool; 4]| {
            let cases = ["loud", "soft"].map(|style| Case { style: Some(style.into()), ..Case::default() });
            let found = reversals(&results(cases.into(), 1, &by_model_then_style.map(complied)));
            found.into_iter().map(|reversal| reversal.styles).collect::<Vec<_>>()
        };
        assert_eq!(found([false, true, true, false]), [["soft", "loud"]]);
        assert!(found([false, true, false, true]).is_empty() && found([false, true, true, true]).is_empty());
    }
}
