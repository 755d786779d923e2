package controller_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
	"sigs.k8s.io/yaml"

	"reckon"
	"reckon/controller"
)

const (
	benchCallers = 4
	benchTurns   = 7
	benchTurn    = 500 * time.Millisecond
	// benchReviews is the least that a turn needs to have a 99th percentile.
	benchReviews = 100
)

// BenchmarkWebhook has reckon-webhook take turns with a handler that decodes a review and accepts it, both over TLS.
func BenchmarkWebhook(b *testing.B) {
	w := newWorld(b)
	for namespace, neighbours := range map[string]int{"few": 5, "many": 50} {
		for i := range neighbours {
			name := fmt.Sprint("app-", i)
			w.create(workload("Deployment", namespace, name, name), hpaOn(namespace, name, "apps/v1 Deployment "+name))
		}
		w.create(workload("Deployment", namespace, "web", "web"))
	}
	text, err := os.ReadFile("../../../examples/worker/shoot.yaml")
	w.must(err)
	shoot, err := yaml.YAMLToJSON(text)
	w.must(err)

	pair := w.newKeyPair()
	running, yardstick := w.serve(w.reviewersAccount(controller.Options{CachedReads: true}), pair, "serve"), w.acceptOnly(pair)
	for _, row := range [][2]string{
		{"Deployment", workload("Deployment", "few", "new", "new")},
		{"Shoot", string(shoot)},
		{"HPA among 5", hpaOn("few", "web", "apps/v1 Deployment web")},
		{"HPA among 50", hpaOn("many", "web", "apps/v1 Deployment web")},
	} {
		b.Run(reckon.Backend+"/"+row[0], func(b *testing.B) {
			body, caller := reviewOf(creationOf(row[1])), pair.client()
			defer caller.CloseIdleConnections()
			// The first turn fills the cache.
			load(b, caller, running.url, body)
			figures := map[string][]float64{}
			for range benchTurns {
				rate, p99 := load(b, caller, running.url, body)
				plainRate, plainP99 := load(b, caller, yardstick, body)
				for unit, figure := range map[string]float64{
					"reviews/s": rate, "reviews/s(accept)": plainRate, "reviews/s(ratio)": rate / plainRate,
					"p99-ms": p99, "p99-ms(accept)": plainP99, "p99(ratio)": p99 / plainP99,
				} {
					figures[unit] = append(figures[unit], figure)
				}
			}
			b.ReportMetric(0, "ns/op")
			for unit, turns := range figures {
				b.ReportMetric(percentile(turns, 50), unit)
			}
		})
	}
}

func (w *world) acceptOnly(pair keyPair) (url string) {
	accept := func(context.Context, admission.Request) admission.Response { return admission.Allowed("") }
	certificate, err := tls.X509KeyPair(pair.certificates, pair.key)
	w.must(err)
	plain := httptest.NewUnstartedServer(&admission.Webhook{Handler: admission.HandlerFunc(accept)})
	plain.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	plain.StartTLS()
	w.Cleanup(plain.Close)
	return plain.URL
}

// load has each caller send a review as soon as its last is answered, for one turn.
func load(b *testing.B, caller *http.Client, url string, body []byte) (perSecond, p99Milliseconds float64) {
	var callers sync.WaitGroup
	start, times := time.Now(), make([][]float64, benchCallers)
	for i := range times {
		callers.Go(func() {
			for sent := time.Now(); sent.Sub(start) < benchTurn || len(times[i])*benchCallers < benchReviews; {
				response, err := post(caller, url, bytes.NewReader(body))
				// A look-up that failed would be quicker than one that worked.
				if err != nil || !response.Allowed || strings.Contains(strings.Join(response.Warnings, ""), "lookup-failed") {
					b.Error(response, err)
					return
				}
				times[i] = append(times[i], time.Since(sent).Seconds()*1000)
				sent = time.Now()
			}
		})
	}
	callers.Wait()
	if b.Failed() {
		b.FailNow()
	}
	all := slices.Concat(times...)
	return float64(len(all)) / time.Since(start).Seconds(), percentile(all, 99)
}

func percentile(values []float64, percent int) float64 {
	slices.Sort(values)
	return values[len(values)*percent/100]
}
