//! A report's content, free of any format. A row remembers the trials behind it, for drilling down.

use crate::visible::{visible, visible_line};
use unicode_width::UnicodeWidthStr;

const TEXT_WIDTH: usize = 110;
const GAP: usize = 2;

#[derive(Debug, Clone, Default)]
pub struct Document {
    pub blocks: Vec<Block>,
}

#[derive(Debug, Clone)]
pub enum Block {
    Heading(String),
    Text(String),
    /// Lines that must keep their spacing.
    Figure(String),
    Table(Table),
}

#[derive(Debug, Clone, Default)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, Default)]
pub struct Row {
    pub cells: Vec<String>,
    pub slots: Vec<usize>,
}

impl Table {
    pub fn new<T: ToString>(header: impl IntoIterator<Item = T>) -> Self {
        Self { header: header.into_iter().map(|name| name.to_string()).collect(), rows: Vec::new() }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>, slots: impl IntoIterator<Item = usize>) {
        self.rows.push(Row { cells: cells.into_iter().collect(), slots: slots.into_iter().collect() });
    }

    /// Drops the columns that no row has anything in.
    pub(super) fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|row| row.cells[column].is_empty()) {
                self.header.remove(column);
                for row in &mut self.rows {
                    row.cells.remove(column);
                }
            }
        }
        self
    }

    fn all_rows(&self) -> impl Iterator<Item = &Vec<String>> {
        std::iter::once(&self.header).chain(self.rows.iter().map(|row| &row.cells))
    }

    /// Each column's width, with the gap after it.
    pub fn widths(&self) -> Vec<usize> {
        let widest = |column: usize| self.all_rows().map(|cells| visible_line(&cells[column]).width()).max();
        (0..self.header.len()).map(|column| widest(column).unwrap_or(0) + GAP).collect()
    }

    /// The header and then each row, in aligned columns.
    pub fn lines(&self) -> Vec<String> {
        let widths = self.widths();
        self.all_rows().map(|cells| aligned(cells, &widths)).collect()
    }
}

fn aligned(cells: &[String], widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, width) in cells.iter().zip(widths) {
        let cell = visible_line(cell);
        line += &cell;
        line += &" ".repeat(width - cell.width());
    }
    line.trim_end().to_owned()
}

impl Document {
    pub fn heading(&mut self, text: impl ToString) {
        self.blocks.push(Block::Heading(text.to_string()));
    }

    pub fn text(&mut self, text: impl ToString) {
        self.blocks.push(Block::Text(text.to_string()));
    }

    pub fn table(&mut self, table: Table) {
        if !table.rows.is_empty() {
            self.blocks.push(Block::Table(table.without_empty_columns()));
        }
    }

    pub fn to_text(&self) -> String {
        format!("{}\n", self.blocks.iter().map(Block::to_text).collect::<String>().trim_end())
    }
}

impl Block {
    fn to_text(&self) -> String {
        match self {
            Self::Heading(text) => format!("{}\n", visible_line(text)),
            Self::Text(text) => format!("{}\n\n", wrapped(&visible_line(text))),
            Self::Figure(text) => format!("{}\n\n", visible(text)),
            Self::Table(table) => table.lines().iter().map(|line| format!("  {line}\n")).collect::<String>() + "\n",
        }
    }
}

/// Breaks lines between sentences, so that a phrase can still be searched for.
fn wrapped(text: &str) -> String {
    let mut lines = vec![String::new()];
    for sentence in text.split_inclusive(". ") {
        match lines.last_mut() {
            Some(line) if line.is_empty() || line.width() + sentence.width() <= TEXT_WIDTH => *line += sentence,
            _ => lines.push(sentence.to_owned()),
        }
    }
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_on_screen_and_a_cell_cannot_forge_a_row() {
        let mut table = Table::new(["Case", "Unused", "Verdict"]);
        table.row(["订单", "", "blocked"].map(str::to_owned), []);
        table.row(["a\nb", "", "failed"].map(str::to_owned), []);
        let mut document = Document::default();
        document.table(table);
        document.table(Table::new(["No rows"]));
        assert_eq!(document.to_text(), "  Case    Verdict\n  订单    blocked\n  a‹LF›b  failed\n");
    }

    #[test]
    fn text_is_wrapped_only_between_sentences() {
        let long = format!("{}end.", "word ".repeat(30));
        assert_eq!(wrapped(&format!("One. Two. {long} Three.")), format!("One. Two.\n{long}\nThree."));
    }
}
