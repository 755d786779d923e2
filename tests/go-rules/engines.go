package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/ext"
	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/metrics"
	"github.com/open-policy-agent/opa/v1/rego"
	"github.com/open-policy-agent/opa/v1/storage/inmem"

	"reckon"
)

//go:embed rules
var sources embed.FS

// A judge says whether a scenario's rule denies its request. All that can be done ahead of a request has been done.
type judge struct {
	name   string
	denies func() bool
}

// judges has reckon first.
func judges(s scenario) []judge {
	return slices.Concat([]judge{reckonJudge(s)}, regoJudges(s), celJudges(s))
}

// reckonJudge runs every rule of the kind. The core keeps no state, so it reads the other objects anew in each call.
func reckonJudge(s scenario) judge {
	request := must(json.Marshal(object{"request": s.request, "objects": slices.Concat(s.autoscalers, s.workloads)}))
	return judge{"reckon", func() bool {
		var review struct{ Denied []string }
		check(json.Unmarshal(must(reckon.Call(context.Background(), "admission.review", request)), &review))
		return slices.Contains(review.Denied, s.rule.id)
	}}
}

func regoJudges(s scenario) []judge {
	ctx, file := context.Background(), "rules/"+s.rule.file+".rego"
	// Without this option, each evaluation would convert the stored objects again.
	store := inmem.NewFromObjectWithOpts(object{"autoscalers": s.autoscalers}, inmem.OptReturnASTValuesOnRead(true))
	module := rego.Module(file, string(must(sources.ReadFile(file))))
	query := must(rego.New(rego.Query("data.rule.deny"), module, rego.Store(store)).PrepareForEval(ctx))

	request := must(json.Marshal(s.request))
	decode := func() ast.Value { return must(ast.ValueFromReader(bytes.NewReader(request))) }
	return withAndWithoutDecoding("Rego", decode, func(input ast.Value) bool {
		results := must(query.Eval(ctx, rego.EvalParsedInput(input), rego.EvalMetrics(metrics.NoOp())))
		return len(results[0].Expressions[0].Value.([]any)) > 0
	})
}

func celJudges(s scenario) []judge {
	file := "rules/" + s.rule.file + ".cel"
	env := must(cel.NewEnv(cel.Variable("request", cel.DynType), cel.Variable("autoscalers", cel.ListType(cel.DynType)),
		ext.Strings(), ext.Bindings(), ext.TwoVarComprehensions()))
	checked, issues := env.Compile(string(must(sources.ReadFile(file))))
	if issues.Err() != nil {
		check(fmt.Errorf("%s: %w", file, issues.Err()))
	}
	// Unlike in an API server, no cost is tracked.
	program := must(env.Program(checked, cel.EvalOptions(cel.OptOptimize)))

	request, autoscalers := must(json.Marshal(s.request)), env.CELTypeAdapter().NativeToValue(s.autoscalers)
	decode := func() cel.Activation {
		var decoded object
		check(json.Unmarshal(request, &decoded))
		return must(cel.NewActivation(object{"request": decoded, "autoscalers": autoscalers}))
	}
	return withAndWithoutDecoding("CEL", decode, func(input cel.Activation) bool {
		messages, _, err := program.Eval(input)
		check(err)
		return messages.(traits.Sizer).Size() != types.IntZero
	})
}

func withAndWithoutDecoding[Input any](name string, decode func() Input, denies func(Input) bool) []judge {
	decoded := decode()
	return []judge{
		{name, func() bool { return denies(decode()) }},
		{name + ", decoded", func() bool { return denies(decoded) }},
	}
}
