//go:build !linux && !darwin

package wasm

import "context"

// withOwnMemory leaves the instance's memory on Go's heap.
func withOwnMemory(ctx context.Context, _ uint64) context.Context { return ctx }
