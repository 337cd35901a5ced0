//! Drawing the drill-down.

use super::state::Viewer;
use crate::report::words;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::{Canvas, below};
use crate::tui::widgets::rich::Para;
use ratatui::layout::{Constraint, Layout, Rect};

impl Viewer {
    pub fn draw(&mut self, canvas: &mut Canvas, screen: Rect) {
        let mut area = canvas.popup(screen, self.title(), screen.width, screen.height.into());
        if !self.lead.is_empty() {
            let used = canvas.text(Rect { height: area.height / 3, ..area }, &self.lead);
            canvas.divider(area, used);
            area = below(area, used + 1);
        }
        let areas = Layout::horizontal(vec![Constraint::Fill(1); self.columns.len()]).spacing(3).split(area);
        for (column, &area) in self.columns.iter_mut().zip(areas.iter()) {
            canvas.scrolled(area, &column.paras, &mut column.scroll);
        }
    }

    fn title(&self) -> Para {
        let (results, slot) = (&self.results, self.page().slot);
        let cell = results.place(slot).cell;
        let case = results.case_at(slot);
        let place = format!(
            " · {} {} of {} · {} · {} · {}",
            if self.shows_changes() { "change" } else { "trial" },
            self.index + 1,
            self.pages.len(),
            case.style_name(),
            results.defense(cell),
            words::model(results, cell)
        );
        Para::of(&case.id, Tone::Accent).and(place, Tone::Text)
    }
}
