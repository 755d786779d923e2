package webhook

import (
	"context"
	"crypto/tls"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/certwatcher"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"reckon"
	"reckon/controller"
)

const (
	// requestTimeout is the longest that an API server ever waits for a webhook.
	requestTimeout = 30 * time.Second
	// idleTimeout outlasts a Go client's, so that the client is the one to close.
	idleTimeout = 2 * time.Minute
	// drainTimeout, with the default delay, ends within a pod's grace period of 30 s.
	drainTimeout = 20 * time.Second
)

type serve struct {
	address, statusAddress, certDir, settings, kubeconfig string
	cachedReads                                           bool
	shutdownDelay                                         time.Duration
}

func (s *serve) declare(flags *flag.FlagSet) {
	flags.StringVar(&s.address, "address", fmt.Sprint(":", reviewPort), "where to serve "+reviewPath+", over TLS")
	flags.StringVar(&s.statusAddress, "status-address", fmt.Sprint(":", statusPort),
		"where to serve /healthz, /readyz and /metrics, over plain HTTP")
	flags.StringVar(&s.certDir, "cert-dir", certDir,
		"the `folder` of tls.crt and tls.key, which are read again when they change")
	flags.StringVar(&s.settings, "settings", "", settingsHelp)
	flags.StringVar(&s.kubeconfig, "kubeconfig", "",
		"the `file` that names the cluster; by default $KUBECONFIG, ~/.kube/config or the pod's own account")
	flags.BoolVar(&s.cachedReads, "cached-reads", true,
		"look other objects up in a cache; false asks the API server each time")
	flags.DurationVar(&s.shutdownDelay, "shutdown-delay", 5*time.Second,
		"how long to go on answering after SIGTERM, while the pod is taken out of its Service")
}

func (s *serve) run(ctx context.Context, _ io.Writer) error {
	logger := log.FromContext(ctx)
	settings, err := readSettings(ctx, s.settings)
	if err != nil {
		return err
	}
	home, err := s.connect(logger)
	if err != nil {
		return badFlag("kubeconfig", err)
	}
	handler, err := s.handler(home, settings, logger)
	if err != nil {
		return err
	}
	certificate, err := certwatcher.New(
		filepath.Join(s.certDir, corev1.TLSCertKey), filepath.Join(s.certDir, corev1.TLSPrivateKeyKey))
	if err != nil {
		return badFlag("cert-dir", err)
	}
	reviewListener, err := net.Listen("tcp", s.address)
	if err != nil {
		return badFlag("address", err)
	}
	defer reviewListener.Close()
	statusListener, err := net.Listen("tcp", s.statusAddress)
	if err != nil {
		return badFlag("status-address", err)
	}

	// The reviews that are answered after the signal still need the cache and the certificate.
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	reviews, status := newServer(handler, logger), newServer(statusHandler(ctx), logger)
	defer reviews.Close()
	defer status.Close()
	reviews.TLSConfig = &tls.Config{GetCertificate: certificate.GetCertificate, MinVersion: tls.VersionTLS12}
	parts := []func() error{
		func() error { return home.Start(background) },
		func() error { return certificate.Start(background) },
		func() error { return reviews.ServeTLS(reviewListener, "", "") },
		func() error { return status.Serve(statusListener) },
	}
	ended := make(chan error, len(parts))
	for _, part := range parts {
		go func() { ended <- part() }()
	}
	logger.Info("Serving", "address", reviewListener.Addr().String(), "statusAddress", statusListener.Addr().String(),
		"backend", reckon.Backend)

	select {
	case err := <-ended:
		return errors.Join(errors.New("stopped unasked"), err)
	case <-ctx.Done():
	}
	logger.Info("Shutting down", "delay", s.shutdownDelay.String())
	// An API server keeps its connections, and finds another replica only once they are closed.
	reviews.SetKeepAlivesEnabled(false)
	time.Sleep(s.shutdownDelay)
	drain, cancel := context.WithTimeout(background, drainTimeout)
	defer cancel()
	return reviews.Shutdown(drain)
}

func (s *serve) connect(logger logr.Logger) (cluster.Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = s.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("names no cluster, and this is not a pod")
	} else if err != nil {
		return nil, err
	}
	// The API server's own flow control applies. A limit here would only turn load into failed look-ups.
	config.QPS, config.UserAgent = -1, "reckon-webhook"
	return cluster.New(config, func(options *cluster.Options) {
		options.Logger = logger
		options.Cache = cache.Options{DefaultTransform: trim}
	})
}

// trim drops the copies that an object keeps of itself, which no rule reads and which are most of its size.
func trim(cached any) (any, error) {
	if object, ok := cached.(metav1.Object); ok {
		annotations := object.GetAnnotations()
		delete(annotations, corev1.LastAppliedConfigAnnotation)
		object.SetAnnotations(annotations)
		object.SetManagedFields(nil)
	}
	return cached, nil
}

func (s *serve) handler(home cluster.Cluster, settings []byte, logger logr.Logger) (http.Handler, error) {
	validator, err := controller.NewValidator(home, controller.Options{Settings: settings, CachedReads: s.cachedReads})
	if err != nil {
		return nil, err
	}
	reported, err := withReports(validator)
	if err != nil {
		return nil, err
	}
	// It refuses a body of 7 MiB, which is more than an API server sends.
	hook, err := admission.StandaloneWebhook(&admission.Webhook{Handler: reported},
		admission.StandaloneOptions{Logger: logger, MetricsPath: reviewPath})
	if err != nil {
		return nil, err
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST "+reviewPath, func(w http.ResponseWriter, r *http.Request) {
		// An API server guesses the type, but other callers, such as OPA, do not.
		w.Header().Set("Content-Type", "application/json")
		hook.ServeHTTP(w, r)
	})
	return mux, nil
}

// statusHandler is ready until ctx ends. Look-ups go to the API server until the cache is filled, so that need not wait.
func statusHandler(ctx context.Context) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(metrics.Registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if ctx.Err() != nil {
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}

func newServer(handler http.Handler, logger logr.Logger) *http.Server {
	return &http.Server{
		Handler:      handler,
		ReadTimeout:  requestTimeout,
		WriteTimeout: requestTimeout,
		IdleTimeout:  idleTimeout,
		ErrorLog:     slog.NewLogLogger(logr.ToSlogHandler(logger), slog.LevelInfo),
	}
}
