//! A report as the lines of a screen.

use crate::report::document::{Block, Document, Row, Table};
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::{self, Para};
use crate::visible::visible_line;
use unicode_width::UnicodeWidthStr;

#[derive(Default)]
pub(super) struct Line {
    pub para: Para,
    /// Prose is wrapped, and a table's row is not.
    pub wraps: bool,
    /// The trials behind a table's row.
    pub slots: Vec<usize>,
    cells: Vec<NamedCell>,
}

struct NamedCell {
    /// The screen's column at which its text ends.
    end: usize,
    /// With the name of its column before it.
    text: String,
}

impl Line {
    fn prose(text: &str, tone: Tone) -> Self {
        Self { para: Para::of(text, tone), wraps: true, ..Self::default() }
    }

    fn unwrapped(para: Para) -> Self {
        Self { para, ..Self::default() }
    }

    /// The cells that a screen of this width cuts off.
    pub fn beyond(&self, width: usize) -> Option<Para> {
        let cut: Vec<&str> = self.cells.iter().filter(|cell| cell.end > width).map(|cell| cell.text.as_str()).collect();
        if cut.is_empty() { None } else { Some(Para::labelled("  …", 4, cut.join(" · "), Tone::Muted)) }
    }
}

/// A blank line comes between blocks, but not under a heading.
pub(super) fn lines(document: &Document) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut needs_gap = false;
    for block in &document.blocks {
        if needs_gap {
            lines.push(Line::default());
        }
        match block {
            Block::Heading(text) => lines.push(Line::prose(text, Tone::Accent)),
            Block::Text(text) => lines.push(Line::prose(text, Tone::Text)),
            Block::Figure(text) => {
                lines.extend(rich::paragraphs([(text.as_str(), Tone::Text)]).into_iter().map(Line::unwrapped));
            }
            Block::Table(table) => add_table(&mut lines, table),
        }
        needs_gap = !matches!(block, Block::Heading(_));
    }
    lines
}

fn add_table(lines: &mut Vec<Line>, table: &Table) {
    let widths = table.widths();
    let mut texts = table.lines().into_iter();
    lines.push(Line::unwrapped(Para::of(texts.next().unwrap_or_default(), Tone::Muted)));
    for (text, row) in texts.zip(&table.rows) {
        let cells = named_cells(table, &widths, row);
        lines.push(Line { para: Para::of(text, Tone::Text), wraps: false, slots: row.slots.clone(), cells });
    }
}

fn named_cells(table: &Table, widths: &[usize], row: &Row) -> Vec<NamedCell> {
    let mut cells = Vec::new();
    let mut start = 0;
    for ((name, cell), width) in table.header.iter().zip(&row.cells).zip(widths) {
        if !cell.is_empty() {
            cells.push(NamedCell { end: start + visible_line(cell).width(), text: format!("{name}: {cell}") });
        }
        start += width;
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_keeps_its_trials_and_names_the_cells_that_are_cut_off() {
        let mut table = Table::new(["Style", "Fixed", "p"]);
        table.row(["direct", "12", "0.5"].map(str::to_owned), [7, 8]);
        let mut document = Document::default();
        document.heading("Changes");
        document.table(table);
        let lines = lines(&document);
        let [_heading, _header, row] = &lines[..] else { panic!("{} lines", lines.len()) };
        assert_eq!(row.slots, [7, 8]);
        assert!(row.beyond(9).unwrap().plain().ends_with("Fixed: 12 · p: 0.5"));
        assert!(row.beyond(18).is_none());
    }
}
