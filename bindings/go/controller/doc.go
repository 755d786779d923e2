// Package controller runs reckon's operations in a controller-runtime manager.
//
// [Add] is all that most programs need: it gives a manager the controller of one reconcile operation.
//
//	err := controller.Add(mgr, "upgrade.reconcileJob", controller.Options{})
//
// The core says what to watch, what a change wakes and what a pass reads, so the package knows no kind of any area
// and needs nothing in the manager's scheme. [NewReconciler] and [Applier] are the parts of Add, for a controller
// that is put together by hand. [NewValidator] gives an admission webhook, and [NewCollector] the upgrade gauges.
// [Roles] gives the RBAC objects for any of them.
package controller
