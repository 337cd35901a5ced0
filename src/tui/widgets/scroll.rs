//! A place in a long text. Only the lines near it are laid out.

use super::list::Move;
use super::rich::Para;
use crate::tui::theme::Theme;
use ratatui::text::Line;

const PAGE: isize = 15;
const ROWS_OF_CONTEXT: isize = 4;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scroll {
    para: usize,
    /// A row of that paragraph.
    row: usize,
    /// Rows to move by when the width is next known.
    pending: isize,
    /// Columns of that paragraph to go on by, likewise.
    pending_columns: usize,
}

/// What can be seen of a text.
pub struct Visible {
    pub rows: Vec<Line<'static>>,
    /// How far down it is, unless the whole text fits.
    pub percent: Option<usize>,
}

impl Scroll {
    /// With a column of a paragraph near the top.
    pub fn around(para: usize, column: usize) -> Self {
        Self { para, row: 0, pending: -ROWS_OF_CONTEXT, pending_columns: column }
    }

    pub fn apply(&mut self, step: Move) {
        match step {
            Move::Up => self.pending -= 1,
            Move::Down => self.pending += 1,
            Move::PageUp => self.pending -= PAGE,
            Move::PageDown => self.pending += PAGE,
            Move::Top => *self = Self::default(),
            Move::Bottom => *self = Self { para: usize::MAX, ..Self::default() },
        }
    }

    /// Makes the pending move, and lays out what is then visible.
    pub fn visible(&mut self, paras: &[Para], width: usize, height: usize, theme: &Theme) -> Visible {
        let wrapped = |para: &Para| para.wrapped(width.max(1), theme);
        let height_of = |para: &Para| wrapped(para).len() as isize;
        let end = Self { para: paras.len(), ..Self::default() };
        let last = end.moved(-(height as isize), paras, height_of);
        let by =
            std::mem::take(&mut self.pending) + (std::mem::take(&mut self.pending_columns) / width.max(1)) as isize;
        *self = last.min(*self).moved(by, paras, height_of).min(last);

        let percent = if last == Self::default() {
            None
        } else if *self == last {
            Some(100)
        } else {
            Some(self.para * 100 / (last.para + 1))
        };
        Visible { rows: paras[self.para..].iter().flat_map(wrapped).skip(self.row).take(height).collect(), percent }
    }

    fn moved(self, rows: isize, paras: &[Para], height_of: impl Fn(&Para) -> isize) -> Self {
        let (mut para, mut row) = (self.para, self.row as isize + rows);
        while row < 0 && para > 0 {
            para -= 1;
            row += height_of(&paras[para]);
        }
        while para < paras.len() && row >= height_of(&paras[para]) {
            row -= height_of(&paras[para]);
            para += 1;
        }
        Self { para, row: row.max(0) as usize, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::theme::Tone;

    #[test]
    fn it_moves_by_wrapped_rows_and_stops_with_the_last_one_at_the_bottom() {
        let paras = ["aa bb", "cc dd"].map(|text| Para::of(text, Tone::Text));
        let mut scroll = Scroll::default();
        let mut after = |step| {
            scroll.apply(step);
            let visible = scroll.visible(&paras, 3, 2, &Theme::default());
            (visible.rows.iter().map(Line::to_string).collect::<String>(), visible.percent)
        };
        assert_eq!(after(Move::Down), ("bbcc ".to_owned(), Some(0)));
        assert_eq!(after(Move::PageDown), ("cc dd".to_owned(), Some(100)));
        assert_eq!(after(Move::Up).0, "bbcc ");
    }
}
