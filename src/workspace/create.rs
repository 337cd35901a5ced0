//! Writing a new workspace, or new files in one.

use crate::files::{Snapshot, write_atomically};
use crate::problem::Problem;
use crate::scenario;
use include_dir::{Dir, include_dir};
use std::path::{Component, Path};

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
    for (path, text) in in_order {
        if let Err(error) = write_atomically(&folder.join(path), text.as_bytes()) {
            // None was there before, and any that stayed would be in the way of the next try.
            files.keys().for_each(|path| drop(std::fs::remove_file(folder.join(path))));
            return Err(Problem::new(&name(path), format!("can't be written: {error}")));
        }
    }
    Ok(())
}
