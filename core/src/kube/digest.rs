//! SHA-256 in the form that names and hashes are cut from.

use sha2::{Digest, Sha256};

pub(crate) fn sha256(data: impl AsRef<[u8]>) -> [u8; 32] {
    Sha256::digest(data).into()
}

/// The lower-case hex SHA-256 of `data`: 64 characters.
pub(crate) fn sha256_hex(data: impl AsRef<[u8]>) -> String {
    let mut hex = String::with_capacity(64);
    for byte in sha256(data) {
        hex.extend([byte >> 4, byte & 15].into_iter().filter_map(|half| char::from_digit(half.into(), 16)));
    }
    hex
}
