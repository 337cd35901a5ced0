//! Naming content by its hash.

use sha2::{Digest, Sha256};

/// The SHA-256 of the bytes, in hex.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}
