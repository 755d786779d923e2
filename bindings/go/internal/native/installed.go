//go:build reckon_cgo

package native

// With --static, the flags serve whichever of the two libraries the linker takes.

// #cgo pkg-config: --static reckon
import "C"
