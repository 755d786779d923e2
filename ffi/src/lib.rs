//! The C ABI: an operation's name and a JSON request in, a JSON response out.
//!
//! Nothing here keeps state or depends on the calling thread. `include/reckon.h` is generated from this file.

#![deny(missing_docs, clippy::undocumented_unsafe_blocks)]

use std::ffi::c_char;
use std::panic::{self, UnwindSafe};
use std::{ptr, slice};

use reckon_core::{Error, ErrorCode, Result, api};

/// One line of JSON with either `result` or `error`. The caller owns it and hands it to `reckon_free`.
#[repr(C)]
pub struct Response {
    /// UTF-8 text, followed by a NUL. Never null.
    pub data: *const c_char,
    /// The bytes of the text, without the NUL.
    pub len: usize,
}

/// Runs the operation named `op` on a JSON request. Any number of threads may call at once.
///
/// There is always a response: a null pointer, invalid UTF-8 and a fault in reckon give one with `error`.
///
/// # Safety
///
/// `op` and `request` must each be null, or point to as many bytes as their length says, unchanged during the call.
/// They need no closing NUL and are not kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reckon_call(
    op: *const c_char,
    op_len: usize,
    request: *const c_char,
    request_len: usize,
) -> Response {
    respond(|| {
        // SAFETY: the caller vouches for both ranges, and neither slice outlives this call.
        let (op, request) = unsafe { (borrow("op", op, op_len)?, borrow("request", request, request_len)?) };
        Ok(api::call(&String::from_utf8_lossy(op), request))
    })
}

/// Frees a response. One whose `data` is null is left alone.
///
/// # Safety
///
/// Any other `response` must be as `reckon_call` returned it, and not yet freed. It may come from another thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn reckon_free(response: Response) {
    if !response.data.is_null() {
        let with_nul = ptr::slice_from_raw_parts_mut(response.data.cast_mut().cast::<u8>(), response.len + 1);
        // SAFETY: this is the box that `respond` gave away, and the caller gives it back only once.
        drop(unsafe { Box::from_raw(with_nul) });
    }
}

/// The release of reckon, such as `0.1.0`. The string is static: do not free it.
#[unsafe(no_mangle)]
pub extern "C" fn reckon_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// # Safety
///
/// `data` must be null, or point to `len` bytes that stay unchanged for `'a`.
unsafe fn borrow<'a>(name: &str, data: *const c_char, len: usize) -> Result<&'a [u8]> {
    let refuse = |cause| Err(Error::new(ErrorCode::InvalidRequest, cause));
    if len == 0 {
        // Many languages pass an empty slice as null.
        Ok(&[])
    } else if data.is_null() {
        refuse(format!("`{name}` is a null pointer"))
    } else if isize::try_from(len).is_err() {
        refuse(format!("`{name}_len` is negative, or larger than any buffer"))
    } else {
        // SAFETY: not null and not too long, as just checked; the caller vouches for the rest.
        Ok(unsafe { slice::from_raw_parts(data.cast(), len) })
    }
}

/// The core does not panic. Should it ever, unwinding into C would abort the host, so this is the last net.
fn respond(call: impl FnOnce() -> Result<String> + UnwindSafe) -> Response {
    let outcome = panic::catch_unwind(call).unwrap_or_else(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or_else(|| payload.downcast_ref().copied());
        Err(Error::new(ErrorCode::Internal, format!("reckon panicked: {}", message.unwrap_or("no message"))))
    });
    let mut bytes = outcome.unwrap_or_else(|error| api::error_response(&error)).into_bytes();
    let len = bytes.len();
    bytes.reserve_exact(1);
    bytes.push(0);
    Response { data: Box::into_raw(bytes.into_boxed_slice()).cast(), len }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    fn text(response: Response) -> String {
        // SAFETY: the response is fresh from `respond`, and is copied before it is freed.
        unsafe {
            let text = CStr::from_ptr(response.data).to_string_lossy().into_owned();
            reckon_free(response);
            text
        }
    }

    #[test]
    fn a_panic_becomes_an_internal_error() {
        let index = 7;
        assert_eq!(
            text(respond(|| panic!("no zone {index}"))),
            r#"{"error":{"code":"Internal","message":"reckon panicked: no zone 7"}}"#
        );
        assert_eq!(
            text(respond(|| panic!("no zone"))),
            r#"{"error":{"code":"Internal","message":"reckon panicked: no zone"}}"#
        );
    }
}
