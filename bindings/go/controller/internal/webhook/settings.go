package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"go.yaml.in/yaml/v3"
	admissionv1 "k8s.io/api/admission/v1"

	"reckon"
)

const settingsHelp = "a YAML or JSON `file` with the review's settings: warnOnly and rules"

// readSettings returns a file's settings as JSON, once the core has accepted them. No file gives the defaults.
func readSettings(ctx context.Context, path string) ([]byte, error) {
	if path == "" {
		return []byte("{}"), nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, badFlag("settings", err)
	}
	settings, err := toJSON(text)
	if err == nil {
		// No rule looks at a CONNECT, so only the settings can be at fault.
		probe := admissionv1.AdmissionRequest{Operation: admissionv1.Connect}
		request := map[string]any{"request": probe, "settings": reckon.Document(settings)}
		_, err = reckon.Invoke[reckon.AdmissionResponse](ctx, "admission.respond", request)
	}
	if refusal := (*reckon.Error)(nil); errors.As(err, &refusal) {
		if refusal.Code == reckon.Internal {
			return nil, err
		}
		err = errors.New(refusal.Message)
	}
	if err != nil {
		return nil, badFlag("settings", fmt.Errorf("%s: %w", path, err))
	}
	return settings, nil
}

// toJSON reads YAML 1.2. Kubernetes' own reader would take the severity `off` for false.
func toJSON(text []byte) ([]byte, error) {
	settings, decoder := map[string]any{}, yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&settings); err != nil && err != io.EOF {
		return nil, err
	}
	for {
		var further any
		switch err := decoder.Decode(&further); {
		case err == io.EOF:
			return json.Marshal(settings)
		case err != nil:
			return nil, err
		case further != nil:
			return nil, errors.New("has more than one document")
		}
	}
}
