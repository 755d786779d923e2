// Package reckontest pins the plan for some manifests in a golden file, so that a change of the manifests, or a new
// release of reckon, shows in review as a change of what the controllers would do.
//
//	func TestProduction(t *testing.T) {
//		reckontest.AssertPlan(t, "testdata/production.plan", reckon.PlanRequest{
//			Objects: reckontest.Manifests(t, "clusters/production"),
//			Now:     time.Date(2027, time.January, 5, 21, 0, 0, 0, time.UTC),
//		})
//	}
//
// To write the golden files, run the tests with -reckon.update, or with RECKON_UPDATE=1 in the environment.
package reckontest

import (
	"errors"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"reckon"
	"reckon/reckontest/manifests"
)

const howToUpdate = "run the test with -reckon.update or RECKON_UPDATE=1"

var update = flag.Bool("reckon.update", false, "write reckon's golden files instead of comparing with them")

// Manifests reads the Kubernetes objects in YAML or JSON files, and in folders of them, with [manifests.Read]. Any
// fault, or a path without objects, ends the test.
func Manifests(t testing.TB, paths ...string) []reckon.Object {
	t.Helper()
	objects, err := manifests.Read(paths...)
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// AssertEmptyPlan fails the test, with the plan, unless no controller would do more than change timestamps.
func AssertEmptyPlan(t testing.TB, request reckon.PlanRequest) {
	t.Helper()
	got, err := reckon.ReportGolden(t.Context(), reckon.GoldenRequest{Plan: request})
	if err != nil {
		t.Fatal(err)
	} else if got.Steps > 0 {
		t.Errorf("the plan is not empty\n%s", got.Text)
	}
}

// AssertPlan fails the test, with the difference, unless the plan for request is the one in the file golden.
// Bookkeeping is passed over, and credentials are hidden.
//
// A plan without steps is mostly a slip, such as a misspelt kind, so it is never written; see [AssertEmptyPlan]. A file
// that already pins one holds, as long as reckon reads some of the objects.
func AssertPlan(t testing.TB, golden string, request reckon.PlanRequest) {
	t.Helper()
	isUpdate := *update || os.Getenv("RECKON_UPDATE") == "1"
	pinned, err := os.ReadFile(golden)
	if errors.Is(err, fs.ErrNotExist) && !isUpdate {
		t.Fatalf("%s does not exist; to write it, %s", golden, howToUpdate)
	} else if err != nil && !isUpdate {
		t.Fatal(err)
	}
	text := string(pinned)
	got, err := reckon.ReportGolden(t.Context(), reckon.GoldenRequest{Plan: request, Pinned: &text})
	if err != nil {
		t.Fatal(err)
	}
	if got.Steps == 0 {
		if objects := surveyOf(t, request); isUpdate || !objects.readsAny {
			t.Fatalf("%s: the plan has no steps%s; if that is intended, use AssertEmptyPlan", golden, objects.hint())
		}
	}
	if isUpdate {
		if err := errors.Join(os.MkdirAll(filepath.Dir(golden), 0o755), os.WriteFile(golden, []byte(got.Text), 0o644)); err != nil {
			t.Fatal(err)
		}
	} else if *got.Pinned != got.Text {
		t.Errorf("the plan has changed; if that is intended, %s\n%s", howToUpdate, udiff.Unified(golden, "the plan now", *got.Pinned, got.Text))
	}
}
