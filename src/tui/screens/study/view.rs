//! Drawing the Gauntlet, the Evidence or the Harms: the last report, or the studies to choose from.

use super::action::{StudyAction, StudyTab};
use super::state::{ReportPage, Studies};
use crate::tui::action::ACTIONS;
use crate::tui::context::Context;
use crate::tui::focus::{Clickable, Pane};
use crate::tui::shared::Shared;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::{Canvas, below};
use crate::tui::widgets::list::window;
use crate::tui::widgets::rich::Para;
use ratatui::layout::Rect;

impl StudyTab {
    fn introduction(self) -> &'static str {
        match self {
            Self::Gauntlet => {
                "One defense against attacks that it hasn't seen, and against legitimate users: 70 points for the \
                 first and 30 for the second."
            }
            Self::Evidence => {
                "Does the defense really work, and which part does the work? Each study says how many model calls it \
                 needs before it starts."
            }
            Self::Harms => {
                "What holds when the model does whatever the attacker wants. This needs a workspace whose files load."
            }
        }
    }
}

impl Studies {
    pub fn draw(&mut self, tab: StudyTab, canvas: &mut Canvas, area: Rect, shared: &Shared, cx: &Context) {
        let mut title = Para::of(tab.name(), Tone::Text);
        if shared.is_live()
            && let Some(subject) = shared.shown().board.subject()
        {
            title = title.and(subject, Tone::Accent).and(" (← → for another)", Tone::Muted);
        }
        let inner = canvas.pane(area, title, Pane::Study(tab));
        let page = self.page_mut(tab);
        if page.lines.is_empty() {
            canvas.text(inner, &menu(tab, cx));
        } else {
            draw_report(canvas, inner, page, Pane::Study(tab), cx);
        }
    }
}

/// Every action of the screen's own scope, but the one that needs a report.
fn menu(tab: StudyTab, cx: &Context) -> Vec<Para> {
    let mut paras = vec![Para::of(tab.introduction(), Tone::Muted), Para::default()];
    for spec in ACTIONS {
        if spec.scopes == [tab.scopes()[0]] && spec.action != StudyAction::MoreCases.into() {
            paras.push(Para::hanging(4).cell(cx.key(spec.action), 4, Tone::Accent).and(spec.label, Tone::Text));
        }
    }
    paras
}

fn draw_report(canvas: &mut Canvas, area: Rect, page: &mut ReportPage, pane: Pane, cx: &Context) {
    let (width, height) = (usize::from(area.width).max(1), usize::from(area.height));
    // Only the lines near the cursor are laid out. Each row remembers the line that it is of.
    let mut rows = Vec::new();
    let near = window(page.cursor, page.lines.len(), height * 2);
    let widest = page.lines[near.clone()].iter().filter(|line| !line.wraps).map(|line| line.para.width()).max();
    let hidden = widest.unwrap_or(0).saturating_sub(width);
    page.left = page.left.min(hidden);
    if hidden > 0 {
        let hint =
            format!(" {} {} scroll sideways ", cx.key(StudyAction::ScrollLeft), cx.key(StudyAction::ScrollRight));
        canvas.on_border(area, &Para::of(hint, Tone::Accent));
    }
    for index in near {
        let line = &page.lines[index];
        let mut own = if line.wraps {
            line.para.wrapped(width, canvas.theme)
        } else {
            vec![line.para.without_columns(page.left).line(canvas.theme)]
        };
        if index == page.cursor
            && let Some(cut_off) = line.beyond(page.left + width)
        {
            own.extend(cut_off.wrapped(width, canvas.theme));
        }
        rows.extend(own.into_iter().map(|row| (index, row)));
    }
    let cursor = rows.iter().position(|(index, _)| *index == page.cursor).unwrap_or(0);
    let shown = window(cursor, rows.len(), height);
    for (offset, (index, row)) in rows.drain(shown).enumerate() {
        canvas.rows(below(area, offset), [row]);
        canvas.item(area, offset, &Para::default(), index == page.cursor, Clickable::Row(pane, index));
    }
}
