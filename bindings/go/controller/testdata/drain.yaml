apiVersion: managedupgrade.appuio.io/v1beta1
kind: NodeForceDrain
metadata: {name: app-nodes, namespace: node-drains}
spec:
  nodeSelector:
    matchLabels: {role: app}
  nodeDrainGracePeriod: 5s
  podForceDeleteGracePeriod: 10s
---
apiVersion: v1
kind: Node
metadata:
  name: app-1
  labels: {role: app}
  annotations:
    machineconfiguration.openshift.io/desiredDrain: drain-rendered-worker-42
    machineconfiguration.openshift.io/lastAppliedDrain: uncordon-rendered-worker-41
---
# No kubelet ends it, so it has to be forced.
apiVersion: v1
kind: Pod
metadata: {name: stuck, namespace: archive}
spec:
  nodeName: app-1
  containers: [{name: main, image: example.com/main}]
---
apiVersion: v1
kind: Pod
metadata: {name: elsewhere, namespace: archive}
spec:
  nodeName: app-2
  containers: [{name: main, image: example.com/main}]
