//! The wanted list for a host that gives none.

use std::collections::BTreeSet;

use super::Pass;
use crate::engine::{Flow, Stop};
use crate::kube::error::At;
use crate::kube::quoted;
use crate::plan::Failure;
use crate::worker::deployments::{Generator, Locate};
use crate::worker::hash::ShootPools;
use crate::worker::objects::{Blueprint, Shoot};
use crate::worker::wanted::{self, WantedDeployment};
use crate::{Error, Result};

/// More faults than this would bury the first ones, and swell the Worker's status.
const FAULTS_SHOWN: usize = 10;

impl Pass<'_, '_> {
    /// A failure names all that is missing, not only the first fault.
    pub(super) fn generate(&self, blueprint: &Blueprint) -> Flow<Vec<WantedDeployment>> {
        let locate = Locate {
            worker: &|error| self.worker.object().locate_error(error),
            cluster: &|error| self.cluster.object().locate_error(error),
        };
        let mut faults = Vec::new();
        let generated = match Generator::new(blueprint, self.cluster, self.settings, locate) {
            Ok(generator) => generator.all().inspect_err(|_| faults = generator.obstacles()).map(|(wanted, _)| wanted),
            Err(error) => {
                faults.push(error.into());
                Ok(Vec::new())
            }
        };
        let wanted = generated.unwrap_or_default();
        faults.extend(check_pools(blueprint, &wanted).err().map(locate.worker).map(Stop::from));
        if self.shoot()?.status.technical_id.is_empty() && !blueprint.spec.pools.is_empty() {
            faults.push((locate.cluster)(Error::required("spec.shoot.status.technicalID")).into());
        }
        joined(faults).map_or(Ok(wanted), |failure| Err(failure.into()))
    }

    /// The provider goes by the Worker's keys, but gardenlet is about to write those of the Shoot.
    pub(super) fn doubt_keys(&mut self, blueprint: &Blueprint, shoot: &Shoot) {
        if !self.draft.is_for_people() || self.settings.scheme.is_some_and(|scheme| !scheme.is_by_key()) {
            return;
        }
        let own = ShootPools::of(shoot);
        for pool in &blueprint.spec.pools {
            if let Some(key) = own.contradiction(pool) {
                let (name, key) = (quoted(&pool.name), quoted(&key));
                self.draft.contradict(format_args!(
                    "pool {name} will roll, which this plan does not show: the Cluster's Shoot gives it the nodeAgentSecretName {key}, and the Worker still has another"
                ));
            }
        }
    }
}

/// What `wanted` is checked for where a host gives it, but placed in the Worker.
fn check_pools(blueprint: &Blueprint, wanted: &[WantedDeployment]) -> Result<()> {
    for (index, pool) in blueprint.spec.pools.iter().enumerate() {
        wanted::check_bounds(pool.minimum.max(0), pool.maximum.max(0)).at(format_args!("spec.pools[{index}]"))?;
    }
    let mut names = BTreeSet::new();
    wanted.iter().find(|entry| !names.insert(&entry.name)).map_or(Ok(()), |entry| {
        Err(Error::invalid(format!("would make the deployment {} twice", entry.name)).at("spec.pools"))
    })
}

fn joined(faults: Vec<Stop>) -> Option<Failure> {
    let mut failures = faults.into_iter().filter_map(Stop::into_failure).take(FAULTS_SHOWN);
    let first = failures.next()?;
    Some(Failure { others: failures.collect(), ..first })
}
