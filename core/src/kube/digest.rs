//! SHA-256 in the form that names and hashes are cut from.

use sha2::{Digest, Sha256};

pub(crate) fn sha256(data: impl AsRef<[u8]>) -> [u8; 32] {
    Sha256::digest(data).into()
}

/// The lower-case hex SHA-256 of `data`: 64 characters.
pub(crate) fn sha256_hex(data: impl AsRef<[u8]>) -> String {
    let digit = |half: u8| half + if half < 10 { b'0' } else { b'a' - 10 };
    let hex = sha256(data).map(|byte| [digit(byte >> 4), digit(byte & 15)]);
    str::from_utf8(hex.as_flattened()).unwrap_or_default().into()
}
