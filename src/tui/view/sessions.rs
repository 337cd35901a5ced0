//! The Sessions screen: the list, the timeline with its chart, and the diff.

use super::{Canvas, bar, below};
use crate::analysis::compare::counterpart;
use crate::report::words;
use crate::session::RunKind;
use crate::tui::app::{App, Pane, Target};
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::Para;
use crate::tui::widgets::window;
use ratatui::layout::Rect;

pub(super) fn list(app: &App, canvas: &mut Canvas, area: Rect) {
    let inner = canvas.pane(area, Para::of("Sessions", Tone::Text), Pane::Sessions, app);
    let models = if inner.width > 100 { 30 } else { 14 };
    let line = |sign: &str, [name, date, model, result]: [&str; 4], tone| {
        Para::of(sign, Tone::Accent)
            .cell(name, 24, tone)
            .cell(date, 18, tone)
            .cell(model, models, tone)
            .and(result, tone)
    };
    canvas.para(inner, 0, &line("  ", ["Name", "Last run", "Models", "Result"], Tone::Muted));
    let body = below(inner, 1);
    for (offset, at) in window(app.sessions_cursor, app.sessions.len(), body.height.into()).enumerate() {
        let row = &app.sessions[at];
        let is_open = app.source().session.as_ref().is_some_and(|session| session.path == row.path);
        let para =
            line(if is_open { "* " } else { "  " }, [&row.name, &row.date, &row.models, &row.result], Tone::Text);
        canvas.item(
            body,
            offset,
            &para,
            app.pane == Pane::Sessions && at == app.sessions_cursor,
            Target::Row(Pane::Sessions, at),
        );
    }
}

pub(super) fn timeline(app: &App, canvas: &mut Canvas, area: Rect) {
    let (board, timeline) = (app.board(), app.timeline());
    let subject = if board.is_empty() {
        String::new()
    } else {
        format!(" of {} on {}", board.results.defense(board.cell), words::model(&board.results, board.cell))
    };
    let inner = canvas.pane(area, Para::of("Timeline", Tone::Text).and(subject, Tone::Accent), Pane::Timeline, app);
    let meter = (usize::from(inner.width).saturating_sub(24) / 3).saturating_sub(9).clamp(3, 12);
    let header = ["complied", "reached", "usable"]
        .iter()
        .fold(Para::default().cell("  Revision", 23, Tone::Muted), |line, name| {
            line.cell(name, meter + 9, Tone::Muted)
        });
    canvas.para(inner, 0, &header);

    let body = below(inner, 1);
    let mut lines = Vec::new();
    for at in window(timeline.cursor, timeline.records.len(), usize::from(body.height) * 2) {
        let results = &timeline.records[at].results;
        let sign = if timeline.mark == Some(at) {
            "◆ "
        } else if at == timeline.cursor {
            "▸ "
        } else {
            "  "
        };
        let kind = if results.info.kind == RunKind::Bench {
            String::new()
        } else {
            format!("{:?}", results.info.kind).to_lowercase()
        };
        let time = words::local_time(&results.started);
        let mut line = Para::of(sign, Tone::Accent)
            .cell(&format!("r{}", results.revision), 5, Tone::Text)
            .cell(time.rsplit(' ').next().unwrap_or_default(), 7, Tone::Muted)
            .cell(&kind, 9, Tone::Muted);
        let cell = if board.is_empty() { Some(0) } else { counterpart(results, &board.results, board.cell) };
        for (rate, tone) in
            cell.into_iter().flat_map(|cell| timeline.rates(at, cell)).zip([Tone::Warn, Tone::Bad, Tone::Good])
        {
            line = line.and(rate.share().map_or(" ".repeat(meter), |share| bar(share, meter)), tone).cell(
                &format!(" {}", words::fraction(&rate)),
                9,
                Tone::Text,
            );
        }
        lines.push((
            at,
            line.and(if results.finished() < results.entries.len() { "cut short" } else { "" }, Tone::Muted),
        ));
        lines.extend(
            app.source()
                .notes_on(results.run, None)
                .map(|note| (at, Para::of(format!("       {}", note.text), Tone::Warn))),
        );
    }
    canvas.list(body, &lines, timeline.cursor, Pane::Timeline, app);
}

pub(super) fn diff(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let ends = app
        .timeline()
        .ends()
        .map(|(from, to)| format!(" r{} to r{}", from.results.revision, to.results.revision))
        .unwrap_or_default();
    let inner = canvas.pane(area, Para::of("Diff", Tone::Text).and(ends, Tone::Accent), Pane::Diff, app);
    let (paras, scroll) = app.timeline_mut().diff();
    let (rows, _) = scroll.rows(paras, inner.width.into(), inner.height.into(), &canvas.theme);
    canvas.rows(inner, rows);
}
