package controller_test

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestAnotherWriterBetweenReadAndApplyLosesNothing(t *testing.T) {
	forEachSystem(t, func(t *testing.T, s system) {
		w := newWorld(t)
		w.writes.hasRival = true
		s.play(w)
		if len(w.writes.marks) == 0 {
			t.Fatal("the other writer never came first")
		}
		for _, mark := range w.writes.marks {
			now := w.get(mark.on.GroupVersionKind(), mark.on.GetNamespace(), mark.on.GetName())
			if !slices.Contains(now.GetFinalizers(), mark.finalizer) {
				t.Errorf("%s %s has lost %s", mark.on.GetKind(), mark.on.GetName(), mark.finalizer)
			}
			if !apierrors.IsConflict(mark.outcome) {
				t.Errorf("a write to %s %s on an old version gave %v", mark.on.GetKind(), mark.on.GetName(), mark.outcome)
			}
		}
	})
}

// Every prefix of every plan ends with one of the story's writes, so the story is played once for each.
func TestACrashAfterAnyWriteStillConverges(t *testing.T) {
	forEachSystem(t, func(t *testing.T, s system) {
		for last, goOn := 1, true; goOn; last++ {
			goOn = false
			t.Run(fmt.Sprint("write ", last), func(t *testing.T) {
				w := newWorld(t)
				w.writes.crashAfter = last
				s.play(w)
				goOn = w.writes.count > last && !t.Failed()
			})
		}
	})
}

// writes stands between the controllers and the API server, to count what they write and to bring about the faults.
type writes struct {
	mutex sync.Mutex
	count int
	// created has the new objects, and kinds their number by cluster and kind.
	created []*object
	kinds   map[string]int

	// crashAfter is the last write that gets through before the manager is replaced; 0 for no crash.
	crashAfter int

	// hasRival has another writer add a finalizer just before the first two patches of each object and subresource.
	// A merge patch replaces a list whole, so a list is where a write can get lost.
	hasRival bool
	rivalled map[string]int
	marks    []mark
}

// A mark is a write of the rival, with the outcome of the write that it overtook.
type mark struct {
	on        *object
	finalizer string
	outcome   error
}

func newWrites() *writes { return &writes{kinds: map[string]int{}, rivalled: map[string]int{}} }

func (w *writes) hasCrashed() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.crashAfter > 0 && w.count == w.crashAfter
}

func (w *writes) revive() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.crashAfter = 0
}

// pass makes one write at a time, and to its end, so that the count is exact.
func (w *writes) pass(write func(context.Context) error) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.crashAfter > 0 && w.count == w.crashAfter {
		return errors.New("the process has crashed")
	}
	err := write(context.Background())
	if err == nil {
		w.count++
	}
	return err
}

func (w *writes) patch(target client.Object, subresource string, write func(context.Context) error) error {
	return w.pass(func(ctx context.Context) error {
		on := target.(*object).DeepCopy()
		key := path.Join(on.GetKind(), on.GetName(), subresource)
		if w.rivalled[key]++; !w.hasRival || w.rivalled[key] > 2 {
			return write(ctx)
		}
		finalizer := fmt.Sprint("example.com/rival-", len(w.marks))
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() error {
			if err := admin.Get(ctx, client.ObjectKeyFromObject(on), on); err != nil {
				return err
			}
			on.SetFinalizers(append(on.GetFinalizers(), finalizer))
			return admin.Update(ctx, on)
		})
		if err == nil {
			err = write(ctx)
		}
		w.marks = append(w.marks, mark{on, finalizer, err})
		return err
	})
}

// client wraps one that counts as the named cluster's. All lead to the one API server.
func (w *writes) client(inner client.Client, cluster string) client.Client {
	return faultyClient{inner, w, cluster}
}

type faultyClient struct {
	client.Client
	writes  *writes
	cluster string
}

func (c faultyClient) Create(_ context.Context, made client.Object, options ...client.CreateOption) error {
	return c.writes.pass(func(ctx context.Context) error {
		err := c.Client.Create(ctx, made, options...)
		if err == nil {
			c.writes.created = append(c.writes.created, made.(*object).DeepCopy())
			c.writes.kinds[path.Join(c.cluster, made.(*object).GetKind())]++
		}
		return err
	})
}

func (c faultyClient) Delete(_ context.Context, target client.Object, options ...client.DeleteOption) error {
	return c.writes.pass(func(ctx context.Context) error { return c.Client.Delete(ctx, target, options...) })
}

func (c faultyClient) Patch(_ context.Context, target client.Object, patch client.Patch, _ ...client.PatchOption) error {
	return c.writes.patch(target, "", func(ctx context.Context) error { return c.Client.Patch(ctx, target, patch) })
}

func (c faultyClient) SubResource(name string) client.SubResourceClient {
	return faultySubresource{c.Client.SubResource(name), c.writes, name}
}

type faultySubresource struct {
	client.SubResourceClient
	writes *writes
	name   string
}

func (c faultySubresource) Patch(
	_ context.Context, target client.Object, patch client.Patch, _ ...client.SubResourcePatchOption,
) error {
	return c.writes.patch(target, c.name, func(ctx context.Context) error {
		return c.SubResourceClient.Patch(ctx, target, patch)
	})
}
