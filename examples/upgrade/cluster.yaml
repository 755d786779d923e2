# What OpenShift reports: a healthy cluster with two updates on offer.
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
spec:
  clusterID: 0b9f6c1e-52a7-4d38-9c64-7e1f3a8d2b50
  channel: stable-4.18
status:
  availableUpdates:
    - version: 4.18.9
      image: registry.example.com/openshift/release:4.18.9
    - version: 4.18.12
      image: registry.example.com/openshift/release:4.18.12
  history:
    - state: Completed
      version: 4.18.7
      image: registry.example.com/openshift/release:4.18.7
      startedTime: "2026-12-08T21:00:00Z"
      completionTime: "2026-12-08T22:10:00Z"
      verified: true
  desired:
    version: 4.18.7
    image: registry.example.com/openshift/release:4.18.7
  observedGeneration: 1
  versionHash: 3kZq1uV8xWc=
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: master
  labels:
    pools.operator.machineconfiguration.openshift.io/master: ""
spec: {}
status:
  machineCount: 3
  updatedMachineCount: 3
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: worker
  labels:
    pools.operator.machineconfiguration.openshift.io/worker: ""
spec: {}
status:
  machineCount: 6
  updatedMachineCount: 6
