//go:build !reckon_cgo

package native

// `make build` puts libreckon.a and reckon.h beside this file. Until then the header comes from the checkout, so that
// the package can be vetted, though not linked.

/*
#cgo CFLAGS: -I${SRCDIR}/../../../../ffi/include
#cgo LDFLAGS: -L${SRCDIR} -lreckon
#cgo linux LDFLAGS: -lpthread -ldl -lm
*/
import "C"
