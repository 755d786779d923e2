# A healthy cluster. It gets its first workers.
apiVersion: kubermatic.k8c.io/v1
kind: Cluster
metadata:
  name: storefront
  uid: 5b1f0c1e-7a52-4c0b-9d33-0e6f2a8c4d11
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
  cloud:
    dc: aws-stockholm
    providerName: aws
    aws:
      vpcID: vpc-0a1
      securityGroupID: sg-storefront
      instanceProfileName: storefront-workers
      roleARN: storefront-control-plane
      routeTableID: rtb-0a1
  exposeStrategy: Tunneling
  clusterNetwork:
    dnsDomain: cluster.local
    proxyMode: ipvs
    pods: {cidrBlocks: [172.25.0.0/16]}
    services: {cidrBlocks: [10.240.16.0/20]}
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
    matchLabels: {app: machine-controller-webhook}
  template:
    metadata:
      labels: {app: machine-controller-webhook}
    spec:
      containers: [{name: webhook, image: "registry.example.com/machine-controller-webhook:1.0"}]
status:
  replicas: 1
  readyReplicas: 1
  updatedReplicas: 1
