# What the clusters of one Kubermatic seed share: a datacenter and an SSH key.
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
  clusters: [storefront, warehouse]
  publicKey: ssh-ed25519 AAAAexample on-call@example.com
