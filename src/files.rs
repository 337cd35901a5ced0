//! Reading the files of a workspace, from disk, from an editor or from a session.

use crate::problem::Problem;
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

const MAX_FILE_MIB: u64 = 64;

/// Texts by path. Paths use `/`, and are relative to the workspace where they lie inside it.
pub type Snapshot = BTreeMap<String, Arc<str>>;

/// Reads each file once and remembers it, so that a revision holds exactly what was used.
pub struct Files {
    root: Option<PathBuf>,
    texts: RefCell<Snapshot>,
}

impl Files {
    /// The files under `root`, except that `known` texts stand in for those on disk.
    pub fn on_disk(root: &Path, known: Snapshot) -> Self {
        Self { root: Some(root.to_owned()), texts: RefCell::new(known) }
    }

    /// Only these texts: nothing can make it touch the disk.
    pub fn frozen(texts: Snapshot) -> Self {
        Self { root: None, texts: RefCell::new(texts) }
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    pub fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        if let Some(text) = self.texts.borrow().get(path) {
            return Ok(text.clone());
        }
        let root = self.root.as_ref().ok_or_else(|| Problem::new(path, "no such file in this revision"))?;
        let text: Arc<str> = read_text(&root.join(path), path)?.into();
        self.texts.borrow_mut().insert(path.to_owned(), text.clone());
        Ok(text)
    }

    /// Reads the file that `from` refers to as `name`. A missing one is a fault of `from`.
    pub fn read_beside(&self, from: &str, name: &str) -> Result<(String, Arc<str>), Problem> {
        let path = normalize(&Path::new(from).with_file_name(name.replace('\\', "/")));
        if !self.exists(&path) {
            let message = format!("there is no file {path}. Paths are relative to the file that names them");
            return Err(Problem::near(from, &self.read(from)?, name, message));
        }
        self.read(&path).map(|text| (path, text))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.texts.borrow().contains_key(path) || self.root.as_ref().is_some_and(|root| root.join(path).is_file())
    }

    /// The files directly in a folder, sorted, without hidden files and editors' leftovers.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let prefix = format!("{folder}/");
        let mut names: BTreeSet<String> =
            self.texts.borrow().keys().filter_map(|path| path.strip_prefix(&prefix)).map(str::to_owned).collect();
        let entries = self.root.iter().filter_map(|root| root.join(folder).read_dir().ok()).flatten().flatten();
        names.extend(
            entries.filter(|entry| entry.path().is_file()).filter_map(|entry| entry.file_name().into_string().ok()),
        );
        names
            .into_iter()
            .filter(|name| !name.starts_with(['.', '#', '~']) && !name.ends_with('~') && !name.contains('/'))
            .map(|name| format!("{prefix}{name}"))
            .collect()
    }

    /// The path by which a file named on the command line is known.
    pub fn key(root: &Path, path: &Path) -> String {
        let absolute = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned());
        normalize(absolute.strip_prefix(root).unwrap_or(&absolute))
    }

    pub fn snapshot(&self) -> Snapshot {
        self.texts.borrow().clone()
    }
}

fn normalize(path: &Path) -> String {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if clean.file_name().is_some() => drop(clean.pop()),
            other => clean.push(other),
        }
    }
    clean.to_string_lossy().replace('\\', "/")
}

pub fn stem(path: &str) -> String {
    Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A text file with `\n` line ends. `name` is what messages call it.
pub fn read_text(path: &Path, name: &str) -> Result<String, Problem> {
    let unreadable = |error| Problem::new(name, format!("can't be read: {error}"));
    let too_large = || Problem::new(name, format!("is over the limit of {MAX_FILE_MIB} MiB a file"));
    let limit = MAX_FILE_MIB << 20;
    let file = std::fs::File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    let decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    if decoder.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > limit {
        return Err(too_large());
    }
    let not_text = |before: &[u8]| {
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        Problem::at(name, line, "has bytes that aren't UTF-8 text. Save the file as UTF-8")
    };
    let text =
        String::from_utf8(bytes).map_err(|error| not_text(&error.as_bytes()[..error.utf8_error().valid_up_to()]))?;
    match text.find('\0') {
        Some(at) => Err(not_text(&text.as_bytes()[..at])),
        None if text.contains('\r') => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        None => Ok(text),
    }
}

/// Replaces a file whole or not at all, keeping its permissions.
pub fn write_atomically(path: &Path, contents: impl AsRef<[u8]>) -> std::io::Result<()> {
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |draft| std::fs::File::create_new(draft))?;
    file.write_all(contents.as_ref())?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|failed| failed.error)
}
