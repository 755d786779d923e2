# Upgrades on Tuesday evenings of odd weeks. The version is chosen four hours ahead.
apiVersion: managedupgrade.appuio.io/v1beta1
kind: UpgradeConfig
metadata:
  name: production
  namespace: cluster-upgrades
  creationTimestamp: "2027-01-02T09:00:00Z"
  labels:
    stage: production
spec:
  schedule:
    cron: "0 22 * * 2"
    isoWeek: "@odd"
    location: Europe/Zurich
  pinVersionWindow: 4h
  maxSchedulingDelay: 4h
  maxUpgradeStartDelay: 1h
  jobTemplate:
    metadata:
      labels:
        stage: production
    spec:
      config:
        upgradeTimeout: 12h
        preUpgradeHealthChecks:
          timeout: 1h
        postUpgradeHealthChecks:
          timeout: 1h
        # The workers restart three hours after the control plane has begun.
        machineConfigPools:
          - matchLabels:
              matchLabels:
                pools.operator.machineconfiguration.openshift.io/worker: ""
            delayUpgrade:
              delayMin: 3h
              delayMax: 5h
---
# The configSelector keeps jobs from being created, and the jobSelector stops one that was created before.
apiVersion: managedupgrade.appuio.io/v1beta1
kind: UpgradeSuspensionWindow
metadata:
  name: annual-audit
  namespace: cluster-upgrades
spec:
  start: "2027-02-01T00:00:00Z"
  end: "2027-02-08T00:00:00Z"
  reason: No changes during the audit
  configSelector:
    matchLabels:
      stage: production
  jobSelector:
    matchLabels:
      stage: production
---
apiVersion: managedupgrade.appuio.io/v1beta1
kind: UpgradeJobHook
metadata:
  name: announce
  namespace: cluster-upgrades
spec:
  events: [Finish]
  selector:
    matchLabels:
      stage: production
  template:
    spec:
      activeDeadlineSeconds: 300
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: announce
              image: registry.example.com/announce:1.0
              args: ["$(JOB_metadata_name) has ended: $(EVENT_reason)"]
