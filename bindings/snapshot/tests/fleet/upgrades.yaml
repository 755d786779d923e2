apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata:
  name: version
---
apiVersion: managedupgrade.appuio.io/v1beta1
kind: UpgradeConfig
metadata:
  name: weekly
  namespace: upgrades
  creationTimestamp: "2027-01-04T00:00:00Z"
spec:
  schedule: {cron: "0 22 * * 2", location: UTC}
  pinVersionWindow: 4h
  maxSchedulingDelay: 4h
  maxUpgradeStartDelay: 1h
  jobTemplate:
    metadata:
      annotations:
        example.com/pager: '{"auth": {"password": "not for a golden file"}}'
        example.com/route: '{"team": "platform"}'
        example.com/pager-token: not for a golden file
        "example.com/note\n": "<größe>\t\u202e"
---
apiVersion: managedupgrade.appuio.io/v1beta1
kind: UpgradeConfig
metadata:
  name: broken
  namespace: upgrades
spec:
  schedule: {cron: every Tuesday}
