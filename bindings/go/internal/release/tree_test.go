package main

import "testing"

// tests/install/go-from-git tries a whole release.
func TestOnlyOurImportsAndTheConstraintAreRewritten(t *testing.T) {
	const source = `//go:build cgo

package main

import (
	"reckon"
	adapter "reckon/controller"
	"reckoning"
)

const manager = "reckon"
`
	const want = `//go:build reckon_cgo

package main

import (
	"example.com/go"
	adapter "example.com/go/controller"
	"reckoning"
)

const manager = "reckon"
`
	if got, err := (release{module: "example.com/go"}).rewrite([]byte(source), "reckon_cgo"); string(got) != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}
