//! reckon for JavaScript. The package in `bindings/js` puts types around these two functions.

#![deny(missing_docs)]

use reckon_core::api;
use wasm_bindgen::prelude::wasm_bindgen;

/// Runs the operation `op` on a JSON request. The response is one line of JSON with either `result` or `error`.
#[wasm_bindgen]
pub fn call(op: &str, request: &str) -> String {
    api::call(op, request.as_bytes())
}

/// The release of reckon.
#[wasm_bindgen]
pub fn version() -> String {
    api::VERSION.into()
}
