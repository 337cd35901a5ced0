//! `casehard init`.

use super::Exit;
use super::arguments::Init;
use super::output;
use crate::draft::{self, Draft};
use crate::files::Files;
use crate::logs::Logs;
use crate::workspace::{self, Choices, Revision};

pub async fn run(init: &Init) -> anyhow::Result<Exit> {
    let folder = std::path::absolute(&init.folder)?;
    let name = folder.file_name().map_or("draft".into(), |name| name.to_string_lossy());
    let (mut exit, shown) = (Exit::Done, init.folder.display());
    let Draft { files, guesses } = match &init.from_mcp {
        Some(server) => draft::from_mcp(&name, server).await.map_err(anyhow::Error::msg)?,
        None if init.from.is_empty() => {
            workspace::init(&init.folder, init.scenario)?;
            output::say(&format!("Wrote a workspace in {shown}. Open it with: casehard -C {shown}"));
            return Ok(exit);
        }
        None => {
            let mut logs = Logs::open(&init.from, init.logs.mapping())?;
            let draft = draft::from_logs(&name, &mut logs, init.keep_personal)?;
            for note in logs.broken.iter().map(ToString::to_string).chain(logs.notes()) {
                output::say(&note);
            }
            exit = if logs.broken_count > 0 { Exit::Inconclusive } else { exit };
            draft
        }
    };
    Revision::load(&Files::frozen(files.clone()), &Choices::default(), None)
        .map_err(|problem| anyhow::anyhow!("the draft would not load, so nothing was written: {problem}"))?;
    workspace::write_new(&init.folder, &files)?;
    output::say(&format!("Wrote a draft in {shown}. Confirm these guesses, which GUESSES.md lists too:\n"));
    for guess in guesses {
        output::say(&format!("- {}", crate::visible::visible_line(&guess)));
    }
    if !init.from.is_empty() {
        output::say(&format!("\nSee what a defense would change in the logs with: casehard -C {shown}"));
    }
    output::say(&format!("Attack it, with no model, with: casehard -C {shown} -m obedient"));
    Ok(exit)
}
