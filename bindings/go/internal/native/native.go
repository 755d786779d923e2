// Package native calls the C library through cgo.
package native

// #include "reckon.h"
import "C"

import (
	"bytes"
	"unsafe"
)

// Call lends op and request to the library and copies the response, so that no caller ever holds Rust's memory.
func Call(op string, request []byte) []byte {
	response := C.reckon_call(
		(*C.char)(unsafe.Pointer(unsafe.StringData(op))), C.size_t(len(op)),
		(*C.char)(unsafe.Pointer(unsafe.SliceData(request))), C.size_t(len(request)),
	)
	defer C.reckon_free(response)
	return bytes.Clone(unsafe.Slice((*byte)(unsafe.Pointer(response.data)), response.len))
}

// Version returns the release of the library.
func Version() string {
	return C.GoString(C.reckon_version())
}
