//! What every view draws on: the buffer, with the theme and the places that can be clicked.

use super::list::window;
use super::rich::{self, Para};
use super::scroll::Scroll;
use crate::tui::focus::{Clickable, Pane};
use crate::tui::theme::{Theme, Tone};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Clear, Padding, Widget};

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    pub focus: Pane,
    /// Whether an overlay lies over the panes, and has the keyboard.
    pub is_covered: bool,
    /// Later ones are on top.
    pub clickables: Vec<(Rect, Clickable)>,
}

/// A line of a list in which a row may take several.
pub struct ListLine {
    pub row: usize,
    pub para: Para,
}

impl Canvas<'_> {
    pub fn clickable(&mut self, area: Rect, clickable: Clickable) {
        self.clickables.push((area, clickable));
    }

    /// One line, which isn't wrapped.
    pub fn para(&mut self, area: Rect, row: usize, para: &Para) {
        self.rows(below(area, row), [para.line(self.theme)]);
    }

    pub fn rows(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'static>>) {
        for (line, row) in lines.into_iter().zip(area.rows()) {
            line.render(row, self.buffer);
        }
    }

    /// Wrapped text from the top of an area. Gives the rows that it took.
    pub fn text(&mut self, area: Rect, paras: &[Para]) -> usize {
        let rows = rich::rows(paras, area.width.into(), area.height.into(), self.theme);
        let count = rows.len();
        self.rows(area, rows);
        count
    }

    pub fn divider(&mut self, area: Rect, row: usize) {
        self.para(area, row, &Para::of("─".repeat(area.width.into()), Tone::Border));
    }

    /// One row of a list, which a click selects.
    pub fn item(&mut self, area: Rect, row: usize, para: &Para, is_selected: bool, clickable: Clickable) {
        let line = Rect { height: 1, ..below(area, row) }.intersection(area);
        self.para(line, 0, para);
        if is_selected {
            self.buffer.set_style(line, self.theme.style(Tone::Selected));
        }
        self.clickable(line, clickable);
    }

    /// As much of a pane's list as fits, around the row of its cursor.
    pub fn list(&mut self, area: Rect, lines: &[ListLine], cursor: usize, pane: Pane) {
        let selected = lines.iter().position(|line| line.row == cursor);
        // The cursor may be in another list of the same pane.
        let nearest = lines.iter().rposition(|line| line.row < cursor);
        for (offset, at) in window(selected.or(nearest).unwrap_or(0), lines.len(), area.height.into()).enumerate() {
            let is_selected = self.focus == pane && Some(at) == selected;
            self.item(area, offset, &lines[at].para, is_selected, Clickable::Row(pane, lines[at].row));
        }
    }

    /// A border with a title. Gives the room inside. The focus shows in the border's weight too, not only its color.
    pub fn frame(&mut self, area: Rect, title: Para, has_focus: bool) -> Rect {
        let (kind, tone) =
            if has_focus { (BorderType::Thick, Tone::Accent) } else { (BorderType::Rounded, Tone::Border) };
        let block =
            Block::bordered().border_type(kind).border_style(self.theme.style(tone)).padding(Padding::horizontal(1));
        let inner = block.inner(area);
        block.render(area, self.buffer);

        let title = Para::of(" ", Tone::Text).join(title).and(" ", Tone::Text);
        let width = area.width.saturating_sub(2).min(title.width() as u16);
        let place = Rect { x: area.x + 1, width, height: 1, ..area }.intersection(area);
        self.clear(place);
        self.para(place, 0, &title);
        inner
    }

    /// A frame that a click gives the focus to.
    pub fn pane(&mut self, area: Rect, title: Para, pane: Pane) -> Rect {
        self.clickable(area, Clickable::Pane(pane));
        self.frame(area, title, self.focus == pane)
    }

    /// A frame over the screen, with room for this many rows if the screen has it.
    pub fn popup(&mut self, screen: Rect, title: Para, width: u16, rows: usize) -> Rect {
        let width = width.min(screen.width);
        let height = (rows + 2).min(screen.height.into()) as u16;
        let area =
            Rect::new(screen.x + (screen.width - width) / 2, screen.y + (screen.height - height) / 3, width, height);
        self.clear(area);
        self.frame(area, title, true)
    }

    /// A long text inside a frame, with how far down it is on the border under it.
    pub fn scrolled(&mut self, area: Rect, paras: &[Para], scroll: &mut Scroll) {
        let visible = scroll.visible(paras, area.width.into(), area.height.into(), self.theme);
        self.rows(area, visible.rows);
        if let Some(percent) = visible.percent {
            self.on_border(area, &Para::of(format!(" {percent}% "), Tone::Accent));
        }
    }

    /// A remark at the right end of the border under a frame's inside.
    pub fn on_border(&mut self, inside: Rect, remark: &Para) {
        let width = remark.width() as u16;
        let corner = Rect::new(inside.right().saturating_sub(width), inside.bottom(), width, 1);
        self.para(corner.intersection(self.buffer.area), 0, remark);
    }

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, self.buffer);
        self.buffer.set_style(area, self.theme.base());
    }
}

/// An area without its first rows.
pub fn below(area: Rect, rows: usize) -> Rect {
    let rows = rows.min(area.height.into()) as u16;
    Rect { y: area.y + rows, height: area.height - rows, ..area }
}
