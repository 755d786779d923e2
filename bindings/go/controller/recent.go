package controller

import (
	"context"
	"sync"
	"time"

	"k8s.io/utils/clock"
)

// retryInterval is how long a request that failed is not repeated.
const retryInterval = time.Second

// recent keeps an answer of the API server for one discoveryInterval. Callers share one request, which goes on when
// they stop waiting.
type recent[T any] struct {
	mutex sync.Mutex
	last  *attempt[T]
}

type attempt[T any] struct {
	// done is closed once the other fields are set.
	done  chan struct{}
	at    time.Time
	value T
	err   error
}

func (r *recent[T]) get(ctx context.Context, clock clock.PassiveClock, fetch func() (T, error)) (value T, err error) {
	current := r.attempt(clock, fetch)
	select {
	case <-current.done:
		return current.value, current.err
	case <-ctx.Done():
		return value, ctx.Err()
	}
}

func (r *recent[T]) attempt(clock clock.PassiveClock, fetch func() (T, error)) *attempt[T] {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.last == nil || r.last.isOld(clock) {
		next := &attempt[T]{done: make(chan struct{})}
		r.last = next
		go func() {
			defer close(next.done)
			next.value, next.err = fetch()
			next.at = clock.Now()
		}()
	}
	return r.last
}

func (a *attempt[T]) isOld(clock clock.PassiveClock) bool {
	select {
	case <-a.done:
		age := clock.Since(a.at)
		return age >= discoveryInterval || a.err != nil && age >= retryInterval
	default:
		return false
	}
}
