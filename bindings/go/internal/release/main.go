// Command release tags a version of the Go modules, with the WebAssembly module inside, in a git repository.
// `make go-release` runs it at the root of the checkout.
//
// The tags point at one commit without parents, so that no branch ever holds a binary.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
)

func main() {
	err := errors.New("usage: release VERSION REMOTE MODULE")
	if len(os.Args) == 4 {
		err = release{version: os.Args[1], remote: os.Args[2], module: os.Args[3]}.publish()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "go-release:", err)
		os.Exit(1)
	}
}

type release struct{ version, remote, module string }

func (r release) publish() error {
	if host, _, _ := strings.Cut(r.module, "/"); r.module != ownPath && (!strings.Contains(host, ".") || strings.ContainsAny(r.module, ":@")) {
		return errors.New("MODULE must be the repository's address as Go imports it, such as example.com/team/reckon.git")
	}
	scratch, err := os.MkdirTemp("", "reckon-go-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	tree := filepath.Join(scratch, "tree")
	modules, err := r.writeTree(tree)
	if err != nil {
		return err
	}
	// Go looks for a nested module's version under the name of its folder.
	var tags []string
	for _, folder := range modules {
		tags = append(tags, path.Join("refs/tags", folder, r.version))
	}
	if taken, err := run(nil, "git", append([]string{"ls-remote", "--", r.remote}, tags...)...); err != nil {
		return err
	} else if taken != "" {
		return fmt.Errorf("the repository already has %s; Go never fetches a version twice, so raise the one in Cargo.toml", strings.Fields(taken)[1])
	}
	commit, err := r.commit(tree, filepath.Join(scratch, "index"))
	if err != nil {
		return err
	}
	push := []string{"push", "--quiet", "--atomic", "--", r.remote}
	for _, tag := range tags {
		push = append(push, commit+":"+tag)
	}
	if _, err := run(nil, "git", push...); err != nil {
		return err
	}
	for _, folder := range modules {
		fmt.Printf("tagged %s@%s\n", path.Join(r.module, folder), r.version)
	}
	return nil
}

// commit uses the checkout's repository for its author and remotes, and leaves its index and references alone.
func (r release) commit(tree, index string) (string, error) {
	source, err := run(nil, "git", "describe", "--always", "--exclude=*", "--dirty= with uncommitted changes")
	if err != nil {
		return "", err
	}
	elsewhere := []string{"GIT_WORK_TREE=" + tree, "GIT_INDEX_FILE=" + index}
	if _, err := run(elsewhere, "git", "-c", "core.autocrlf=false", "add", "--all", "--force"); err != nil {
		return "", err
	}
	id, err := run(elsewhere, "git", "write-tree")
	if err != nil {
		return "", err
	}
	return run(nil, "git", "commit-tree", "-m", "Release the Go modules "+r.version, "-m", "Built from "+source+".", id)
}

// run gives a program's output. Its errors leave out the arguments, since a URL may hold a password.
func run(environment []string, program string, arguments ...string) (string, error) {
	command := exec.Command(program, arguments...)
	command.Env, command.Stderr = append(os.Environ(), environment...), os.Stderr
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, arguments[0], err)
	}
	return strings.TrimSpace(string(output)), nil
}
