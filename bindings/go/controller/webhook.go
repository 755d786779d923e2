package controller

import (
	"context"
	"errors"
	"net/http"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"reckon"
)

// NewValidator returns the handler of a validating webhook over "admission.respond". It loads the other objects that
// a review looks at from home, which is usually the manager. options.Settings is a [reckon.AdmissionSettings].
func NewValidator(home cluster.Cluster, options Options) (admission.Handler, error) {
	v := &validator{loader: loader{home: home, options: options}}
	if err := options.decodeSettings(&v.settings); err != nil {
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
	loader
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
	now := ptr.To(v.options.clock().Now())
	request := reckon.ReviewRequest{Request: change.AdmissionRequest, Now: now, Settings: v.settings}
	_, err := v.load(ctx, &request.Objects, func() (reckon.Reads, error) {
		reads, err := reckon.AdmissionReads(ctx, request)
		// The response says what is wrong with a request that the core refuses.
		if refusal := (*reckon.Error)(nil); errors.As(err, &refusal) {
			return reckon.Reads{}, nil
		}
		return reckon.Reads(reads), err
	})
	if err != nil {
		return reckon.AdmissionResponse{}, err
	}
	return reckon.AdmissionRespond(ctx, request)
}
