package reckon_test

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"reckon"
)

var noon = time.Date(2027, time.January, 5, 12, 0, 0, 0, time.UTC)

func assertEncodes(t *testing.T, value any, want string) {
	t.Helper()
	if got, err := json.Marshal(value); err != nil || string(got) != want {
		t.Errorf("%T:\n got %s, %v\nwant %s", value, got, err, want)
	}
}

func TestZeroValuesLeaveTheDefaultsAlone(t *testing.T) {
	for _, settings := range []any{reckon.Settings{}, reckon.HPASettings{}, reckon.UpgradeSettings{}, reckon.DecisionSettings{}} {
		assertEncodes(t, settings, `{}`)
	}
	assertEncodes(t, reckon.HPASettings{WhitelistMode: reckon.Ptr(false)}, `{"whitelistMode":false}`)
	assertEncodes(t, reckon.HPASettings{Window: reckon.Ptr(time.Duration(0))}, `{"window":"0s"}`)
	assertEncodes(t, reckon.HPASettings{RegistrarExcludedNamespaces: []string{}}, `{"registrarExcludedNamespaces":[]}`)
}

func TestAForgottenTimeOrTargetIsAskedFor(t *testing.T) {
	for field, request := range map[string]reckon.ReconcileRequest[reckon.UpgradeSettings]{
		"now":    {Target: reckon.Target{Name: "weekly"}},
		"target": {Now: noon},
	} {
		if _, err := reckon.UpgradeReconcileJob(t.Context(), request); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("without %s: got %v", field, err)
		}
	}
}

// unstructured has the shape of Kubernetes' own: a field that is not the JSON, and a method on the pointer.
type unstructured struct{ Object map[string]any }

func (u *unstructured) MarshalJSON() ([]byte, error) { return json.Marshal(u.Object) }

func TestEveryFormOfAnObjectIsTheSame(t *testing.T) {
	type pod struct {
		APIVersion string `json:"apiVersion,omitempty"`
		Kind       string `json:"kind,omitempty"`
	}
	const text = `{"apiVersion":"v1","kind":"Pod"}`
	content := map[string]any{"apiVersion": "v1", "kind": "Pod"}
	for _, object := range []reckon.Object{
		pod{"v1", "Pod"}, &pod{"v1", "Pod"}, reckon.WithKind("v1", "Pod", pod{}), content,
		unstructured{content}, &unstructured{content}, []byte(text), json.RawMessage(text), reckon.Document(text),
	} {
		assertEncodes(t, reckon.TriggersRequest{New: object}, `{"new":`+text+`}`)
		assertEncodes(t, reckon.TriggersRequest{Objects: []reckon.Object{object}}, `{"objects":[`+text+`]}`)
	}
	assertEncodes(t, reckon.TriggersRequest{Old: (*unstructured)(nil)}, `{"old":null}`)
	assertEncodes(t, reckon.TriggersRequest{Objects: reckon.Objects([]unstructured{{content}})}, `{"objects":[`+text+`]}`)
}

func TestWhatCannotBeEncodedIsAnInvalidRequest(t *testing.T) {
	for want, object := range map[string]reckon.Object{
		"object 0: json: unsupported type":   make(chan int),
		"object 0: invalid character":        []byte(`{}, {}`),
		"object 0: the Pod is not an object": reckon.WithKind("v1", "Pod", 7),
	} {
		_, err := reckon.ComputePlan(t.Context(), reckon.PlanRequest{Now: noon, Objects: []reckon.Object{object}})
		var refusal *reckon.Error
		if !errors.As(err, &refusal) || refusal.Code != reckon.InvalidRequest || !strings.Contains(refusal.Message, "request: "+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAMissingSampleIsNaN(t *testing.T) {
	const text = `{"start":"2027-01-05T12:00:00Z","step":"30s","values":[0.1,null,1e+21]}`
	series := reckon.Series{Start: noon, Step: 30 * time.Second, Values: []float64{0.1, math.NaN(), 1e21}}
	assertEncodes(t, series, text)
	var read reckon.Series
	if err := json.Unmarshal([]byte(text), &read); err != nil || read.Step != series.Step || !math.IsNaN(read.Values[1]) {
		t.Errorf("got %v, %v", read, err)
	}
	if _, err := json.Marshal(reckon.Series{Values: []float64{math.Inf(1)}}); err == nil {
		t.Error("an infinite sample was encoded")
	}
}

func TestADocumentKeepsWholeNumbers(t *testing.T) {
	got := reckon.Document(`{"a": [9007199254740993, {"b": 0.5}]}`).Map()
	if want := map[string]any{"a": []any{int64(9007199254740993), map[string]any{"b": 0.5}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
	if got := reckon.Document(`[1]`).Map(); got != nil {
		t.Errorf("a list: got %v", got)
	}
}
