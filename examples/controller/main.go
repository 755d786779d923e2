// Command controller is APPUiO's upgrade controller, made of reckon's operations. It works on the cluster of
// -kubeconfig or $KUBECONFIG, or on the one that it runs in.
package main

import (
	"flag"
	"log"
	"log/slog"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"reckon"
	"reckon/controller"
)

func main() {
	address := flag.String("metrics-bind-address", "127.0.0.1:8080", "where to serve metrics; 0 for nowhere")
	flag.Parse()
	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	slog.Info("Starting", "backend", reckon.Backend)

	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: server.Options{BindAddress: *address}})
	check(err)
	options := controller.Options{Settings: reckon.UpgradeSettings{}}
	for _, op := range []string{
		"upgrade.reconcileConfig", "upgrade.reconcileJob", "upgrade.reconcileClusterVersion",
		"upgrade.reconcileSuspensionWindow", "upgrade.reconcileForceDrain",
	} {
		check(controller.Add(mgr, op, options))
	}
	gauges, err := controller.NewCollector(mgr, options)
	check(err)
	check(metrics.Registry.Register(gauges))
	check(mgr.Start(ctrl.SetupSignalHandler()))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
