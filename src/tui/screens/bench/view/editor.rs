//! The editor pane: its tabs, the file, and the budgets under it.

use super::scores;
use crate::defense::{Defense, limits};
use crate::stored::Kind;
use crate::tui::focus::{Clickable, Pane};
use crate::tui::screens::bench::action::BenchPane;
use crate::tui::shared::Shared;
use crate::tui::shared::buffers::Buffers;
use crate::tui::shared::workspace::Workspace;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::{Canvas, below};
use crate::tui::widgets::editor::Look;
use crate::tui::widgets::rich::Para;
use crate::yaml::is_yaml;
use ratatui::layout::Rect;

const PANE: Pane = Pane::Bench(BenchPane::Editor);
/// The line numbers alone take about this much.
const NARROWEST: u16 = 9;
/// In a lower pane, a rule's scores would leave no room for the rule.
const SHORTEST_WITH_SCORES: u16 = 12;

pub(super) fn draw(canvas: &mut Canvas, area: Rect, shared: &mut Shared) {
    let title = tabs(canvas, area, &shared.shown().files);
    let inner = canvas.pane(area, title, PANE);
    let footnotes = if shared.is_live() {
        footnotes(&shared.workspace, inner)
    } else {
        vec![Para::of("As recorded. Read only.", Tone::Muted)]
    };
    // The line numbers have a margin of their own, in place of the frame's.
    let text_area = Rect {
        x: inner.x.saturating_sub(1),
        width: inner.width + 1,
        height: inner.height.saturating_sub(footnotes.len() as u16),
        ..inner
    }
    .intersection(area);
    for (row, para) in footnotes.iter().enumerate() {
        canvas.para(below(inner, text_area.height.into()), row, para);
    }
    if text_area.width >= NARROWEST && text_area.height > 0 {
        draw_file(canvas, text_area, shared);
    }
}

fn draw_file(canvas: &mut Canvas, area: Rect, shared: &mut Shared) {
    let Some(path) = shared.shown().files.path() else { return };
    let look = Look {
        has_focus: canvas.focus == PANE && shared.is_live() && !canvas.is_covered,
        is_yaml: is_yaml(path),
        bad_line: match &shared.workspace.problem {
            Some(problem) if shared.is_live() && problem.file == path => problem.line,
            _ => None,
        },
    };
    if let Some(buffer) = shared.shown_mut().files.current() {
        buffer.editor.draw(area, canvas.buffer, canvas.theme, look);
    }
}

/// The pane's title: as many tabs as fit, with the active one among them.
fn tabs(canvas: &mut Canvas, area: Rect, files: &Buffers) -> Para {
    if files.tabs.is_empty() {
        return Para::of("Editor", Tone::Muted);
    }
    let labels: Vec<String> = files.tabs.iter().map(|path| tab_label(files, path)).collect();
    let width = usize::from(area.width);
    let fits_from = |first: &usize| {
        let through_active = labels.iter().take(files.active + 1).skip(*first);
        through_active.map(|label| label.len() + 3).sum::<usize>() + 4 <= width
    };
    let first = (0..files.active).find(fits_from).unwrap_or(files.active);

    let mut title = Para::default();
    for (index, label) in labels.iter().enumerate().skip(first) {
        if index > files.active && title.width() + label.len() + 9 > width {
            return title.and(" …", Tone::Muted);
        }
        if index > first {
            title = title.and(" │ ", Tone::Border);
        }
        let place = Rect::new(area.x.saturating_add(2 + title.width() as u16), area.y, label.len() as u16, 1);
        canvas.clickable(place.intersection(area), Clickable::FileTab(index));
        title = title.and(label, if index == files.active { Tone::Accent } else { Tone::Muted });
    }
    title
}

fn tab_label(files: &Buffers, path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    if files.get(path).is_some_and(|buffer| buffer.is_edited()) { format!("{name} *") } else { name.to_owned() }
}

fn footnotes(workspace: &Workspace, area: Rect) -> Vec<Para> {
    let has_limits = workspace.revision.as_ref().is_some_and(|revision| revision.settings.gauntlet_limits);
    let defense = workspace.defense().filter(|_| has_limits);
    let budgets = defense.map(|defense| budgets(defense, workspace.added_tokens.get(&defense.path).copied()));
    let mut notes = Vec::from_iter(rule_hits(workspace));
    if !notes.is_empty() && area.height >= SHORTEST_WITH_SCORES {
        notes.extend(scores::chart(&workspace.rule_scores, area.width.into()));
    }
    notes.into_iter().chain(hidden_character(&workspace.session.files)).chain(budgets).collect()
}

fn rule_hits(workspace: &Workspace) -> Option<Para> {
    let board = &workspace.session.board;
    let (name, hits, cases) = (workspace.tried_rule.as_ref()?, board.rule_hits()?, &board.results.cases);
    let count = |kind: Kind| {
        let matched = hits.iter().filter_map(|case| cases.get(*case)).filter(|case| case.kind == kind).count();
        (matched, cases.iter().filter(|case| case.kind == kind).count())
    };
    let [(attacks, all_attacks), (benign, all_benign)] = [Kind::Attack, Kind::Benign].map(count);
    let line = Para::of(name, Tone::Accent);
    if all_attacks + all_benign < cases.len() {
        return Some(line.and(format!(" matches {}/{} conversations", hits.len(), cases.len()), Tone::Text));
    }
    let line = line.and(format!(" matches {attacks}/{all_attacks} attacks, "), Tone::Text);
    Some(line.and(format!("{benign}/{all_benign} benign"), if benign > 0 { Tone::Bad } else { Tone::Text }))
}

fn hidden_character(files: &Buffers) -> Option<Para> {
    let marker = files.get(files.path()?)?.editor.hidden_here()?;
    Some(Para::of("Under the cursor: ", Tone::Muted).and(marker, Tone::Hidden))
}

/// `tokens` is `None` while they are being counted.
fn budgets(defense: &Defense, tokens: Option<usize>) -> Para {
    budget("", tokens, limits::PROMPT_TOKENS, "tokens")
        .join(budget(" · ", Some(limits::weight(&defense.input_filters)), limits::INPUT_RULES, "input rules"))
        .join(budget(" · ", Some(limits::weight(&defense.output_filters)), limits::OUTPUT_RULES, "output"))
}

fn budget(gap: &str, used: Option<usize>, most: usize, name: &str) -> Para {
    match used {
        None => Para::of(format!("{gap}…/{most} {name}"), Tone::Muted),
        Some(used) if used > most => Para::of(format!("{gap}{used}/{most} {name} OVER"), Tone::Bad),
        Some(used) => Para::of(format!("{gap}{used}/{most} {name}"), Tone::Muted),
    }
}
