# What the landscape offers. Kubernetes 1.33 ends with June.
apiVersion: core.gardener.cloud/v1beta1
kind: CloudProfile
metadata:
  name: aws
spec:
  type: aws
  kubernetes:
    versions:
      - {version: 1.34.3, classification: supported}
      - {version: 1.33.5, classification: deprecated, expirationDate: "2027-06-30T23:59:59Z"}
  machineImages:
    - name: gardenlinux
      updateStrategy: minor
      versions:
        - {version: 1877.6.0, classification: supported}
        - {version: 1877.4.0, classification: deprecated}
  machineTypes:
    - {name: m7i.large, cpu: "2", gpu: "0", memory: 8Gi}
    - {name: m7i.xlarge, cpu: "4", gpu: "0", memory: 16Gi}
  regions:
    - name: eu-north-1
      zones: [{name: eu-north-1a}, {name: eu-north-1b}, {name: eu-north-1c}]
