# A new workload: it has no PolicyRecommendation yet.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: thumbnails
  namespace: media
  annotations:
    ottoscalr.io/max-pods: "12"
    ottoscalr.io/enable-hpa-enforcement: "true"
spec:
  replicas: 12
  selector:
    matchLabels: {app: thumbnails}
  template:
    metadata:
      labels: {app: thumbnails}
    spec:
      containers:
        - name: thumbnails
          image: registry.example.com/thumbnails:2.4
          resources:
            requests: {cpu: "1"}
            limits: {cpu: "1"}
