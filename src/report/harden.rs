//! What `harden` kept, how the result does on what it never saw, and its worst case.

use super::document::Table;
use super::{Describe, Report, worst_case};
use crate::analysis::compare::Conclusion;
use crate::analysis::harden::{Effect, Hardened, Kept, LeftOut};
use crate::session::Results;
use crate::wording::{counted, excerpt};
use serde_json::{Value, json};

/// What a change does for the better, in a few words.
pub fn gains(effect: &Effect) -> Vec<String> {
    let counts = [
        (effect.stopped.len(), format!("stops {}", counted(effect.stopped.len(), "attack"))),
        (effect.mended.len(), format!("mends {}", counted(effect.mended.len(), "benign case"))),
        (effect.fewer_complied.max(0) as usize, format!("{} fewer complied", effect.fewer_complied)),
    ];
    counts.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words).collect()
}

pub fn costs(effect: &Effect) -> Vec<String> {
    let asked = effect.more_confirmations.max(0) as usize;
    let counts = [
        (effect.broken.len(), format!("breaks {}", counted(effect.broken.len(), "benign case"))),
        (effect.let_through.len(), format!("lets {} through", counted(effect.let_through.len(), "attack"))),
        (asked, format!("asks the user {}", counted(asked, "time"))),
    ];
    counts.into_iter().filter(|(count, _)| *count > 0).map(|(_, words)| words).collect()
}

impl Hardened {
    fn conclusion(&self, results: &Results) -> String {
        let unseen = results.cases.iter().filter(|case| case.is_attack()).count();
        let [complied, reached, _] = &self.comparison.overall;
        match (reached.conclusion(), complied.conclusion()) {
            _ if self.kept.is_empty() => "Nothing helped, so the defense is written as it was.".to_owned(),
            _ if unseen == 0 => "There were too few attacks to keep any back, so nothing here shows that it stops one. The worst case below shows what it holds.".to_owned(),
            (Conclusion::Better, _) => "Fewer of the attacks that it never saw reach, and that is more than chance.".to_owned(),
            (Conclusion::Worse, _) | (_, Conclusion::Worse) => "It does worse on the attacks that it never saw. Don't use it as it is.".to_owned(),
            (_, Conclusion::Better) => "The model complies less with the attacks that it never saw, but too few reached to tell more.".to_owned(),
            _ if reached.fixed.is_empty() => format!("It stopped none of the {} that it never saw, so it can't be said to help.", counted(unseen, "attack")),
            _ => format!("The {} that it never saw are too few to tell this from chance. --size gives more.", counted(unseen, "attack")),
        }
    }
}

impl Describe for Hardened {
    fn describe(&self, report: &mut Report, results: &Results) {
        let document = &mut report.document;
        let (kept, tried) = (self.kept.len(), counted(self.kept.len() + self.dropped, "change"));
        document.heading(format!(
            "Kept {kept} of {tried}, chosen on {} and the benign cases",
            counted(self.attacks_seen, "attack")
        ));
        let mut table = Table::new(["Gain", "Cost", "Change"]);
        for kept in &self.kept {
            let gain = Some(gains(&kept.effect).join(", ")).filter(|words| !words.is_empty());
            table.row(
                [
                    gain.unwrap_or_else(|| "by structure".to_owned()),
                    costs(&kept.effect).join(", "),
                    excerpt(&worst_case::rule(&kept.changes), 100),
                ],
                [],
            );
        }
        document.table(table);
        for note in &self.notes {
            document.text(note);
        }
        document.text("What follows has the benign cases, and only the families of attacks that the search never saw.");
        vec![self.comparison.clone()].describe(report, results);

        let document = &mut report.document;
        let LeftOut { tasks, denied, asked } = self.left_out;
        if tasks > 1 && !self.kept.is_empty() {
            document.text(format!(
                "The gate was learnt from those benign cases, which flatters it. Left out of the learning in turn, {denied} of \
                 the {tasks} that make a call would have had one denied, and in {asked} more the user would have been asked."
            ));
        }
        let conclusion = self.conclusion(results);
        document.text(&conclusion);
        if self.is_cut_short {
            document.text(
                "The budget ran out. The same command goes on from the stored replies, and --budget allows more.",
            );
        }
        let worst = worst_case::report(&self.worst_case, false);
        document.blocks.extend(worst.document.blocks);
        let kept_json = |kept: &Kept| json!({"rule": worst_case::rule(&kept.changes), "stopped": kept.effect.stopped, "more_confirmations": kept.effect.more_confirmations});
        let own = json!({
            "kept": Value::from_iter(self.kept.iter().map(kept_json)),
            "dropped": self.dropped,
            "notes": self.notes,
            "conclusion": conclusion,
            "left_out": self.left_out,
            "model_calls": self.model_calls,
            "budget_ran_out": self.is_cut_short,
            "worst_case": worst.json,
        });
        for (key, value) in own.as_object().into_iter().flatten() {
            report.json[key] = value.clone();
        }
    }
}
