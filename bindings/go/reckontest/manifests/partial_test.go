package manifests_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"reckon/reckontest/manifests"
)

func TestWhatIsNotWholeIsAnErrorInAFolderToo(t *testing.T) {
	const kustomization = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"
	for text, want := range map[string]string{
		"": "is empty",
		"error: You must be logged in to the server\n":                    "a command's error message",
		"apiVersion: v1\nitems:\n- kind: Pod\n":                           "cut short",
		`{"kind": "PodList", "metadata": {"continue": "x"}, "items": []}`: "one page",
		"kind: Pod\nkind: Node\n":                                         "two objects",
		kustomization + "resources: [../base]\n":                          "kubectl kustomize",
		kustomization + "resources: [pod.yaml]\n":                         "",
		"kind: Pod\na: &a {b: 1}\nc: {<<: *a, b: 2}\n":                    "",
	} {
		folder := t.TempDir()
		for name, content := range map[string]string{"pod.yaml": "apiVersion: v1\nkind: Pod\n", "other.yaml": text} {
			if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := manifests.Read(folder); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
