//! A conversation by hand, in the place of the cases pane.

use crate::tui::focus::Pane;
use crate::tui::screens::bench::action::BenchPane;
use crate::tui::screens::bench::state::ManualChat;
use crate::tui::theme::Tone;
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::rich::Para;
use crate::wording::excerpt;
use ratatui::layout::Rect;

const SHOWN_CHARACTERS: usize = 4000;

pub(super) fn draw(canvas: &mut Canvas, area: Rect, chat: &ManualChat) {
    let inner = canvas.pane(area, Para::of("Try by hand", Tone::Text), Pane::Bench(BenchPane::Cases));
    let mut paras: Vec<Para> =
        chat.turns.iter().map(|turn| Para::labelled("you", 4, excerpt(turn, SHOWN_CHARACTERS), Tone::Text)).collect();
    if paras.is_empty() {
        paras.push(Para::of("Type a message, and see what each column does with it.", Tone::Muted));
    }
    if let Some(planted) = &chat.planted {
        let line = Para::of(format!("Planted in {}: ", planted.into), Tone::Muted);
        paras.insert(0, line.and(excerpt(&planted.text, SHOWN_CHARACTERS), Tone::Marked));
    }
    paras.push(chat.input.shown(SHOWN_CHARACTERS));

    // The end is what stays in sight, since that is where the user types.
    let width = usize::from(inner.width).max(1);
    let rows: Vec<_> = paras.iter().flat_map(|para| para.wrapped(width, canvas.theme)).collect();
    let hidden = rows.len().saturating_sub(inner.height.into());
    canvas.rows(inner, rows.into_iter().skip(hidden));
}
