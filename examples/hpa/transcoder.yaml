# The last run moved this workload up to the policy steady. Its HPA still has the config of the rung before.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: transcoder
  namespace: media
  annotations:
    ottoscalr.io/max-pods: "40"
    ottoscalr.io/enable-hpa-enforcement: "true"
spec:
  replicas: 40
  selector:
    matchLabels: {app: transcoder}
  template:
    metadata:
      labels: {app: transcoder}
    spec:
      containers:
        - name: transcoder
          image: registry.example.com/transcoder:2.4
          resources:
            requests: {cpu: "1"}
            limits: {cpu: "1"}
---
apiVersion: ottoscaler.io/v1alpha1
kind: PolicyRecommendation
metadata:
  name: transcoder
  namespace: media
spec:
  workload: {apiVersion: apps/v1, kind: Deployment, name: transcoder}
  policy: steady
  targetHPAConfig: {min: 6, max: 40, targetMetricValue: 52}
  currentHPAConfig: {min: 6, max: 40, targetMetricValue: 30}
  generatedAt: "2027-01-05T20:59:58Z"
  transitionedAt: "2027-01-05T20:59:58Z"
  queuedForExecution: false
  queuedForExecutionAt: "2027-01-05T20:59:55Z"
status:
  conditions:
    - type: Initialized
      status: "True"
      reason: PolicyRecommendationCreated
      message: the workload is registered
      lastTransitionTime: "2027-01-05T14:40:00Z"
    - type: RecoTaskProgress
      status: "False"
      reason: RecoTaskRecommendationGenerated
      message: the last run succeeded
      lastTransitionTime: "2027-01-05T20:59:58Z"
    - type: HPAEnforced
      status: "True"
      reason: HPAIsCreated
      message: the HPA has the current config
      lastTransitionTime: "2027-01-05T17:50:00Z"
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: transcoder
  namespace: media
  labels: {created-by: ottoscalr}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: transcoder}
  minReplicas: 6
  maxReplicas: 40
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 5}
