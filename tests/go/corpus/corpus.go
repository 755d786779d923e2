// Package corpus reads the conformance cases under tests/corpus.
package corpus

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// A Case is one line of a corpus file.
type Case struct {
	Name string
	Op   string
	// Request is compact, as a program would send it.
	Request json.RawMessage
	Expect  json.RawMessage
}

// Load returns the cases of the files that match a pattern, such as "worker-lifecycle" or "*".
func Load(pattern string) ([]Case, error) {
	_, source, _, _ := runtime.Caller(0)
	pattern = filepath.Join(filepath.Dir(source), "..", "..", "corpus", pattern+".jsonl.gz")
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	var all []Case
	for _, path := range paths {
		cases, err := read(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, cases...)
	}
	return all, nil
}

// Written returns the cases that were written by hand, and not recorded from an original.
func Written() (all []Case, err error) {
	_, source, _, _ := runtime.Caller(0)
	paths, err := filepath.Glob(filepath.Join(filepath.Dir(source), "..", "..", "cases", "*.json"))
	for _, path := range paths {
		var cases []Case
		text, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, &cases)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, cases...)
	}
	return all, err
}

// Find returns one case of a file by its name.
func Find(file, name string) (Case, error) {
	cases, err := Load(file)
	if err != nil {
		return Case{}, err
	}
	for _, c := range cases {
		if c.Name == name {
			return c, nil
		}
	}
	return Case{}, fmt.Errorf("%s has no case %q", file, name)
}

func read(path string) ([]Case, error) {
	compressed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	var cases []Case
	for lines := json.NewDecoder(text); ; {
		var c Case
		if err := lines.Decode(&c); err == io.EOF {
			return cases, nil
		} else if err != nil {
			return nil, err
		}
		var compact bytes.Buffer
		if err := json.Compact(&compact, c.Request); err != nil {
			return nil, err
		}
		c.Request = compact.Bytes()
		cases = append(cases, c)
	}
}
