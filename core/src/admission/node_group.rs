//! The rule on a MachineDeployment that the cluster autoscaler manages.

use super::catalogue::Rule;
use super::fault::Faults;
use crate::bootstrap::deployment::MachineDeployment;

const MIN_SIZE: &str = "cluster.k8s.io/cluster-api-autoscaler-node-group-min-size";
const MAX_SIZE: &str = "cluster.k8s.io/cluster-api-autoscaler-node-group-max-size";

/// The autoscaler manages only a deployment that has both bounds.
pub(super) fn check_bounds(deployment: &MachineDeployment, path: String, faults: &mut Faults) {
    let bound = |key| deployment.annotation(key).parse::<i64>().ok();
    let (Some(replicas), Some(min), Some(max)) = (deployment.replicas(), bound(MIN_SIZE), bound(MAX_SIZE)) else {
        return;
    };
    if !(min..=max).contains(&replicas) {
        let message = format!(
            "the {replicas} replicas are outside the cluster autoscaler's bounds of {min} to {max}, and by default \
             it does not move a deployment back into them"
        );
        faults.add(
            Rule::ReplicasOutOfBounds,
            path,
            message,
            "bring the replicas within the bounds, or change the annotations",
        );
    }
}
