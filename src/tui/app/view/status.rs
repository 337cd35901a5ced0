//! The status line, which has room for one thing.

use crate::model::Download;
use crate::tui::app::action::AppAction;
use crate::tui::config::RunOn;
use crate::tui::context::Context;
use crate::tui::shared::Shared;
use crate::tui::shared::workspace::Workspace;
use crate::tui::shared::workspace::action::WorkspaceAction;
use crate::tui::theme::Tone;
use crate::tui::widgets::rich::Para;
use crate::tui::widgets::signs::bar;
use crate::wording::{counted, excerpt};

const LONGEST_MESSAGE: usize = 600;
const MEGABYTE: u64 = 1_000_000;

pub(super) fn most_urgent(shared: &Shared, cx: &Context) -> Option<Para> {
    let workspace = &shared.workspace;
    if let Some(download) = cx.tasks.download() {
        return Some(downloading(download, cx));
    }
    if shared.is_live()
        && let Some(problem) = &workspace.problem
    {
        return Some(Para::of(format!("✗ {problem}"), Tone::Bad));
    }
    if let Some(message) = cx.messages.status() {
        return Some(Para::of(excerpt(&message.text, LONGEST_MESSAGE), message.tone));
    }
    if let Some(notice) = cx.tasks.notice() {
        return Some(Para::of(notice, Tone::Muted));
    }
    if shared.is_live() && workspace.run_status.calls_needed > 0 {
        return Some(waiting_edit(workspace, cx));
    }
    let warnings = cx.messages.history().iter().filter(|message| message.tone == Tone::Warn).count();
    match warnings + workspace.warnings.len() + workspace.run_status.notes.len() {
        0 => None,
        count => {
            Some(Para::of(format!("{} shows {}", cx.key(AppAction::Messages), counted(count, "message")), Tone::Muted))
        }
    }
}

fn downloading(download: &Download, cx: &Context) -> Para {
    let total = download.total.unwrap_or(download.bytes).max(1);
    let (done_mb, total_mb) = (download.bytes / MEGABYTE, total / MEGABYTE);
    let text = format!(" {done_mb}/{total_mb} MB of {}. {} cancels", download.model, cx.key(AppAction::Back));
    Para::of(format!("Downloading {}", bar(download.bytes as f64 / total as f64, 20)), Tone::Accent)
        .and(text, Tone::Text)
}

fn waiting_edit(workspace: &Workspace, cx: &Context) -> Para {
    let when = if workspace.run_on == RunOn::Pause && workspace.run_status.due.is_some() {
        "after a pause".to_owned()
    } else {
        format!("on {}", cx.key(WorkspaceAction::Save))
    };
    let calls = counted(workspace.run_status.calls_needed, "model call");
    Para::of(format!("This edit needs {calls}, {when}."), Tone::Warn)
}
