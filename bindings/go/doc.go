// Package reckon computes desired state for Kubernetes cluster operations, without side effects.
//
// Objects, the time and settings go in; a plan, a verdict or a recommendation comes out. The package keeps no state
// between calls, and every function is safe for concurrent use.
//
// # Back ends
//
// With cgo, the Rust core is linked in as a static library. Without cgo, or with the build tag reckon_wasm, the same
// core runs as an embedded WebAssembly module. Both give the same bytes; [Backend] says which one is built in.
//
// In a checkout, `make go-libraries` builds both.
//
// # Contexts
//
// A call whose context has ended returns the context's error. On WebAssembly, a context that ends during the call
// stops it. Native code cannot be interrupted, so over cgo a call that has begun runs to its end.
package reckon
