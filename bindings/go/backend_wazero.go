//go:build !cgo || reckon_wasm

package reckon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"reckon/internal/wasm"
)

// Backend is how this build reaches the core: "cgo" or "wasm".
const Backend = "wasm"

// The module is compiled by the first call, so that a program that never calls pays nothing.
var pool = sync.OnceValue(func() *wasm.Pool { return wasm.NewPool(wasm.Embedded, os.Getenv("RECKON_CACHE_DIR")) })

// The core has the same limit and the same words, but would be reached only after a copy of the request.
const (
	maxRequestBytes = 256 << 20
	tooLarge        = `{"error":{"code":"LimitExceeded","message":"has more than the limit of %d bytes"}}`
)

func call(ctx context.Context, op string, request []byte) ([]byte, error) {
	if len(request) > maxRequestBytes {
		return fmt.Appendf(nil, tooLarge, maxRequestBytes), nil
	}
	response, err := pool().Call(ctx, op, request)
	return response, classify(ctx, op, err)
}

func release(ctx context.Context) (string, error) {
	version, err := pool().Version(ctx)
	return version, classify(ctx, "", err)
}

func classify(ctx context.Context, op string, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, wasm.ErrTooLarge):
		return &Error{Op: op, Code: LimitExceeded, Message: err.Error()}
	default:
		return &Error{Op: op, Code: Internal, Message: err.Error()}
	}
}
