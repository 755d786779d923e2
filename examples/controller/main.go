// Command controller is APPUiO's upgrade controller, made of reckon's operations. It works on the cluster of
// -kubeconfig or $KUBECONFIG, or on the one that it runs in.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"os"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/yaml"

	"reckon"
	"reckon/controller"
)

var reconcilers = []string{
	"upgrade.reconcileConfig", "upgrade.reconcileJob", "upgrade.reconcileClusterVersion",
	"upgrade.reconcileSuspensionWindow", "upgrade.reconcileForceDrain",
}

func main() {
	address := flag.String("metrics-bind-address", "127.0.0.1:8080", "where to serve metrics; 0 for nowhere")
	namespace := flag.String("namespace", cmp.Or(os.Getenv("POD_NAMESPACE"), "appuio-openshift-upgrade-controller"),
		"the controller's own namespace; upgrade objects in any other are ignored")
	shadow := flag.Bool("shadow", false, "write nothing, and only log and count what would be written")
	account := flag.String("print-rbac", "", "print the roles for this service `account` in that namespace, and exit")
	flag.Parse()
	if *namespace == "" {
		log.Fatal("-namespace is empty, so an UpgradeJob in any namespace would upgrade the cluster")
	}
	settings := reckon.UpgradeSettings{WatchNamespace: *namespace}
	if *account != "" {
		printRoles(settings, *shadow, client.ObjectKey{Namespace: *namespace, Name: *account})
		return
	}

	ctrl.SetLogger(logr.FromSlogHandler(slog.Default().Handler()))
	slog.Info("Starting", "backend", reckon.Backend, "namespace", *namespace, "shadow", *shadow)
	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{Metrics: server.Options{BindAddress: *address}})
	check(err)
	options := controller.Options{Settings: settings, Shadow: *shadow}
	for _, op := range reconcilers {
		check(controller.Add(mgr, op, options))
	}
	gauges, err := controller.NewCollector(mgr, options)
	check(err)
	check(metrics.Registry.Register(gauges))
	check(mgr.Start(ctrl.SetupSignalHandler()))
}

func printRoles(settings reckon.UpgradeSettings, shadow bool, account client.ObjectKey) {
	rights, err := reckon.ComputeRBAC(context.Background(), reckon.RBACRequest{
		Ops: append(reconcilers, "upgrade.metrics"), Settings: reckon.Settings{Upgrade: settings}, Shadow: shadow,
	})
	check(err)
	for _, object := range controller.Roles(rights, "", account) {
		text, err := yaml.Marshal(object)
		check(err)
		fmt.Printf("---\n%s", text)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
