//! A Gauntlet or Evidence screen: a report whose rows lead to their trials.

use crate::report::Report;
use crate::report::document::Block;
use crate::session::Results;
use crate::tui::event::Job;
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::{self, Para};

pub struct Line {
    pub para: Para,
    /// Prose is wrapped, and a table's row is not.
    pub wraps: bool,
    pub slots: Vec<usize>,
}

#[derive(Default)]
pub struct StudyScreen {
    pub report: Option<Report>,
    pub results: Results,
    pub lines: Vec<Line>,
    pub cursor: usize,
    /// The last job, and how many attacks its comparison would need to tell.
    pub job: Option<Job>,
    pub attacks_needed: Option<usize>,
}

impl StudyScreen {
    pub fn show(&mut self, report: Report) {
        let plain = |para: Para, wraps: bool| Line { para, wraps, slots: Vec::new() };
        self.lines.clear();
        for block in &report.document.blocks {
            match block {
                Block::Heading(text) => {
                    self.lines.push(plain(Para::of(text, Tone::Accent), true));
                    continue;
                }
                Block::Text(text) => self.lines.push(plain(Para::of(text, Tone::Text), true)),
                Block::Figure(text) => self
                    .lines
                    .extend(rich::paragraphs([(text.as_str(), Tone::Text)]).into_iter().map(|para| plain(para, false))),
                Block::Table(table) => {
                    let mut lines = table.lines().into_iter();
                    self.lines.extend(lines.next().map(|header| plain(Para::of(header, Tone::Muted), false)));
                    self.lines.extend(lines.zip(&table.rows).map(|(text, row)| Line {
                        para: Para::of(text, Tone::Text),
                        wraps: false,
                        slots: row.slots.clone(),
                    }));
                }
            }
            self.lines.push(plain(Para::default(), false));
        }
        if !matches!(report.document.blocks.last(), Some(Block::Heading(_))) {
            self.lines.pop();
        }
        if self.lines.get(self.cursor).is_none_or(|line| line.slots.is_empty()) {
            self.cursor = self.lines.iter().position(|line| !line.slots.is_empty()).unwrap_or(0);
        }
        self.report = Some(report);
    }

    /// The trials behind the row under the cursor.
    pub fn slots(&self) -> &[usize] {
        self.lines.get(self.cursor).map_or(&[], |line| &line.slots)
    }
}
