apiVersion: config.openshift.io/v1
kind: Node
metadata: {name: cluster}
spec: {workerLatencyProfile: Default}
---
apiVersion: operator.openshift.io/v1
kind: KubeControllerManager
metadata: {name: cluster}
spec: {}
status:
  nodeStatuses: [{nodeName: a, currentRevision: 6}]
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
