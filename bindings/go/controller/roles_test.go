package controller_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"reckon"
	"reckon/controller"
)

// actAs gives the world's next managers exactly the rights that the core names for some operations of one area.
func (w *world) actAs(options controller.Options, ops ...string) {
	w.Helper()
	request := map[string]any{"ops": ops, "cachedReads": options.CachedReads, "shadow": options.Shadow}
	if area, _, _ := strings.Cut(ops[0], "."); area != "admission" {
		settings := options.Settings
		if text, ok := settings.([]byte); ok {
			settings = reckon.Document(text)
		}
		request["settings"] = map[string]any{area: settings}
	}
	rights, err := reckon.Invoke[reckon.RBAC](w.Context(), "rbac", request)
	w.must(err)
	w.rights = &rights
}

// config leads to the named cluster with the world's rights there, or without actAs with all. A refusal fails the test.
func (w *world) config(cluster string) *rest.Config {
	w.Helper()
	if w.rights == nil {
		return server.Config
	}
	config := w.accountWith(*w.rights, cluster)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return roundTripper(func(request *http.Request) (*http.Response, error) {
			response, err := next.RoundTrip(request)
			if err == nil && response.StatusCode == http.StatusForbidden && !w.hasEnded.Load() {
				body, _ := io.ReadAll(response.Body)
				response.Body = io.NopCloser(bytes.NewReader(body))
				// The check of owners takes up to 30 s to learn of a new CRD, and refuses everyone until then.
				if !bytes.Contains(body, []byte("cannot find RESTMapping")) {
					w.Errorf("%s %s is forbidden: %q", request.Method, request.URL.Path, body)
				}
			}
			return response, err
		})
	})
	return config
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return f(request) }

// client writes through the world's faults.
func (w *world) client(cluster string) client.Client {
	w.Helper()
	inner, err := client.New(w.config(cluster), client.Options{
		Mapper: admin.RESTMapper(), FieldValidation: metav1.FieldValidationStrict,
	})
	w.must(err)
	return w.writes.client(inner, cluster)
}

func (w *world) clusters(_ context.Context, name string, _ reckon.Target) (client.Client, error) {
	return w.client(name), nil
}

// accounts has one service account for each set of rights, for all tests.
var accounts = struct {
	sync.Mutex
	byRights map[string]*rest.Config
}{byRights: map[string]*rest.Config{}}

func (w *world) accountWith(rights reckon.RBAC, cluster string) *rest.Config {
	w.Helper()
	key, err := json.Marshal([]any{rights, cluster})
	w.must(err)
	accounts.Lock()
	defer accounts.Unlock()
	if accounts.byRights[string(key)] == nil {
		account := client.ObjectKey{Namespace: "accounts", Name: fmt.Sprint("account-", len(accounts.byRights))}
		for _, made := range controller.Roles(rights, cluster, account) {
			w.ensureNamespace(made.GetNamespace())
			w.must(admin.Create(w.Context(), made))
		}
		for _, role := range rights.Roles {
			if ptr.Deref(role.Cluster, "") == cluster {
				w.awaitRight(account, ptr.Deref(role.Namespace, ""), role.Rules[0])
			}
		}
		accounts.byRights[string(key)] = w.logIn(account)
	}
	return rest.CopyConfig(accounts.byRights[string(key)])
}

// awaitRight returns once the API server's authorizer has seen a new binding.
func (w *world) awaitRight(account client.ObjectKey, namespace string, rule reckon.RBACRule) {
	w.Helper()
	resource, subresource, _ := strings.Cut(rule.Resources[0], "/")
	w.poll("a new right", func() bool {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:" + account.Namespace + ":" + account.Name,
			ResourceAttributes: &authorizationv1.ResourceAttributes{
				Namespace: namespace, Group: rule.APIGroups[0], Resource: resource, Subresource: subresource, Verb: rule.Verbs[0],
			},
		}}
		w.must(admin.Create(w.Context(), review))
		return review.Status.Allowed
	})
}

// poll is await with the test clock standing still.
func (w *world) poll(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}

// logIn returns a config with a token of a service account, which it creates if need be.
func (w *world) logIn(name client.ObjectKey) *rest.Config {
	w.Helper()
	w.ensureNamespace(name.Namespace)
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: name.Namespace, Name: name.Name}}
	w.must(client.IgnoreAlreadyExists(admin.Create(w.Context(), account)))
	token := &authenticationv1.TokenRequest{}
	w.must(admin.SubResource("token").Create(w.Context(), account, token))
	config := rest.AnonymousClientConfig(server.Config)
	config.BearerToken = token.Status.Token
	return config
}

func (w *world) writeKubeconfig(path string, config *rest.Config) {
	w.Helper()
	w.must(clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: config.Host, CertificateAuthorityData: config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {Token: config.BearerToken}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, path))
}

// Without this, the other tests could pass on an API server that enforces nothing.
func TestAnOwnerNeedsTheRightOnItsFinalizers(t *testing.T) {
	w := newWorld(t)
	w.seed("hpa.yaml")
	w.actAs(controller.Options{}, "hpa.reconcileRegistration")
	rules := w.rights.Roles[0].Rules
	for i := range rules {
		if rules[i].Resources[0] == "deployments/finalizers" {
			rules[i].Verbs = []string{"get"}
		}
	}
	config := w.accountWith(*w.rights, "")
	home, err := cluster.New(config)
	w.must(err)
	reconciler, err := controller.NewReconciler(home, "hpa.reconcileRegistration", controller.Options{})
	w.must(err)
	target := client.ObjectKey{Namespace: "media", Name: "thumbnails"}
	_, err = reconciler.Reconcile(t.Context(), reconcile.Request{NamespacedName: target})
	w.equal("forbidden", apierrors.IsForbidden(err), true)
	w.fails(err, "blockOwnerDeletion")
}

func TestAJobInAnotherNamespaceIsLeftAlone(t *testing.T) {
	// With CachedReads the account may watch all namespaces, so only the setting keeps the controller out.
	for _, isCached := range []bool{false, true} {
		t.Run(fmt.Sprint("CachedReads ", isCached), func(t *testing.T) {
			w := newWorld(t)
			w.seedUpgrade(w.clock.Now())
			for _, namespace := range []string{"sandbox", "cluster-upgrades"} {
				w.create(fmt.Sprintf(`{apiVersion: managedupgrade.appuio.io/v1beta1, kind: UpgradeJob,
					metadata: {namespace: %s, name: now},
					spec: {startAfter: "2020-01-01T00:00:00Z", startBefore: "2200-01-01T00:00:00Z",
						config: {upgradeTimeout: 1h, preUpgradeHealthChecks: {}, postUpgradeHealthChecks: {}}}}`,
					namespace))
			}
			settings := reckon.UpgradeSettings{WatchNamespace: "cluster-upgrades"}
			w.run(controller.Options{Settings: settings, CachedReads: isCached}, "upgrade.reconcileJob")
			w.await("our own job, and an event about it", func() bool {
				ours := w.get(upgradeJob, "cluster-upgrades", "now")
				return slices.ContainsFunc(w.list(kindOf("events.k8s.io/v1", "Event"), "cluster-upgrades"), func(event object) bool {
					return at(&event, "regarding.uid") == string(ours.GetUID())
				})
			})
			w.equal("the other's status", at(w.get(upgradeJob, "sandbox", "now"), "status"), nil)
		})
	}
}
