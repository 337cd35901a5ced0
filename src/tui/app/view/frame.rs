//! One frame, from the top down.

use super::tabs::TabLine;
use super::{footer, header, status};
use crate::tui::app::action::AppAction;
use crate::tui::app::state::App;
use crate::tui::focus::{Clickable, Screen};
use crate::tui::screens::bench::action::BenchPane;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::{Canvas, below};
use crate::tui::widgets::rich::{self, Para};
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};

/// Below this size the panes become tabs.
const FULL_WIDTH: u16 = 100;
const FULL_HEIGHT: u16 = 28;
/// From this width the header names every screen.
const WIDE_HEADER: u16 = 120;
const MOST_STATUS_ROWS: usize = 2;

impl App {
    pub fn draw(&mut self, buffer: &mut Buffer) {
        let area = buffer.area;
        let theme = &self.settings.theme.clone();
        let is_covered = !self.overlays.is_empty();
        let mut canvas = Canvas { buffer, theme, focus: self.focus(), is_covered, clickables: Vec::new() };
        canvas.clear(area);

        let status = status::most_urgent(&self.shared, &self.cx).unwrap_or_default();
        let status = rich::rows(&[status], area.width.saturating_sub(2).into(), MOST_STATUS_ROWS, theme);
        let counts_harms = self.screen == Screen::Bench && self.shared.is_live();
        let rows = [Length(1), Fill(1), Length(counts_harms.into()), Length(status.len() as u16), Length(1)];
        let [top, body, harms_area, status_area, bottom] = Layout::vertical(rows).areas(area);
        canvas.para(harms_area, 0, &self.studies.count_of_harms(&self.shared, &self.scopes(), &self.cx));
        canvas.clickable(harms_area, Clickable::Screen(Screen::HARMS));
        header::draw(&mut canvas, top, self, area.width >= WIDE_HEADER);
        canvas.rows(status_area.inner(Margin::new(1, 0)), status);
        footer::draw(&mut canvas, bottom, self);

        let screen = body;
        let has_room_to_greet = counts_harms && self.bench.pane != BenchPane::Editor && !self.is_zoomed;
        let body = if has_room_to_greet { self.start.draw_greeting(&mut canvas, body, &self.cx) } else { body };
        let is_small = area.width < FULL_WIDTH || area.height < FULL_HEIGHT;
        if (is_small || self.is_zoomed) && self.panes().len() > 1 {
            self.draw_pane_tabs(&mut canvas, body);
            self.draw_focused_pane(&mut canvas, below(body, 1));
        } else {
            self.draw_all_panes(&mut canvas, body);
        }
        self.overlays.draw(&mut canvas, screen);
        self.clickables = canvas.clickables;
    }

    fn draw_all_panes(&mut self, canvas: &mut Canvas, area: Rect) {
        match self.screen {
            Screen::Bench => self.bench.draw_all(canvas, area, &mut self.shared, &self.cx),
            Screen::Study(tab) => self.studies.draw(tab, canvas, area, &self.shared, &self.cx),
            Screen::Sessions => self.sessions.draw_all(canvas, area, &mut self.shared),
        }
    }

    fn draw_focused_pane(&mut self, canvas: &mut Canvas, area: Rect) {
        match self.screen {
            Screen::Bench => self.bench.draw_focused(canvas, area, &mut self.shared, &self.cx),
            Screen::Study(tab) => self.studies.draw(tab, canvas, area, &self.shared, &self.cx),
            Screen::Sessions => self.sessions.draw_pane(self.sessions.pane, canvas, area, &mut self.shared),
        }
    }

    fn draw_pane_tabs(&self, canvas: &mut Canvas, area: Rect) {
        let mut tabs = TabLine { area, line: Para::of(" ", Tone::Text) };
        for pane in self.panes() {
            tabs.add(canvas, &pane.name(), pane == self.focus(), Clickable::Pane(pane));
        }
        let hint = format!("  {} for the next", self.cx.key(AppAction::NextPane));
        canvas.para(area, 0, &tabs.line.and(hint, Tone::Muted));
    }
}
