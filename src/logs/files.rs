//! Finding the files of a log, and opening one.

use crate::files::is_hidden_or_backup;
use crate::problem::Problem;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

const GZIP_START: [u8; 2] = [0x1f, 0x8b];
const BUFFER_BYTES: usize = 256 << 10;

pub(super) type Source = BufReader<Box<dyn Read + Send>>;

pub(super) struct LogFile {
    pub path: PathBuf,
    /// Its path inside the folder that was named, which is the start of its conversations' ids.
    pub name: String,
    /// It was named itself, or is called like a log. Any other file in a folder may be a README.
    pub is_meant: bool,
}

impl LogFile {
    pub fn open(&self) -> std::io::Result<Source> {
        let mut file = BufReader::new(File::open(&self.path)?);
        let bytes: Box<dyn Read + Send> = if file.fill_buf()?.starts_with(&GZIP_START) {
            Box::new(MultiGzDecoder::new(file))
        } else {
            Box::new(file)
        };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(BufReader::with_capacity(BUFFER_BYTES, Box::new(text)))
    }
}

/// A file, or all those under a folder in the order of their names.
pub(super) fn under(path: &Path) -> Result<Vec<LogFile>, Problem> {
    let unreadable =
        |error: &dyn std::fmt::Display| Problem::new(&path.display().to_string(), format!("can't be read: {error}"));
    if !path.metadata().map_err(|error| unreadable(&error))?.is_dir() {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        return Ok(vec![LogFile { path: path.to_owned(), name, is_meant: true }]);
    }
    let is_shown =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !is_hidden_or_backup(&entry.file_name().to_string_lossy());
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown) {
        let entry = entry.map_err(|error| unreadable(&error))?;
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(path).unwrap_or(entry.path()).to_string_lossy().replace('\\', "/");
            let is_meant =
                name.to_lowercase().split('.').skip(1).any(|end| ["json", "jsonl", "ndjson", "gz"].contains(&end));
            files.push(LogFile { path: entry.into_path(), name, is_meant });
        }
    }
    Ok(files)
}

pub fn has_logs(folder: &Path) -> bool {
    folder.is_dir() && under(folder).is_ok_and(|files| files.iter().any(|file| file.is_meant))
}

/// It changes when a file under a folder comes, goes or is written.
pub fn fingerprint(folder: &Path) -> String {
    let about =
        |file: &LogFile| file.path.metadata().ok().map(|about| (file.name.clone(), about.len(), about.modified().ok()));
    crate::digest::digest(format!("{:?}", under(folder).iter().flatten().map(about).collect::<Vec<_>>()))
}
