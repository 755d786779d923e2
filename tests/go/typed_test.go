package tests

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"reckon"
	"reckon/tests/corpus"
)

// A typedCall decodes a request into its struct, calls the operation's function and encodes the result.
type typedCall func(ctx context.Context, request []byte) ([]byte, error)

func typed[Request, Result any](function func(context.Context, Request) (Result, error)) typedCall {
	return func(ctx context.Context, encoded []byte) ([]byte, error) {
		var request Request
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&request); err != nil {
			return nil, err
		}
		result, err := function(ctx, request)
		if err != nil {
			return nil, err
		}
		return json.Marshal(result)
	}
}

func TestTheCorpusSurvivesTheTypedAPI(t *testing.T) {
	cases, err := corpus.Load("*")
	if err != nil {
		t.Fatal(err)
	}
	written, err := corpus.Written()
	if err != nil {
		t.Fatal(err)
	}
	results := 0
	for _, c := range append(cases, written...) {
		want, refusal := reckon.Call(t.Context(), c.Op, c.Request)
		got, err := typedCalls[c.Op](t.Context(), c.Request)
		switch {
		case refusal == nil && err == nil:
			results++
			if !sameJSON(t, got, want) {
				t.Errorf("%s %q:\n got %s\nwant %s", c.Op, c.Name, got, want)
			}
		case refusal == nil, err == nil && !isImpossibleInGo(refusal):
			t.Errorf("%s %q: typed, the error is %v; raw, it is %v", c.Op, c.Name, err, refusal)
		}
	}
	t.Logf("%d cases, %d with a result", len(cases), results)
}

// The generator finds the reasons in the core's source. This finds them in its answers.
func TestEveryFailureInTheCorpusHasItsConstant(t *testing.T) {
	cases, loadErr := corpus.Load("*")
	constants, readErr := os.ReadFile("../../bindings/go/reasons.gen.go")
	if err := errors.Join(loadErr, readErr); err != nil {
		t.Fatal(err)
	}
	failure, seen := regexp.MustCompile(`"failure":\{"reason":("\w+")`), map[string]bool{}
	for _, c := range cases {
		response, _ := reckon.CallRaw(t.Context(), c.Op, c.Request)
		for _, match := range failure.FindAllSubmatch(response, -1) {
			if seen[string(match[1])] = true; !bytes.Contains(constants, match[1]) {
				t.Errorf("%s %q: no constant is %s", c.Op, c.Name, match[1])
			}
		}
	}
	if !seen[strconv.Quote(reckon.FailureMachineImageNotFound)] {
		t.Errorf("found only %v", seen)
	}
}

// A Go struct cannot lack a required number or string, nor spell a field in another case, which decoding forgives.
func isImpossibleInGo(refusal error) bool {
	return strings.Contains(refusal.Error(), "is required") || strings.Contains(refusal.Error(), "is not a known field")
}

func sameJSON(t *testing.T, a, b []byte) bool {
	var left, right any
	if err := errors.Join(json.Unmarshal(a, &left), json.Unmarshal(b, &right)); err != nil {
		t.Fatal(err)
	}
	return reflect.DeepEqual(left, right)
}
