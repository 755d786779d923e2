# A node that has been draining since 20:30, against a grace period of 20 minutes.
apiVersion: managedupgrade.appuio.io/v1beta1
kind: NodeForceDrain
metadata:
  name: app-nodes
  namespace: node-drains
spec:
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/app: ""
  nodeDrainGracePeriod: 20m
  podForceDeleteGracePeriod: 5m
  podJQSelector: '.metadata.labels["example.com/keep"] != "true"'
status:
  lastObservedNodeDrain:
    - nodeName: app-7f2c
      drainID: uncordon-rendered-worker-41
      observedTime: "2027-01-05T20:30:00Z"
---
apiVersion: v1
kind: Node
metadata:
  name: app-7f2c
  labels:
    node-role.kubernetes.io/app: ""
  annotations:
    machineconfiguration.openshift.io/desiredDrain: drain-rendered-worker-42
    machineconfiguration.openshift.io/lastAppliedDrain: uncordon-rendered-worker-41
---
# Deleted: the node is overdue.
apiVersion: v1
kind: Pod
metadata:
  name: indexer-0
  namespace: archive
spec:
  nodeName: app-7f2c
  containers: [{name: indexer, image: "registry.example.com/indexer:1.0"}]
---
# Forced: it has been terminating since 20:50.
apiVersion: v1
kind: Pod
metadata:
  name: exporter-0
  namespace: archive
  deletionTimestamp: "2027-01-05T21:50:00Z"
  deletionGracePeriodSeconds: 3600
spec:
  nodeName: app-7f2c
  containers: [{name: exporter, image: "registry.example.com/exporter:1.0"}]
---
# Spared by podJQSelector.
apiVersion: v1
kind: Pod
metadata:
  name: ledger-0
  namespace: archive
  labels:
    example.com/keep: "true"
spec:
  nodeName: app-7f2c
  containers: [{name: ledger, image: "registry.example.com/ledger:1.0"}]
---
# Spared because its DaemonSet exists.
apiVersion: v1
kind: Pod
metadata:
  name: log-shipper-x4k9p
  namespace: archive
  ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: log-shipper
      uid: 5d1c7a52-3e0b-4f6d-8a19-c2b74e90f3d6
      controller: true
spec:
  nodeName: app-7f2c
  containers: [{name: log-shipper, image: "registry.example.com/log-shipper:1.0"}]
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: log-shipper
  namespace: archive
  uid: 5d1c7a52-3e0b-4f6d-8a19-c2b74e90f3d6
spec:
  selector:
    matchLabels: {app: log-shipper}
  template:
    metadata:
      labels: {app: log-shipper}
    spec:
      containers: [{name: log-shipper, image: "registry.example.com/log-shipper:1.0"}]
