package reckontest

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"reckon"
)

// A survey says whether reckon reads the objects of a request. A misspelt kind is one that it does not read.
type survey struct {
	readsAny bool
	unread   []string
}

func surveyOf(t testing.TB, request reckon.PlanRequest) (s survey) {
	t.Helper()
	var headers struct {
		Objects []struct{ APIVersion, Kind string }
	}
	known, err := reckon.ComputeKinds(t.Context(), reckon.KindsRequest{})
	if err != nil {
		t.Fatal(err)
	}
	encoded, err := json.Marshal(request)
	if err == nil {
		err = json.Unmarshal(encoded, &headers)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, object := range headers.Objects {
		group := object.APIVersion[:max(0, strings.Index(object.APIVersion, "/"))]
		if slices.ContainsFunc(known.Kinds, func(k reckon.KindInfo) bool { return k.Group == group && k.Kind == object.Kind }) {
			s.readsAny = true
		} else {
			s.unread = append(s.unread, object.Kind+" of "+object.APIVersion)
		}
	}
	slices.Sort(s.unread)
	s.unread = slices.Compact(s.unread)
	return s
}

// hint continues a complaint.
func (s survey) hint() string {
	if len(s.unread) == 0 {
		return ""
	}
	return "; reckon does not read " + strings.Join(s.unread, ", ")
}
