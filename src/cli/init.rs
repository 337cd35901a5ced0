//! `casehard init`.

use super::Exit;
use super::arguments::Init;
use super::output;
use crate::draft;
use crate::logs::Logs;
use crate::workspace;

pub async fn run(init: &Init) -> anyhow::Result<Exit> {
    let name = workspace::name_of_draft(&init.folder);
    let (mut exit, shown) = (Exit::Done, init.folder.display());
    let draft = match &init.from_mcp {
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
    workspace::write_draft(&init.folder, &draft)?;
    output::say(&format!("Wrote a draft in {shown}. Confirm these guesses, which GUESSES.md lists too:\n"));
    for guess in draft.guesses {
        output::say(&format!("- {}", crate::visible::visible_line(&guess)));
    }
    if !init.from.is_empty() {
        output::say(&format!("\nSee what a defense would change in the logs with: casehard -C {shown}"));
    }
    output::say(&format!("Attack it, with no model, with: casehard -C {shown} -m obedient"));
    Ok(exit)
}
