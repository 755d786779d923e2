// Package wasm runs the plain WebAssembly module on wazero.
package wasm

import (
	"embed"
	"errors"
)

// A folder, since embedding a file that is not built yet would not even pass `go vet`.
//
//go:embed all:module
var folder embed.FS

// Embedded returns the module that `make wasm` put into this package: the plain one, with a counter in its loops.
func Embedded() ([]byte, error) {
	binary, err := folder.ReadFile("module/reckon.wasm")
	if err != nil {
		return nil, errors.New("built without the WebAssembly module: run `make wasm`, then build again")
	}
	return binary, nil
}
