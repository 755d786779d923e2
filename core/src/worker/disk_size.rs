//! `worker.diskSize`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::kube::error::At;
use crate::kube::quoted;
use crate::{Error, Result};

/// A volume's size as a pool gives it.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DiskSizeRequest {
    /// Such as `50Gi`.
    pub size: String,
}

impl DiskSizeRequest {
    /// The request for this size.
    pub fn new(size: impl Into<String>) -> Self {
        Self { size: size.into() }
    }
}

/// The size that the provider asks its cloud for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct DiskSize {
    /// In GiB, whatever unit was written.
    pub value: i64,
}

/// Reads a size as the providers do: the leading digits count and the unit does not, so `2Ti` is 2.
pub fn disk_size(request: &DiskSizeRequest) -> Result<DiskSize> {
    Ok(DiskSize { value: leading_number(&request.size).at("size")? })
}

pub(crate) fn leading_number(size: &str) -> Result<i64> {
    let digits = size.split(|c: char| !c.is_ascii_digit()).next().unwrap_or_default();
    digits.parse().map_err(|_| {
        let fault = if digits.is_empty() { "must start with a number, as \"50Gi\" does" } else { "is too large" };
        Error::invalid(format!("{fault}, got {}", quoted(size)))
    })
}
