//! What the controllers read, what wakes them, and how the whole plan runs them.

use super::objects::kinds;
use super::{Settings, lifecycle, state, why};
use crate::Result;
use crate::engine::Need::{Create, Delete, Get, List, Patch, PatchStatus, Report};
use crate::engine::{Access, Area, Controller, Explainer, Object, Store};
use crate::kube::Kind;

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[lifecycle::CONTROLLER, state::CONTROLLER];
    const EXPLAINERS: &'static [Explainer<Self>] = &[why::EXPLAINER];

    const KINDS: &'static [Kind<'static>] = &[
        kinds::SHOOT,
        kinds::PROFILE,
        kinds::NAMESPACED_PROFILE,
        kinds::WORKER,
        kinds::CLUSTER,
        kinds::SHOOT_STATE,
        kinds::DEPLOYMENT,
        kinds::SET,
        kinds::MACHINE,
        kinds::CLASS,
        Kind::DEPLOYMENT,
        Kind::NODE,
        Kind::POD,
        Kind::SECRET,
    ];
    const TIMESTAMP_FIELDS: &'static [&'static str] = &["lastUpdateTime", "machineDeploymentsLastUpdateTime"];

    fn explained_with(world: &Store, part: &Object) -> Vec<Object> {
        why::explained_with(world, part)
    }

    /// A shoot's objects live in the namespace that its Cluster is named after.
    fn default_namespace(&self, kind: Kind<'_>, objects: &[Object]) -> Option<String> {
        let mut clusters = objects.iter().filter(|object| object.is(kinds::CLUSTER));
        let is_of_the_seed = [kinds::WORKER.group(), kinds::MACHINE.group()].contains(&kind.group());
        let only = is_of_the_seed.then(|| clusters.next()).flatten()?;
        clusters.all(|other| other.name() == only.name()).then(|| only.name().into())
    }
}

pub(super) fn lifecycle_access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    let mut access = vec![
        Access::to(kinds::WORKER, &[Get, Patch, PatchStatus]),
        Access::to(kinds::CLUSTER, &[Get]),
        Access::to(kinds::SHOOT_STATE, &[Get]),
        Access::to(kinds::DEPLOYMENT, &[Get, List, Create, Patch, Delete]),
        Access::to(kinds::SET, &[List, Create, Delete]),
        Access::to(kinds::MACHINE, &[List, Create, Patch]),
        Access::to(kinds::CLASS, &[List, Delete]),
        Access::to(Kind::DEPLOYMENT, &[Get, Patch]),
        Access::to(Kind::NAMESPACE, &[Get]),
        Access::to(Kind::POD, &[List, Delete]),
        Access::to(Kind::SECRET, &[Get, List, Delete]),
    ];
    if settings.shallow_delete_on_migrate {
        let released = [kinds::MACHINE, kinds::SET, kinds::CLASS, Kind::SECRET, Kind::DEPLOYMENT];
        access.extend(released.map(|kind| Access::to(kind, &[Patch, Delete])));
    }
    Ok(access)
}

pub(super) fn state_access(_: &Settings) -> Result<Vec<Access<'_>>> {
    let machines = [kinds::DEPLOYMENT, kinds::SET, kinds::MACHINE].map(|kind| Access::to(kind, &[List]));
    Ok(machines.into_iter().chain([Access::to(kinds::WORKER, &[Get, List, PatchStatus, Report])]).collect())
}
