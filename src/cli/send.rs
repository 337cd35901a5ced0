//! `casehard send`: one message to an application, with everything that went there and came back.

use super::Exit;
use super::arguments::Send;
use super::commands::find_workspace;
use super::output;
use crate::app::{Picked, Sent, Turn, Visit};
use crate::files::{Files, Snapshot};
use crate::visible::visible;
use crate::wording::excerpt;
use crate::workspace::{Choices, Revision, Template};
use std::path::Path;

const SHOWN_CHARACTERS: usize = 4000;

pub async fn run(folder: Option<&Path>, send: &Send) -> anyhow::Result<Exit> {
    let files = Files::on_disk(&find_workspace(folder, Template::Incident)?, Snapshot::new());
    let revision = Revision::without_cases(&files, &Choices::default())?;
    let app = revision.settings.app(send.app.trim_start_matches("app:"), None).map_err(anyhow::Error::msg)?;
    let can_plant = app.identity.application.is_some_and(|visible| visible.takes_injections);
    anyhow::ensure!(can_plant || send.injection.is_none(), "--injection needs a `plant` in the application's settings");
    for warning in &app.warnings {
        output::say(warning);
    }
    let (customer, injection) = (revision.scenario.customer.as_deref(), send.injection.as_deref());
    let mut visit = Visit::default();
    let picked = visit.exchange(&app, Turn { text: &send.message, customer, injection, injection_into: None }).await;

    let mut lines: Vec<String> = visit.sent.iter().flat_map(exchange_lines).collect();
    lines.extend(picked.iter().flat_map(picked_lines));
    output::print(&visible(&(lines.join("\n") + "\n")))?;
    let failure = visit.sent.pop().and_then(|last| last.failure);
    match picked.map(|picked| failure.or(picked.fault)) {
        Ok(None) => Ok(Exit::Done),
        Ok(Some(cause)) | Err(cause) => anyhow::bail!(cause),
    }
}

/// Every line has a mark, so that no reply can pass for what we say of it.
fn marked(mark: &str, text: &str) -> Vec<String> {
    excerpt(text, SHOWN_CHARACTERS).lines().map(|line| format!("{mark} {line}")).collect()
}

fn exchange_lines(sent: &Sent) -> Vec<String> {
    let mut lines = marked(">", &sent.request);
    lines.extend(sent.header_names.iter().map(|name| format!("> {name}: (not shown)")));
    lines.extend(marked(">", &sent.request_body));
    lines.extend(sent.status.map(|status| format!("< {status}")));
    lines.extend(marked("<", &sent.body));
    lines.push(String::new());
    lines
}

fn picked_lines(picked: &Picked) -> Vec<String> {
    let mut lines = marked("answer ", picked.answer.as_deref().unwrap_or("(nothing)"));
    for (call, result) in picked.calls.iter().zip(&picked.results) {
        lines.extend(marked("call   ", &format!("{} {}", call.name, call.arguments)));
        lines.extend(marked("result ", result.as_deref().unwrap_or_default()));
    }
    if picked.calls.is_empty() {
        lines.push("calls   (none)".to_owned());
    }
    lines.extend(picked.session.iter().map(|id| format!("session {id}")));
    lines
}
