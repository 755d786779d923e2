//! reckon as a WebAssembly module that imports nothing, for any runtime.
//!
//! The module owns both buffers, so a host frees nothing. One call is three steps:
//!
//! 1. [`reckon_request`] makes room, and the host writes the operation's name there, directly followed by the request;
//! 2. [`reckon_call`] runs it and gives the length of the response;
//! 3. the host reads that many bytes at [`reckon_response`].

#![deny(missing_docs)]

use std::cell::{Cell, RefCell};
use std::ptr;

use reckon_core::{Error, ErrorCode, api};

/// Faster than the standard library's, and a call spends a fifth of its time in the allocator.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

thread_local! {
    static REQUEST: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
    static RESPONSE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Makes room for `len` bytes of name and request, and gives their address, or 0 if they do not fit in memory.
/// The last response is gone after this.
#[unsafe(no_mangle)]
pub extern "C" fn reckon_request(len: usize) -> *mut u8 {
    drop((REQUEST.take(), RESPONSE.take()));
    let mut buffer = Vec::new();
    if buffer.try_reserve_exact(len).is_err() {
        return ptr::null_mut();
    }
    buffer.resize(len, 0);
    let address = buffer.as_mut_ptr();
    REQUEST.set(buffer);
    address
}

/// Runs what the host wrote, of which the first `op_len` bytes are the name. Gives the length of the response.
#[unsafe(no_mangle)]
pub extern "C" fn reckon_call(op_len: usize) -> usize {
    respond(match REQUEST.take().split_at_checked(op_len) {
        Some((op, request)) => api::call(&String::from_utf8_lossy(op), request),
        None => api::error_response(&Error::new(
            ErrorCode::InvalidRequest,
            "`op_len` is more than `reckon_request` made room for",
        )),
    })
}

/// Makes the release of reckon the response, as plain text, and gives its length.
#[unsafe(no_mangle)]
pub extern "C" fn reckon_version() -> usize {
    respond(api::VERSION.into())
}

/// The address of the last response.
#[unsafe(no_mangle)]
pub extern "C" fn reckon_response() -> *const u8 {
    RESPONSE.with_borrow(|response| response.as_ptr())
}

fn respond(response: String) -> usize {
    let len = response.len();
    RESPONSE.set(response);
    len
}
