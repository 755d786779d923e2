//go:build cgo && !reckon_wasm

package reckon

import (
	"context"

	"reckon/internal/native"
)

// Backend is how this build reaches the core: "cgo" or "wasm".
const Backend = "cgo"

func call(_ context.Context, op string, request []byte) ([]byte, error) {
	return native.Call(op, request), nil
}

func release(context.Context) (string, error) {
	return native.Version(), nil
}
