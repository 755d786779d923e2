use crate::bootstrap;

table! {
    "bootstrap.validate" => bootstrap::validate, "Whether a MachineDeployment suits a control plane";
    "bootstrap.complete" => bootstrap::complete, "A MachineDeployment filled in from its cluster and datacenter";
    "bootstrap.reconcile" => bootstrap::reconcile, "One pass over a Cluster's request for its first workers";
}
