//go:build linux || darwin

package wasm

import (
	"context"
	"math"
	"syscall"

	"github.com/tetratelabs/wazero/experimental"
)

// A mapping is an instance's memory, outside Go's heap. On the heap, growing would copy it, and would end the process
// where the system has no more to give.
type mapping struct {
	addresses []byte
	usable    uint64
}

// withOwnMemory gives the instance that is started with ctx a mapping, unless the process has too few addresses.
func withOwnMemory(ctx context.Context, initial uint64) context.Context {
	addresses, err := syscall.Mmap(-1, 0, min(1<<32, math.MaxInt), syscall.PROT_NONE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		return ctx
	}
	memory := &mapping{addresses: addresses}
	if memory.Reallocate(initial) == nil {
		memory.Free()
		return ctx
	}
	allocate := func(_, _ uint64) experimental.LinearMemory { return memory }
	return experimental.WithMemoryAllocator(ctx, experimental.MemoryAllocatorFunc(allocate))
}

// Reallocate returns nil if the system refuses, and then the module traps.
func (m *mapping) Reallocate(size uint64) []byte {
	if size > uint64(len(m.addresses)) {
		return nil
	}
	if size > m.usable {
		if syscall.Mprotect(m.addresses[m.usable:size], syscall.PROT_READ|syscall.PROT_WRITE) != nil {
			return nil
		}
		m.usable = size
	}
	return m.addresses[:size:size]
}

func (m *mapping) Free() {
	_ = syscall.Munmap(m.addresses) // It fails only for addresses that are not mapped.
	m.addresses = nil
}
