//! What the controllers read, what wakes them, and how the whole plan runs them.

use super::objects::kinds;
use super::{Settings, lifecycle, state};
use crate::engine::{Area, Controller, Object};
use crate::kube::Kind;

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[lifecycle::CONTROLLER, state::CONTROLLER];
    const KINDS: &'static [Kind<'static>] = &[
        kinds::SHOOT,
        kinds::PROFILE,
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

    /// A shoot's objects live in the namespace that its Cluster is named after.
    fn default_namespace(&self, kind: Kind<'_>, objects: &[Object]) -> Option<String> {
        let mut clusters = objects.iter().filter(|object| object.is(kinds::CLUSTER));
        let is_of_the_seed = [kinds::WORKER.group(), kinds::MACHINE.group()].contains(&kind.group());
        let only = is_of_the_seed.then(|| clusters.next()).flatten()?;
        clusters.all(|other| other.name() == only.name()).then(|| only.name().into())
    }
}
