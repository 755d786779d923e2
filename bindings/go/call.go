package reckon

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
)

// Call runs the operation op, such as "worker.reconcile", on a JSON request and returns its result as JSON.
//
// The error is an [*Error], or the context's. A check that says no is a result, not an error.
func Call(ctx context.Context, op string, request []byte) (json.RawMessage, error) {
	response, err := CallRaw(ctx, op, request)
	if err != nil {
		return nil, err
	}
	// The core writes compact JSON with a single member, so a result needs no parsing to be unwrapped.
	if result, ok := bytes.CutPrefix(response, []byte(`{"result":`)); ok {
		return bytes.TrimSuffix(result, []byte("}")), nil
	}
	var refusal struct{ Error *Error }
	if json.Unmarshal(response, &refusal) != nil || refusal.Error == nil {
		return nil, &Error{Op: op, Code: Internal, Message: fmt.Sprintf("unreadable response %.200q", response)}
	}
	refusal.Error.Op = op
	return nil, refusal.Error
}

// CallRaw is like [Call], but returns the whole response as every other surface gives it: one line of JSON with
// either "result" or "error". It fails only when there is no response: with the context's error, or with an [*Error]
// when the back end broke down.
func CallRaw(ctx context.Context, op string, request []byte) (json.RawMessage, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return call(ctx, op, request)
}

// Release returns the release of the core that answers calls, such as "0.1.0".
func Release(ctx context.Context) (string, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return release(ctx)
}
