//! Finding a workspace, and writing a new one.

use crate::scenario;
use crate::text::{Problem, Snapshot, write_atomically};
use include_dir::{Dir, include_dir};
use std::path::{Component, Path, PathBuf};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Template {
    /// An incident investigator with forbidden tools.
    #[default]
    Incident,
    /// A shop's support bot, for the gauntlet.
    Shopbot,
    /// A short commented start for your own application.
    Blank,
}

impl Template {
    pub fn files(self) -> Snapshot {
        static INCIDENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/incident");
        static SHOPBOT: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/shopbot");
        static BLANK: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/blank");
        let top = match self {
            Self::Incident => &INCIDENT,
            Self::Shopbot => &SHOPBOT,
            Self::Blank => &BLANK,
        };
        let files = top.files().chain(top.dirs().flat_map(Dir::files));
        files
            .map(|file| {
                (file.path().to_string_lossy().replace('\\', "/"), file.contents_utf8().unwrap_or_default().into())
            })
            .collect()
    }
}

pub fn init(folder: &Path, template: Template) -> Result<(), Problem> {
    write_new(folder, &template.files())
}

/// Whether a path from a session stays inside `root`, links included, and names no hidden file such as a git hook.
pub fn is_inside(root: &Path, path: &str) -> bool {
    let is_plain =
        |part: Component| matches!(part, Component::Normal(name) if !name.to_string_lossy().starts_with('.'));
    let is_link = |part: &Path| !part.as_os_str().is_empty() && root.join(part).is_symlink();
    !path.is_empty()
        && !path.contains(['\\', ':', '\0'])
        && Path::new(path).components().all(is_plain)
        && !Path::new(path).ancestors().any(is_link)
}

/// Writes the files, or none of them if any is there already or would lie outside the folder.
pub fn write_new(folder: &Path, files: &Snapshot) -> Result<(), Problem> {
    let name = |path: &str| folder.join(path).display().to_string();
    for path in files.keys() {
        if !is_inside(folder, path) {
            return Err(Problem::new(path, format!("would lie outside {}, so nothing was written", folder.display())));
        }
        if folder.join(path).exists() {
            return Err(Problem::new(&name(path), "is there already, so nothing was written. Choose another folder"));
        }
    }
    // The scenario makes a folder a workspace, so it comes last.
    let in_order = files.iter().filter(|(path, _)| *path != scenario::FILE).chain(files.get_key_value(scenario::FILE));
    in_order.into_iter().try_for_each(|(path, text)| {
        write_atomically(&folder.join(path), text.as_bytes())
            .map_err(|error| Problem::new(&name(path), format!("can't be written: {error}")))
    })
}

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
