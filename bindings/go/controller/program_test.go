package controller_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

func TestTheExampleControllerRunsOnBothBackEnds(t *testing.T) {
	for backend, cgo := range map[string]string{"cgo": "1", "wasm": "0"} {
		t.Run(backend, func(t *testing.T) {
			w, folder := newWorld(t), t.TempDir()
			program, kubeconfig := filepath.Join(folder, "controller"), filepath.Join(folder, "kubeconfig")
			build := exec.Command("go", "build", "-C", "../../../examples/controller", "-o", program)
			build.Args = append(build.Args, ownFlags()...)
			build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED="+cgo), &w.logs
			w.must(build.Run())
			account, own := client.ObjectKey{Namespace: "cluster-upgrades", Name: "example-" + backend}, "-namespace=cluster-upgrades"
			roles, err := exec.Command(program, own, "-print-rbac", account.Name).Output()
			w.must(err)
			w.create(string(roles))
			w.writeKubeconfig(kubeconfig, w.logIn(account))

			// The program has the real clock, so the job must be due at once.
			w.seedUpgrade(time.Now().UTC().Add(time.Minute))
			run := exec.CommandContext(t.Context(), program, own, "-kubeconfig", kubeconfig, "-metrics-bind-address", "0")
			run.Stderr = &w.logs
			w.must(run.Start())
			w.await("a job", func() bool { return len(w.list(upgradeJob, "cluster-upgrades")) > 0 })
			w.must(run.Process.Signal(syscall.SIGTERM))
			w.must(run.Wait())
			for _, made := range slices.Concat(w.list(upgradeJob, "cluster-upgrades"), w.list(batchJob, "cluster-upgrades")) {
				w.seeded = append(w.seeded, &made)
			}
			w.equal("names its back end", strings.Contains(w.logs.String(), "backend="+backend), true)
		})
	}
}

// ownFlags are those that this test was built with, so that the Kubernetes libraries are in the cache.
func ownFlags() (flags []string) {
	info, _ := debug.ReadBuildInfo()
	for _, setting := range info.Settings {
		if setting.Key == "-tags" || setting.Key == "-gcflags" {
			flags = append(flags, setting.Key, setting.Value)
		}
	}
	return flags
}
