apiVersion: kubermatic.k8c.io/v1
kind: Seed
metadata:
  name: kubermatic
  namespace: kubermatic
spec:
  kubeconfig:
    name: seed-kubeconfig
    namespace: kubermatic
  datacenters:
    aws-stockholm:
      country: SE
      location: Stockholm
      spec:
        aws:
          region: eu-north-1
          images:
            flatcar: ami-0f1a7ca4000000001
        operatingSystemProfiles:
          flatcar: osp-flatcar
---
apiVersion: kubermatic.k8c.io/v1
kind: UserSSHKey
metadata:
  name: key-on-call
spec:
  name: on-call
  project: retail
  clusters: [storefront]
  publicKey: ssh-ed25519 AAAAexample on-call@example.com
---
apiVersion: kubermatic.k8c.io/v1
kind: Cluster
metadata:
  name: storefront
  labels:
    project-id: retail
  annotations:
    kubermatic.io/initial-machinedeployment-request: |
      {
        "spec": {
          "replicas": 3,
          "template": {
            "metadata": {"labels": {"team": "storefront"}},
            "spec": {
              "providerSpec": {
                "value": {
                  "cloudProvider": "aws",
                  "cloudProviderSpec": {"instanceType": "m7i.large", "subnetId": "subnet-0a1"},
                  "operatingSystem": "flatcar"
                }
              }
            }
          }
        }
      }
spec:
  humanReadableName: storefront
  version: 1.33.4
  exposeStrategy: Tunneling
  clusterNetwork:
    dnsDomain: cluster.local
    proxyMode: ipvs
    pods: {cidrBlocks: [172.25.0.0/16]}
    services: {cidrBlocks: [10.240.16.0/20]}
  cloud:
    dc: aws-stockholm
    providerName: aws
    aws:
      vpcID: vpc-0a1
      roleARN: storefront-control-plane
      routeTableID: rtb-0a1
      securityGroupID: sg-storefront
      instanceProfileName: storefront-workers
status:
  namespaceName: cluster-storefront
  extendedHealth:
    apiserver: HealthStatusUp
    controller: HealthStatusUp
    scheduler: HealthStatusUp
    etcd: HealthStatusUp
    cloudProviderInfrastructure: HealthStatusUp
    userClusterControllerManager: HealthStatusUp
    machineController: HealthStatusUp
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: machine-controller-webhook
  namespace: cluster-storefront
spec:
  replicas: 1
  selector:
    matchLabels: {app: webhook}
  template:
    metadata:
      labels: {app: webhook}
    spec:
      containers: [{name: webhook, image: example.com/webhook}]
