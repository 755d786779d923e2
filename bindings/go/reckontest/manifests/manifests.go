// Package manifests reads Kubernetes objects from YAML or JSON, for reckon's requests.
//
// It is in reckontest's module because of its YAML library, and serves programs as well as tests.
package manifests

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"reckon"
)

// Parse returns the objects in a text of any number of YAML or JSON documents. Lists are opened, and empty documents
// passed over. Each object is a map[string]any, as in an unstructured.Unstructured.
func Parse(text []byte) ([]reckon.Object, error) { return parse(text, false) }

// Read returns the objects in files, and in folders of them, as [Parse] does. In folders, it passes over hidden files,
// those that do not end in .yaml, .yml or .json, and documents that have neither kind nor metadata. A path without
// any object is an error, and so is a file that is empty, cut short, one page of a List, or a kustomization with patches.
func Read(paths ...string) (all []reckon.Object, err error) {
	for _, path := range paths {
		objects, err := readPath(path)
		if err != nil {
			return nil, err
		} else if len(objects) == 0 {
			return nil, fmt.Errorf("%s holds no Kubernetes object", path)
		}
		all = append(all, objects...)
	}
	return all, nil
}

func readPath(root string) (all []reckon.Object, err error) {
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return readFile(root, false)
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
		objects, err := readFile(filepath.Join(root, name), true)
		all = append(all, objects...)
		return err
	})
	return all, err
}

func readFile(path string, skipsOthers bool) ([]reckon.Object, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := refuseLeftovers(text); err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	objects, err := parse(text, skipsOthers)
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}
	return objects, nil
}

func parse(text []byte, skipsOthers bool) (objects []reckon.Object, err error) {
	all, err := documents(text)
	if err != nil {
		return nil, err
	}
	for _, document := range all {
		object := document.json.Map()
		if err := refusePartial(object); err != nil {
			return nil, fmt.Errorf("%s: %w", document.place, err)
		}
		switch {
		case skipsOthers && object["kind"] == nil && object["metadata"] == nil:
		case object == nil:
			return nil, fmt.Errorf("%s: is not an object", document.place)
		default:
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
