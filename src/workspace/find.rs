//! Finding the workspace: the folder named, the current one, or a demo.

use super::create::{Template, write_new};
use super::settings;
use crate::problem::Problem;
use crate::scenario;
use std::path::{Path, PathBuf};

/// Where the demos live, in the user's data folder.
pub fn demo_folder() -> Option<PathBuf> {
    dirs::data_dir().map(|data| data.join("casehard"))
}

/// The folder named, or the current one. `None` if none is named and this is no workspace.
pub fn find_own(chosen: Option<&Path>) -> Result<Option<PathBuf>, Problem> {
    let folder = chosen.unwrap_or(Path::new("."));
    if is_workspace(folder) {
        return canonical(folder).map(Some);
    }
    // A folder with settings was meant to be a workspace, so the demo would be a surprise.
    if chosen.is_some() || folder.join(settings::FILE).is_file() {
        let name = folder.display().to_string();
        let message = format!("is no workspace: it has no {}. `casehard init {name}` writes one", scenario::FILE);
        return Err(Problem::new(&name, message));
    }
    Ok(None)
}

/// The workspace's folder, and whether it is the demo.
pub fn find(chosen: Option<&Path>, demo: Template) -> Result<(PathBuf, bool), Problem> {
    if let Some(own) = find_own(chosen)? {
        return Ok((own, false));
    }
    let demos = demo_folder().ok_or_else(|| {
        Problem::new(".", "is no workspace, and there is no data folder for the demo. `casehard init DIR` writes one")
    })?;
    let folder = demos.join(demo.name());
    write_demo(&folder, demo)?;
    Ok((canonical(&folder)?, true))
}

fn is_workspace(folder: &Path) -> bool {
    folder.join(scenario::FILE).is_file()
}

fn canonical(folder: &Path) -> Result<PathBuf, Problem> {
    folder.canonicalize().map_err(|error| Problem::new(&folder.display().to_string(), error))
}

/// Writes a demo that is missing or was left half written. The user's edits stay.
fn write_demo(folder: &Path, demo: Template) -> Result<(), Problem> {
    if is_workspace(folder) {
        return Ok(());
    }
    let mut missing = demo.files();
    missing.retain(|path, _| !folder.join(path).exists());
    write_new(folder, &missing)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_folder_that_is_no_workspace_is_not_replaced_by_the_demo() {
        let folder = tempfile::tempdir().unwrap();
        assert!(find(Some(folder.path()), Template::Blank).unwrap_err().message.contains("casehard init"));
    }

    #[test]
    fn a_half_written_demo_is_completed_around_what_is_there() {
        let folder = tempfile::tempdir().unwrap();
        let edited = folder.path().join("prompts/prompted.md");
        crate::files::write_atomically(&edited, "mine").unwrap();
        write_demo(folder.path(), Template::Incident).unwrap();
        assert!(is_workspace(folder.path()));
        assert_eq!(std::fs::read_to_string(edited).unwrap(), "mine");
    }
}
