# The administrator has just moved the cluster on from Default.
# With LowUpdateSlowReaction here, and every node still on revision 6, the change would be refused.
apiVersion: config.openshift.io/v1
kind: Node
metadata:
  name: cluster
spec:
  workerLatencyProfile: MediumUpdateAverageReaction
