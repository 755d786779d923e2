package wasm

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

// A program is the module as machine code, with the runtime that can start it.
type program struct {
	runtime  wazero.Runtime
	compiled wazero.CompiledModule
}

// compileCached keeps the machine code under cacheFolder, unless that is empty. The folder only saves time, so one
// that is full or read-only fails no call.
func compileCached(binary []byte, cacheFolder string) (program, error) {
	if cacheFolder == "" {
		return compile(binary, wazero.NewRuntimeConfig())
	}
	own := filepath.Join(cacheFolder, fmt.Sprintf("reckon-wasm-%08x", crc32.ChecksumIEEE(binary)))
	cache, cacheErr := wazero.NewCompilationCacheWithDir(own)
	if cacheErr == nil {
		var cached program
		if cached, cacheErr = compile(binary, wazero.NewRuntimeConfig().WithCompilationCache(cache)); cacheErr == nil {
			return cached, nil
		}
		// wazero never replaces a damaged entry. Without it, the next process writes a sound one.
		_ = os.RemoveAll(own)
	}
	uncached, err := compile(binary, wazero.NewRuntimeConfig())
	if err == nil {
		slog.Warn("reckon cannot use its cache folder, and goes on without", "folder", cacheFolder, "error", cacheErr)
	}
	return uncached, err
}

func compile(binary []byte, config wazero.RuntimeConfig) (p program, err error) {
	ctx := experimental.WithCompilationWorkers(context.Background(), runtime.GOMAXPROCS(0))
	p.runtime = wazero.NewRuntimeWithConfig(ctx, config)
	if p.compiled, err = p.runtime.CompileModule(ctx, binary); err != nil {
		err = fmt.Errorf("compiling the WebAssembly module: %w", err)
	} else if len(p.compiled.ImportedFunctions()) == 0 {
		err = errors.New("the WebAssembly module does not count its loops: run `make wasm`, then build again")
	} else {
		host := p.runtime.NewHostModuleBuilder("host")
		_, err = host.NewFunctionBuilder().WithGoFunction(api.GoFunc(pause), nil, nil).Export("pause").Instantiate(ctx)
	}
	if err != nil {
		return program{}, errors.Join(err, p.runtime.Close(ctx))
	}
	return p, nil
}

// pause is what the module calls every few thousand turns of its loops; wasm/glue adds the counter. Go cannot preempt
// machine code, so this is also where the garbage collector and the scheduler get their turn. wazero's own checks
// leave the module at every turn, which makes a call four times as slow.
func pause(ctx context.Context, _ []uint64) {
	if err := ctx.Err(); err != nil {
		panic(err) // wazero unwinds the module, and returns this as the call's error.
	}
}
