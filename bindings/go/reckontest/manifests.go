package reckontest

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"reckon"
)

var documentMarker = regexp.MustCompile(`(?m)^---(?:[ \t\r]|$)`)

// Manifests reads the Kubernetes objects in YAML or JSON files, and in folders of them. Lists are opened. In folders,
// hidden files and documents without a kind are passed over. Any fault, or a path without objects, ends the test.
func Manifests(t testing.TB, paths ...string) []reckon.Object {
	t.Helper()
	var all []reckon.Object
	for _, path := range paths {
		objects, err := readPath(path)
		if err != nil {
			t.Fatal(err)
		} else if len(objects) == 0 {
			t.Fatalf("%s holds no Kubernetes object", path)
		}
		all = append(all, objects...)
	}
	return all
}

func readPath(root string) (all []reckon.Object, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return readFile(root, true)
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isHidden := name != "." && strings.HasPrefix(entry.Name(), ".")
		if isHidden && entry.IsDir() {
			return fs.SkipDir
		}
		if isHidden || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) {
			return nil
		}
		objects, err := readFile(filepath.Join(root, name), false)
		all = append(all, objects...)
		return err
	})
	return all, err
}

func readFile(path string, isNamed bool) (objects []reckon.Object, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for i, document := range documentMarker.Split(string(bytes.TrimPrefix(text, []byte("\ufeff"))), -1) {
		converted, err := yaml.YAMLToJSONStrict([]byte(document))
		if err != nil {
			return nil, fmt.Errorf("%s, document %d: %w", path, i+1, err)
		}
		object := reckon.Document(converted).Map()
		if object["kind"] != nil || object["metadata"] != nil || isNamed && string(converted) != "null" {
			objects = append(objects, opened(object)...)
		}
	}
	return objects, nil
}

// opened returns the elements of a list, or else the object itself.
func opened(object map[string]any) []reckon.Object {
	kind, _ := object["kind"].(string)
	elementKind, isList := strings.CutSuffix(kind, "List")
	items, hasItems := object["items"].([]any)
	if !isList || !hasItems && elementKind != "" {
		return []reckon.Object{object}
	}
	for _, item := range items {
		// An API server leaves the kind out of the elements of a list of one kind.
		if item, ok := item.(map[string]any); ok && item["kind"] == nil && elementKind != "" {
			item["apiVersion"], item["kind"] = object["apiVersion"], elementKind
		}
	}
	return items
}
