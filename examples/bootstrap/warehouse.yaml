# The API server is up but the machine controller is not, so the request waits.
apiVersion: kubermatic.k8c.io/v1
kind: Cluster
metadata:
  name: warehouse
  uid: c94e7d20-31b8-4f6a-8a05-6d7b9e1f2c43
  labels:
    project-id: retail
  annotations:
    kubermatic.io/initial-machinedeployment-request: |
      {
        "spec": {
          "replicas": 2,
          "template": {
            "metadata": {"labels": {"team": "warehouse"}},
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
  humanReadableName: warehouse
  version: 1.33.4
  cloud:
    dc: aws-stockholm
    providerName: aws
    aws:
      vpcID: vpc-0a1
      securityGroupID: sg-warehouse
      instanceProfileName: warehouse-workers
      roleARN: warehouse-control-plane
      routeTableID: rtb-0a1
  exposeStrategy: Tunneling
  clusterNetwork:
    dnsDomain: cluster.local
    proxyMode: ipvs
    pods: {cidrBlocks: [172.25.0.0/16]}
    services: {cidrBlocks: [10.240.16.0/20]}
status:
  namespaceName: cluster-warehouse
  extendedHealth:
    apiserver: HealthStatusUp
    controller: HealthStatusUp
    scheduler: HealthStatusUp
    etcd: HealthStatusUp
    cloudProviderInfrastructure: HealthStatusUp
    userClusterControllerManager: HealthStatusUp
    machineController: HealthStatusProvisioning
