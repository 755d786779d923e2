//! `admission.review` as a Kubewarden policy, over waPC.
//!
//! It calls the typed function and not the table of operations, so the module holds nothing but admission. Whatever
//! a request holds, the answer is a verdict: a waPC error would reach the user as an internal server error.

mod host;

use reckon_core::admission::{Finding, Review, Reviewer, Settings, Severity};
use reckon_core::kube::Json;
use reckon_core::{Error, ErrorCode, Result};
use serde::{Deserialize, Serialize};

/// An API server takes objects of 3 MiB, and an update carries two.
const PAYLOAD_BYTES: usize = 16 << 20;

/// Of denials, and of warnings. An API server cuts warnings short once they are 4096 characters in all.
const FINDINGS_SHOWN: usize = 10;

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

#[derive(Default, Serialize)]
struct Verdict {
    accepted: bool,
    message: Option<String>,
    code: Option<u16>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct SettingsVerdict {
    valid: bool,
    message: Option<String>,
}

fn validate(payload: &[u8]) -> Verdict {
    let ValidationRequest { request, settings } = match parse(payload).and_then(|json| json.decode()) {
        Ok(parsed) => parsed,
        Err(error) => return Verdict::unreviewed(&error, false),
    };
    match Reviewer::new(&settings, host::now(), host::load).and_then(|reviewer| reviewer.review(&request)) {
        Ok(review) => Verdict::of(&review),
        Err(error) => Verdict::unreviewed(&error, settings.warn_only),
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

impl Verdict {
    fn of(review: &Review) -> Self {
        let warnings = lines(review, Severity::Warn);
        if review.allowed {
            return Self { accepted: true, warnings, ..Self::default() };
        }
        Self { accepted: false, message: Some(lines(review, Severity::Deny).join("\n")), code: Some(403), warnings }
    }

    fn unreviewed(error: &Error, warn_only: bool) -> Self {
        let message = format!("reckon could not review the request: {error}");
        if warn_only {
            return Self { accepted: true, warnings: vec![message], ..Self::default() };
        }
        Self { message: Some(message), code: Some(400), ..Self::default() }
    }
}

fn lines(review: &Review, severity: Severity) -> Vec<String> {
    // An API server drops a warning that holds a control character.
    let line = |finding: &Finding| finding.to_string().replace(char::is_control, " ");
    let mut findings = review.findings.iter().filter(|finding| finding.severity == severity);
    let mut lines: Vec<_> = findings.by_ref().take(FINDINGS_SHOWN).map(line).collect();
    if let more @ 1.. = findings.count() {
        lines.push(format!("{more} more; `reckon check` lists them all."));
    }
    lines
}
