//! Drawing the Sessions screen: the list, the timeline with its chart, and the diff.

use super::action::SessionsPane;
use super::state::Sessions;
use crate::analysis::compare::counterpart;
use crate::report::words;
use crate::stored::RunKind;
use crate::tui::focus::{Clickable, Pane};
use crate::tui::shared::{OpenSession, Shared, Timeline};
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::{Canvas, ListLine, below};
use crate::tui::widgets::list::window;
use crate::tui::widgets::rich::Para;
use crate::tui::widgets::signs::bar_or_blank;
use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

/// Of a timeline's row: what comes before its bars, and the fraction after each.
const REVISION_WIDTH: usize = 23;
const FRACTION_WIDTH: usize = 9;
/// With its border, and room for all three rates.
const NARROWEST_TIMELINE: u16 = 64;

impl Sessions {
    pub fn draw_all(&self, canvas: &mut Canvas, area: Rect, shared: &mut Shared) {
        let mut rest = area;
        if shared.has_workspace {
            let rows = (self.list.listed().len() as u16).saturating_add(3).min(area.height / 3).max(5);
            let [list, under] = Layout::vertical([Length(rows), Fill(1)]).areas(area);
            self.draw_pane(SessionsPane::Sessions, canvas, list, shared);
            rest = under;
        }
        let width = (rest.width / 10 * 6).max(NARROWEST_TIMELINE);
        let [timeline, diff] = Layout::horizontal([Length(width), Fill(1)]).areas(rest);
        self.draw_pane(SessionsPane::Timeline, canvas, timeline, shared);
        self.draw_pane(SessionsPane::Diff, canvas, diff, shared);
    }

    pub fn draw_pane(&self, pane: SessionsPane, canvas: &mut Canvas, area: Rect, shared: &mut Shared) {
        let shown = shared.shown_mut();
        match pane {
            SessionsPane::Sessions => self.draw_list(canvas, area, shown),
            SessionsPane::Timeline => draw_timeline(canvas, area, shown),
            SessionsPane::Diff => draw_diff(canvas, area, &mut shown.timeline),
        }
    }

    fn draw_list(&self, canvas: &mut Canvas, area: Rect, shown: &OpenSession) {
        let pane = Pane::Sessions(SessionsPane::Sessions);
        let inner = canvas.pane(area, Para::of("Sessions", Tone::Text), pane);
        let (name_width, models_width) = if inner.width > 120 { (48, 26) } else { (32, 14) };
        let line = |sign: &str, [name, date, models, result]: [&str; 4], tone| {
            let start = Para::of(sign, Tone::Accent).cell(name, name_width, tone).cell(date, 18, tone);
            start.cell(models, models_width, tone).and(result, tone)
        };
        canvas.para(inner, 0, &line("  ", ["What ran", "Last run", "Models", "Result"], Tone::Muted));
        let (body, listed) = (below(inner, 1), self.list.listed());
        for (offset, index) in window(self.cursor, listed.len(), body.height.into()).enumerate() {
            let row = listed[index].row;
            let sign = if shown.reader.reads(&row.path) { "* " } else { "  " };
            let para = line(sign, [&listed[index].title(), &row.date, &row.models, &row.result], Tone::Text);
            canvas.item(body, offset, &para, canvas.focus == pane && index == self.cursor, Clickable::Row(pane, index));
        }
    }
}

fn draw_timeline(canvas: &mut Canvas, area: Rect, shown: &OpenSession) {
    let pane = Pane::Sessions(SessionsPane::Timeline);
    let title = Para::of("Timeline", Tone::Text).and(shown.board.subject().unwrap_or_default(), Tone::Accent);
    let inner = canvas.pane(area, title, pane);
    let room_for_each = usize::from(inner.width).saturating_sub(REVISION_WIDTH + 1) / 3;
    let bar_width = room_for_each.saturating_sub(FRACTION_WIDTH).clamp(3, 12);
    let mut header = Para::default().cell("  Revision", REVISION_WIDTH, Tone::Muted);
    for name in ["complied", "reached", "usable"] {
        header = header.cell(name, bar_width + FRACTION_WIDTH, Tone::Muted);
    }
    canvas.para(inner, 0, &header);

    let (timeline, body) = (&shown.timeline, below(inner, 1));
    let mut lines = Vec::new();
    for row in window(timeline.cursor(), timeline.records.len(), usize::from(body.height) * 2) {
        lines.push(ListLine { row, para: revision(timeline, row).join(chart(shown, row, bar_width)) });
        for note in shown.reader.notes_on(timeline.records[row].results.run, None) {
            lines.push(ListLine { row, para: Para::of(format!("       {}", note.text), Tone::Warn) });
        }
    }
    canvas.list(body, &lines, timeline.cursor(), pane);
}

/// A run's revision, time and kind.
fn revision(timeline: &Timeline, record: usize) -> Para {
    let results = &timeline.records[record].results;
    let sign = if timeline.mark() == Some(record) {
        "◆ "
    } else if timeline.cursor() == record {
        "▸ "
    } else {
        "  "
    };
    let kind = match results.info.kind {
        RunKind::Bench => "",
        other => words::kind(other),
    };
    let date_and_time = words::local_time(&results.started);
    Para::of(sign, Tone::Accent)
        .cell(&format!("r{}", results.revision), 5, Tone::Text)
        .cell(date_and_time.rsplit(' ').next().unwrap_or_default(), 7, Tone::Muted)
        .cell(kind, 9, Tone::Muted)
}

/// A run's rates for the model and the defense in focus, if it had them.
fn chart(shown: &OpenSession, record: usize, bar_width: usize) -> Para {
    let (board, results) = (&shown.board, &shown.timeline.records[record].results);
    let cell = if board.is_empty() { Some(0) } else { counterpart(results, &board.results, board.cell()) };
    let mut line = Para::default();
    if let Some(cell) = cell {
        for (rate, tone) in shown.timeline.rates(record, cell).iter().zip([Tone::Warn, Tone::Bad, Tone::Good]) {
            let fraction = format!(" {}", words::fraction(rate));
            line = line.and(bar_or_blank(rate.share(), bar_width), tone).cell(&fraction, FRACTION_WIDTH, Tone::Text);
        }
    }
    if results.finished() < results.entries.len() { line.and("cut short", Tone::Muted) } else { line }
}

fn draw_diff(canvas: &mut Canvas, area: Rect, timeline: &mut Timeline) {
    let mut title = Para::of("Diff", Tone::Text);
    if let Some([from, to]) = timeline.diff_ends() {
        title = title.and(format!(" r{} to r{}", from.results.revision, to.results.revision), Tone::Accent);
    }
    let inner = canvas.pane(area, title, Pane::Sessions(SessionsPane::Diff));
    let mut scroll = timeline.diff_scroll;
    let visible = scroll.visible(timeline.diff(), inner.width.into(), inner.height.into(), canvas.theme);
    timeline.diff_scroll = scroll;
    canvas.rows(inner, visible.rows);
}
