package reckontest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"reckon"
)

// The Rust crate is tested against the same files.
const shared = "../../snapshot/tests/"

var now = time.Date(2027, time.January, 5, 21, 0, 0, 0, time.UTC)

// recorder stands in for the test of a user.
type recorder struct {
	testing.TB
	complaint string
}

func (r *recorder) Errorf(format string, values ...any) {
	r.complaint += fmt.Sprintf(format, values...)
}
func (r *recorder) Fatalf(format string, values ...any) {
	r.Errorf(format, values...)
	runtime.Goexit()
}
func (r *recorder) Fatal(values ...any) { r.Fatalf("%s", fmt.Sprint(values...)) }

func assertComplains(t *testing.T, test func(testing.TB), parts ...string) {
	t.Helper()
	user, done := &recorder{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		test(user)
	}()
	<-done
	for _, part := range parts {
		if !strings.Contains(user.complaint, part) {
			t.Errorf("got %q, want it to hold %q", user.complaint, part)
		}
	}
}

func folder(t *testing.T, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestThePlanIsPinnedAsInRust(t *testing.T) {
	AssertPlan(t, shared+"fleet.plan", reckon.PlanRequest{Objects: Manifests(t, shared+"fleet"), Now: now})
}

func TestAFileOfAnEarlierReleaseStillHolds(t *testing.T) {
	t.Setenv("RECKON_UPDATE", "")
	AssertPlan(t, shared+"released/fleet.plan", reckon.PlanRequest{Objects: Manifests(t, shared+"fleet"), Now: now})
}

func TestAGoldenFileIsWrittenOnlyOnRequestAndAChangeIsShown(t *testing.T) {
	golden := filepath.Join(t.TempDir(), "new", "fleet.plan")
	at := func(now time.Time) func(testing.TB) {
		return func(t testing.TB) {
			AssertPlan(t, golden, reckon.PlanRequest{Objects: Manifests(t, shared+"fleet"), Now: now})
		}
	}
	t.Setenv("RECKON_UPDATE", "")
	assertComplains(t, at(now), "does not exist", "RECKON_UPDATE=1")
	t.Setenv("RECKON_UPDATE", "1")
	at(now)(t)
	t.Setenv("RECKON_UPDATE", "")
	at(now)(t)
	assertComplains(t, at(now.AddDate(0, 0, 7)),
		"\n-    spec.startAfter: \"2027-01-05T22:00:00Z\"\n", "\n+    spec.startAfter: \"2027-01-12T22:00:00Z\"\n")
}

func TestAPlanWithoutStepsMustBeAskedFor(t *testing.T) {
	golden := filepath.Join(t.TempDir(), "empty.plan")
	misspelt := []byte(`{"apiVersion": "extensions.gardener.cloud/v1alpha1", "kind": "Workr", "metadata": {"name": "a"}}`)
	idle := []byte(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "a"}}`)
	pin := func(objects ...reckon.Object) func(testing.TB) {
		return func(t testing.TB) { AssertPlan(t, golden, reckon.PlanRequest{Objects: objects, Now: now}) }
	}
	t.Setenv("RECKON_UPDATE", "1")
	assertComplains(t, pin(idle, misspelt), "no steps; reckon does not read Workr of extensions.gardener.cloud/v1alpha1; if")
	assertComplains(t, pin(idle), "no steps; if that is intended, use AssertEmptyPlan")
	if _, err := os.Stat(golden); err == nil {
		t.Error("the file was written")
	}

	t.Setenv("RECKON_UPDATE", "")
	golden = shared + "released/empty.plan"
	pin(idle, misspelt)(t)
	assertComplains(t, pin(misspelt), "does not read Workr")
	assertComplains(t, pin(), "no steps")

	AssertEmptyPlan(t, reckon.PlanRequest{Objects: []reckon.Object{idle}, Now: now})
	assertComplains(t, func(t testing.TB) {
		AssertEmptyPlan(t, reckon.PlanRequest{Objects: Manifests(t, shared+"fleet"), Now: now})
	}, "not empty", "create UpgradeJob")
}

func TestManifestsOpensListsAndPassesOverOtherFiles(t *testing.T) {
	objects := Manifests(t, folder(t, map[string]string{
		"a.yaml":       "---\nkind: Pod\n--- # two\nkind: List\nitems: [{kind: Node}]\n---\n# nothing\n",
		"b.json":       `{"apiVersion": "v1", "kind": "SecretList", "items": [{}]}`,
		"values.yaml":  "replicas: 3",
		".hidden.yaml": "kind: Pod",
		"notes.txt":    "kind: Pod",
	}))
	if got, want := fmt.Sprint(objects), "[map[kind:Pod] map[kind:Node] map[apiVersion:v1 kind:Secret]]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestManifestsThatCannotBeReadEndTheTest(t *testing.T) {
	for want, path := range map[string]string{
		"bad.yaml, document 2":       folder(t, map[string]string{"bad.yaml": "kind: Pod\n---\nkind: [\n"}),
		"holds no Kubernetes object": t.TempDir(),
		"missing":                    "missing",
	} {
		assertComplains(t, func(t testing.TB) { Manifests(t, path) }, want)
	}
}
