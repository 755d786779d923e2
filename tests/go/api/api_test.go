// Package api pins what the Go module exports, so that no change to it goes unreviewed. It reads the source, and so
// needs no back end.
package api

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	module   = "../../../bindings/go"
	snapshot = "api.txt"
)

func TestTheExportedAPIIsAsPinned(t *testing.T) {
	got := slices.Concat(exports(t, "."), exports(t, "controller"), exports(t, "reckontest"), exports(t, "reckontest/manifests"))
	if os.Getenv("RECKON_UPDATE") == "1" {
		if err := os.WriteFile(snapshot, []byte(strings.Join(got, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, err := os.ReadFile(snapshot)
	if err != nil {
		t.Fatal(err)
	}
	want := strings.Split(strings.TrimSpace(string(text)), "\n")
	for _, line := range want {
		if !slices.Contains(got, line) {
			t.Errorf("gone, which breaks callers: %s", line)
		}
	}
	for _, line := range got {
		if !slices.Contains(want, line) {
			t.Errorf("new: %s", line)
		}
	}
	if t.Failed() {
		t.Log("if that is intended, run `make go-api`")
	}
}

// exports gives one line for each exported function, method, type, field, constant and variable.
func exports(t *testing.T, folder string) (lines []string) {
	// The back ends export the same, so one is enough.
	context := build.Default
	context.BuildTags = []string{"reckon_wasm"}
	pkg, err := context.ImportDir(filepath.Join(module, folder), 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range pkg.GoFiles {
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(pkg.Dir, name), nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		ast.FileExports(file)
		for _, declaration := range file.Decls {
			for _, line := range describe(declaration) {
				lines = append(lines, pkg.Name+"."+line)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func describe(declaration ast.Decl) (lines []string) {
	switch declaration := declaration.(type) {
	case *ast.FuncDecl:
		name := declaration.Name.Name + parameters(declaration.Type.TypeParams)
		if declaration.Recv != nil {
			name = strings.TrimPrefix(types.ExprString(declaration.Recv.List[0].Type), "*") + "." + name
		}
		if ast.IsExported(name) {
			lines = append(lines, name+" "+types.ExprString(declaration.Type))
		}
	case *ast.GenDecl:
		for _, spec := range declaration.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				lines = append(lines, describeType(spec)...)
			case *ast.ValueSpec:
				line := spec.Names[0].Name + " " + declaration.Tok.String()
				if spec.Type != nil {
					line += " " + types.ExprString(spec.Type)
				}
				if declaration.Tok == token.CONST && len(spec.Values) > 0 {
					line += " = " + types.ExprString(spec.Values[0])
				}
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func describeType(spec *ast.TypeSpec) []string {
	heading := spec.Name.Name + parameters(spec.TypeParams) + " type "
	if spec.Assign.IsValid() {
		heading += "= "
	}
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{heading + types.ExprString(spec.Type)}
	}
	lines := []string{heading + "struct"}
	for _, field := range structure.Fields.List {
		for _, name := range field.Names {
			lines = append(lines, spec.Name.Name+"."+name.Name+" "+types.ExprString(field.Type))
		}
	}
	return lines
}

func parameters(list *ast.FieldList) string {
	if list == nil {
		return ""
	}
	return "[" + strings.Trim(strings.TrimPrefix(types.ExprString(&ast.FuncType{Params: list}), "func"), "()") + "]"
}
