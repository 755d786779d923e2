package controller

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/clock"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"reckon"
)

// NewValidator returns the handler of a validating webhook over "admission.respond". It loads the other objects that
// a review looks at from home, which is usually the manager. options.Settings is a [reckon.AdmissionSettings].
//
// A look-up that fails, or takes over two seconds, leaves out only the rules that need it. The review then has the
// finding "object.lookup-failed".
func NewValidator(home cluster.Cluster, options Options) (admission.Handler, error) {
	v := &validator{clock: options.clock()}
	err := options.decodeSettings(&v.settings)
	if err != nil {
		return nil, err
	}
	if v.lookups, err = newLookups(home, options); err != nil {
		return nil, err
	}
	// A misspelt rule would otherwise fail every review, and so block every change.
	probe := admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{Operation: admissionv1.Connect}}
	if _, err := v.respond(context.Background(), probe); err != nil {
		return nil, err
	}
	return v, nil
}

type validator struct {
	clock    clock.PassiveClock
	lookups  *lookups
	settings reckon.AdmissionSettings
}

func (v *validator) Handle(ctx context.Context, request admission.Request) admission.Response {
	answer, err := v.respond(ctx, request)
	switch {
	case err != nil && v.settings.WarnOnly:
		// An API server drops a warning that has a line break.
		return admission.Allowed("").WithWarnings("the change was not reviewed: " + strings.Join(strings.Fields(err.Error()), " "))
	case err != nil:
		return admission.Errored(http.StatusInternalServerError, err)
	}
	response := admission.ValidationResponse(answer.Allowed, ptr.Deref(answer.Message, "")).WithWarnings(answer.Warnings...)
	response.Result.Code = ptr.Deref(answer.Code, response.Result.Code)
	return response
}

func (v *validator) respond(ctx context.Context, change admission.Request) (reckon.AdmissionResponse, error) {
	request := reckon.ReviewRequest{Request: change.AdmissionRequest, Now: ptr.To(v.clock.Now()), Settings: v.settings}
	err := gather(func() (reckon.Reads, error) {
		reads, err := reckon.AdmissionReads(ctx, request)
		// The response says what is wrong with a request that the core refuses.
		if refusal := (*reckon.Error)(nil); errors.As(err, &refusal) {
			return reckon.Reads{}, nil
		}
		return reckon.Reads(reads), err
	}, func(queries []reckon.Query) ([]answer, error) {
		answers, failed := v.lookups.runAll(ctx, queries)
		request.Failed = append(request.Failed, failed...)
		return answers, nil
	}, func(object *unstructured.Unstructured) error {
		// The request goes to the core several times, and each object is encoded once.
		text, err := json.Marshal(object.Object)
		request.Objects = append(request.Objects, reckon.Document(text))
		return err
	})
	if err != nil {
		return reckon.AdmissionResponse{}, err
	}
	return reckon.AdmissionRespond(ctx, request)
}
