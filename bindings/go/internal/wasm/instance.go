package wasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/tetratelabs/wazero/api"
)

// ErrTooLarge is the error for a request that the module has no room for.
var ErrTooLarge = errors.New("the request does not fit in the memory of a WebAssembly module")

// An instance is the module with a memory of its own. It serves one call at a time.
type instance struct {
	module                           api.Module
	request, call, version, response api.Function
}

func newInstance(module api.Module) *instance {
	return &instance{
		module:   module,
		request:  module.ExportedFunction("reckon_request"),
		call:     module.ExportedFunction("reckon_call"),
		version:  module.ExportedFunction("reckon_version"),
		response: module.ExportedFunction("reckon_response"),
	}
}

func (in *instance) run(ctx context.Context, op string, request []byte) ([]byte, error) {
	size := uint64(len(op)) + uint64(len(request))
	if size > math.MaxUint32 {
		return nil, ErrTooLarge
	}
	address, err := invoke(ctx, in.request, size)
	if err != nil {
		return nil, err
	}
	if address == 0 {
		return nil, ErrTooLarge
	}
	room, err := in.view(address, uint32(size))
	if err != nil {
		return nil, err
	}
	copy(room[copy(room, op):], request)
	return in.answer(ctx, in.call, uint64(len(op)))
}

// answer invokes a function that leaves a response, and copies that out.
func (in *instance) answer(ctx context.Context, function api.Function, arguments ...uint64) ([]byte, error) {
	size, err := invoke(ctx, function, arguments...)
	if err != nil {
		return nil, err
	}
	address, err := invoke(ctx, in.response)
	if err != nil {
		return nil, err
	}
	response, err := in.view(address, size)
	return bytes.Clone(response), err
}

// view returns part of the instance's memory, valid until the instance runs again.
func (in *instance) view(address, size uint32) ([]byte, error) {
	view, ok := in.module.Memory().Read(address, size)
	if !ok {
		return nil, fmt.Errorf("the WebAssembly module has no %d bytes at address %d", size, address)
	}
	return view, nil
}

func invoke(ctx context.Context, function api.Function, arguments ...uint64) (uint32, error) {
	results, err := function.Call(ctx, arguments...)
	if err != nil && ctx.Err() != nil {
		return 0, ctx.Err()
	} else if err != nil {
		return 0, fmt.Errorf("the WebAssembly module stopped, probably for want of memory: %w", err)
	}
	return api.DecodeU32(results[0]), nil
}
