# reckon's admission rules in Kubewarden. Push dist/reckon-policy.wasm to your registry and name it under `module`.
apiVersion: policies.kubewarden.io/v1
kind: ClusterAdmissionPolicy
metadata:
  name: reckon
spec:
  module: registry://registry.example.com/policies/reckon:0.1.0
  mutating: false
  # Deployments are among the rules, so an outage of the policy server must not stop every rollout.
  failurePolicy: Ignore
  settings:
    warnOnly: false
    rules: {}
  rules:
    - apiGroups: [core.gardener.cloud]
      apiVersions: ["*"]
      resources: [shoots]
      operations: [CREATE, UPDATE]
    - apiGroups: [extensions.gardener.cloud]
      apiVersions: ["*"]
      resources: [workers]
      operations: [CREATE, UPDATE, DELETE]
    - apiGroups: [kubermatic.k8c.io]
      apiVersions: ["*"]
      resources: [clusters]
      operations: [CREATE, UPDATE]
    - apiGroups: [cluster.k8s.io]
      apiVersions: ["*"]
      resources: [machinedeployments]
      operations: [CREATE, UPDATE]
    - apiGroups: [config.openshift.io]
      apiVersions: ["*"]
      resources: [nodes]
      operations: [CREATE, UPDATE, DELETE]
    - apiGroups: [managedupgrade.appuio.io]
      apiVersions: ["*"]
      resources: [upgradejobs]
      operations: [CREATE, UPDATE, DELETE]
    - apiGroups: [managedupgrade.appuio.io]
      apiVersions: ["*"]
      resources: [upgradeconfigs, upgradejobhooks, upgradesuspensionwindows, nodeforcedrains, clusterversions]
      operations: [CREATE, UPDATE]
    - apiGroups: [autoscaling]
      apiVersions: ["*"]
      resources: [horizontalpodautoscalers]
      operations: [CREATE, UPDATE]
    - apiGroups: [keda.sh]
      apiVersions: ["*"]
      resources: [scaledobjects]
      operations: [CREATE, UPDATE]
    - apiGroups: [ottoscaler.io]
      apiVersions: ["*"]
      resources: [policies, policyrecommendations]
      operations: [CREATE, UPDATE]
    - apiGroups: [apps]
      apiVersions: ["*"]
      resources: [deployments]
      operations: [CREATE, UPDATE]
    - apiGroups: [argoproj.io]
      apiVersions: ["*"]
      resources: [rollouts]
      operations: [CREATE, UPDATE]
  # What rules may look up. Leave out the kinds that your cluster lacks.
  contextAwareResources:
    - {apiVersion: extensions.gardener.cloud/v1alpha1, kind: Cluster}
    - {apiVersion: kubermatic.k8c.io/v1, kind: Cluster}
    - {apiVersion: kubermatic.k8c.io/v1, kind: Seed}
    - {apiVersion: operator.openshift.io/v1, kind: KubeAPIServer}
    - {apiVersion: operator.openshift.io/v1, kind: KubeControllerManager}
    - {apiVersion: config.openshift.io/v1, kind: ClusterVersion}
    - {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler}
    - {apiVersion: keda.sh/v1alpha1, kind: ScaledObject}
    - {apiVersion: ottoscaler.io/v1alpha1, kind: Policy}
    - {apiVersion: apps/v1, kind: Deployment}
    - {apiVersion: apps/v1, kind: StatefulSet}
    - {apiVersion: argoproj.io/v1alpha1, kind: Rollout}
---
# The policy server reads those kinds with its own service account.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: reckon-policy-context
rules:
  - apiGroups: [extensions.gardener.cloud]
    resources: [clusters]
    verbs: [get, list, watch]
  - apiGroups: [kubermatic.k8c.io]
    resources: [clusters, seeds]
    verbs: [get, list, watch]
  - apiGroups: [operator.openshift.io]
    resources: [kubeapiservers, kubecontrollermanagers]
    verbs: [get, list, watch]
  - apiGroups: [config.openshift.io]
    resources: [clusterversions]
    verbs: [get, list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [keda.sh]
    resources: [scaledobjects]
    verbs: [get, list, watch]
  - apiGroups: [ottoscaler.io]
    resources: [policies]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [argoproj.io]
    resources: [rollouts]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: reckon-policy-context
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reckon-policy-context}
subjects:
  - {kind: ServiceAccount, namespace: kubewarden, name: policy-server}
