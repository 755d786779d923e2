package webhook

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/x509"
	_ "embed"
	"encoding/json"
	"encoding/pem"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"
	"text/template"

	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"reckon"
	"reckon/controller"
)

// name is that of the service account, and of nearly all else in the manifests.
const name = "reckon-webhook"

//go:embed manifests.yaml.tmpl
var manifestsTemplate string

type manifests struct {
	image, namespace, settings, caBundle, failurePolicy string
	replicas                                            int
	certManager                                         bool
}

func (m *manifests) declare(flags *flag.FlagSet) {
	flags.StringVar(&m.image, "image", "", "the image that you built and pushed (required)")
	flags.StringVar(&m.namespace, "namespace", "reckon", "a namespace for the webhook alone: objects there are not reviewed")
	flags.IntVar(&m.replicas, "replicas", 2, "how many pods to run")
	flags.StringVar(&m.settings, "settings", "", settingsHelp)
	flags.StringVar(&m.failurePolicy, "failure-policy", "Ignore",
		"what the API server does when no pod answers: Ignore or Fail")
	flags.BoolVar(&m.certManager, "cert-manager", false, "have cert-manager issue and renew the certificate")
	flags.StringVar(&m.caBundle, "ca-bundle", "", "a PEM `file` with the authority behind your own Secret "+name+"-tls")
}

func (m *manifests) check() error {
	switch faults := validation.IsDNS1123Label(m.namespace); {
	case m.image == "" || strings.ContainsAny(m.image, " \t\r\n"):
		return badFlag("image", fmt.Errorf("must name an image, such as registry.example.com/%s:1, got %q", name, m.image))
	case len(faults) > 0:
		return badFlag("namespace", errors.New(faults[0]))
	case m.replicas < 1:
		return badFlag("replicas", fmt.Errorf("must be at least 1, got %d", m.replicas))
	case m.failurePolicy != "Ignore" && m.failurePolicy != "Fail":
		return badFlag("failure-policy", fmt.Errorf("must be Ignore or Fail, got %q", m.failurePolicy))
	case m.certManager == (m.caBundle != ""):
		return inputError{errors.New("needs either -cert-manager or -ca-bundle, so that the API server trusts the webhook")}
	}
	return nil
}

func (m *manifests) run(ctx context.Context, stdout io.Writer) error {
	if err := m.check(); err != nil {
		return err
	}
	authority, err := readAuthority(m.caBundle)
	if err != nil {
		return badFlag("ca-bundle", err)
	}
	settings, err := readSettings(ctx, m.settings)
	if err != nil {
		return err
	}
	kinds, err := reviewedKinds(ctx)
	if err != nil {
		return err
	}
	rights, err := reckon.ComputeRBAC(ctx, reckon.RBACRequest{Ops: []string{"admission.respond"}, CachedReads: true})
	if err != nil {
		return err
	}
	parsed, err := template.New("manifests").Option("missingkey=error").Funcs(template.FuncMap{
		"json": asText(json.Marshal), "yaml": asText(yaml.Marshal),
	}).Parse(manifestsTemplate)
	if err != nil {
		return err
	}
	return parsed.Execute(stdout, map[string]any{
		"Name": name, "Namespace": m.namespace, "Image": m.image, "Replicas": m.replicas,
		"FailurePolicy": m.failurePolicy, "CertManager": m.certManager, "Authority": authority,
		"Settings": string(settings), "SettingsHash": fmt.Sprintf("%x", sha256.Sum256(settings)),
		"Path": reviewPath, "ReviewPort": reviewPort, "StatusPort": statusPort, "CertDir": certDir,
		"Kinds": kinds, "Roles": controller.Roles(rights, "", client.ObjectKey{Namespace: m.namespace, Name: name}),
	})
}

func asText(marshal func(any) ([]byte, error)) func(any) (string, error) {
	return func(value any) (string, error) {
		text, err := marshal(value)
		return string(bytes.TrimSpace(text)), err
	}
}

// readAuthority returns only the certificates of a file, so that a key in it is never printed.
func readAuthority(path string) (bundle []byte, err error) {
	if path == "" {
		return nil, nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		bundle = append(bundle, pem.EncodeToMemory(block)...)
	}
	if bundle == nil {
		return nil, fmt.Errorf("%s has no PEM certificate", path)
	}
	return bundle, nil
}
