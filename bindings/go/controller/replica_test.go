package controller_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/go-logr/logr/funcr"
	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"reckon/controller/internal/webhook"
)

// A keyPair is a certificate for loopback, followed by its own authority's.
type keyPair struct{ certificates, key []byte }

func (w *world) newKeyPair() keyPair {
	w.Helper()
	certificates, key, err := cert.GenerateSelfSignedCertKey("127.0.0.1", nil, nil)
	w.must(err)
	return keyPair{certificates, key}
}

// mount puts a key pair into a folder as a kubelet does with a Secret: by swapping a link.
func (w *world) mount(folder string, pair keyPair) {
	w.Helper()
	data, err := os.MkdirTemp(folder, "..version")
	w.must(err)
	w.must(os.WriteFile(filepath.Join(data, "tls.crt"), pair.certificates, 0o600))
	w.must(os.WriteFile(filepath.Join(data, "tls.key"), pair.key, 0o600))
	current := filepath.Join(folder, "..data")
	old, _ := os.Readlink(current)
	w.must(os.Symlink(data, current+"_tmp"))
	w.must(os.Rename(current+"_tmp", current))
	if old != "" {
		w.must(os.RemoveAll(old))
		return
	}
	for _, name := range []string{"tls.crt", "tls.key"} {
		w.must(os.Symlink(filepath.Join("..data", name), filepath.Join(folder, name)))
	}
}

func (w *world) file(name string, content []byte) string {
	w.Helper()
	path := filepath.Join(w.TempDir(), name)
	w.must(os.WriteFile(path, content, 0o600))
	return path
}

func (p keyPair) client() *http.Client {
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(p.certificates)
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, MaxIdleConnsPerHost: 64}}
}

// A replica is a run of reckon-webhook on loopback.
type replica struct {
	url, statusURL, certDir string
	// signal is its SIGTERM, and wait gives its exit status.
	signal func()
	wait   func() int
}

var servingLine = regexp.MustCompile(`"address"="(\S+)" "statusAddress"="(\S+)"`)

// serve starts a replica. args begin with the command, and their flags win.
func (w *world) serve(account *rest.Config, pair keyPair, args ...string) replica {
	w.Helper()
	certDir, kubeconfig := w.TempDir(), w.file("kubeconfig", nil)
	w.mount(certDir, pair)
	w.writeKubeconfig(kubeconfig, account)
	args = append([]string{
		args[0], "-address=127.0.0.1:0", "-status-address=127.0.0.1:0", "-shutdown-delay=0s",
		"-cert-dir", certDir, "-kubeconfig", kubeconfig,
	}, args[1:]...)

	listening, ended := make(chan []string, 1), make(chan int, 1)
	logger := funcr.New(func(_, line string) {
		io.WriteString(&w.logs, line+"\n")
		if found := servingLine.FindStringSubmatch(line); found != nil {
			listening <- found
		}
	}, funcr.Options{})
	ctx, signal := context.WithCancel(log.IntoContext(context.Background(), logger))
	go func() { ended <- webhook.Main(ctx, args, &w.logs, &w.logs) }()
	r := replica{certDir: certDir, signal: signal, wait: sync.OnceValue(func() int { return <-ended })}
	select {
	case found := <-listening:
		r.url, r.statusURL = "https://"+found[1]+"/validate", "http://"+found[2]
	case status := <-ended:
		w.Fatalf("reckon-webhook ended with %d", status)
	}
	w.Cleanup(func() {
		signal()
		w.equal("the exit status", r.wait(), 0)
	})
	return r
}

// status gives the code and the body of a page such as /readyz.
func (w *world) status(of replica, path string) (int, string) {
	w.Helper()
	response, err := http.Get(of.statusURL + path)
	w.must(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	w.must(err)
	return response.StatusCode, string(body)
}

func reviewOf(request admissionv1.AdmissionRequest) []byte {
	kind := metav1.TypeMeta{APIVersion: "admission.k8s.io/v1", Kind: "AdmissionReview"}
	body, err := json.Marshal(admissionv1.AdmissionReview{TypeMeta: kind, Request: &request})
	if err != nil {
		panic(err)
	}
	return body
}

func post(from *http.Client, url string, body io.Reader) (*admissionv1.AdmissionResponse, error) {
	response, err := from.Post(url, "application/json", body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	var review admissionv1.AdmissionReview
	err = json.Unmarshal(text, &review)
	return review.Response, err
}

// webhookCommand runs reckon-webhook to its end.
func (w *world) webhookCommand(args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = webhook.Main(w.Context(), args, &out, &errs)
	return status, out.String(), strings.TrimSpace(errs.String())
}
