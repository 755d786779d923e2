# The API servers all have the new tolerations.
apiVersion: operator.openshift.io/v1
kind: KubeAPIServer
metadata:
  name: cluster
spec:
  observedConfig:
    apiServerArguments:
      default-not-ready-toleration-seconds: ["60"]
      default-unreachable-toleration-seconds: ["60"]
status:
  nodeStatuses:
    - {nodeName: control-plane-a, currentRevision: 12}
    - {nodeName: control-plane-b, currentRevision: 12}
    - {nodeName: control-plane-c, currentRevision: 12}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: config-12
  namespace: openshift-kube-apiserver
data:
  config.yaml: |
    {
      "apiServerArguments": {
        "default-not-ready-toleration-seconds": ["60"],
        "default-unreachable-toleration-seconds": ["60"]
      }
    }
