# An autoscaler at rest and its target, as `kubectl get hpa,deployments -o yaml` prints them, cut to what matters.
apiVersion: v1
kind: List
items:
  - apiVersion: autoscaling/v2
    kind: HorizontalPodAutoscaler
    metadata:
      name: checkout
      namespace: storefront
    spec:
      scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: checkout}
      minReplicas: 3
      maxReplicas: 20
      metrics:
        - type: Resource
          resource: {name: cpu, target: {type: Utilization, averageUtilization: 50}}
    status:
      currentReplicas: 4
      desiredReplicas: 4
      currentMetrics:
        - type: Resource
          resource: {name: cpu, current: {averageUtilization: 52, averageValue: 260m}}
  - apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: checkout
      namespace: storefront
    spec:
      replicas: 4
      selector:
        matchLabels: {app: checkout}
    status: {replicas: 4, readyReplicas: 4, updatedReplicas: 4}
