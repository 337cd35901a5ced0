//! The editor pane: its tabs, the file, and the budgets under it.

use super::{Canvas, below};
use crate::defense::limits;
use crate::tui::app::{App, Pane, Target};
use crate::tui::theme::Tone;
use crate::tui::widgets::editor::Look;
use crate::tui::widgets::rich::Para;
use crate::yaml::is_yaml;
use ratatui::layout::Rect;

pub(super) fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let (title, tabs) = tabs(app, area);
    let inner = canvas.pane(area, title, Pane::Editor, app);
    canvas.targets.extend(tabs);
    let under = if app.is_live() { budgets(app) } else { vec![Para::of("As recorded. Read only.", Tone::Muted)] };
    let text_area = Rect {
        x: inner.x.saturating_sub(1),
        width: inner.width + 1,
        height: inner.height.saturating_sub(under.len() as u16),
        ..inner
    }
    .intersection(area);
    under.iter().enumerate().for_each(|(row, para)| canvas.para(below(inner, text_area.height.into()), row, para));

    let (has_focus, problem) = (
        app.pane == Pane::Editor && app.is_live() && app.overlays.is_empty(),
        app.problem.clone().filter(|_| app.is_live()),
    );
    let buffers = app.buffers_mut();
    let Some(path) = buffers.path().map(str::to_owned).filter(|_| text_area.width > 8 && text_area.height > 0) else {
        return;
    };
    let bad_line = problem.filter(|problem| problem.file == path).and_then(|problem| problem.line);
    buffers.open(&path).editor.draw(
        text_area,
        canvas.buffer,
        &canvas.theme,
        Look { has_focus, is_yaml: is_yaml(&path), bad_line },
    );
}

/// As many tabs as fit, with the active one among them.
fn tabs(app: &App, area: Rect) -> (Para, Vec<(Rect, Target)>) {
    let buffers = app.replay.as_ref().map_or(&app.buffers, |replay| &replay.files);
    let label = |path: &String| {
        format!(
            "{}{}",
            path.rsplit('/').next().unwrap_or(path),
            if buffers.get(path).is_some_and(|buffer| buffer.is_edited()) { " *" } else { "" }
        )
    };
    let labels: Vec<String> = buffers.tabs.iter().map(label).collect();
    let fits = |first: &usize| {
        labels.iter().take(buffers.active + 1).skip(*first).map(|label| label.len() + 3).sum::<usize>() + 4
            <= area.width.into()
    };
    let (mut title, mut targets) = (Para::default(), Vec::new());
    for (index, label) in labels.iter().enumerate().skip((0..buffers.active).find(fits).unwrap_or(buffers.active)) {
        if title.width() > 0 && index > buffers.active && title.width() + label.len() + 9 > area.width.into() {
            return (title.and(" …", Tone::Muted), targets);
        }
        title = if title.width() > 0 { title.and(" │ ", Tone::Border) } else { title };
        targets.push((
            Rect::new(area.x.saturating_add(2 + title.width() as u16), area.y, label.len() as u16, 1)
                .intersection(area),
            Target::Tab(index),
        ));
        title = title.and(label, if index == buffers.active { Tone::Accent } else { Tone::Muted });
    }
    (if labels.is_empty() { Para::of("Editor", Tone::Muted) } else { title }, targets)
}

fn budgets(app: &App) -> Vec<Para> {
    let mut lines = Vec::new();
    let cases = &app.board.results.cases;
    if let Some((name, hits)) = app.rule.as_ref().zip(app.board.rule_hits()) {
        let share = |is_attack: bool| {
            let matched =
                hits.iter().filter_map(|case| cases.get(*case)).filter(|case| case.is_attack() == is_attack).count();
            (matched, cases.iter().filter(|case| case.is_attack() == is_attack).count())
        };
        let ((attacks, all_attacks), (benign, all_benign)) = (share(true), share(false));
        let line = Para::of(name, Tone::Accent).and(format!(" matches {attacks}/{all_attacks} attacks, "), Tone::Text);
        lines.push(line.and(format!("{benign}/{all_benign} benign"), if benign > 0 { Tone::Bad } else { Tone::Text }));
    }
    let hidden = app.buffers.path().and_then(|path| app.buffers.get(path)?.editor.hidden_here());
    lines.extend(hidden.map(|marker| Para::of("Under the cursor: ", Tone::Muted).and(marker, Tone::Hidden)));
    if let Some(defense) = app.defense() {
        let used = [
            (app.tokens.get(&defense.path).copied(), limits::PROMPT_TOKENS, "tokens"),
            (Some(limits::weight(&defense.input_filters)), limits::INPUT_RULES, "input rules"),
            (Some(limits::weight(&defense.output_filters)), limits::OUTPUT_RULES, "output"),
        ];
        let add = |line: Para, (used, most, name): (Option<usize>, usize, &str)| {
            let (over, tone) = if used > Some(most) { (" OVER", Tone::Bad) } else { ("", Tone::Muted) };
            let gap = if line.runs.is_empty() { "" } else { " · " };
            line.and(format!("{gap}{}/{most} {name}{over}", used.map_or("…".to_owned(), |used| used.to_string())), tone)
        };
        lines.push(used.into_iter().fold(Para::default(), add));
    }
    lines
}
