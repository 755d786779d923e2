//! How many machines run, as far as the objects tell.

use std::collections::BTreeMap;

use crate::Result;
use crate::engine::Object;
use crate::kube::Kind;
use crate::worker::objects::{MachineDeployment, POOL_LABEL, kinds};

#[derive(Default)]
pub(super) struct Running<'a> {
    deployments: BTreeMap<&'a str, &'a Object>,
    /// Counts by pool and zone label.
    nodes: BTreeMap<String, BTreeMap<String, i32>>,
}

impl<'a> Running<'a> {
    pub(super) fn of(objects: impl IntoIterator<Item = &'a Object>) -> Result<Self> {
        let mut running = Self::default();
        for object in objects {
            if object.is(kinds::DEPLOYMENT) {
                running.deployments.entry(object.name()).or_insert(object);
            } else if object.is(Kind::NODE) {
                let mut labels = object.metadata()?.labels;
                let zone = labels.remove("topology.kubernetes.io/zone").unwrap_or_default();
                if let Some(pool) = labels.remove(POOL_LABEL) {
                    *running.nodes.entry(pool).or_default().entry(zone).or_default() += 1;
                }
            }
        }
        Ok(running)
    }

    pub(super) fn is_unknown(&self) -> bool {
        self.deployments.is_empty() && self.nodes.is_empty()
    }

    pub(super) fn replicas(&self, deployment: &str) -> Result<Option<i32>> {
        let found = self.deployments.get(deployment).map(|object| object.decode::<MachineDeployment>()).transpose()?;
        Ok(found.map(|deployment| deployment.spec.replicas.unwrap_or_default()))
    }

    /// Without a zone, all of the pool's. `None` if no node of the pool is known.
    pub(super) fn nodes(&self, pool: &str, zone: Option<&str>) -> Option<i32> {
        let zones = self.nodes.get(pool)?;
        Some(zone.map_or_else(|| zones.values().sum(), |zone| zones.get(zone).copied().unwrap_or_default()))
    }
}
