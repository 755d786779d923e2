//! The parts of Gardener's and the machine controller's objects that decisions read or write.

mod by_name;
mod machines;
mod operation;
mod pool;
mod profile;
mod shoot;
mod worker;

pub(crate) use by_name::{ByName, Named, named_by};
pub(crate) use machines::*;
pub(crate) use operation::*;
pub(crate) use pool::*;
pub(crate) use profile::*;
pub(crate) use shoot::*;
pub(crate) use worker::*;

/// The annotation by which a Shoot or a Worker is told what to do next.
pub(crate) const OPERATION: &str = "gardener.cloud/operation";

/// The annotation by which a Shoot is told what to do in its next maintenance.
pub(crate) const MAINTENANCE_OPERATION: &str = "maintenance.gardener.cloud/operation";

/// The label that names the pool of a deployment or a node.
pub(crate) const POOL_LABEL: &str = "worker.gardener.cloud/pool";

/// The label by which a machine that is updated in place names its Worker.
pub(crate) const WORKER_LABEL: &str = "worker.gardener.cloud/name";

pub(crate) mod kinds {
    use crate::kube::Kind;

    const CORE: &str = "core.gardener.cloud/v1beta1";
    const EXTENSIONS: &str = "extensions.gardener.cloud/v1alpha1";
    const MACHINES: &str = "machine.sapcloud.io/v1alpha1";

    pub(crate) const SHOOT: Kind<'_> = Kind::namespaced(CORE, "Shoot");
    pub(crate) const SHOOT_STATE: Kind<'_> = Kind::namespaced(CORE, "ShootState").in_cluster("garden");
    pub(crate) const PROFILE: Kind<'_> = Kind::cluster_wide(CORE, "CloudProfile");
    pub(crate) const NAMESPACED_PROFILE: Kind<'_> = Kind::namespaced(CORE, "NamespacedCloudProfile");
    pub(crate) const WORKER: Kind<'_> = Kind::namespaced(EXTENSIONS, "Worker");
    pub(crate) const CLUSTER: Kind<'_> = Kind::cluster_wide(EXTENSIONS, "Cluster");
    pub(crate) const DEPLOYMENT: Kind<'_> = Kind::namespaced(MACHINES, "MachineDeployment");
    pub(crate) const SET: Kind<'_> = Kind::namespaced(MACHINES, "MachineSet");
    pub(crate) const MACHINE: Kind<'_> = Kind::namespaced(MACHINES, "Machine");
    pub(crate) const CLASS: Kind<'_> = Kind::namespaced(MACHINES, "MachineClass");
}
