package controller_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// patience bounds every wait. It is long because it is only ever spent by a test that fails.
const patience = 2 * time.Minute

var (
	// server is the one API server of all tests.
	server *envtest.Environment
	// admin is the tests' own client, free of faults.
	admin client.Client
)

var (
	worker         = kindOf("extensions.gardener.cloud/v1alpha1", "Worker")
	machines       = kindOf("machine.sapcloud.io/v1alpha1", "MachineDeployment")
	machineSet     = kindOf("machine.sapcloud.io/v1alpha1", "MachineSet")
	machineClass   = kindOf("machine.sapcloud.io/v1alpha1", "MachineClass")
	userCluster    = kindOf("kubermatic.k8c.io/v1", "Cluster")
	firstMachines  = kindOf("cluster.k8s.io/v1alpha1", "MachineDeployment")
	nodeConfig     = kindOf("config.openshift.io/v1", "Node")
	operator       = kindOf("operator.openshift.io/v1", "KubeControllerManager")
	clusterVersion = kindOf("config.openshift.io/v1", "ClusterVersion")
	upgradeJob     = kindOf("managedupgrade.appuio.io/v1beta1", "UpgradeJob")
	recommendation = kindOf("ottoscaler.io/v1alpha1", "PolicyRecommendation")
	autoscaler     = kindOf("autoscaling/v2", "HorizontalPodAutoscaler")
	deployment     = kindOf("apps/v1", "Deployment")
	batchJob       = kindOf("batch/v1", "Job")
	pod            = kindOf("v1", "Pod")
	kindOf         = schema.FromAPIVersionAndKind
)

// OpenShift's Machine and Argo's Rollout are left out, for the tests of absent kinds.
var customKinds = map[apiextensionsv1.ResourceScope][]schema.GroupVersionKind{
	apiextensionsv1.NamespaceScoped: {
		worker, machines, machineSet, machineClass, firstMachines, upgradeJob, recommendation,
		sibling(machines, "Machine"), sibling(userCluster, "Seed"), sibling(upgradeJob, "UpgradeConfig"),
		sibling(upgradeJob, "UpgradeJobHook"), sibling(upgradeJob, "UpgradeSuspensionWindow"),
		sibling(upgradeJob, "ClusterVersion"), sibling(upgradeJob, "NodeForceDrain"),
	},
	apiextensionsv1.ClusterScoped: {
		userCluster, nodeConfig, operator, clusterVersion, sibling(worker, "Cluster"), sibling(userCluster, "UserSSHKey"),
		sibling(recommendation, "Policy"), kindOf("machineconfiguration.openshift.io/v1", "MachineConfigPool"),
	},
}

func sibling(of schema.GroupVersionKind, kind string) schema.GroupVersionKind {
	return of.GroupVersion().WithKind(kind)
}

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	server = &envtest.Environment{
		// Whatever USE_EXISTING_CLUSTER says: the tests delete what they touch.
		UseExistingCluster:       ptr.To(false),
		CRDDirectoryPaths:        filepath.SplitList(os.Getenv("RECKON_CRDS")),
		ErrorIfCRDPathMissing:    true,
		CRDInstallOptions:        envtest.CRDInstallOptions{MaxTime: patience},
		WebhookInstallOptions:    webhookOptions(),
		ControlPlaneStartTimeout: patience,
		ControlPlaneStopTimeout:  patience,
	}
	err := startServer()
	if err == nil {
		m.Run()
	}
	if err = errors.Join(err, server.Stop()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func startServer() error {
	find := exec.Command("../../../tests/tools/find-api-server")
	find.Stderr = os.Stderr
	folder, err := find.Output()
	if err != nil {
		return fmt.Errorf("find an API server: %w", err)
	}
	server.BinaryAssetsDirectory = strings.TrimSpace(string(folder))
	// As on OpenShift: to block an owner's deletion, one needs a right on its finalizers.
	server.ControlPlane.GetAPIServer().Configure().Append("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	if _, err := server.Start(); err != nil {
		return err
	}
	var missing []*apiextensionsv1.CustomResourceDefinition
	for scope, kinds := range customKinds {
		for _, kind := range kinds {
			own := minimalCRD(kind, scope)
			isGiven := func(given *apiextensionsv1.CustomResourceDefinition) bool { return given.Name == own.Name }
			if !slices.ContainsFunc(server.CRDs, isGiven) {
				missing = append(missing, own)
			}
		}
	}
	fmt.Printf("%d CRDs from RECKON_CRDS, %d minimal ones\n", len(server.CRDs), len(missing))
	if err := install(missing...); err != nil {
		return err
	}
	admin, err = client.New(server.Config, client.Options{FieldValidation: metav1.FieldValidationStrict})
	return err
}

func install(crds ...*apiextensionsv1.CustomResourceDefinition) error {
	_, err := envtest.InstallCRDs(server.Config, envtest.CRDInstallOptions{CRDs: crds, MaxTime: patience})
	return err
}

// minimalCRD takes any content, and has a status subresource.
func minimalCRD(kind schema.GroupVersionKind, scope apiextensionsv1.ResourceScope) *apiextensionsv1.CustomResourceDefinition {
	plural, _ := meta.UnsafeGuessKindToResource(kind)
	// The guess would be "usersshkeies".
	name := strings.Replace(plural.Resource, "keies", "keys", 1)
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{
			Name:        name + "." + kind.Group,
			Annotations: map[string]string{apiextensionsv1.KubeAPIApprovedAnnotation: "unapproved, for tests"},
		},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: kind.Group,
			Scope: scope,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind.Kind, Plural: name},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: kind.Version, Served: true, Storage: true,
				Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
				Schema: &apiextensionsv1.CustomResourceValidation{
					OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: ptr.To(true)},
				},
			}},
		},
	}
}
