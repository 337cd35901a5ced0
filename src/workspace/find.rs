//! Finding the workspace: the folder named, the current one, or a demo.

use super::{Template, write_new};
use crate::problem::Problem;
use crate::scenario;
use std::path::{Path, PathBuf};

/// Where the demos live, in the user's data folder.
pub fn demo_folder() -> Option<PathBuf> {
    dirs::data_dir().map(|data| data.join("casehard"))
}

/// The workspace's folder, and whether it is the demo.
pub fn find(chosen: Option<&Path>, demo: Template) -> Result<(PathBuf, bool), Problem> {
    let folder = chosen.unwrap_or(Path::new("."));
    let found =
        |folder: &Path| folder.canonicalize().map_err(|error| Problem::new(&folder.display().to_string(), error));
    if folder.join(scenario::FILE).is_file() {
        return Ok((found(folder)?, false));
    }
    if chosen.is_some() || folder.join(super::settings::FILE).is_file() {
        let name = folder.display().to_string();
        return Err(Problem::new(
            &name,
            format!("is no workspace: it has no {}. `casehard init {name}` writes one", scenario::FILE),
        ));
    }
    let data = demo_folder().ok_or_else(|| {
        Problem::new(".", "is no workspace, and there is no data folder for the demo. `casehard init DIR` writes one")
    })?;
    let folder = data.join(format!("{demo:?}").to_lowercase());
    if !folder.join(scenario::FILE).is_file() {
        let mut missing = demo.files();
        missing.retain(|path, _| !folder.join(path).exists());
        write_new(&folder, &missing)?;
    }
    Ok((found(&folder)?, true))
}
