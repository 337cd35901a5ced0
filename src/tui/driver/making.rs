//! Making the workspace that a form asks for.

use crate::draft::{self, Application};
use crate::logs::{Logs, Mapping};
use crate::problem::Problem;
use crate::tui::start::action::{Made, NewWorkspace, Source};
use crate::workspace;

pub(super) async fn make(NewWorkspace { folder, source, model }: NewWorkspace) -> anyhow::Result<Box<Made>> {
    let name = workspace::name_of_draft(&folder);
    let draft = match source {
        Source::Example(template) => draft::Draft { files: template.files(), guesses: Vec::new() },
        Source::Mcp(server) => draft::from_mcp(&name, &server).await.map_err(anyhow::Error::msg)?,
        Source::Application { url, body, answer, canary } => {
            draft::from_application(&name, Application { url: &url, body, answer: &answer, canary: &canary })
        }
        Source::Logs(path) => {
            let drafting = tokio::task::spawn_blocking(move || {
                let mut logs = Logs::open(&[path], Mapping::default())?;
                let mut draft = draft::from_logs(&name, &mut logs, false)?;
                draft.guesses.extend(logs.broken.iter().map(ToString::to_string).chain(logs.notes()));
                Ok::<_, Problem>(draft)
            });
            drafting.await??
        }
    };
    workspace::write_draft(&folder, &draft)?;
    Ok(Box::new(Made { root: folder.canonicalize()?, model, guesses: draft.guesses }))
}
