//! A digest of every file that shapes a chat model's replies.
//!
//! Stored replies are found by it, so it depends on the files' contents alone, and must never change between releases.

use super::folder::weight_files;
use crate::digest::digest;
use sha2::{Digest, Sha256};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// Those that the model has are hashed in this order, before the weights.
const SMALL_FILES: [&str; 5] =
    ["config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"];

/// Hashing takes a second, so the result is kept in `cache_folder` until a file's size or time changes.
pub(super) fn fingerprint(folder: &Path, cache_folder: &Path) -> io::Result<String> {
    let mut files: Vec<PathBuf> = SMALL_FILES.iter().filter_map(|name| folder.join(name).canonicalize().ok()).collect();
    files.extend(weight_files(folder).map_err(io::Error::other)?);
    let cached = cache_folder.join(cache_key(&files)?);
    if let Ok(known) = std::fs::read_to_string(&cached) {
        return Ok(known);
    }
    let fingerprint = format!("embedded sha256:{}", hash_contents(&files)?);
    // Only a shortcut: without it the digest is computed again.
    let _ = crate::files::write_atomically(&cached, &fingerprint);
    Ok(fingerprint)
}

fn cache_key(files: &[PathBuf]) -> io::Result<String> {
    let mut stamps = Vec::new();
    for file in files {
        let metadata = file.metadata()?;
        stamps.push((file, metadata.len(), metadata.modified()?));
    }
    Ok(digest(format!("{stamps:?}")))
}

fn hash_contents(files: &[PathBuf]) -> io::Result<String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 20];
    for file in files {
        let mut file = std::fs::File::open(file)?;
        while let length @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
        }
    }
    Ok(hex::encode(hasher.finalize()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_the_hash_of_the_contents_in_order_and_follows_a_change() {
        let (folder, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        write("model.safetensors", "c");
        write("tokenizer.json", "b");
        write("config.json", "a");
        write("README.md", "shapes no reply");
        let current = || fingerprint(folder.path(), cache.path()).unwrap();
        assert_eq!(current(), format!("embedded sha256:{}", digest("abc")));
        write("model.safetensors", "cd");
        assert_eq!(current(), format!("embedded sha256:{}", digest("abcd")));
    }
}
