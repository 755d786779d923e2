//! `admission.review` as a Kubewarden policy, over waPC.
//!
//! It calls the typed function and not the table of operations, so the module holds nothing but admission. Whatever
//! a request holds, the answer is a verdict: a waPC error would reach the user as an internal server error.

mod host;
mod refusal;

use reckon_core::admission::{AdmissionResponse, Reviewer, Settings};
use reckon_core::kube::Json;
use reckon_core::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

/// An API server takes objects of 3 MiB, and an update carries two.
const PAYLOAD_BYTES: usize = 16 << 20;

/// What `kwctl annotate` would add.
#[cfg(target_arch = "wasm32")]
#[unsafe(link_section = "io.kubewarden.metadata")]
#[used]
static METADATA: [u8; include_bytes!("../metadata.json").len()] = *include_bytes!("../metadata.json");

/// Called by the host once for each instance.
#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    wapc_guest::register_function("validate", |payload| Ok(serde_json::to_vec(&validate(payload))?));
    wapc_guest::register_function("validate_settings", |payload| Ok(serde_json::to_vec(&validate_settings(payload))?));
    wapc_guest::register_function("protocol_version", |_| Ok(br#""v1""#.into()));
}

#[derive(Deserialize)]
struct ValidationRequest {
    request: Json,
    #[serde(default)]
    settings: Settings,
}

#[derive(Serialize)]
struct Verdict {
    accepted: bool,
    message: Option<String>,
    code: Option<i32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct SettingsVerdict {
    valid: bool,
    message: Option<String>,
}

fn validate(payload: &[u8]) -> Verdict {
    let AdmissionResponse { allowed, code, message, warnings, .. } = respond(payload);
    Verdict { accepted: allowed, message, code, warnings }
}

fn respond(payload: &[u8]) -> AdmissionResponse {
    let ValidationRequest { request, settings } = match parse(payload).and_then(|json| json.decode()) {
        Ok(parsed) => parsed,
        Err(error) => return AdmissionResponse::unreviewed(&error, false),
    };
    match Reviewer::fallible(&settings, host::now(), host::load) {
        Ok(reviewer) => reviewer.respond(&request),
        Err(error) => AdmissionResponse::unreviewed(&error, settings.warn_only),
    }
}

fn validate_settings(payload: &[u8]) -> SettingsVerdict {
    let settings = parse(payload).and_then(|json| json.decode::<Option<Settings>>());
    let message = settings.and_then(|settings| settings.unwrap_or_default().check()).err().map(|it| it.to_string());
    SettingsVerdict { valid: message.is_none(), message }
}

fn parse(payload: &[u8]) -> Result<Json> {
    if payload.len() > PAYLOAD_BYTES {
        return Err(Error::new(ErrorCode::LimitExceeded, format!("larger than the limit of {PAYLOAD_BYTES} bytes")));
    }
    str::from_utf8(payload).map_err(|error| Error::new(ErrorCode::InvalidJson, error.to_string()))?.parse()
}
