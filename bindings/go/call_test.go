package reckon_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"reckon"
)

const emptyWorld = `{"objects": [], "now": "2027-01-05T21:00:00Z"}`

func TestCallUnwrapsTheResultAndCallRawDoesNot(t *testing.T) {
	result, err := reckon.Call(t.Context(), "plan", []byte(emptyWorld))
	if err != nil || !strings.HasPrefix(string(result), `{"steps":[],`) || !json.Valid(result) {
		t.Errorf("Call: got %s, %v", result, err)
	}
	response, err := reckon.CallRaw(t.Context(), "plan", []byte(emptyWorld))
	if err != nil || string(response) != `{"result":`+string(result)+`}` {
		t.Errorf("CallRaw: got %s, %v", response, err)
	}
	response, err = reckon.CallRaw(t.Context(), "plan", nil)
	if err != nil || !strings.HasPrefix(string(response), `{"error":`) {
		t.Errorf("CallRaw of a bad request: got %s, %v", response, err)
	}
}

func TestErrorsCarryCodeAndPath(t *testing.T) {
	for name, c := range map[string]struct {
		op, request string
		code        reckon.ErrorCode
		path        string
	}{
		"no operation":        {"", emptyWorld, reckon.UnknownOperation, ""},
		"nothing at all":      {"", "", reckon.UnknownOperation, ""},
		"operation not UTF-8": {"pl\xffn", emptyWorld, reckon.UnknownOperation, ""},
		"NUL in operation":    {"plan\x00", emptyWorld, reckon.UnknownOperation, ""},
		"no request":          {"plan", "", reckon.InvalidJSON, ""},
		"request not UTF-8":   {"plan", "\"\xff\"", reckon.InvalidJSON, ""},
		"wrong field":         {"plan", `{"objects": [], "now": "noon"}`, reckon.InvalidRequest, "now"},
		"deep nesting":        {"plan", strings.Repeat("[", 100_000), reckon.LimitExceeded, ""},
	} {
		t.Run(name, func(t *testing.T) {
			result, err := reckon.Call(t.Context(), c.op, []byte(c.request))
			var refusal *reckon.Error
			if result != nil || !errors.As(fmt.Errorf("wrapped: %w", err), &refusal) {
				t.Fatalf("got %s, %v", result, err)
			}
			if refusal.Op != c.op || refusal.Code != c.code || refusal.Path != c.path || refusal.Message == "" {
				t.Errorf("got %#v", refusal)
			}
		})
	}
}

func TestAContextThatHasEndedIsTheError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := reckon.Call(ctx, "plan", []byte(emptyWorld)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestConcurrentCallersGetAndKeepTheirOwnResponses(t *testing.T) {
	var callers sync.WaitGroup
	for caller := range 64 {
		callers.Go(func() {
			responses := map[string][]byte{}
			for round := range 50 {
				field := fmt.Sprintf("caller%dRound%dField", caller, round)
				response, err := reckon.CallRaw(t.Context(), "plan", fmt.Appendf(nil, `{%q: 1}`, field))
				if err != nil {
					t.Error(err)
				}
				responses[field] = response
			}
			for field, response := range responses {
				if !strings.Contains(string(response), field) {
					t.Errorf("asked about %s, got %s", field, response)
				}
			}
		})
	}
	callers.Wait()
}

func TestRelease(t *testing.T) {
	if release, err := reckon.Release(t.Context()); err != nil || !regexp.MustCompile(`^\d+\.\d+\.\d+`).MatchString(release) {
		t.Errorf("got %q, %v", release, err)
	}
}
