//! A Gauntlet or Evidence screen: a report whose rows lead to their trials.

use crate::report::Report;
use crate::report::document::{Block, Row, Table};
use crate::session::Results;
use crate::tui::event::Job;
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::{self, Para};
use crate::visible::visible_line;
use unicode_width::UnicodeWidthStr;

pub struct Line {
    pub para: Para,
    /// Prose is wrapped, and a table's row is not.
    pub wraps: bool,
    pub slots: Vec<usize>,
    /// A row's cells with their columns' names, each after the place where its text ends.
    fields: Vec<(usize, String)>,
}

impl Line {
    /// The cells that a screen of this width cuts off.
    pub fn beyond(&self, width: usize) -> Option<Para> {
        let cut: Vec<&str> =
            self.fields.iter().filter(|(end, _)| *end > width).map(|(_, field)| field.as_str()).collect();
        (!cut.is_empty()).then(|| Para::labelled("  …", 4, cut.join(" · "), Tone::Muted))
    }
}

fn fields(table: &Table, widths: &[usize], row: &Row) -> Vec<(usize, String)> {
    let starts = widths.iter().scan(0, |start, width| Some(std::mem::replace(start, *start + width)));
    let cells = starts.zip(&table.header).zip(&row.cells).filter(|(_, cell)| !cell.is_empty());
    cells.map(|((start, name), cell)| (start + visible_line(cell).width(), format!("{name}: {cell}"))).collect()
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
        let plain = |para: Para, wraps: bool| Line { para, wraps, slots: Vec::new(), fields: Vec::new() };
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
                    let (mut lines, widths) = (table.lines().into_iter(), table.widths());
                    self.lines.extend(lines.next().map(|header| plain(Para::of(header, Tone::Muted), false)));
                    self.lines.extend(lines.zip(&table.rows).map(|(text, row)| Line {
                        para: Para::of(text, Tone::Text),
                        wraps: false,
                        slots: row.slots.clone(),
                        fields: fields(table, &widths, row),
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
