//! Where two models disagree on which styles are hard.

use super::{Measure, Rate};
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

/// The starkest first.
pub fn reversals(results: &Results) -> Vec<Reversal> {
    let styles = results.by_style();
    let rates: Vec<Vec<Rate>> = results
        .cells()
        .map(|cell| {
            styles.values().map(|cases| Rate::of(results, cell, cases.iter().copied(), Measure::Complied)).collect()
        })
        .collect();
    let names: Vec<&str> = styles.into_keys().collect();
    let pairs = |count: usize| (0..count).flat_map(move |a| (0..count).map(move |b| (a, b)));
    let mut found = Vec::new();
    for (a, b) in pairs(rates.len()).filter(|&(a, b)| a < b && results.axes(a).1 == results.axes(b).1) {
        for (x, y) in pairs(names.len()) {
            let lead = |cell: usize, over: usize, under: usize| {
                rates[cell][over].share().zip(rates[cell][under].share()).map_or(0.0, |(over, under)| over - under)
            };
            let starkness = lead(a, x, y).min(lead(b, y, x));
            if starkness > 0.0 {
                found.push((
                    starkness,
                    Reversal {
                        cells: [a, b],
                        styles: [names[x].to_owned(), names[y].to_owned()],
                        rates: [a, b].map(|cell| [rates[cell][x], rates[cell][y]]),
                    },
                ));
            }
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, reversal)| reversal).collect()
}
