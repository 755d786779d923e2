# The pool has just been given a newer image and a third zone.
apiVersion: extensions.gardener.cloud/v1alpha1
kind: Worker
metadata:
  name: prod
  namespace: shoot--shop--prod
  generation: 8
  finalizers: [extensions.gardener.cloud/worker]
spec:
  type: aws
  region: eu-north-1
  secretRef:
    name: cloudprovider
    namespace: shoot--shop--prod
  pools:
    - name: web
      machineType: m7i.xlarge
      machineImage:
        name: gardenlinux
        version: 1877.6.0
      kubernetesVersion: 1.33.5
      nodeAgentSecretName: gardener-node-agent-web-1eab51a1bbd87835
      volume:
        type: gp3
        size: 50Gi
      minimum: 4
      maximum: 11
      maxSurge: 3
      maxUnavailable: 0
      zones: [eu-north-1a, eu-north-1b, eu-north-1c]
      userDataSecretRef: {name: user-data-web, key: cloud_config}
  infrastructureProviderStatus:
    apiVersion: aws.provider.extensions.gardener.cloud/v1alpha1
    kind: InfrastructureStatus
    iam:
      instanceProfiles: [{purpose: nodes, name: shoot--shop--prod-nodes}]
    vpc:
      securityGroups: [{purpose: nodes, id: sg-0001}]
      subnets:
        - {purpose: nodes, id: subnet-000a, zone: eu-north-1a}
        - {purpose: nodes, id: subnet-000b, zone: eu-north-1b}
        - {purpose: nodes, id: subnet-000c, zone: eu-north-1c}
status:
  observedGeneration: 7
  lastOperation:
    type: Reconcile
    state: Succeeded
    progress: 100
    description: Reconcile has succeeded
    lastUpdateTime: "2027-01-04T22:10:00Z"
