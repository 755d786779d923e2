apiVersion: extensions.gardener.cloud/v1alpha1
kind: Cluster
metadata:
  name: shoot--shop--prod
spec:
  shoot:
    apiVersion: core.gardener.cloud/v1beta1
    kind: Shoot
    metadata:
      name: prod
      namespace: garden-shop
    spec:
      kubernetes:
        version: 1.33.5
    status:
      technicalID: shoot--shop--prod
  cloudProfile:
    apiVersion: core.gardener.cloud/v1beta1
    kind: CloudProfile
    metadata:
      name: aws
    spec:
      machineTypes:
        - {name: m7i.xlarge, cpu: "4", memory: 16Gi}
      providerConfig:
        apiVersion: aws.provider.extensions.gardener.cloud/v1alpha1
        kind: CloudProfileConfig
        machineImages:
          - name: gardenlinux
            versions:
              - version: 1877.6.0
                regions: [{name: eu-north-1, ami: ami-0a4e1877000000006}]
---
apiVersion: extensions.gardener.cloud/v1alpha1
kind: Worker
metadata:
  name: prod
  namespace: shoot--shop--prod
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
      nodeAgentSecretName: gardener-node-agent-web-1
      userDataSecretRef: {name: user-data, key: data}
      volume:
        type: gp3
        size: 50Gi
      minimum: 4
      maximum: 11
      maxSurge: 3
      maxUnavailable: 0
      zones: [eu-north-1a, eu-north-1b]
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
