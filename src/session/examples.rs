//! The recorded sessions in `sessions/`, compiled in so that they open with no download.

use super::EXTENSION;
use crate::digest::digest;
use crate::files::stem;
use crate::problem::Problem;
use include_dir::{Dir, include_dir};
use std::path::{Path, PathBuf};

static EXAMPLES: Dir = include_dir!("$CARGO_MANIFEST_DIR/sessions");

pub fn example_names() -> impl Iterator<Item = String> {
    let mut names: Vec<String> = EXAMPLES
        .files()
        .filter(|file| file.path().extension().is_some_and(|end| end == EXTENSION))
        .map(|file| stem(&file.path().to_string_lossy()))
        .collect();
    names.sort();
    names.into_iter()
}

/// An example as a file under `folder`, since SQLite reads only files.
pub fn example(name: &str, folder: &Path) -> Result<PathBuf, Problem> {
    let file_name = format!("{name}.{EXTENSION}");
    let bytes = EXAMPLES.get_file(&file_name).ok_or_else(|| Problem::new(name, "there is no such example"))?.contents();
    let path = folder.join("examples").join(&digest(bytes)[..8]).join(file_name);
    if !path.is_file() {
        crate::files::write_atomically(&path, bytes)
            .map_err(|error| Problem::new(&path.display().to_string(), format!("can't be written: {error}")))?;
    }
    Ok(path)
}
