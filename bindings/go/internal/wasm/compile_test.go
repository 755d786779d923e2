package wasm

import (
	"bytes"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Modules that compile in no time. Each has one empty function, and the second also imports host.pause.
const (
	header   = "\x00asm\x01\x00\x00\x00" + "\x01\x04\x01\x60\x00\x00"
	function = "\x03\x02\x01\x00" + "\x0a\x04\x01\x02\x00\x0b"
	plain    = header + function
	counting = header + "\x02\x0e\x01\x04host\x05pause\x00\x00" + function
)

// start compiles as a new process would, and returns what it logged.
func start(t *testing.T, cacheFolder string) string {
	t.Helper()
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	if _, err := NewPool(func() ([]byte, error) { return []byte(counting), nil }, cacheFolder).take(t.Context()); err != nil {
		t.Fatal(err)
	}
	return logged.String()
}

func onlyEntry(t *testing.T, cacheFolder string) (string, os.FileInfo) {
	t.Helper()
	entries, _ := filepath.Glob(filepath.Join(cacheFolder, "*", "*", "*"))
	if len(entries) != 1 {
		t.Fatalf("the cache holds %v", entries)
	}
	info, err := os.Stat(entries[0])
	if err != nil {
		t.Fatal(err)
	}
	return entries[0], info
}

func TestTheCacheIsWrittenOnce(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "not", "there")
	logged := start(t, folder)
	_, written := onlyEntry(t, folder)
	logged += start(t, folder)
	if _, later := onlyEntry(t, folder); !os.SameFile(written, later) || logged != "" {
		t.Errorf("the entry was replaced, or this was logged: %s", logged)
	}
}

func TestADamagedCacheIsReportedAndMended(t *testing.T) {
	folder := t.TempDir()
	start(t, folder)
	entry, info := onlyEntry(t, folder)
	if err := os.Truncate(entry, info.Size()/2); err != nil {
		t.Fatal(err)
	}
	if logged := start(t, folder); !strings.Contains(logged, folder) {
		t.Errorf("logged %q", logged)
	}
	logged := start(t, folder)
	if _, mended := onlyEntry(t, folder); mended.Size() != info.Size() || logged != "" {
		t.Errorf("the entry has %d of %d bytes; logged %q", mended.Size(), info.Size(), logged)
	}
}

func TestACacheThatCannotBeWrittenFailsNoCall(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if logged := start(t, file); !strings.Contains(logged, "not a directory") {
		t.Errorf("logged %q", logged)
	}
}

// Nothing could stop it, and the host's garbage collector would wait for it.
func TestAModuleWithoutTheCounterIsRefused(t *testing.T) {
	if _, err := compileCached([]byte(plain), ""); err == nil || !strings.Contains(err.Error(), "make wasm") {
		t.Errorf("got %v", err)
	}
}
