# What the seed knows of the Shoot and of its CloudProfile.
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
              - version: 1877.4.0
                regions: [{name: eu-north-1, ami: ami-0a4e1877000000004}]
              - version: 1877.6.0
                regions: [{name: eu-north-1, ami: ami-0a4e1877000000006}]
