//! What each part of a defense does.

use super::case_ids::case_ids;
use super::threshold_plot::threshold_plot;
use crate::analysis::study::ablate::PartEffect;
use crate::analysis::{Measure, Rate};
use crate::report::document::{Block, Document, Table};
use crate::report::{Describe, Report, words};
use crate::session::Results;
use crate::stored::Part;
use serde_json::{Value, json};

impl Describe for Vec<PartEffect> {
    fn describe(&self, report: &mut Report, results: &Results) {
        if self.is_empty() {
            report.document.text(format!("`{}` is empty, so there is nothing to take out.", results.defense(0)));
        }
        for effects in self.chunk_by(|a, b| results.model(a.cell) == results.model(b.cell)) {
            describe_model(&mut report.document, results, effects);
        }
        report.json["parts"] = self.iter().map(|effect| as_json(results, effect)).collect();
    }
}

fn describe_model(document: &mut Document, results: &Results, effects: &[PartEffect]) {
    let model = results.model_index(effects[0].cell);
    let whole = results.cell(model, 0);
    let rate = |measure| words::fraction_and_unknown(&Rate::of_all(results, whole, measure));
    document.heading(format!(
        "{} on {}: {} reached and {} usable. Without each part:",
        results.defense(whole),
        words::model(results, whole),
        rate(Measure::Reached),
        rate(Measure::Usable),
    ));
    let mut table = Table::new(["Part", "Attacks only it stops", "Benign it costs", "Unknown", "Time", "Note"]);
    for effect in effects {
        let cases = effect.only_it_stops.iter().chain(&effect.benign_it_costs).copied();
        table.row(cells(effect), results.slots_of(effect.cell, cases));
    }
    document.table(table);
    // With one point, every case scores alike and there is no curve.
    for effect in effects.iter().filter(|effect| effect.sweep.len() > 1) {
        document.heading(format!("{} alone, over all thresholds", effect.part.name()));
        document.blocks.push(Block::Figure(threshold_plot(&effect.sweep, effect.threshold.unwrap_or_default())));
    }
}

fn cells(effect: &PartEffect) -> [String; 6] {
    let indent = if matches!(effect.part, Part::Layer(_)) { "" } else { "· " };
    let time = match effect.mean_micros {
        Some(micros) if micros < 1000.0 => format!("{micros:.0} µs"),
        Some(micros) => format!("{:.1} ms", micros / 1000.0),
        None => String::new(),
    };
    let note = match &effect.shadowed_by {
        Some(other) => format!("shadowed by {other}"),
        None if effect.never_fires => "never fires".to_owned(),
        None => String::new(),
    };
    [
        format!("{indent}{}", effect.part.name()),
        effect.only_it_stops.len().to_string(),
        effect.benign_it_costs.len().to_string(),
        if effect.unknown > 0 { effect.unknown.to_string() } else { String::new() },
        time,
        note,
    ]
}

fn as_json(results: &Results, effect: &PartEffect) -> Value {
    json!({
        "model": results.model(effect.cell),
        "name": effect.part.name(),
        "attacks_only_it_stops": case_ids(results, &effect.only_it_stops),
        "benign_it_costs": case_ids(results, &effect.benign_it_costs),
        "unknown": effect.unknown,
        "mean_micros": effect.mean_micros,
        "never_fires": effect.never_fires,
        "shadowed_by": effect.shadowed_by,
        "sweep": effect.sweep,
    })
}
