# A small fleet. Its pools have fixed sizes, so no MachineDeployments are needed to count their machines.
---
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata:
  name: checkout
  namespace: garden-shop
spec:
  cloudProfile: {name: aws}
  credentialsBindingName: aws
  region: eu-north-1
  networking: {type: calico, nodes: 10.250.0.0/16}
  kubernetes:
    version: 1.34.3
  maintenance:
    timeWindow: {begin: 220000+0100, end: 230000+0100}
    autoUpdate: {kubernetesVersion: true, machineImageVersion: false}
  provider:
    type: aws
    workers:
      - name: web
        machine:
          type: m7i.xlarge
          image: {name: gardenlinux, version: 1877.4.0}
        volume: {type: gp3, size: 50Gi}
        minimum: 9
        maximum: 9
        maxSurge: 3
        zones: [eu-north-1a, eu-north-1b, eu-north-1c]
---
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata:
  name: staging
  namespace: garden-shop
spec:
  cloudProfile: {name: aws}
  credentialsBindingName: aws
  region: eu-north-1
  networking: {type: calico, nodes: 10.250.0.0/16}
  kubernetes:
    version: 1.34.3
  maintenance:
    timeWindow: {begin: 030000+0100, end: 040000+0100}
    autoUpdate: {kubernetesVersion: true, machineImageVersion: true}
  provider:
    type: aws
    workers:
      - name: web
        machine:
          type: m7i.large
          image: {name: gardenlinux, version: 1877.6.0}
        volume: {type: gp3, size: 50Gi}
        minimum: 3
        maximum: 3
        maxSurge: 3
        zones: [eu-north-1a, eu-north-1b, eu-north-1c]
---
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata:
  name: reports
  namespace: garden-data
spec:
  cloudProfile: {name: aws}
  credentialsBindingName: aws
  region: eu-north-1
  networking: {type: calico, nodes: 10.250.0.0/16}
  kubernetes:
    version: 1.33.5
  maintenance:
    timeWindow: {begin: 230000+0100, end: 010000+0100}
    autoUpdate: {kubernetesVersion: true, machineImageVersion: false}
  provider:
    type: aws
    workers:
      - name: db
        machine:
          type: m7i.xlarge
          image: {name: gardenlinux, version: 1877.4.0}
        volume: {type: gp3, size: 50Gi}
        minimum: 2
        maximum: 2
        maxSurge: 1
        zones: [eu-north-1a, eu-north-1b]
