package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"go/format"
	"go/parser"
	"go/token"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	ownPath  = "reckon"
	sources  = "bindings/go"
	embedded = "internal/wasm/module/reckon.wasm"
)

// Go turns cgo on by itself, and a release has no static library. So there cgo must be asked for.
var constraints = map[string]string{
	"backend_cgo.go":            "cgo && reckon_cgo && !reckon_wasm",
	"backend_wazero.go":         "!cgo || !reckon_cgo || reckon_wasm",
	"internal/native/native.go": "reckon_cgo",
}

// writeTree lays the release out in a folder, and returns the folders of its modules within that.
func (r release) writeTree(tree string) (modules []string, err error) {
	tracked, err := run(nil, "git", "-C", sources, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(strings.Split(strings.TrimSuffix(tracked, "\x00"), "\x00"), needsCheckout)
	for _, name := range append(names, embedded, "../../LICENSE") {
		if err := r.copy(name, filepath.Join(tree, strings.TrimPrefix(name, "../../"))); err != nil {
			return nil, fmt.Errorf("%s: %w", path.Join(sources, name), err)
		}
		if path.Base(name) == "go.mod" {
			modules = append(modules, path.Dir(name))
		}
	}
	slices.Sort(modules)
	var goVersions []string
	for _, folder := range modules {
		needed, err := r.editModule(filepath.Join(tree, folder, "go.mod"))
		if err != nil {
			return nil, err
		}
		goVersions = append(goVersions, "go"+needed)
	}
	return modules, r.writeWorkspace(tree, modules, strings.TrimPrefix(slices.MaxFunc(goVersions, version.Compare), "go"))
}

func needsCheckout(name string) bool {
	isTest := strings.HasSuffix(name, "_test.go") && name != "example_test.go" || strings.Contains("/"+name, "/testdata/")
	return isTest || strings.HasPrefix(name, "internal/release/") || name == "internal/native/bundled.go"
}

func (r release) copy(name, to string) error {
	content, err := os.ReadFile(filepath.Join(sources, name))
	if err == nil && path.Ext(name) == ".go" {
		content, err = r.rewrite(content, constraints[name])
	}
	if err != nil {
		return err
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(to), 0o755), os.WriteFile(to, content, 0o644))
}

// rewrite changes imports and nothing else that says "reckon", such as the name of a field manager.
func (r release) rewrite(source []byte, constraint string) ([]byte, error) {
	if constraint != "" {
		if bytes.HasPrefix(source, []byte("//go:build ")) {
			_, source, _ = bytes.Cut(source, []byte("\n"))
		}
		source = append([]byte("//go:build "+constraint+"\n\n"), source...)
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	for _, imported := range file.Imports {
		if moved, isOurs := r.moved(strings.Trim(imported.Path.Value, "\"`")); isOurs {
			imported.Path.Value = strconv.Quote(moved)
		}
	}
	var rewritten bytes.Buffer
	err = format.Node(&rewritten, positions, file)
	return rewritten.Bytes(), err
}

func (r release) moved(importPath string) (moved string, isOurs bool) {
	return r.module + strings.TrimPrefix(importPath, ownPath), strings.HasPrefix(importPath+"/", ownPath+"/")
}

// editModule makes a go.mod require its neighbours by version, since `go install` refuses one that has a replacement.
func (r release) editModule(file string) (goVersion string, err error) {
	var module struct {
		Go      string
		Module  struct{ Path string }
		Require []struct{ Path string }
	}
	described, err := run(nil, "go", "mod", "edit", "-json", file)
	if err := cmp.Or(err, json.Unmarshal([]byte(described), &module)); err != nil {
		return "", err
	}
	name, _ := r.moved(module.Module.Path)
	edits := []string{"mod", "edit", "-module=" + name}
	for _, required := range module.Require {
		if moved, isOurs := r.moved(required.Path); isOurs {
			edits = append(edits, "-dropreplace="+required.Path, "-droprequire="+required.Path, "-require="+moved+"@"+r.version)
		}
	}
	_, err = run(nil, "go", append(edits, file)...)
	return module.Go, err
}

// writeWorkspace lets a clone of the tag build from its own files.
func (r release) writeWorkspace(tree string, modules []string, goVersion string) error {
	here := []string{"GOWORK=" + filepath.Join(tree, "go.work")}
	if _, err := run(here, "go", append([]string{"work", "-C", tree, "init"}, modules...)...); err != nil {
		return err
	}
	edits := []string{"work", "edit", "-go=" + goVersion, "-toolchain=none"}
	for _, folder := range modules {
		edits = append(edits, fmt.Sprintf("-replace=%s@%s=./%s", path.Join(r.module, folder), r.version, strings.TrimPrefix(folder, ".")))
	}
	_, err := run(here, "go", edits...)
	return err
}
