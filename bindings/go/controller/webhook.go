package controller

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"reckon"
)

// NewValidator returns the handler of a validating webhook over "admission.review". It loads the other objects that
// a review looks at from home, which is usually the manager. options.Settings is a [reckon.AdmissionSettings].
func NewValidator(home cluster.Cluster, options Options) (admission.Handler, error) {
	v := &validator{loader: loader{home: home, options: options}}
	if err := options.decodeSettings(&v.settings); err != nil {
		return nil, err
	}
	// A misspelt rule would otherwise fail every review, and so block every change.
	probe := admission.Request{AdmissionRequest: admissionv1.AdmissionRequest{Operation: admissionv1.Connect}}
	if _, err := v.review(context.Background(), probe); err != nil {
		return nil, err
	}
	return v, nil
}

type validator struct {
	loader
	settings reckon.AdmissionSettings
}

func (v *validator) Handle(ctx context.Context, request admission.Request) admission.Response {
	review, err := v.review(ctx, request)
	switch {
	case err != nil && v.settings.WarnOnly:
		return admission.Allowed("").WithWarnings("the change was not reviewed: " + oneLine(err.Error()))
	case err != nil:
		return admission.Errored(http.StatusInternalServerError, err)
	}
	var denials, warnings []string
	for _, finding := range review.Findings {
		if finding.Severity == reckon.SeverityDeny {
			denials = append(denials, describe(finding))
		} else {
			warnings = append(warnings, describe(finding))
		}
	}
	return admission.ValidationResponse(review.Allowed, strings.Join(denials, "\n")).WithWarnings(warnings...)
}

func (v *validator) review(ctx context.Context, change admission.Request) (reckon.Review, error) {
	now := ptr.To(v.options.clock().Now())
	request := reckon.ReviewRequest{Request: change.AdmissionRequest, Now: now, Settings: v.settings}
	_, err := v.load(ctx, &request.Objects, func() (reckon.Reads, error) {
		reads, err := reckon.AdmissionReads(ctx, request)
		return reckon.Reads(reads), err
	})
	if err != nil {
		return reckon.Review{}, err
	}
	return reckon.AdmissionReview(ctx, request)
}

func describe(finding reckon.Finding) string {
	place := ""
	if finding.Path != "" {
		place = finding.Path + ": "
	}
	return oneLine(fmt.Sprintf("[%s] %s%s. Fix: %s.", finding.Rule, place, finding.Message, finding.Fix))
}

// oneLine makes text fit for a warning: an API server drops one that has a line break.
func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
