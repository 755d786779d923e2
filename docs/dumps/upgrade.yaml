# An OpenShift cluster 45 minutes into an upgrade, as `oc get -o yaml` prints it, cut to what matters.
apiVersion: v1
kind: List
items:
  - apiVersion: managedupgrade.appuio.io/v1beta1
    kind: UpgradeJob
    metadata:
      name: hotfix
      namespace: cluster-upgrades
      creationTimestamp: "2027-01-05T17:00:00Z"
    spec:
      startAfter: "2027-01-05T21:00:00Z"
      startBefore: "2027-01-05T22:00:00Z"
      desiredVersion: {version: 4.18.12, image: "registry.example.com/openshift/release:4.18.12"}
      config: {upgradeTimeout: 12h0m0s}
    status:
      conditions:
        - {type: Started, status: "True", reason: Started, lastTransitionTime: "2027-01-05T21:00:00Z"}
        - {type: PreHealthCheckDone, status: "True", reason: Completed, lastTransitionTime: "2027-01-05T21:00:00Z"}
        - {type: UpgradeCompleted, status: "False", reason: InProgress, lastTransitionTime: "2027-01-05T21:00:00Z"}
  - apiVersion: config.openshift.io/v1
    kind: ClusterVersion
    metadata:
      name: version
      annotations:
        managedupgrade.appuio.io/upgrade-job: cluster-upgrades/hotfix
    spec:
      channel: stable-4.18
      desiredUpdate: {version: 4.18.12, image: "registry.example.com/openshift/release:4.18.12"}
    status:
      conditions:
        - type: Failing
          status: "True"
          reason: ClusterOperatorDegraded
          message: Cluster operator ingress is degraded
          lastTransitionTime: "2027-01-05T21:42:00Z"
        - {type: Progressing, status: "True", lastTransitionTime: "2027-01-05T21:00:00Z"}
  - apiVersion: config.openshift.io/v1
    kind: ClusterOperator
    metadata:
      name: ingress
    status:
      conditions:
        - type: Degraded
          status: "True"
          reason: IngressDegraded
          message: 1/2 of replicas are available
          lastTransitionTime: "2027-01-05T21:02:00Z"
  - apiVersion: machineconfiguration.openshift.io/v1
    kind: MachineConfigPool
    metadata:
      name: worker
    status: {machineCount: 6, updatedMachineCount: 6}
