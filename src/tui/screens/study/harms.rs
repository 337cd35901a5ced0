//! The Harms screen and its line on the bench, which follow the defense in focus as it is typed.

use super::state::Studies;
use crate::analysis::worst_case::{Standing, WorstCase};
use crate::report;
use crate::session::Results;
use crate::tui::action::{Action, Scope};
use crate::tui::context::{Context, Track};
use crate::tui::effect::EngineEffect;
use crate::tui::focus::Screen;
use crate::tui::screens::bench::action::EditorAction;
use crate::tui::shared::Shared;
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::Para;
use std::sync::Arc;

impl Studies {
    /// Each load makes new defenses, so an edit of any file asks again.
    pub fn follow_defense(&mut self, shared: &Shared, cx: &mut Context) {
        let (Some(revision), Some(defense)) = (&shared.workspace.revision, shared.workspace.defense()) else { return };
        if self.analysis.asked.as_ref().is_some_and(|asked| Arc::ptr_eq(asked, defense)) {
            return;
        }
        self.analysis.asked = Some(defense.clone());
        self.analysis.is_behind = true;
        let ticket = cx.tasks.ticket(Track::WorstCase);
        cx.effect(EngineEffect::Analyze(ticket, revision.clone(), defense.clone()));
    }

    pub fn analyzed(&mut self, worst: WorstCase, witnesses: Results) {
        self.harms.results = witnesses;
        self.harms.show(report::worst_case::report(&worst, true));
        self.analysis.worst = Some(worst);
        self.analysis.is_behind = false;
    }

    /// Counts of an earlier text, as while the files don't load, are marked as stale.
    pub fn count_of_harms(&self, shared: &Shared, scopes: &[Scope], cx: &Context) -> Para {
        let Some(worst) = &self.analysis.worst else { return Para::of(" Worst case: …", Tone::Muted) };
        let mut line = Para::of(format!(" Worst case of {}:", worst.defense), Tone::Muted);
        if worst.findings.is_empty() {
            return line.and(" the scenario names no harm", Tone::Warn);
        }
        let is_stale = shared.workspace.problem.is_some() || self.analysis.is_behind;
        for (standing, count) in report::worst_case::counts_shown(worst) {
            let tone = match standing {
                _ if count == 0 || is_stale => Tone::Muted,
                Standing::Open => Tone::Bad,
                Standing::Confirm | Standing::Unknown => Tone::Warn,
                Standing::Closed => Tone::Good,
            };
            let gap = if standing == Standing::Open { " " } else { ", " };
            line = line.and(gap, Tone::Muted).and(format!("{count} {}", standing.name()), tone);
        }
        if is_stale {
            return line.and(" (stale)", Tone::Muted);
        }
        for (action, word) in [(Action::from(Screen::HARMS), " harms"), (EditorAction::Suggest.into(), " suggest")] {
            if let Some(key) = cx.keymap.key_here(action, scopes) {
                line = line.and(format!("  [{key}]"), Tone::Accent).and(word, Tone::Muted);
            }
        }
        line
    }
}
