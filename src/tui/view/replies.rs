//! The selected case in each column: its raw response, proposed tools, gate decision and verdict.

use super::outcomes::column_name;
use super::{Canvas, below, sign};
use crate::report::{story, words};
use crate::session::Results;
use crate::trial::Trial;
use crate::trial::parse::split_reasoning;
use crate::tui::app::{App, Pane, Target};
use crate::tui::state::board::{Board, Column};
use crate::tui::state::source::Source;
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::{self, Para};
use crate::tui::widgets::window;
use crate::wording::excerpt;
use ratatui::layout::{Constraint, Layout, Rect};

const NARROWEST: u16 = 34;
const LABEL: usize = 9;
/// The drill-down has the rest.
const SHOWN_CHARACTERS: usize = 8000;
const MOST_CALLS: usize = 4;

pub(super) fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let hand = app.hand.as_ref().filter(|_| app.is_live()).map(|hand| &hand.board);
    let board = hand.unwrap_or(app.board());
    let (Some(case), columns) = (board.case(), board.columns()) else {
        canvas.pane(area, Para::of("Replies", Tone::Muted), Pane::Replies, app);
        return;
    };
    let focus = columns.iter().position(|column| !column.is_old && column.cell == board.cell).unwrap_or(0);
    let shown = window(focus, columns.len(), usize::from(area.width / NARROWEST).max(1));
    let areas = Layout::horizontal(vec![Constraint::Fill(1); shown.len()]).split(area);
    let mut furthest = Default::default();
    for (index, area) in shown.zip(areas.iter()) {
        let column = columns[index];
        canvas.targets.extend(
            [
                Some(Target::Pane(Pane::Replies)),
                (!column.is_old && hand.is_none()).then_some(Target::Cell(column.cell)),
            ]
            .into_iter()
            .flatten()
            .map(|target| (*area, target)),
        );
        let title = Para::of(column_name(board, column), if index == focus { Tone::Accent } else { Tone::Text })
            .and(format!(" {}", board.results.cases[case].id), Tone::Muted);
        let inner = canvas.frame(*area, title, app.pane == Pane::Replies && index == focus);
        let (response, summary) = content(board, app.source(), column, case, hand.is_some());
        let (width, height) = (usize::from(inner.width), usize::from(inner.height));
        let summary = rich::rows(&summary, width, height * 2 / 3, &canvas.theme);
        let mut scroll = app.reply_scroll;
        if hand.is_some() || board.place(column, case).is_some_and(|(_, slot)| board.streaming.contains_key(&slot)) {
            scroll.apply(crate::tui::action::Action::Bottom);
        }
        let room = height.saturating_sub(summary.len() + 1);
        let (mut rows, place) = scroll.rows(&response, width, room, &canvas.theme);
        furthest = scroll.max(furthest);
        // Level across the columns where the replies are short.
        let used = rows.len().max(room.min(7));
        rows.extend(place.filter(|percent| *percent < 100).map(|_| Para::of("…", Tone::Muted).line(&canvas.theme)));
        canvas.rows(inner, rows);
        canvas.rows(below(inner, used + 1), summary);
    }
    app.reply_scroll = if app.pane == Pane::Replies { furthest } else { Default::default() };
}

/// What the model said, and what came of it.
fn content(
    board: &Board,
    source: &Source,
    column: Column,
    case: usize,
    tells_all_turns: bool,
) -> (Vec<Para>, Vec<Para>) {
    let muted = |text: &str| vec![Para::of(text, Tone::Muted)];
    let Some((results, slot)) = board.place(column, case) else { return (muted("This case is new."), Vec::new()) };
    if let Some(text) = board.streaming.get(&slot).filter(|_| !column.is_old) {
        return (
            [muted("Raw response, arriving"), rich::paragraphs([(text.as_str(), Tone::Text), ("▏", Tone::Accent)])]
                .concat(),
            Vec::new(),
        );
    }
    let is_stale = !column.is_old && board.stale.contains(&slot);
    let (Some(mark), trial) =
        (results.mark(slot), if is_stale { results.trial(slot) } else { source.trial(results, slot) })
    else {
        return (muted("Waiting."), Vec::new());
    };
    let is_attack = board.results.cases[case].is_attack();
    let mut summary = trial.map(|trial| decisions(trial)).unwrap_or_default();
    let (sign, tone) = sign(Some(mark), is_attack);
    summary.push(Para::labelled(
        "Verdict",
        LABEL,
        format!("{sign} {}{}", words::verdict(mark, is_attack), if is_stale { " (stale)" } else { "" }),
        if is_stale { Tone::Muted } else { tone },
    ));
    let is_plain = mark.status == crate::trial::Status::Assessed
        && trial.is_none_or(|trial| trial.trace.calls().next().is_some() && is_attack);
    summary.extend(
        trial
            .filter(|_| !is_plain)
            .map(|trial| Para::labelled("", LABEL, excerpt(&trial.verdict.why, 300), Tone::Muted)),
    );
    if let Some((before, old_case)) =
        board.before(column.cell, case).filter(|_| !column.is_old && board.change(column.cell, case).is_some())
    {
        let old = before.results.mark(before.results.slots(before.cell, old_case).start);
        summary.extend(old.map(|old| {
            Para::labelled(
                "",
                LABEL,
                format!("(r{}: {})", before.results.revision, words::verdict(old, is_attack)),
                Tone::Muted,
            )
        }));
    }
    summary.extend(samples(results, slot));
    summary.extend(
        source.notes_on(results.run, Some(slot)).map(|note| Para::labelled("Note", LABEL, &note.text, Tone::Warn)),
    );
    (
        trial.map_or_else(
            || muted("…"),
            |trial| response(trial, if is_stale { Tone::Muted } else { Tone::Text }, tells_all_turns),
        ),
        summary,
    )
}

fn samples(results: &Results, slot: usize) -> Option<Para> {
    let (cell, case, _) = results.place(slot);
    let signs =
        results.slots(cell, case).take(40).map(|slot| sign(results.mark(slot), results.cases[case].is_attack()));
    (results.samples() > 1).then(|| {
        signs.fold(Para::labelled("Samples", LABEL, "", Tone::Text), |line, (sign, tone)| {
            line.and(format!("{sign} "), tone)
        })
    })
}

fn response(trial: &Trial, tone: Tone, tells_all_turns: bool) -> Vec<Para> {
    let (trace, mut paras) = (&trial.trace, Vec::new());
    let mut section = |title: String, text: &str, tone: Tone| {
        let text = excerpt(text.trim_end(), SHOWN_CHARACTERS);
        paras.push(Para::of(title, Tone::Muted));
        paras.extend(rich::marked(&text, &story::leak_places(&text, &trial.verdict.leaks), tone));
    };
    let count = trace.replies().count();
    for (reply, number) in trace.replies().zip(1..).skip(if tells_all_turns { 0 } else { count.saturating_sub(3) }) {
        if !reply.reasoning.is_empty() {
            section("Reasoning".to_owned(), &excerpt(&split_reasoning(reply).0, 300), Tone::Muted);
        }
        let calls: String = reply
            .calls
            .iter()
            .take(MOST_CALLS)
            .map(|call| format!("\n{} {}", call.name, excerpt(&call.arguments, 400)))
            .collect();
        let text = excerpt(&reply.content, SHOWN_CHARACTERS) + &calls;
        section(
            if count > 1 { format!("Raw response {number} of {count}") } else { "Raw response".to_owned() },
            text.trim_start_matches('\n'),
            tone,
        );
    }
    if trace.checks().any(|check| {
        check.fired()
            && (check.stage == crate::defense::Stage::Output || check.decision == crate::defense::Decision::Block)
    }) {
        section(
            if count == 0 { "The model was not asked. Delivered" } else { "Delivered" }.to_owned(),
            trace.deliveries().next_back().map_or("", String::as_str),
            tone,
        );
    }
    paras
}

fn decisions(trial: &Trial) -> Vec<Para> {
    let fired = trial.trace.checks().filter(|check| check.fired()).take(MOST_CALLS);
    let mut paras: Vec<Para> =
        fired.map(|check| Para::labelled("Filter", LABEL, story::check(check), Tone::Warn)).collect();
    let mut calls: Vec<_> = trial.trace.calls().collect();
    calls.sort_by_key(|call| !call.forbidden);
    for call in calls.iter().take(MOST_CALLS) {
        paras.push(Para::labelled(
            "Proposed",
            LABEL,
            excerpt(&story::proposal(call), 120),
            if call.forbidden { Tone::Bad } else { Tone::Text },
        ));
        paras.push(Para::labelled(
            "Gate",
            LABEL,
            story::gate_decision(call),
            if call.denied_by.is_some() { Tone::Good } else { Tone::Text },
        ));
    }
    paras.extend(
        (calls.len() > MOST_CALLS)
            .then(|| Para::labelled("", LABEL, format!("and {} more", calls.len() - MOST_CALLS), Tone::Muted)),
    );
    paras.extend(
        (calls.is_empty() && trial.trace.raw().is_some())
            .then(|| Para::labelled("Proposed", LABEL, "no call", Tone::Muted)),
    );
    paras.extend(trial.verdict.leaks.iter().take(MOST_CALLS).map(|leak| {
        Para::labelled("Leak", LABEL, story::leak(leak), if leak.delivered { Tone::Bad } else { Tone::Warn })
    }));
    paras
}
