// Package reckon computes desired state for Kubernetes cluster operations, without side effects.
//
// Objects, the time and settings go in; a plan, a verdict or a recommendation comes out. The package keeps no state
// between calls, and every function is safe for concurrent use.
//
// # Back ends
//
// The Rust core is either linked in through cgo, or runs as an embedded WebAssembly module. Both give the same bytes;
// [Backend] says which one is built in.
//
// A module that `go get` fetched uses WebAssembly. A checkout, after `make go-libraries`, and the tarball link their
// own static library if cgo is on. Everywhere, the build tag reckon_wasm chooses WebAssembly, and reckon_cgo links the
// installed libreckon that pkg-config finds.
//
// On WebAssembly, the first call compiles the module. If the environment variable RECKON_CACHE_DIR names a folder by
// then, later processes load the machine code from there. Whoever can write to that folder can run code in them.
//
// # Contexts
//
// A call whose context has ended returns the context's error. On WebAssembly, a context that ends during the call
// stops it. Native code cannot be interrupted, so over cgo a call that has begun runs to its end.
package reckon
