//! The stored form of the machine state: JSON, gzipped, in base64.

use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use serde::Deserialize;

use super::{PackedState, PlainState, States};
use crate::kube::Json;
use crate::kube::error::At;
use crate::kube::json::{self, Deferred};
use crate::{Error, ErrorCode, Result, limits};

pub(super) fn pack(plain: &PlainState) -> Result<PackedState> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    let packed = gzip.write_all(json::encode(plain).as_bytes()).and_then(|()| gzip.finish());
    let packed = packed.map_err(|error| Error::new(ErrorCode::Internal, format!("gzip failed: {error}")))?;
    Ok(PackedState { state: BASE64_STANDARD.encode(packed) })
}

/// Reads a stored state, packed or in Gardener 1.6's plain form.
pub(crate) fn unpack(stored: &Json) -> Result<States> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Stored {
        state: String,
        machine_deployments: Deferred<States>,
    }
    let stored: Stored = stored.decode()?;
    if stored.state.is_empty() {
        return stored.machine_deployments.or_default().at("machineDeployments");
    }
    let text = gunzip(&stored.state).at("state")?;
    if text.is_empty() {
        return Ok(States::new());
    }
    let plain = json::check(&text).and_then(|json| json.raw().decode::<Option<PlainState>>()).at("state")?;
    Ok(plain.unwrap_or_default().machine_deployments)
}

fn gunzip(encoded: &str) -> Result<Vec<u8>> {
    // Go's decoder passes over line breaks.
    let packed = BASE64_STANDARD.decode(encoded.replace(['\r', '\n'], ""));
    let packed = packed.map_err(|_| Error::invalid("is not base64"))?;
    let mut text = Vec::new();
    let mut reader = MultiGzDecoder::new(packed.as_slice()).take(limits::MACHINE_STATE_BYTES as u64 + 1);
    match reader.read_to_end(&mut text) {
        Ok(0..=limits::MACHINE_STATE_BYTES) => Ok(text),
        Ok(_) => Err(Error::over_limit(limits::MACHINE_STATE_BYTES, "bytes once it is decompressed")),
        Err(error) => Err(Error::invalid(format!("is not gzip: {error}"))),
    }
}
