// Command reckon-webhook serves reckon's admission rules as a validating webhook, and prints the manifests to deploy it.
package main

import (
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"

	"reckon/controller/internal/webhook"
)

func main() {
	logger := logr.FromSlogHandler(slog.NewJSONHandler(os.Stderr, nil))
	log.SetLogger(logger)
	klog.SetLogger(logger)
	os.Exit(webhook.Main(log.IntoContext(signals.SetupSignalHandler(), logger), os.Args[1:], os.Stdout, os.Stderr))
}
