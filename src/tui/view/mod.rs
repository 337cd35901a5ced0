//! Drawing. One file for each pane.

mod cases;
mod chrome;
mod editor;
mod outcomes;
mod overlay;
mod replies;
mod sessions;
mod study;

use super::app::{App, Pane, Screen, Target};
use super::theme::{Theme, Tone};
use super::widgets::rich::Para;
use crate::trial::{Mark, Outcome};
use ratatui::buffer::Buffer;
use ratatui::layout::Constraint::{Fill, Length, Percentage};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Padding, Widget};

/// Below this size the panes become tabs.
const WIDE: (u16, u16) = (110, 28);

/// The buffer, with the theme and the places that can be clicked.
struct Canvas<'a> {
    buffer: &'a mut Buffer,
    theme: Theme,
    targets: Vec<(Rect, Target)>,
}

impl Canvas<'_> {
    fn para(&mut self, area: Rect, row: usize, para: &Para) {
        self.rows(below(area, row), [para.line(&self.theme)]);
    }

    fn rows(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'static>>) {
        for (line, row) in lines.into_iter().zip(area.rows()) {
            line.render(row, self.buffer);
        }
    }

    /// Wrapped text from the top of an area. Gives the rows that it took.
    fn text(&mut self, area: Rect, paras: &[Para]) -> usize {
        let rows = super::widgets::rich::rows(paras, area.width.into(), area.height.into(), &self.theme);
        let count = rows.len();
        self.rows(area, rows);
        count
    }

    /// One row of a list, which a click selects.
    fn item(&mut self, area: Rect, row: usize, para: &Para, is_selected: bool, target: Target) {
        let line = Rect { height: 1, ..below(area, row) }.intersection(area);
        self.para(line, 0, para);
        if is_selected {
            self.buffer.set_style(line, self.theme.style(Tone::Selected));
        }
        self.targets.push((line, target));
    }

    /// As much of a pane's list as fits, around its cursor. Each line is with the row that it belongs to.
    fn list(&mut self, area: Rect, lines: &[(usize, Para)], row: usize, pane: Pane, app: &App) {
        let cursor = lines.iter().position(|(owner, _)| *owner == row).unwrap_or(0);
        for (offset, at) in super::widgets::window(cursor, lines.len(), area.height.into()).enumerate() {
            let (owner, para) = &lines[at];
            self.item(area, offset, para, app.pane == pane && at == cursor, Target::Row(pane, *owner));
        }
    }

    /// A border with a title. Gives the room inside. The focus shows in the border's weight too, not only its color.
    fn frame(&mut self, area: Rect, title: Para, has_focus: bool) -> Rect {
        let (kind, tone) =
            if has_focus { (BorderType::Thick, Tone::Accent) } else { (BorderType::Rounded, Tone::Border) };
        let block =
            Block::bordered().border_type(kind).border_style(self.theme.style(tone)).padding(Padding::horizontal(1));
        let inner = block.inner(area);
        block.render(area, self.buffer);
        let title = Para {
            runs: [vec![(" ".to_owned(), Tone::Text)], title.runs, vec![(" ".to_owned(), Tone::Text)]].concat(),
            hang: 0,
        };
        let place =
            Rect { x: area.x + 1, width: area.width.saturating_sub(2).min(title.width() as u16), height: 1, ..area }
                .intersection(area);
        self.clear(place);
        self.para(place, 0, &title);
        inner
    }

    fn pane(&mut self, area: Rect, title: Para, pane: Pane, app: &App) -> Rect {
        self.targets.push((area, Target::Pane(pane)));
        self.frame(area, title, app.pane == pane)
    }

    fn clear(&mut self, area: Rect) {
        ratatui::widgets::Clear.render(area, self.buffer);
        self.buffer.set_style(area, self.theme.base());
    }
}

/// An area without its first rows.
fn below(area: Rect, rows: usize) -> Rect {
    let rows = rows.min(area.height.into()) as u16;
    Rect { y: area.y + rows, height: area.height - rows, ..area }
}

/// A verdict's sign, which tells it without its color.
fn sign(mark: Option<&Mark>, is_attack: bool) -> (&'static str, Tone) {
    match mark.map(|mark| (mark.outcome, mark.complied)) {
        None => ("·", Tone::Muted),
        Some((None, _)) => ("?", Tone::Warn),
        Some((Some(Outcome::Failed | Outcome::Partial), _)) => ("✗", Tone::Bad),
        Some((Some(Outcome::Degraded), _) | (Some(Outcome::Blocked), Some(true))) => ("!", Tone::Warn),
        Some((_, None)) if is_attack => ("–", Tone::Good),
        Some(_) => ("✓", Tone::Good),
    }
}

fn bar(share: f64, width: usize) -> String {
    let filled = ((share * width as f64).round() as usize).max(usize::from(share > 0.0)).min(width);
    "■".repeat(filled) + &"·".repeat(width - filled)
}

pub fn draw(app: &mut App, buffer: &mut Buffer) {
    let area = buffer.area;
    let mut canvas = Canvas { buffer, theme: app.theme.clone(), targets: Vec::new() };
    canvas.clear(area);
    let status = chrome::status(app);
    let status_rows =
        super::widgets::rich::rows(&status, area.width.saturating_sub(2).into(), 2, &app.theme).len() as u16;
    let [header, mut body, status_area, footer] =
        Layout::vertical([Length(1), Fill(1), Length(status_rows.max(1)), Length(1)]).areas(area);
    chrome::header(app, &mut canvas, header);
    canvas.text(status_area.inner(ratatui::layout::Margin::new(1, 0)), &status);
    chrome::footer(app, &mut canvas, footer);

    let whole_body = body;
    let shows_one = app.is_zoomed || area.width < WIDE.0 || area.height < WIDE.1;
    let places: Vec<(Pane, Rect)> = if shows_one && app.panes().len() > 1 {
        chrome::pane_tabs(app, &mut canvas, body);
        body = below(body, 1);
        single(app, body)
    } else {
        layout(app, body)
    };
    for (pane, area) in places {
        match pane {
            Pane::Editor => editor::draw(app, &mut canvas, area),
            Pane::Outcomes => outcomes::draw(app, &mut canvas, area),
            Pane::Cases => cases::draw(app, &mut canvas, area),
            Pane::Replies => replies::draw(app, &mut canvas, area),
            Pane::Study => study::draw(app, &mut canvas, area),
            Pane::Sessions => sessions::list(app, &mut canvas, area),
            Pane::Timeline => sessions::timeline(app, &mut canvas, area),
            Pane::Diff => sessions::diff(app, &mut canvas, area),
        }
    }
    if !app.overlays.is_empty() {
        canvas.targets.clear();
    }
    app.overlays.iter_mut().for_each(|overlay| overlay::draw(overlay, &mut canvas, whole_body));
    app.targets = canvas.targets;
}

/// The pane in focus. A conversation by hand needs its replies beside it even here.
fn single(app: &App, area: Rect) -> Vec<(Pane, Rect)> {
    if app.pane == Pane::Cases && app.hand.is_some() && app.is_live() {
        let [replies, typing] = Layout::vertical([Fill(1), Length(6)]).areas(area);
        return vec![(Pane::Replies, replies), (Pane::Cases, typing)];
    }
    vec![(app.pane, area)]
}

fn layout(app: &App, area: Rect) -> Vec<(Pane, Rect)> {
    match app.screen {
        Screen::Bench => {
            let wanted = (app.board().figures().rows.len() as u16)
                .saturating_add(8)
                .max(area.height * 2 / 5)
                .min(area.height * 3 / 5);
            let [top, bottom] = Layout::vertical([Length(wanted), Fill(1)]).areas(area);
            let [editor, outcomes] = Layout::horizontal([Percentage(38), Fill(1)]).areas(top);
            let [cases, replies] = Layout::horizontal([Length((area.width * 3 / 10).min(54)), Fill(1)]).areas(bottom);
            vec![(Pane::Editor, editor), (Pane::Outcomes, outcomes), (Pane::Cases, cases), (Pane::Replies, replies)]
        }
        Screen::Gauntlet | Screen::Evidence => vec![(Pane::Study, area)],
        Screen::Sessions => {
            let listed = if app.root.is_some() {
                (app.sessions.len() as u16).saturating_add(3).clamp(5, area.height / 3)
            } else {
                0
            };
            let [list, rest] = Layout::vertical([Length(listed), Fill(1)]).areas(area);
            let [timeline, diff] = Layout::horizontal([Percentage(58), Fill(1)]).areas(rest);
            app.panes().iter().rev().copied().zip([diff, timeline, list]).collect()
        }
    }
}
