// Package tests checks reckon against independent Go implementations. The programs beside it are the Go driver and
// the benchmarks.
package tests
