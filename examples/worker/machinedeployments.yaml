# What runs today, as `kubectl get machinedeployments -o yaml` lists it.
apiVersion: v1
kind: List
items:
  - apiVersion: machine.sapcloud.io/v1alpha1
    kind: MachineDeployment
    metadata:
      name: shoot--shop--prod-web-z1
      namespace: shoot--shop--prod
      labels: {worker.gardener.cloud/pool: web}
    spec:
      replicas: 6
      minReadySeconds: 500
      revisionHistoryLimit: 0
      selector:
        matchLabels: {name: shoot--shop--prod-web-z1}
      strategy:
        type: RollingUpdate
        rollingUpdate: {maxSurge: 2, maxUnavailable: 0}
      template:
        metadata:
          labels: {name: shoot--shop--prod-web-z1}
        spec:
          class: {kind: MachineClass, name: shoot--shop--prod-web-z1-933d3}
          nodeTemplate:
            metadata:
              labels:
                topology.ebs.csi.aws.com/zone: eu-north-1a
                topology.kubernetes.io/zone: eu-north-1a
  - apiVersion: machine.sapcloud.io/v1alpha1
    kind: MachineDeployment
    metadata:
      name: shoot--shop--prod-web-z2
      namespace: shoot--shop--prod
      labels: {worker.gardener.cloud/pool: web}
    spec:
      replicas: 3
      minReadySeconds: 500
      revisionHistoryLimit: 0
      selector:
        matchLabels: {name: shoot--shop--prod-web-z2}
      strategy:
        type: RollingUpdate
        rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
      template:
        metadata:
          labels: {name: shoot--shop--prod-web-z2}
        spec:
          class: {kind: MachineClass, name: shoot--shop--prod-web-z2-933d3}
          nodeTemplate:
            metadata:
              labels:
                topology.ebs.csi.aws.com/zone: eu-north-1b
                topology.kubernetes.io/zone: eu-north-1b
