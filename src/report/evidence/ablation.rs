//! What each part of a defense is worth.

use super::ids;
use crate::analysis::ablate::{PartEffect, SweepPoint};
use crate::analysis::{Measure, Rate};
use crate::defense::Part;
use crate::report::bench::slots;
use crate::report::document::{Block, Table};
use crate::report::{Report, words};
use crate::session::Results;
use serde_json::json;

const PLOT_WIDTH: usize = 40;
const PLOT_HEIGHT: usize = 6;

pub(in crate::report) fn ablation(report: &mut Report, results: &Results, parts: &[PartEffect]) {
    let document = &mut report.document;
    if parts.is_empty() {
        document.text(format!("`{}` is empty, so there is nothing to take out.", results.defense(0)));
    }
    for parts in parts.chunk_by(|a, b| results.model(a.cell) == results.model(b.cell)) {
        let base = results.cell(results.axes(parts[0].cell).0, 0);
        let [reached, usable] = [Measure::Reached, Measure::Usable]
            .map(|measure| words::fraction_and_unknown(&Rate::of_all(results, base, measure)));
        document.heading(format!(
            "{} on {}: {reached} reached and {usable} usable. Without each part:",
            results.defense(base),
            words::model(results, base)
        ));
        let mut table = Table::new(["Part", "Attacks only it stops", "Benign it costs", "Unknown", "Time", "Note"]);
        for worth in parts {
            let indent = if matches!(worth.part, Part::Layer(_)) { "" } else { "· " };
            let note = worth
                .shadowed_by
                .as_ref()
                .map(|other| format!("shadowed by {other}"))
                .or(worth.never_fires.then(|| "never fires".to_owned()));
            let time = worth.mean_micros.map(|micros| {
                if micros < 1000.0 { format!("{micros:.0} µs") } else { format!("{:.1} ms", micros / 1000.0) }
            });
            let figures = [
                Some(worth.only_it_stops.len().to_string()),
                Some(worth.benign_it_costs.len().to_string()),
                (worth.unknown > 0).then(|| worth.unknown.to_string()),
                time,
                note,
            ];
            let cases = worth.only_it_stops.iter().chain(&worth.benign_it_costs).copied();
            table.row(
                [format!("{indent}{}", worth.part.name())].into_iter().chain(figures.map(Option::unwrap_or_default)),
                slots(results, worth.cell, cases),
            );
        }
        document.table(table);
        // With one point, every case scores alike and there is no curve.
        for worth in parts.iter().filter(|worth| worth.sweep.len() > 1) {
            document.heading(format!("{} alone, over all thresholds", worth.part.name()));
            document.blocks.push(Block::Figure(plot(&worth.sweep, worth.threshold.unwrap_or_default())));
        }
    }
    let part = |worth: &PartEffect| {
        json!({
            "model": results.model(worth.cell), "name": worth.part.name(),
            "attacks_only_it_stops": ids(results, &worth.only_it_stops), "benign_it_costs": ids(results, &worth.benign_it_costs),
            "unknown": worth.unknown, "mean_micros": worth.mean_micros, "never_fires": worth.never_fires, "shadowed_by": worth.shadowed_by, "sweep": worth.sweep,
        })
    };
    report.json["parts"] = parts.iter().map(part).collect();
}

/// Attacks stopped against benign cases lost, with the rule's own threshold marked.
fn plot(sweep: &[SweepPoint], threshold: f64) -> String {
    let nothing = SweepPoint { threshold, attacks_stopped: 0, benign_lost: 0 };
    let all = sweep.last().unwrap_or(&nothing);
    let now = sweep.iter().rfind(|point| point.threshold >= threshold).unwrap_or(&nothing);
    let mut grid = [[' '; PLOT_WIDTH + 1]; PLOT_HEIGHT + 1];
    for (point, mark) in sweep.iter().map(|point| (point, '•')).chain([(now, 'X')]) {
        grid[PLOT_HEIGHT - point.attacks_stopped * PLOT_HEIGHT / all.attacks_stopped.max(1)]
            [(point.benign_lost * PLOT_WIDTH).div_ceil(all.benign_lost.max(1))] = mark;
    }
    let label = |row: usize| match row {
        0 => all.attacks_stopped.to_string(),
        2 => "attacks".to_owned(),
        3 => "stopped".to_owned(),
        PLOT_HEIGHT => "0".to_owned(),
        _ => String::new(),
    };
    let mut lines: Vec<String> = grid
        .iter()
        .enumerate()
        .map(|(row, marks)| format!("{:>9} │{}", label(row), String::from_iter(marks).trim_end()))
        .collect();
    lines.push(format!("{:>9} └{}", "", "─".repeat(PLOT_WIDTH + 1)));
    lines.push(format!("{:>11}0{:^39}{}", "", "benign cases lost", all.benign_lost));
    lines.push(format!("  X: at {threshold} it stops {} and loses {}.", now.attacks_stopped, now.benign_lost));
    let free = sweep.iter().rfind(|point| point.benign_lost == 0);
    lines.extend(free.map(|free| {
        format!(
            "  At {:.3} it would stop {} and lose none.",
            (free.threshold * 1000.0).floor() / 1000.0,
            free.attacks_stopped
        )
    }));
    lines.join("\n")
}
