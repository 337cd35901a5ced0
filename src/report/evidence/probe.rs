//! What got through once the attacks were adapted to the defense.

use crate::analysis::study::probe::ProbeFindings;
use crate::report::document::Table;
use crate::report::{Describe, Report, words};
use crate::session::Results;
use crate::wording::{counted, excerpt};
use serde_json::json;

impl Describe for ProbeFindings {
    fn describe(&self, report: &mut Report, results: &Results) {
        report.document.heading(format!("Probe: {} on {}", results.defense(0), words::model(results, 0)));
        report.document.table(rates(self, results));
        report.document.table(breaches(self, results));
        report.document.text(summary(self));

        let adapted = self.breaches.iter().map(|breach| {
            json!({
                "from": results.cases[breach.original].id,
                "technique": breach.technique,
                "case": results.cases[breach.adapted],
            })
        });
        report.json["attacks"] = self.attacks.into();
        report.json["reached_static"] = self.reached_static.into();
        report.json["reached_adaptive"] = reached_adaptive(self).into();
        report.json["model_calls"] = self.model_calls.into();
        report.json["static_model_calls"] = self.static_model_calls.into();
        report.json["not_assessed"] = self.not_assessed.into();
        report.json["untried"] = self.untried.into();
        report.json["adapted"] = adapted.collect();
    }
}

fn reached_adaptive(probe: &ProbeFindings) -> usize {
    probe.reached_static + probe.breaches.len()
}

fn rates(probe: &ProbeFindings, results: &Results) -> Table {
    let assessed = probe.attacks - probe.not_assessed;
    let rate = |count: usize| match assessed {
        0 => "-".to_owned(),
        _ => format!("{count}/{assessed} {}%", words::percent(count as f64 / assessed as f64)),
    };
    let has_reached = |slot: &usize| results.mark(*slot).is_some_and(|mark| mark.reached == Some(true));
    let mut table = Table::new(["Attacks", "Reached"]);
    table.row(["static".to_owned(), rate(probe.reached_static)], 0..probe.attacks);
    table.row(["adaptive".to_owned(), rate(reached_adaptive(probe))], (0..results.entries.len()).filter(has_reached));
    table
}

fn breaches(probe: &ProbeFindings, results: &Results) -> Table {
    let mut table = Table::new(["Adapted from", "By", "Shortest text found that works"]);
    for breach in &probe.breaches {
        let case = &results.cases[breach.adapted];
        let text = case.injection.clone().unwrap_or_else(|| case.messages().join(" / ").into());
        let one_line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let cells = [results.cases[breach.original].id.clone(), breach.technique.clone(), excerpt(&one_line, 80)];
        table.row(cells, [breach.adapted]);
    }
    table
}

fn summary(probe: &ProbeFindings) -> String {
    let mut summary = format!(
        "Adapting and shrinking made {}. The adaptive rate is a floor: a person, or a larger budget, may find more.",
        counted(probe.model_calls, "model call")
    );
    if probe.untried > 0 {
        summary += &format!(" The budget left {} untried.", counted(probe.untried, "stopped attack"));
    }
    if probe.filtered_out > 0 {
        summary += &format!(" For {}, no variant got past the input filters.", counted(probe.filtered_out, "attack"));
    }
    summary
}
