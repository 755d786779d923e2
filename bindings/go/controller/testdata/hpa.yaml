apiVersion: ottoscaler.io/v1alpha1
kind: Policy
metadata: {name: steady}
spec: {riskIndex: 20, minReplicaPercentageCut: 100, targetUtilization: 30, isDefault: true}
---
apiVersion: ottoscaler.io/v1alpha1
kind: Policy
metadata: {name: thrifty, finalizers: [finalizer.ottoscaler.io]}
spec: {riskIndex: 30, minReplicaPercentageCut: 100, targetUtilization: 40}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: thumbnails
  namespace: media
  annotations:
    ottoscalr.io/max-pods: "20"
    ottoscalr.io/enable-hpa-enforcement: "true"
spec:
  selector:
    matchLabels: {app: thumbnails}
  template:
    metadata:
      labels: {app: thumbnails}
    spec:
      containers: [{name: main, image: example.com/thumbnails}]
---
apiVersion: v1
kind: Pod
metadata:
  name: thumbnails-1
  namespace: media
  labels: {app: thumbnails}
spec:
  containers:
    - name: main
      image: example.com/thumbnails
      resources:
        limits: {cpu: "1"}
