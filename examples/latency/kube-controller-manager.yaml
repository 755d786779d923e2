# One of three controller managers has the new grace period.
apiVersion: operator.openshift.io/v1
kind: KubeControllerManager
metadata:
  name: cluster
spec:
  observedConfig:
    extendedArguments:
      node-monitor-grace-period: [2m0s]
status:
  nodeStatuses:
    - {nodeName: control-plane-a, currentRevision: 7}
    - {nodeName: control-plane-b, currentRevision: 6, targetRevision: 7}
    - {nodeName: control-plane-c, currentRevision: 6}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-6
  namespace: openshift-kube-controller-manager
data:
  config.yaml: '{"extendedArguments": {"node-monitor-grace-period": ["40s"]}}'
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-7
  namespace: openshift-kube-controller-manager
data:
  config.yaml: '{"extendedArguments": {"node-monitor-grace-period": ["2m0s"]}}'
