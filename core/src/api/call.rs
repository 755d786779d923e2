//! One request in, one response out.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_with::skip_serializing_none;

use super::table;
use crate::kube::json::{self, Checked};
use crate::{Error, ErrorCode, Result, limits};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Response<R> {
    Result(R),
    Error(Refusal),
}

#[skip_serializing_none]
#[derive(Serialize)]
struct Refusal {
    code: ErrorCode,
    message: String,
    path: Option<String>,
}

/// Runs the operation `op` on a JSON request. The response is one line of JSON with either `result` or `error`.
///
/// ```
/// let response = reckon_core::api::call("worker.distribute", br#"{"value": 5, "zoneCount": 0}"#);
/// assert_eq!(
///     response,
///     r#"{"error":{"code":"InvalidRequest","message":"zoneCount: must be at least 1, got 0","path":"zoneCount"}}"#
/// );
/// ```
pub fn call(op: &str, request: &[u8]) -> String {
    try_call(op, request).unwrap_or_else(|error| error_response(&error))
}

fn try_call(op: &str, request: &[u8]) -> Result<String> {
    if request.len() > limits::REQUEST_BYTES {
        return Err(Error::over_limit(limits::REQUEST_BYTES, "bytes"));
    }
    (table::find(op)?.run)(&json::check(request)?)
}

/// The response that stands for an error, for adapters that meet one before they can call.
pub fn error_response(error: &Error) -> String {
    json::encode(&Response::<()>::Error(Refusal { code: error.code(), message: error.to_string(), path: error.path() }))
}

/// Puts JSON around a typed operation.
pub(super) fn run<Q: DeserializeOwned, R: Serialize>(
    operation: fn(&Q) -> Result<R>,
    request: &Checked<'_>,
) -> Result<String> {
    Ok(json::encode(&Response::Result(operation(&request.decode_request()?)?)))
}
