# The ladder. A workload starts on the lowest riskIndex and climbs a rung every three hours, up to the default.
apiVersion: ottoscaler.io/v1alpha1
kind: Policy
metadata:
  name: at-rest
  finalizers: [finalizer.ottoscaler.io]
spec: {riskIndex: 1, minReplicaPercentageCut: 0, targetUtilization: 5}
---
# Every ladder needs a rung with the whole cut and a target as low as minTarget, or a run that falls back fails.
apiVersion: ottoscaler.io/v1alpha1
kind: Policy
metadata:
  name: wary
  finalizers: [finalizer.ottoscaler.io]
spec: {riskIndex: 10, minReplicaPercentageCut: 100, targetUtilization: 5}
---
apiVersion: ottoscaler.io/v1alpha1
kind: Policy
metadata:
  name: steady
  finalizers: [finalizer.ottoscaler.io]
spec: {riskIndex: 20, minReplicaPercentageCut: 100, targetUtilization: 30}
---
apiVersion: ottoscaler.io/v1alpha1
kind: Policy
metadata:
  name: thrifty
  finalizers: [finalizer.ottoscaler.io]
spec: {riskIndex: 30, minReplicaPercentageCut: 100, targetUtilization: 60, isDefault: true}
