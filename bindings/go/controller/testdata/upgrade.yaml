apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec: {clusterID: 0b9f6c1e-52a7-4d38-9c64-7e1f3a8d2b50, channel: stable-4.18}
status:
  availableUpdates: [{version: 4.18.12, image: "example.com/release:4.18.12"}]
  history: [{state: Completed, version: 4.18.7, image: "example.com/release:4.18.7"}]
---
apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata: {name: worker}
status: {machineCount: 6, updatedMachineCount: 6}
---
apiVersion: managedupgrade.appuio.io/v1beta1
kind: UpgradeJobHook
metadata: {name: announce, namespace: cluster-upgrades}
spec:
  events: [Start]
  selector:
    matchLabels: {stage: production}
  template:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers: [{name: announce, image: example.com/announce}]
---
apiVersion: managedupgrade.appuio.io/v1beta1
kind: UpgradeConfig
metadata: {name: production, namespace: cluster-upgrades}
spec:
  schedule: {cron: "MINUTE HOUR * * *", location: UTC}
  pinVersionWindow: 1m
  maxSchedulingDelay: 6h
  maxUpgradeStartDelay: 6h
  jobTemplate:
    metadata:
      labels: {stage: production}
    spec:
      config:
        upgradeTimeout: 12h
        preUpgradeHealthChecks: {timeout: 1h}
        postUpgradeHealthChecks: {timeout: 1h}
