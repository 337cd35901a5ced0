//! Styled text on its way to the terminal. Hidden characters become markers here, and only what is visible is laid out.

use crate::report::story;
use crate::tui::theme::{Theme, Tone};
use crate::visible::{is_hidden, marker, visible, visible_line};
use ratatui::text::{Line, Span};
use std::borrow::Cow;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// A longer line is broken up, so that none costs much to lay out.
const PARAGRAPH_BYTES: usize = 4096;
const MOST_WORDS_IN_A_ROW: usize = 400;

/// One logical line, which may wrap into several rows.
#[derive(Debug, Clone, Default)]
pub struct Para {
    runs: Vec<Run>,
    /// Columns by which its later rows are indented.
    hang: usize,
}

#[derive(Debug, Clone)]
struct Run {
    text: String,
    tone: Tone,
}

impl Run {
    /// Each word with the space after it, and each marker as a word.
    fn words(&self) -> impl Iterator<Item = (Cow<'_, str>, Tone)> {
        let needs_marker = |c: char| is_hidden(c) || c == '\n';
        self.text.split_inclusive(move |c| c == ' ' || needs_marker(c)).flat_map(move |piece| {
            let hidden = piece.chars().next_back().filter(|c| needs_marker(*c));
            let word = &piece[..piece.len() - hidden.map_or(0, char::len_utf8)];
            let marker = hidden.map(|c| (marker(c).into(), Tone::Hidden));
            std::iter::once((word.into(), self.tone)).chain(marker)
        })
    }
}

impl Para {
    pub fn of(text: impl ToString, tone: Tone) -> Self {
        Self::default().and(text, tone)
    }

    pub fn and(mut self, text: impl ToString, tone: Tone) -> Self {
        self.runs.push(Run { text: text.to_string(), tone });
        self
    }

    pub fn join(mut self, other: Self) -> Self {
        self.runs.extend(other.runs);
        self
    }

    /// An empty line whose later rows are indented.
    pub fn hanging(hang: usize) -> Self {
        Self { runs: Vec::new(), hang }
    }

    /// Adds a text that takes exactly `width` columns.
    pub fn cell(self, text: &str, width: usize, tone: Tone) -> Self {
        let text = fit(text, width.saturating_sub(1));
        let padding = " ".repeat(width.saturating_sub(text.width()));
        self.and(text + &padding, tone)
    }

    pub fn labelled(label: &str, width: usize, text: impl ToString, tone: Tone) -> Self {
        Self::hanging(width).cell(label, width, Tone::Muted).and(text, tone)
    }

    pub fn width(&self) -> usize {
        self.runs.iter().map(|run| run.text.width()).sum()
    }

    /// As it shows when it is scrolled to the right. Half of a wide character is a space.
    pub fn without_columns(&self, mut columns: usize) -> Self {
        let mut rest = Self::default();
        for run in &self.runs {
            let (mut text, mut padding) = (run.text.as_str(), 0);
            while columns > 0
                && let Some(first) = text.graphemes(true).next()
            {
                padding = first.width().saturating_sub(columns);
                columns = columns.saturating_sub(first.width());
                text = &text[first.len()..];
            }
            rest = rest.and(" ".repeat(padding) + text, run.tone);
        }
        rest
    }

    /// Without its tones. Hidden characters are markers here too.
    pub fn plain(&self) -> String {
        self.runs.iter().map(|run| visible(&run.text)).collect()
    }

    fn words(&self) -> impl Iterator<Item = (Cow<'_, str>, Tone)> {
        self.runs.iter().flat_map(Run::words)
    }

    /// On one row, which the terminal cuts.
    pub fn line(&self, theme: &Theme) -> Line<'static> {
        self.words()
            .take(MOST_WORDS_IN_A_ROW)
            .map(|(word, tone)| Span::styled(word.into_owned(), theme.style(tone)))
            .collect()
    }

    pub fn wrapped(&self, width: usize, theme: &Theme) -> Vec<Line<'static>> {
        let hang = if self.hang * 2 < width { self.hang } else { 0 };
        let (mut rows, mut row, mut used) = (Vec::new(), Line::default(), 0);
        for (word, tone) in self.words() {
            let is_too_long = word.trim_end().width() > width - hang;
            for piece in if is_too_long { word.graphemes(true).collect() } else { vec![&*word] } {
                if used > 0 && used + piece.trim_end().width() > width {
                    rows.push(std::mem::replace(&mut row, Line::raw(" ".repeat(hang))));
                    used = hang;
                }
                used += piece.width();
                row.push_span(Span::styled(piece.to_owned(), theme.style(tone)));
            }
        }
        rows.push(row);
        rows
    }
}

/// A name or a phrase in at most `width` columns.
pub fn fit(text: &str, width: usize) -> String {
    let text = visible_line(&text[..text.floor_char_boundary(width * 8 + 8)]);
    if text.width() <= width {
        return text;
    }
    let (mut fitting, mut used) = (String::new(), 0);
    for grapheme in text.graphemes(true) {
        used += grapheme.width();
        if used >= width {
            break;
        }
        fitting += grapheme;
    }
    if width > 0 {
        fitting.push('…');
    }
    fitting
}

/// Pieces of text that may hold line breaks, as logical lines.
pub fn paragraphs<'a>(pieces: impl IntoIterator<Item = (&'a str, Tone)>) -> Vec<Para> {
    let (mut done, mut open, mut bytes) = (Vec::new(), Para::default(), 0);
    for (text, tone) in pieces {
        for (index, mut line) in text.split('\n').enumerate() {
            let mut must_break = index > 0;
            while must_break || !line.is_empty() {
                if must_break {
                    done.push(std::mem::take(&mut open));
                    bytes = 0;
                }
                let (head, rest) = line.split_at(line.floor_char_boundary(PARAGRAPH_BYTES.saturating_sub(bytes)));
                open = open.and(head, tone);
                bytes += head.len();
                line = rest;
                must_break = !rest.is_empty();
            }
        }
    }
    done.push(open);
    done
}

/// A text with some of its parts marked.
pub fn marked(text: &str, spans: &[std::ops::Range<usize>], tone: Tone) -> Vec<Para> {
    let pieces = story::pieces(text, spans).into_iter();
    paragraphs(pieces.map(|(piece, is_marked)| (piece, if is_marked { Tone::Marked } else { tone })))
}

/// The first rows of some lines, with an ellipsis if there are more.
pub fn rows(paras: &[Para], width: usize, height: usize, theme: &Theme) -> Vec<Line<'static>> {
    let mut rows: Vec<Line> =
        paras.iter().flat_map(|para| para.wrapped(width.max(1), theme)).take(height + 1).collect();
    if rows.len() > height {
        rows.truncate(height);
        if height > 2 {
            rows[height - 1] = Line::styled("…", theme.style(Tone::Muted));
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrapped(para: &Para, width: usize) -> Vec<String> {
        para.wrapped(width, &Theme::default()).iter().map(|row| row.to_string().trim_end().to_owned()).collect()
    }

    #[test]
    fn hidden_characters_reach_the_terminal_only_as_markers() {
        let para = Para::of("a\u{1b}[2J\u{202e}b\nc", Tone::Text);
        assert_eq!(para.line(&Theme::default()).to_string(), "a‹ESC›[2J‹RLO›b‹U+000A›c");
    }

    #[test]
    fn later_rows_hang_under_the_label_and_a_long_word_is_broken() {
        let para = Para::labelled("Why", 4, "one two abcdefghijk", Tone::Text);
        assert_eq!(wrapped(&para, 11), ["Why one two", "    abcdefg", "    hijk"]);
    }

    #[test]
    fn scrolling_sideways_keeps_the_columns_in_line() {
        let para = Para::of("a幅", Tone::Text).and("bc", Tone::Muted);
        assert_eq!([0, 2, 4, 9].map(|columns| para.without_columns(columns).plain()), ["a幅bc", " bc", "c", ""]);
    }

    #[test]
    fn fitting_counts_columns_and_not_characters() {
        assert_eq!([10, 6, 0].map(|width| fit("幅広い文字", width)), ["幅広い文字", "幅広…", ""]);
    }

    #[test]
    fn a_huge_line_is_cut_into_short_paragraphs_with_nothing_lost() {
        let text = "é".repeat(PARAGRAPH_BYTES * 2);
        let paras = paragraphs([(text.as_str(), Tone::Text)]);
        assert_eq!(paras.len(), 4);
        assert_eq!(paras.iter().map(Para::plain).collect::<String>(), text);
    }
}
