//! What the controller reads, what wakes it, and how the whole plan runs it.

use super::deployment::MachineDeployment;
use super::objects::{Cluster, REQUEST, Seed, SshKey, WEBHOOK};
use super::reconciler::{self, UserClusters};
use super::{Settings, why};
use crate::Result;
use crate::engine::Need::{Create, Get, List, Patch, PatchStatus, Report};
use crate::engine::{Access, Area, Change, Controller, Explainer, Object, Planned, Resource, Store};
use crate::kube::Kind;
use crate::plan::{Query, Target};

pub(super) const CONTROLLER: Controller<Settings> = Controller {
    op: "bootstrap.reconcile",
    reads,
    watched: |_| Ok(Query::all_of([Cluster::KIND, Kind::DEPLOYMENT])),
    triggers,
    access,
    planned: Some(Planned {
        kinds: |_| vec![Cluster::KIND],
        pass: |draft, target, settings| reconciler::pass(draft, &target.name, settings, UserClusters::Many),
    }),
};

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[CONTROLLER];

    const EXPLAINERS: &'static [Explainer<Self>] = &[why::EXPLAINER];

    const KINDS: &'static [Kind<'static>] =
        &[Cluster::KIND, Seed::KIND, SshKey::KIND, Kind::DEPLOYMENT, MachineDeployment::KIND];

    fn default_namespace(&self, kind: Kind<'_>, _: &[Object]) -> Option<String> {
        let namespaces = [(Seed::KIND, &*self.seed_namespace), (MachineDeployment::KIND, MachineDeployment::NAMESPACE)];
        namespaces.into_iter().find(|(own, _)| *own == kind).map(|(_, namespace)| namespace.into())
    }
}

fn reads(world: &Store, target: &Target, settings: &Settings) -> Result<Vec<Query>> {
    let mut queries = vec![Query::get(Cluster::KIND, "", &target.name)];
    // A query that fails ends the pass, so the user cluster is not asked before it is up.
    if let Some(cluster) = world.get::<Cluster>("", &target.name)?
        && cluster.why_unhandled(settings).is_none()
        && cluster.pending_request().is_some()
        && cluster.unhealthy().is_empty()
    {
        queries.extend([
            Query::get(Kind::DEPLOYMENT, &cluster.status.namespace_name, WEBHOOK),
            Query::get(Seed::KIND, &settings.seed_namespace, &settings.seed_name),
            Query::list(SshKey::KIND, None),
            Query::list(MachineDeployment::KIND, Some(MachineDeployment::NAMESPACE)),
        ]);
    }
    Ok(queries)
}

fn access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    Ok(vec![
        Access::to(Cluster::KIND, &[Get, List, Patch, PatchStatus, Report]),
        Access::to(Kind::DEPLOYMENT, &[Get]),
        Access::within(Some(&settings.seed_namespace), Seed::KIND, &[Get]),
        Access::to(SshKey::KIND, &[List]),
        Access::within(Some(MachineDeployment::NAMESPACE), MachineDeployment::KIND, &[List, Create]),
    ])
}

fn triggers(change: &Change, world: &Store, _: &Settings) -> Result<Vec<Target>> {
    let changed = change.object();
    let mut targets = Vec::new();
    if changed.is(Cluster::KIND) {
        for side in change.sides() {
            targets.extend(side.metadata()?.annotation(REQUEST).map(|_| side.target()));
        }
    } else if changed.is(Kind::DEPLOYMENT) && changed.name() == WEBHOOK {
        let asking = world.list_where::<Cluster>(Cluster::KIND, None, |meta| meta.annotation(REQUEST).is_some())?;
        let served = asking.iter().filter(|cluster| cluster.status.namespace_name == changed.namespace());
        targets.extend(served.map(|cluster| cluster.object().target()));
    }
    Ok(targets)
}
