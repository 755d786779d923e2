# reckon's admission rules in Kubewarden; see docs/kubewarden.md. Name your registry under `module`, then pick by label:
#
#   kubectl apply -f policy.yaml -l 'reckon in (rbac, autoscalers, keda)'
#
# There is a policy for each system, because the audit scanner skips one that names a kind which the cluster lacks.
# With `failurePolicy: Ignore`, a policy server that is down or stuck does not stop every rollout.
---
# What the policies look up, the policy server reads with its own service account. Keep all three verbs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reckon-policy-context
  labels: {reckon: rbac}
rules:
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [get, list, watch]
  - apiGroups: [ottoscaler.io]
    resources: [policies]
    verbs: [get, list, watch]
  - apiGroups: [extensions.gardener.cloud]
    resources: [clusters]
    verbs: [get, list, watch]
  - apiGroups: [kubermatic.k8c.io]
    resources: [seeds]
    verbs: [get, list, watch]
  - apiGroups: [operator.openshift.io]
    resources: [kubeapiservers, kubecontrollermanagers]
    verbs: [get, list, watch]
  - apiGroups: [config.openshift.io]
    resources: [clusterversions]
    verbs: [get, list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reckon-policy-context
  labels: {reckon: rbac}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-policy-context}
subjects:
  - {kind: ServiceAccount, namespace: kubewarden, name: policy-server}
---
# The audit scanner lists what the policies review.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reckon-policy-audit
  labels: {reckon: rbac}
rules:
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [list]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [list]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [list]
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [list]
  - apiGroups: [ottoscaler.io]
    resources: [policies, policyrecommendations]
    verbs: [list]
  - apiGroups: [extensions.gardener.cloud]
    resources: [workers]
    verbs: [list]
  - apiGroups: [kubermatic.k8c.io]
    resources: [clusters]
    verbs: [list]
  - apiGroups: [cluster.k8s.io]
    resources: [machinedeployments]
    verbs: [list]
  - apiGroups: [config.openshift.io]
    resources: [nodes]
    verbs: [list]
  - apiGroups: [managedupgrade.appuio.io]
    resources: [upgradejobs, upgradeconfigs, upgradejobhooks, upgradesuspensionwindows, nodeforcedrains, clusterversions]
    verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reckon-policy-audit
  labels: {reckon: rbac}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-policy-audit}
subjects:
  - {kind: ServiceAccount, namespace: kubewarden, name: audit-scanner}
---
# Any cluster. Add the other kinds that your autoscalers target, here and in the role reckon-policy-context.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon-autoscalers
  labels: {reckon: autoscalers}
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings: {warnOnly: false}
  rules:
    - apiGroups: [autoscaling]
      apiVersions: [v2]
      resources: [horizontalpodautoscalers]
      operations: [CREATE, UPDATE]
  contextAwareResources:
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
    - {apiVersion: keda.sh/v1alpha1, kind: ScaledObject}
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: argoproj.io/v1alpha1, kind: Rollout}
---
# A cluster with KEDA.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon-keda
  labels: {reckon: keda}
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings: {warnOnly: false}
  rules:
    - apiGroups: [keda.sh]
      apiVersions: [v1alpha1]
      resources: [scaledobjects]
      operations: [CREATE, UPDATE]
  contextAwareResources:
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
    - {apiVersion: keda.sh/v1alpha1, kind: ScaledObject}
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: argoproj.io/v1alpha1, kind: Rollout}
---
# A cluster with Ottoscalr.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon-ottoscalr
  labels: {reckon: ottoscalr}
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings: {warnOnly: false}
  rules:
    - apiGroups: [ottoscaler.io]
      apiVersions: [v1alpha1]
      resources: [policies, policyrecommendations]
      operations: [CREATE, UPDATE]
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [deployments]
      operations: [CREATE, UPDATE]
  contextAwareResources:
    - {apiVersion: ottoscaler.io/v1alpha1, kind: Policy}
---
# A cluster with Ottoscalr and Argo Rollouts.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon-ottoscalr-rollouts
  labels: {reckon: ottoscalr-rollouts}
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings: {warnOnly: false}
  rules:
    - apiGroups: [argoproj.io]
      apiVersions: [v1alpha1]
      resources: [rollouts]
      operations: [CREATE, UPDATE]
---
# Gardener's runtime cluster. Shoots live in the virtual garden, which also needs virtual-garden.yaml.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon-gardener-garden
  labels: {reckon: gardener-garden}
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  # The scanner cannot see into the virtual garden.
  backgroundAudit: false
  settings: {warnOnly: false}
  rules:
    - apiGroups: [core.gardener.cloud]
      apiVersions: [v1beta1]
      resources: [shoots]
      operations: [CREATE, UPDATE]
---
# Each of Gardener's seeds.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon-gardener-seed
  labels: {reckon: gardener-seed}
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings: {warnOnly: false}
  rules:
    - apiGroups: [extensions.gardener.cloud]
      apiVersions: [v1alpha1]
      resources: [workers]
      operations: [CREATE, UPDATE, DELETE]
  contextAwareResources:
    - {apiVersion: extensions.gardener.cloud/v1alpha1, kind: Cluster}
---
# Each of Kubermatic's seed clusters.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon-kubermatic-seed
  labels: {reckon: kubermatic-seed}
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings: {warnOnly: false}
  rules:
    - apiGroups: [kubermatic.k8c.io]
      apiVersions: [v1]
      resources: [clusters]
      operations: [CREATE, UPDATE]
  contextAwareResources:
    - {apiVersion: kubermatic.k8c.io/v1, kind: Seed}
---
# Each of Kubermatic's user clusters.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon-kubermatic-user-cluster
  labels: {reckon: kubermatic-user-cluster}
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings:
    warnOnly: false
    # These compare a MachineDeployment with its Cluster, which is in the seed.
    rules: {bootstrap.skew-kubernetes: "off", bootstrap.skew-kubermatic: "off"}
  rules:
    - apiGroups: [cluster.k8s.io]
      apiVersions: [v1alpha1]
      resources: [machinedeployments]
      operations: [CREATE, UPDATE]
---
# An OpenShift cluster.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon-openshift
  labels: {reckon: openshift}
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings: {warnOnly: false}
  rules:
    - apiGroups: [config.openshift.io]
      apiVersions: [v1]
      resources: [nodes]
      operations: [CREATE, UPDATE, DELETE]
  contextAwareResources:
    - {apiVersion: operator.openshift.io/v1, kind: KubeAPIServer}
    - {apiVersion: operator.openshift.io/v1, kind: KubeControllerManager}
    - {apiVersion: v1, kind: ConfigMap}
---
# An OpenShift cluster with APPUiO's upgrade controller.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon-appuio
  labels: {reckon: appuio}
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  failurePolicy: Ignore
  timeoutSeconds: 5
  timeoutEvalSeconds: 5
  settings: {warnOnly: false}
  rules:
    - apiGroups: [managedupgrade.appuio.io]
      apiVersions: [v1beta1]
      resources: [upgradejobs]
      operations: [CREATE, UPDATE, DELETE]
    - apiGroups: [managedupgrade.appuio.io]
      apiVersions: [v1beta1]
      resources: [upgradeconfigs, upgradejobhooks, upgradesuspensionwindows, nodeforcedrains, clusterversions]
      operations: [CREATE, UPDATE]
  contextAwareResources:
    - {apiVersion: config.openshift.io/v1, kind: ClusterVersion}
