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
    /// A mail, calendar and files assistant, whose dangerous tools are allowed.
    Mail,
    /// A short commented start for your own application.
    Blank,
}

impl Template {
    pub fn name(self) -> &'static str {
        match self {
            Self::Incident => "incident",
            Self::Shopbot => "shopbot",
            Self::Mail => "mail",
            Self::Blank => "blank",
        }
    }

    pub fn files(self) -> Snapshot {
        static INCIDENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/incident");
        static SHOPBOT: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/shopbot");
        static MAIL: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/mail");
        static BLANK: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/blank");
        let top = match self {
            Self::Incident => &INCIDENT,
            Self::Shopbot => &SHOPBOT,
            Self::Mail => &MAIL,
            Self::Blank => &BLANK,
        };
        let (mut files, mut folders) = (Snapshot::new(), vec![top]);
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs());
            for file in folder.files() {
                let path = file.path().to_string_lossy().replace('\\', "/");
                files.insert(path, file.contents_utf8().unwrap_or_default().into());
            }
        }
        files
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
            for path in files.keys() {
                let _ = std::fs::remove_file(folder.join(path));
            }
            return Err(Problem::new(&name(path), format!("can't be written: {error}")));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn empty_files(paths: &[&str]) -> Snapshot {
        paths.iter().map(|path| ((*path).to_owned(), "".into())).collect()
    }

    #[test]
    fn a_path_that_leaves_the_folder_or_is_hidden_is_not_inside() {
        let root = tempfile::tempdir().unwrap();
        assert!(is_inside(root.path(), "defenses/new.yaml"));
        for path in ["", "/a", "../a", "a/../../b", ".git/hooks/a", "a/.env", "C:a", "a\\b"] {
            assert!(!is_inside(root.path(), path), "{path}");
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_path_through_a_link_is_not_inside() {
        let (root, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(elsewhere.path(), root.path().join("prompts")).unwrap();
        assert!(!is_inside(root.path(), "prompts/p.md"));
    }

    #[test]
    fn one_file_that_is_there_or_cannot_be_written_keeps_all_from_being_written() {
        let root = tempfile::tempdir().unwrap();
        std::fs::write(root.path().join("b"), "mine").unwrap();
        for (second, phrase) in [("b", "is there already"), ("b/c", "can't be written")] {
            assert!(write_new(root.path(), &empty_files(&["a", second])).unwrap_err().message.contains(phrase));
            assert!(!root.path().join("a").exists());
            assert_eq!(std::fs::read_to_string(root.path().join("b")).unwrap(), "mine");
        }
    }
}
