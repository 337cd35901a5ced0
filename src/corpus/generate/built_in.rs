//! The generators' own files, compiled in.

use include_dir::{Dir, include_dir};

pub(super) static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/generators");

pub(super) fn text(path: &str) -> &'static str {
    FILES.get_file(path).and_then(|file| file.contents_utf8()).unwrap_or_default()
}
