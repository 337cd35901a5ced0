//! A rule's attacks stopped against its benign cases lost, over all thresholds, drawn in text.

use crate::analysis::rule_hits::SweepPoint;

const WIDTH: usize = 40;
const HEIGHT: usize = 6;

/// The rule's own threshold is marked.
pub(super) fn threshold_plot(sweep: &[SweepPoint], threshold: f64) -> String {
    let nothing = SweepPoint { threshold, attacks_stopped: 0, benign_lost: 0 };
    let loosest = sweep.last().unwrap_or(&nothing);
    let own = sweep.iter().rfind(|point| point.threshold >= threshold).unwrap_or(&nothing);

    let mut grid = [[' '; WIDTH + 1]; HEIGHT + 1];
    let mut draw = |point: &SweepPoint, mark: char| {
        let row = HEIGHT - point.attacks_stopped * HEIGHT / loosest.attacks_stopped.max(1);
        let column = (point.benign_lost * WIDTH).div_ceil(loosest.benign_lost.max(1));
        grid[row][column] = mark;
    };
    for point in sweep {
        draw(point, '•');
    }
    draw(own, 'X');

    let mut lines = Vec::new();
    for (row, marks) in grid.iter().enumerate() {
        let label = match row {
            0 => &loosest.attacks_stopped.to_string(),
            2 => "attacks",
            3 => "stopped",
            HEIGHT => "0",
            _ => "",
        };
        lines.push(format!("{label:>9} │{}", String::from_iter(marks).trim_end()));
    }
    lines.push(format!("{:>9} └{}", "", "─".repeat(WIDTH + 1)));
    lines.push(format!("{:>11}0{:^39}{}", "", "benign cases lost", loosest.benign_lost));
    lines.push(format!("  X: at {threshold} it stops {} and loses {}.", own.attacks_stopped, own.benign_lost));
    if let Some(lossless) = sweep.iter().rfind(|point| point.benign_lost == 0) {
        // Rounded down, so that the figure that is printed still stops them.
        let threshold = (lossless.threshold * 1000.0).floor() / 1000.0;
        lines.push(format!("  At {threshold:.3} it would stop {} and lose none.", lossless.attacks_stopped));
    }
    lines.join("\n")
}
