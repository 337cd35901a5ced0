//! A line of tabs, each of which can be clicked.

use crate::tui::focus::Clickable;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::rich::Para;
use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

pub(super) struct TabLine {
    /// The line goes in its first row.
    pub area: Rect,
    pub line: Para,
}

impl TabLine {
    pub fn add(&mut self, canvas: &mut Canvas, name: &str, is_active: bool, clickable: Clickable) {
        let (text, tone) =
            if is_active { (format!("[{name}]"), Tone::Accent) } else { (format!(" {name} "), Tone::Muted) };
        let x = self.area.x.saturating_add(self.line.width() as u16);
        canvas.clickable(Rect::new(x, self.area.y, text.width() as u16, 1).intersection(self.area), clickable);
        self.line = std::mem::take(&mut self.line).and(text, tone);
    }
}
