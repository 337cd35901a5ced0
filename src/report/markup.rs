//! The pieces of an HTML page. Every text is escaped here.

use super::document::{Block, Document, Table};
use super::story;
use crate::visible::visible;

/// For HTML and XML. Neither has an escape for control characters, so they become markers.
pub(super) fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&visible(text)).into_owned()
}

pub(super) fn tag(name: &str, text: &str) -> String {
    format!("<{name}>{}</{name}>", escape(text))
}

/// Our own sentences, in which a name stands between backticks.
pub(super) fn prose(text: &str) -> String {
    let pieces = Vec::from_iter(text.split('`'));
    if pieces.len() % 2 == 0 {
        return tag("p", text);
    }
    let piece = |(number, text): (usize, &&str)| if number % 2 == 1 { tag("code", text) } else { escape(text) };
    format!("<p>{}</p>", String::from_iter(pieces.iter().enumerate().map(piece)))
}

/// Lets the page's script show the trials behind a row or a chart.
pub(super) fn slots_attribute(slots: &[usize]) -> String {
    if slots.is_empty() {
        return String::new();
    }
    let numbers: Vec<String> = slots.iter().map(usize::to_string).collect();
    format!(" tabindex=\"0\" data-slots=\"{}\"", numbers.join(" "))
}

pub(super) fn table(table: &Table) -> String {
    let cells = |name: &str, cells: &[String]| cells.iter().map(|cell| tag(name, cell)).collect::<String>();
    let mut html =
        format!("<div class=\"wide\"><table><thead><tr>{}</tr></thead><tbody>\n", cells("th", &table.header));
    for row in &table.rows {
        html += &format!("<tr{}>{}</tr>\n", slots_attribute(&row.slots), cells("td", &row.cells));
    }
    html + "</tbody></table></div>\n"
}

pub(super) fn blocks(document: &Document) -> String {
    let block = |block: &Block| match block {
        Block::Heading(text) => tag("h2", text),
        Block::Text(text) => prose(text),
        Block::Figure(text) => tag("pre", text),
        Block::Table(rows) => table(rows),
    };
    document.blocks.iter().map(block).collect()
}

pub(super) fn step(step: &story::Step) -> String {
    let mut text = String::new();
    for (piece, is_marked) in story::pieces(&step.text, &step.marked) {
        text += &if is_marked { tag("mark", piece) } else { escape(piece) };
    }
    // A browser drops the first line break in a `pre`, and it must not be the text's own.
    format!("{}<pre>\n{text}</pre>", tag("h4", &step.title))
}
