//! The scores of the rule under the cursor, with its threshold on them and what moving that would do.

use crate::analysis::rule_hits::{RuleHits, ThresholdMove};
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::Para;
use crate::wording::counted;

const LABEL_WIDTH: usize = 8;
const FEWEST_BINS: usize = 16;
const MOST_BINS: usize = 60;
const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// Nothing for a rule that gives no score.
pub(super) fn chart(hits: &RuleHits, width: usize) -> Vec<Para> {
    let bins = width.saturating_sub(LABEL_WIDTH + 1).min(MOST_BINS);
    let Some(threshold) = hits.threshold.filter(|_| !hits.scores.is_empty() && bins >= FEWEST_BINS) else {
        return Vec::new();
    };
    let all = || hits.scores.iter().map(|case| case.score).chain([threshold]);
    let (lowest, highest) = (all().fold(f64::INFINITY, f64::min), all().fold(0.0, f64::max));
    // The threshold is an edge of a bin, so that no bar has cases from both of its sides.
    let step = ((highest - lowest) / (bins - 2) as f64).max(f64::EPSILON);
    let below = (((threshold - lowest) / step).ceil() as usize).clamp(1, bins - 1);
    let bin = |score: f64| (((score - threshold) / step).floor() + below as f64).clamp(0.0, (bins - 1) as f64) as usize;
    let row = |label: &str, is_attack: bool, [passed, fired]: [Tone; 2]| {
        let mut counts = vec![0usize; bins];
        for case in hits.scores.iter().filter(|case| case.is_attack == is_attack) {
            counts[bin(case.score)] += 1;
        }
        let most = counts.iter().copied().max().unwrap_or(0).max(1);
        let bar = |count: &usize| if *count == 0 { ' ' } else { BARS[(count * BARS.len()).div_ceil(most) - 1] };
        let [left, right] = [&counts[..below], &counts[below..]].map(|side| String::from_iter(side.iter().map(bar)));
        Para::default().cell(label, LABEL_WIDTH, Tone::Muted).and(left, passed).and('│', Tone::Accent).and(right, fired)
    };
    let mut rows = vec![
        row("attacks", true, [Tone::Bad, Tone::Good]),
        row("benign", false, [Tone::Good, Tone::Bad]),
        axis([lowest, threshold, highest], below, bins + 1),
    ];
    let line = |arrow: &str, to: f64, gain: String, cost: usize, loss: String| {
        let loss = if cost == 0 { "at no cost".to_owned() } else { loss };
        Para::of(format!("{arrow} {} ", number(to)), Tone::Accent)
            .and(gain, Tone::Text)
            .and(loss, if cost == 0 { Tone::Good } else { Tone::Warn })
    };
    if let Some(ThresholdMove { to, attacks, benign }) = hits.lower() {
        rows.push(line(
            "←",
            to,
            format!("catches {}, ", counted(attacks, "more attack")),
            benign,
            format!("and {benign} benign"),
        ));
    }
    if let Some(ThresholdMove { to, attacks, benign }) = hits.higher() {
        rows.push(line(
            "→",
            to,
            format!("frees {benign} benign, "),
            attacks,
            format!("and {}", counted(attacks, "attack")),
        ));
    }
    rows
}

fn number(score: f64) -> String {
    let decimals = if score >= 100.0 { 1 } else { 3 };
    format!("{score:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The threshold under its line, and each end's score where there is room.
fn axis(scores: [f64; 3], at: usize, width: usize) -> Para {
    let [lowest, threshold, highest] = scores.map(number);
    let start = at.saturating_sub(threshold.len() / 2).min(width.saturating_sub(threshold.len()));
    let after = width.saturating_sub(start + threshold.len());
    let [left, right] =
        [(lowest, start), (highest, after)].map(|(end, room)| if end.len() < room { end } else { String::new() });
    let left = format!("{:LABEL_WIDTH$}{left:start$}", "");
    Para::of(left, Tone::Muted).and(threshold, Tone::Accent).and(format!("{right:>after$}"), Tone::Muted)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::rule_hits::CaseScore;

    #[test]
    fn each_case_is_drawn_on_its_own_side_of_the_threshold() {
        let scores = [(0.0, false), (0.499, false), (0.5, true), (1.0, true), (0.3, true)];
        let scores = scores.map(|(score, is_attack)| CaseScore { score, is_attack }).to_vec();
        let rows = chart(&RuleHits { scores, threshold: Some(0.5), ..RuleHits::default() }, 29);
        assert_eq!(
            Vec::from_iter(rows.iter().map(|row| row.plain().trim_end().to_owned())),
            [
                "attacks      █   │█        █",
                "benign  █       █│",
                "        0       0.5         1",
                "← 0.15 catches 1 more attack, and 1 benign",
            ]
        );
    }
}
