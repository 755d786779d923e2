# The Shoot as its owner writes it. Gardenlet turns it into the Worker and the Cluster beside this file.
apiVersion: core.gardener.cloud/v1beta1
kind: Shoot
metadata:
  name: prod
  namespace: garden-shop
spec:
  region: eu-north-1
  kubernetes:
    version: 1.33.5
    kubelet:
      kubeReserved:
        cpu: 80m
        memory: 1Gi
        pid: 20k
  provider:
    type: aws
    workers:
      - name: web
        machine:
          type: m7i.xlarge
          image:
            name: gardenlinux
            version: 1877.6.0
        cri:
          name: containerd
        volume:
          type: gp3
          size: 50Gi
        minimum: 4
        maximum: 11
        maxSurge: 3
        maxUnavailable: 0
        zones: [eu-north-1a, eu-north-1b, eu-north-1c]
status:
  technicalID: shoot--shop--prod
