package reckon

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// An AdmissionChange stands for the Request of a [ReviewRequest], where there are objects but no AdmissionRequest, as
// in a controller-runtime validator. It is a creation without Old, a deletion without New, and otherwise an update.
//
// One of the two must have its apiVersion and kind, since they choose the rules; see [WithKind].
type AdmissionChange struct {
	// New is the object as it will be.
	New Object
	// Old is the object as it is stored.
	Old Object
}

// MarshalJSON writes an admission.k8s.io/v1 AdmissionRequest.
func (c AdmissionChange) MarshalJSON() ([]byte, error) {
	after, afterErr := readSide(c.New, "New")
	before, beforeErr := readSide(c.Old, "Old")
	if err := cmp.Or(afterErr, beforeErr); err != nil {
		return nil, err
	}
	operation := "UPDATE"
	switch {
	case before.object == nil && after.object == nil:
		return nil, errors.New("an AdmissionChange needs New, Old or both")
	case before.object == nil:
		operation = "CREATE"
	case after.object == nil:
		operation = "DELETE"
	}
	// A kind without rules is allowed, so one that is missing or in doubt must not get that far.
	kind := cmp.Or(after.kind, before.kind)
	if kind == (groupVersionKind{}) {
		return nil, errors.New("the objects of an AdmissionChange lack apiVersion or kind; WithKind puts them back")
	}
	if old := cmp.Or(before.kind, kind); old.Group != kind.Group || old.Kind != kind.Kind {
		return nil, fmt.Errorf("in an AdmissionChange, New is a %s but Old is a %s", kind, old)
	}
	return json.Marshal(map[string]any{
		"operation": operation, "kind": kind, "object": after.object, "oldObject": before.object,
		"namespace": cmp.Or(after.namespace, before.namespace), "name": cmp.Or(after.name, before.name),
	})
}

type groupVersionKind struct {
	Group   string `json:"group"`
	Version string `json:"version"`
	Kind    string `json:"kind"`
}

func (k groupVersionKind) String() string { return strings.TrimSuffix(k.Kind+"."+k.Group, ".") }

// A side is one object of a change. It is zero if there is none.
type side struct {
	object          Document
	kind            groupVersionKind
	namespace, name string
}

func readSide(object Object, field string) (side, error) {
	encoded, err := marshalObject(object)
	if err != nil || isNull(encoded) {
		return side{}, err
	}
	var header struct {
		APIVersion, Kind string
		Metadata         struct{ Namespace, Name string }
	}
	if err := json.Unmarshal(encoded, &header); err != nil {
		return side{}, fmt.Errorf("in an AdmissionChange, %s is not a Kubernetes object: %w", field, err)
	}
	read := side{object: encoded, namespace: header.Metadata.Namespace, name: header.Metadata.Name}
	if group, version, hasGroup := strings.Cut(header.APIVersion, "/"); header.APIVersion != "" && header.Kind != "" {
		if !hasGroup {
			group, version = "", group
		}
		read.kind = groupVersionKind{group, version, header.Kind}
	}
	return read, nil
}
