# Lean: a high target, and slow to add pods. It is tried beside hpa.yaml, not deployed, so it has no namespace.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: checkout-lean
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: checkout
  minReplicas: 2
  maxReplicas: 20
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 250
  behavior:
    scaleUp:
      policies:
        - type: Pods
          value: 1
          periodSeconds: 120
