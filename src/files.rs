//! Reading the files of a workspace, from disk, from an editor or from a session.

use crate::problem::Problem;
use crate::sync::locked;
use crate::tables::{Fault, Table};
use encoding_rs_io::DecodeReaderBytesBuilder;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::sync::Mutex;

const MAX_FILE_MIB: u64 = 64;
/// How the files begin that people give in place of a text.
const BINARY_FORMATS: [(&[u8], &str); 11] = [
    (b"PK\x03\x04", "a ZIP archive, or an Office or OpenDocument file"),
    (b"\xd0\xcf\x11\xe0", "an old Excel or Word file, or one with a password"),
    (b"PAR1\x15", "a Parquet file"),
    (b"ARROW1\0", "an Arrow file"),
    (b"\xff\xff\xff\xff", "an Arrow stream"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"\x28\xb5\x2f\xfd", "a Zstandard archive"),
    (b"%PDF-", "a PDF"),
    (b"\x89PNG", "a PNG image"),
    (b"SQLite format 3\0", "an SQLite database"),
    (b"\x80\x04\x95", "a Python pickle"),
];

/// Texts by path. Paths use `/`, and are relative to the workspace where they lie inside it.
pub type Snapshot = BTreeMap<String, Arc<str>>;

/// Reads each file once and remembers it, so that a revision holds exactly what was used.
pub struct Files {
    root: Option<PathBuf>,
    texts: Mutex<Snapshot>,
}

impl Files {
    /// The files under `root`, except that `known` texts stand in for those on disk.
    pub fn on_disk(root: &Path, known: Snapshot) -> Self {
        Self { root: Some(root.to_owned()), texts: Mutex::new(known) }
    }

    /// Only these texts: nothing can make it touch the disk.
    pub fn frozen(texts: Snapshot) -> Self {
        Self { root: None, texts: Mutex::new(texts) }
    }

    /// The same files, with another text for one.
    pub fn with(&self, path: &str, text: &str) -> Self {
        let mut texts = self.snapshot();
        texts.insert(path.to_owned(), text.into());
        match self.root() {
            Some(root) => Self::on_disk(root, texts),
            None => Self::frozen(texts),
        }
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// Puts a file in the snapshot, unless it can't be read.
    pub fn include_in_snapshot(&self, path: &str) {
        self.read(path).ok();
    }

    /// Whatever is read becomes part of the snapshot.
    pub fn read(&self, path: &str) -> Result<Arc<str>, Problem> {
        if let Some(text) = locked(&self.texts).get(path) {
            return Ok(text.clone());
        }
        let root = self.root.as_ref().ok_or_else(|| Problem::new(path, "no such file in this revision"))?;
        let text: Arc<str> = read_text(&root.join(path), path)?.into();
        locked(&self.texts).insert(path.to_owned(), text.clone());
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

    /// The files that `from` means by a name, which may have one `*` in its last part. `None` if the name or a link leads
    /// out of the folder of `from`.
    pub fn inside_folder_of(&self, from: &str, name: &str) -> Option<Vec<String>> {
        let name = name.replace('\\', "/");
        if !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return None;
        }
        let path = normalize(&Path::new(from).with_file_name(&name));
        let (folder, last) = path.rsplit_once('/').unwrap_or((".", &path));
        let mut paths = match last.split_once('*') {
            Some((start, end)) => {
                let fits = |listed: &String| {
                    listed[folder.len() + 1..].strip_prefix(start).is_some_and(|rest| rest.ends_with(end))
                };
                self.list(folder).into_iter().filter(fits).map(|listed| normalize(Path::new(&listed))).collect()
            }
            None => vec![path.clone()],
        };
        paths.retain(|path| self.exists(path));
        let real = |path: &Path| Path::new(".").join(self.root.as_ref()?).join(path).canonicalize().ok();
        let home = real(Path::new(from).parent()?);
        let stays =
            |path: &String| real(Path::new(path)).zip(home.as_ref()).is_none_or(|(path, home)| path.starts_with(home));
        paths.iter().all(stays).then_some(paths)
    }

    pub fn exists(&self, path: &str) -> bool {
        locked(&self.texts).contains_key(path) || self.root.as_ref().is_some_and(|root| root.join(path).is_file())
    }

    /// The files directly in a folder, sorted, without hidden files and editors' leftovers.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let prefix = format!("{folder}/");
        let known = if folder == "." { "" } else { &prefix };
        let mut names: BTreeSet<String> =
            locked(&self.texts).keys().filter_map(|path| path.strip_prefix(known)).map(str::to_owned).collect();
        if let Some(root) = &self.root
            && let Ok(entries) = root.join(folder).read_dir()
        {
            let files = entries.flatten().filter(|entry| entry.path().is_file());
            names.extend(files.filter_map(|file| file.file_name().into_string().ok()));
        }
        names.retain(|name| !name.contains('/') && !is_hidden_or_backup(name));
        names.into_iter().map(|name| format!("{prefix}{name}")).collect()
    }

    /// The path by which a file named on the command line is known.
    pub fn key(root: &Path, path: &Path) -> String {
        let absolute = path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned());
        normalize(absolute.strip_prefix(root).unwrap_or(&absolute))
    }

    pub fn snapshot(&self) -> Snapshot {
        locked(&self.texts).clone()
    }
}

pub fn is_hidden_or_backup(name: &str) -> bool {
    name.starts_with(['.', '#', '~']) || name.ends_with('~')
}

/// Resolves `.` and `..` without asking the disk.
fn normalize(path: &Path) -> String {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if clean.file_name().is_some() => {
                clean.pop();
            }
            other => clean.push(other),
        }
    }
    clean.to_string_lossy().replace('\\', "/")
}

/// A path from the current folder, where it lies inside that.
pub fn from_here(path: &Path) -> String {
    std::env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(path).display().to_string()
}

/// A path as it is typed into a form, where no shell expands `~` or takes off the quotes of a dropped file.
pub fn typed_path(typed: &str) -> PathBuf {
    let path = typed.trim().trim_matches(['\'', '"']);
    match path.strip_prefix("~/").zip(dirs::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => path.into(),
    }
}

pub fn stem(path: &str) -> String {
    Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A text file with `\n` line ends, or a table as JSON. `name` is what messages call it.
pub fn read_text(path: &Path, name: &str) -> Result<String, Problem> {
    let table = Table::of(path);
    let bytes = match read_within_limit(path, table.is_none()) {
        Ok(Some(bytes)) => bytes,
        Ok(None) => return Err(Problem::new(name, format!("is over the limit of {MAX_FILE_MIB} MiB a file"))),
        Err(error) => return Err(Problem::new(name, format!("can't be read: {error}"))),
    };
    let format = BINARY_FORMATS.iter().find(|(start, _)| bytes.starts_with(start)).map(|(_, format)| format);
    match (table, format) {
        (Some(table), _) => table.unpack(bytes, MAX_FILE_MIB as usize).map_err(|fault| match fault {
            Fault::TooLarge(_) => Problem::new(name, fault.to_string()),
            Fault::Damaged(cause) => {
                let seems = format.map(|format| format!(" It begins like {format}.")).unwrap_or_default();
                Problem::new(name, format!("can't be read as {}: {cause}.{seems}", table.name()))
            }
        }),
        (None, Some(format)) => Err(Problem::new(
            name,
            format!("is {format}. Save it as text. Cases can also be in an .xlsx or .parquet file"),
        )),
        (None, None) => into_text(bytes, name),
    }
}

/// `None` if the file is too large. UTF-16 with a byte order mark, as Windows tools write it, becomes UTF-8.
fn read_within_limit(path: &Path, is_text: bool) -> std::io::Result<Option<Vec<u8>>> {
    let limit = MAX_FILE_MIB << 20;
    let file = std::fs::File::open(path)?;
    if file.metadata()?.len() > limit {
        return Ok(None);
    }
    // A pipe has no length to check beforehand.
    let mut bytes = Vec::new();
    let decoder = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).bom_sniffing(is_text).build(file);
    decoder.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= limit).then_some(bytes))
}

fn into_text(bytes: Vec<u8>, name: &str) -> Result<String, Problem> {
    let not_text_after = |before: &[u8]| {
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        Problem::at(name, line, "has bytes that aren't UTF-8 text. Save the file as UTF-8")
    };
    let text = String::from_utf8(bytes)
        .map_err(|error| not_text_after(&error.as_bytes()[..error.utf8_error().valid_up_to()]))?;
    if let Some(at) = text.find('\0') {
        return Err(not_text_after(&text.as_bytes()[..at]));
    }
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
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
    file.persist(&path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<String, Problem> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read_text(file.path(), "f")
    }

    #[test]
    fn byte_order_marks_and_line_ends_make_no_difference() {
        for bytes in [&b"a\nb"[..], b"a\r\nb", b"a\rb", b"\xef\xbb\xbfa\nb", b"\xff\xfea\0\r\0\n\0b\0"] {
            assert_eq!(read(bytes).unwrap(), "a\nb", "{bytes:?}");
        }
    }

    #[test]
    fn bytes_that_are_no_text_are_named_by_their_line() {
        assert_eq!([&b"a\nb\ncaf\xe9"[..], b"a\n\0"].map(|bytes| read(bytes).unwrap_err().line), [Some(3), Some(2)]);
    }

    #[test]
    fn a_file_is_read_once_so_that_a_revision_holds_what_was_used() {
        let root = tempfile::tempdir().unwrap();
        let files = Files::on_disk(root.path(), Snapshot::new());
        for text in ["first", "second"] {
            write_atomically(&root.path().join("prompts/p.md"), text).unwrap();
            assert_eq!(&*files.read_beside("defenses/d.yaml", "..\\prompts\\p.md").unwrap().1, "first");
        }
        assert_eq!(Vec::from_iter(files.snapshot().into_keys()), ["prompts/p.md"]);
    }

    #[test]
    fn a_listing_has_unsaved_files_and_no_leftovers_or_subfolders() {
        let root = tempfile::tempdir().unwrap();
        for name in ["b", ".b.swp", "#b#", "b~", "sub/c"] {
            write_atomically(&root.path().join("d").join(name), "").unwrap();
        }
        let unsaved = ["d/a", "d/b", "d/sub/e"].map(|path| (path.to_owned(), "".into()));
        assert_eq!(Files::on_disk(root.path(), unsaved.into()).list("d"), ["d/a", "d/b"]);
    }
}
