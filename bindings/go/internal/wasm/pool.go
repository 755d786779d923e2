package wasm

import (
	"context"
	"fmt"
	"runtime"
	"sync"

	"github.com/tetratelabs/wazero"
)

const (
	// A module's memory never shrinks, so an instance that one large request made grow past this is not kept.
	maxIdleBytes = 32 << 20
	// Even on one processor, a long call should not hold up all the short ones.
	minInstances = 4
	pageBytes    = 64 << 10
)

// A Pool compiles the module once and runs each call on an instance that no other call is using.
type Pool struct {
	// ready is closed once the two fields after it are set.
	ready chan struct{}
	program
	err error

	// busy holds a token for each call under way. More calls than processors would only take more memory.
	busy chan struct{}

	mu   sync.Mutex
	idle []*instance
}

// NewPool starts to compile the module in the background, where no caller's deadline can spoil it for the others.
// With a cacheFolder, later processes find the machine code there.
func NewPool(load func() ([]byte, error), cacheFolder string) *Pool {
	p := &Pool{ready: make(chan struct{}), busy: make(chan struct{}, max(minInstances, runtime.GOMAXPROCS(0)))}
	go func() {
		defer close(p.ready)
		var binary []byte
		if binary, p.err = load(); p.err == nil {
			p.program, p.err = compileCached(binary, cacheFolder)
		}
	}()
	return p
}

// Call returns the response to a request. It gives up as soon as ctx ends.
func (p *Pool) Call(ctx context.Context, op string, request []byte) ([]byte, error) {
	return p.use(ctx, func(in *instance) ([]byte, error) { return in.run(ctx, op, request) })
}

// Version returns the release of the module.
func (p *Pool) Version(ctx context.Context) (string, error) {
	version, err := p.use(ctx, func(in *instance) ([]byte, error) { return in.answer(ctx, in.version) })
	return string(version), err
}

func (p *Pool) use(ctx context.Context, work func(*instance) ([]byte, error)) ([]byte, error) {
	select {
	case p.busy <- struct{}{}:
		defer func() { <-p.busy }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	in, err := p.take(ctx)
	if err != nil {
		return nil, err
	}
	response, err := work(in)
	// A call that trapped or was stopped leaves the memory in any state.
	if err != nil || in.isLarge() {
		_ = in.module.Close(ctx) // It holds nothing but memory.
	} else {
		p.put(in)
	}
	return response, err
}

func (p *Pool) take(ctx context.Context) (*instance, error) {
	select {
	case <-p.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if p.err != nil {
		return nil, p.err
	}
	if in := p.pop(); in != nil {
		return in, nil
	}
	if memory := p.compiled.ExportedMemories()["memory"]; memory != nil {
		ctx = withOwnMemory(ctx, uint64(memory.Min())*pageBytes)
	}
	module, err := p.runtime.InstantiateModule(ctx, p.compiled, wazero.NewModuleConfig().WithName(""))
	if err != nil {
		return nil, fmt.Errorf("starting the WebAssembly module: %w", err)
	}
	return newInstance(module), nil
}

func (p *Pool) pop() *instance {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return nil
	}
	in := p.idle[last]
	p.idle[last], p.idle = nil, p.idle[:last]
	return in
}

func (p *Pool) put(in *instance) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, in)
}

func (in *instance) isLarge() bool {
	// The size of a full memory, 4 GiB, wraps round to 0.
	size := in.module.Memory().Size()
	return size == 0 || size > maxIdleBytes
}
