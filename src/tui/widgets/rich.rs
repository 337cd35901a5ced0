//! Styled text on its way to the terminal. Hidden characters become markers here, and only what is visible is laid out.

use crate::tui::theme::{Theme, Tone};
use crate::visible::{is_hidden, marker};
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// A longer line is broken up, so that none costs much to lay out.
const PARAGRAPH_BYTES: usize = 4096;

/// One logical line.
#[derive(Debug, Clone, Default)]
pub struct Para {
    pub runs: Vec<(String, Tone)>,
    /// Columns by which its later rows are indented.
    pub hang: usize,
}

impl Para {
    pub fn of(text: impl ToString, tone: Tone) -> Self {
        Self::default().and(text, tone)
    }

    pub fn and(mut self, text: impl ToString, tone: Tone) -> Self {
        self.runs.push((text.to_string(), tone));
        self
    }

    /// Adds a text that takes exactly `width` columns.
    pub fn cell(self, text: &str, width: usize, tone: Tone) -> Self {
        let text = fit(text, width.saturating_sub(1));
        let padding = " ".repeat(width.saturating_sub(text.width()));
        self.and(text + &padding, tone)
    }

    pub fn labelled(label: &str, width: usize, text: impl ToString, tone: Tone) -> Self {
        Self { hang: width, ..Self::default() }.cell(label, width, Tone::Muted).and(text, tone)
    }

    pub fn width(&self) -> usize {
        self.runs.iter().map(|(text, _)| text.width()).sum()
    }

    /// Each word or space with its tone, and each marker as a word.
    fn words(&self) -> impl Iterator<Item = (std::borrow::Cow<'_, str>, Tone)> {
        let is_marked = |c: char| is_hidden(c) || c == '\n';
        self.runs.iter().flat_map(move |(text, tone)| {
            text.split_inclusive(move |c| c == ' ' || is_marked(c)).flat_map(move |piece| {
                let hidden = piece.chars().next_back().filter(|c| is_marked(*c));
                let word = &piece[..piece.len() - hidden.map_or(0, char::len_utf8)];
                [(word.into(), *tone)].into_iter().chain(hidden.map(|c| (marker(c).into(), Tone::Hidden)))
            })
        })
    }

    /// On one row, which the terminal cuts.
    pub fn line(&self, theme: &Theme) -> Line<'static> {
        self.words().take(400).map(|(word, tone)| Span::styled(word.into_owned(), theme.style(tone))).collect()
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
    let text = crate::visible::visible_line(&text[..text.floor_char_boundary(width * 8 + 8)]);
    if text.width() <= width {
        return text;
    }
    let mut used = 0;
    let fitting = text.graphemes(true).take_while(|grapheme| {
        used += grapheme.width();
        used < width
    });
    fitting.chain((width > 0).then_some("…")).collect()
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
                (bytes, line, must_break) = (bytes + head.len(), rest, !rest.is_empty());
            }
        }
    }
    done.push(open);
    done
}

/// A text with some of its parts marked.
pub fn marked(text: &str, spans: &[std::ops::Range<usize>], tone: Tone) -> Vec<Para> {
    paragraphs(
        crate::report::story::pieces(text, spans)
            .into_iter()
            .map(|(piece, is_marked)| (piece, if is_marked { Tone::Marked } else { tone })),
    )
}

/// The first rows of some lines, with an ellipsis if there are more.
pub fn rows(paras: &[Para], width: usize, height: usize, theme: &Theme) -> Vec<Line<'static>> {
    let mut rows: Vec<Line> =
        paras.iter().flat_map(|para| para.wrapped(width.max(1), theme)).take(height + 1).collect();
    if rows.len() > height {
        rows.truncate(height);
        rows.last_mut()
            .filter(|_| height > 2)
            .into_iter()
            .for_each(|last| *last = Line::styled("…", theme.style(Tone::Muted)));
    }
    rows
}

/// A place in a long text: a line, and a row of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scroll {
    para: usize,
    row: usize,
    /// Rows to move by when the width is next known.
    pending: isize,
}

impl Scroll {
    pub fn apply(&mut self, action: crate::tui::action::Action) -> bool {
        use crate::tui::action::Action;
        match action {
            Action::Up => self.pending -= 1,
            Action::Down => self.pending += 1,
            Action::PageUp => self.pending -= 15,
            Action::PageDown => self.pending += 15,
            Action::Top => *self = Self::default(),
            Action::Bottom => *self = Self { para: usize::MAX, ..Self::default() },
            _ => return false,
        }
        true
    }

    fn step(&mut self, by: isize, heights: &impl Fn(usize) -> usize, count: usize) {
        let mut row = self.row as isize + by;
        while row < 0 && self.para > 0 {
            self.para -= 1;
            row += heights(self.para) as isize;
        }
        while self.para < count && row >= heights(self.para) as isize {
            row -= heights(self.para) as isize;
            self.para += 1;
        }
        self.row = row.max(0) as usize;
    }

    /// The rows that are visible, and the share of the text that lies above them.
    pub fn rows(
        &mut self,
        paras: &[Para],
        width: usize,
        height: usize,
        theme: &Theme,
    ) -> (Vec<Line<'static>>, Option<usize>) {
        let heights = |para: usize| paras[para].wrapped(width.max(1), theme).len();
        let mut last = Self { para: paras.len(), ..Self::default() };
        last.step(-(height as isize), &heights, paras.len());
        let by = std::mem::take(&mut self.pending);
        *self = last.min(*self);
        self.step(by, &heights, paras.len());
        *self = last.min(*self);
        let rows = paras[self.para..]
            .iter()
            .flat_map(|para| para.wrapped(width.max(1), theme))
            .skip(self.row)
            .take(height)
            .collect();
        (rows, (last != Self::default()).then(|| if *self == last { 100 } else { self.para * 100 / (last.para + 1) }))
    }
}
