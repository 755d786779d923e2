# The cluster follows stable-4.18, and moves to stable-4.19 in March.
apiVersion: managedupgrade.appuio.io/v1beta1
kind: ClusterVersion
metadata:
  name: version
  namespace: default
spec:
  template:
    spec:
      clusterID: 0b9f6c1e-52a7-4d38-9c64-7e1f3a8d2b50
      channel: stable-4.18
  overlays:
    - from: "2027-03-01T00:00:00Z"
      overlay:
        spec:
          channel: stable-4.19
