package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"reckon"
)

const (
	// conflictDelay gives a cache the time to learn of the other writer.
	conflictDelay = 100 * time.Millisecond
	// maxEventBytes is the longest note that an API server takes.
	maxEventBytes = 1024
)

// An Applier carries out plans.
type Applier struct {
	// Client writes to the cluster that holds the reconciled object.
	Client client.Client
	// Recorder records the plans' events. Nil drops them.
	Recorder events.EventRecorder
	// Clusters is needed once an action names another cluster.
	Clusters Clusters
}

// A FailureError is a plan's failure: the objects do not let the work go on. Find it with [errors.As].
type FailureError struct{ reckon.Failure }

// Error returns the reason and the message.
func (e *FailureError) Error() string { return e.Reason + ": " + e.Message }

// Apply makes the writes of the plan for target in their order, and returns what a Reconcile method should.
//
// It stops at the first write that fails. If another writer came first, the result asks for a new pass and the error
// is nil. Once all writes are made it records the events, and returns the plan's failure as a [*FailureError] or else
// its requeueAfter.
func (a Applier) Apply(ctx context.Context, target reckon.Target, plan reckon.Plan) (reconcile.Result, error) {
	return a.apply(ctx, target, plan, nil)
}

// apply is Apply for a caller that still has the objects which the plan was made from.
func (a Applier) apply(
	ctx context.Context, target reckon.Target, plan reckon.Plan, read []*unstructured.Unstructured,
) (reconcile.Result, error) {
	logger, done := log.FromContext(ctx), written{}
	for _, action := range plan.Actions {
		object, err := subject(action)
		if err != nil {
			return reconcile.Result{}, err
		}
		id := identify(action.Cluster, object)
		switch err := a.write(ctx, target, action, object, done); {
		case apierrors.IsConflict(err):
			logger.V(1).Info("Another writer came first", "subject", id.String())
			return reconcile.Result{RequeueAfter: conflictDelay}, nil
		case err != nil:
			return reconcile.Result{}, fmt.Errorf("%s %s: %w", action.Verb, id, err)
		case !action.Bookkeeping:
			logger.Info(action.Message, "verb", action.Verb, "subject", id.String(), "reason", action.Reason)
		}
	}
	a.record(ctx, plan.Events, done, read)
	return conclude(ctx, plan)
}

// conclude gives the result of a pass whose actions have been dealt with.
func conclude(ctx context.Context, plan reckon.Plan) (reconcile.Result, error) {
	if plan.Waiting != nil {
		log.FromContext(ctx).V(1).Info("Waiting for "+plan.Waiting.Message, "reason", plan.Waiting.Reason)
	}
	switch {
	case plan.Failure != nil:
		return reconcile.Result{}, &FailureError{*plan.Failure}
	case plan.RequeueAfter != nil:
		// To controller-runtime, zero means never.
		return reconcile.Result{RequeueAfter: max(*plan.RequeueAfter, time.Nanosecond)}, nil
	}
	return reconcile.Result{}, nil
}

// written has the objects as the plan's writes so far have left them.
type written map[identity]*unstructured.Unstructured

// subject returns the object to create, or an empty one that names the action's target.
func subject(action reckon.Action) (*unstructured.Unstructured, error) {
	switch {
	case action.Verb == reckon.VerbCreate && action.Object != nil:
		return &unstructured.Unstructured{Object: action.Object.Map()}, nil
	case (action.Verb == reckon.VerbPatch || action.Verb == reckon.VerbDelete) && action.Target != nil:
		return named(*action.Target), nil
	}
	return nil, fmt.Errorf("the action %q has an unknown verb, %q, or lacks its object", action.Reason, action.Verb)
}

func named(target reckon.ActionTarget) *unstructured.Unstructured {
	object := empty(schema.FromAPIVersionAndKind(target.APIVersion, target.Kind))
	object.SetNamespace(target.Namespace)
	object.SetName(target.Name)
	return object
}

func (a Applier) write(
	ctx context.Context, target reckon.Target, action reckon.Action, object *unstructured.Unstructured, done written,
) (err error) {
	to, id := a.Client, identify(action.Cluster, object)
	if action.Cluster != nil {
		if to, err = otherCluster(ctx, a.Clusters, *action.Cluster, target); err != nil {
			return err
		}
	}
	if action.Verb == reckon.VerbCreate {
		done[id] = object
		return to.Create(ctx, object)
	}
	// All of a plan's actions carry the version that was read, which the plan's own writes have since replaced.
	version := action.Target.ResourceVersion
	if earlier, ok := done[id]; ok {
		version = ptr.To(earlier.GetResourceVersion())
	}
	if action.Verb == reckon.VerbDelete {
		return remove(ctx, to, action, object, version)
	}
	done[id] = object
	return patch(ctx, to, action, object, version)
}

func patch(ctx context.Context, to client.Client, action reckon.Action, object client.Object, version *string) error {
	change := &unstructured.Unstructured{Object: action.Patch.Map()}
	if change.Object == nil {
		return errors.New("the patch is not an object")
	}
	if version != nil {
		change.SetResourceVersion(*version)
	}
	body, err := json.Marshal(change.Object)
	if err != nil {
		return err
	}
	if action.Subresource != "" {
		return to.SubResource(string(action.Subresource)).Patch(ctx, object, client.RawPatch(types.MergePatchType, body))
	}
	return to.Patch(ctx, object, client.RawPatch(types.MergePatchType, body))
}

func remove(ctx context.Context, from client.Client, action reckon.Action, object client.Object, version *string) error {
	options := &client.DeleteOptions{
		GracePeriodSeconds: action.GracePeriodSeconds,
		Preconditions:      &metav1.Preconditions{ResourceVersion: version, UID: (*types.UID)(action.Target.UID)},
	}
	if action.PropagationPolicy != "" {
		options.PropagationPolicy = ptr.To(metav1.DeletionPropagation(action.PropagationPolicy))
	}
	return client.IgnoreNotFound(from.Delete(ctx, object, options))
}

func (a Applier) record(ctx context.Context, all []reckon.Event, done written, read []*unstructured.Unstructured) {
	if a.Recorder == nil {
		return
	}
	for _, event := range all {
		about := a.lastSeen(ctx, event.Target, done, read)
		regarding := &corev1.ObjectReference{
			APIVersion: event.Target.APIVersion,
			Kind:       event.Target.Kind,
			Namespace:  event.Target.Namespace,
			Name:       event.Target.Name,
			// `kubectl describe` finds events by uid. The plan's stays right if the object is replaced meanwhile.
			UID: types.UID(ptr.Deref(event.Target.UID, string(about.GetUID()))),
		}
		if regarding.UID == about.GetUID() {
			// The recorder counts events that differ only in their message as one, unless the version differs too.
			regarding.ResourceVersion = about.GetResourceVersion()
		}
		note := strings.ToValidUTF8(event.Message[:min(len(event.Message), maxEventBytes)], "")
		a.Recorder.Eventf(regarding, nil, string(event.Type), event.Reason, "Reconcile", "%s", note)
	}
}

// lastSeen returns an event's object, or only its name if it cannot be had. The event is still of use then.
func (a Applier) lastSeen(
	ctx context.Context, target reckon.ActionTarget, done written, read []*unstructured.Unstructured,
) *unstructured.Unstructured {
	about := named(target)
	id := identify(nil, about)
	if known, ok := done[id]; ok {
		return known
	}
	if i := slices.IndexFunc(read, func(o *unstructured.Unstructured) bool { return identify(nil, o) == id }); i >= 0 {
		return read[i]
	}
	if err := a.Client.Get(ctx, client.ObjectKeyFromObject(about), about); err != nil {
		log.FromContext(ctx).V(1).Info("Cannot read an event's object", "subject", id.String(), "cause", err.Error())
	}
	return about
}
