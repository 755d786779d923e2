//! reckon for JavaScript. The package in `bindings/js` puts types around these two functions.

#![deny(missing_docs)]

use std::hint::black_box;

use reckon_core::api;
use wasm_bindgen::prelude::wasm_bindgen;

/// Runs the operation `op` on a JSON request. The response is one line of JSON with either `result` or `error`.
#[wasm_bindgen]
pub fn call(op: &str, request: &str) -> String {
    make_room(request.len().saturating_mul(8).min(1 << 30));
    api::call(op, request.as_bytes())
}

/// The allocator grows the memory a page at a time, and each time V8 may collect garbage. What is freed here, it keeps.
fn make_room(bytes: usize) {
    let mut room = Vec::<u8>::new();
    if room.try_reserve_exact(bytes).is_ok() {
        black_box(room);
    }
}

/// The release of reckon.
#[wasm_bindgen]
pub fn version() -> String {
    api::VERSION.into()
}
