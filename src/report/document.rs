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
    fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|row| row.cells[column].is_empty()) {
                self.header.remove(column);
                self.rows.iter_mut().for_each(|row| drop(row.cells.remove(column)));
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
        let line = |row: &Vec<String>| {
            row.iter()
                .map(|cell| visible_line(cell))
                .zip(&widths)
                .map(|(cell, width)| format!("{cell}{}", " ".repeat(width - cell.width())))
                .collect::<String>()
                .trim_end()
                .to_owned()
        };
        self.all_rows().map(line).collect()
    }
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
        let block = |block: &Block| match block {
            Block::Heading(text) => format!("{}\n", visible_line(text)),
            Block::Text(text) => format!("{}\n\n", wrapped(&visible_line(text))),
            Block::Figure(text) => format!("{}\n\n", visible(text)),
            Block::Table(table) => {
                format!("{}\n\n", table.lines().iter().map(|line| format!("  {line}")).collect::<Vec<_>>().join("\n"))
            }
        };
        format!("{}\n", self.blocks.iter().map(block).collect::<String>().trim_end())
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
