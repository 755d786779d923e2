//! How many machines run, as far as the objects tell.

use std::collections::BTreeMap;

use crate::Result;
use crate::engine::Object;
use crate::kube::Kind;
use crate::worker::objects::{MachineDeployment, POOL_LABEL, kinds};

const ZONE_LABEL: &str = "topology.kubernetes.io/zone";
/// A machine's name starts with its shoot's id.
const MACHINE_LABEL: &str = "node.gardener.cloud/machine-name";

#[derive(Default)]
pub(crate) struct Running<'a> {
    deployments: BTreeMap<&'a str, &'a Object>,
    /// By pool and zone label, the name of each node's machine where it is known.
    nodes: BTreeMap<String, BTreeMap<String, Vec<Option<String>>>>,
}

impl<'a> Running<'a> {
    pub(crate) fn of(objects: impl IntoIterator<Item = &'a Object>) -> Result<Self> {
        let mut running = Self::default();
        for object in objects {
            if object.is(kinds::DEPLOYMENT) {
                running.deployments.entry(object.name()).or_insert(object);
            } else if object.is(Kind::NODE) {
                let mut labels = object.metadata()?.labels;
                let zone = labels.remove(ZONE_LABEL).unwrap_or_default();
                if let Some(pool) = labels.remove(POOL_LABEL) {
                    running.nodes.entry(pool).or_default().entry(zone).or_default().push(labels.remove(MACHINE_LABEL));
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

    /// In one of the pool's `zones`, or without a zone all of the pool's. `None` if no node of the pool is known, or if
    /// they are another shoot's: in none of these zones, or with a machine whose name lacks `id`.
    pub(super) fn nodes(
        &self,
        id: &str,
        pool: &str,
        zone: Option<&str>,
        mut zones: impl Iterator<Item = String>,
    ) -> Option<i32> {
        let by_zone = self.nodes.get(pool)?;
        let is_foreign = |machine: &String| !machine.contains(&format!("{id}-{pool}-"));
        if by_zone.values().next()?.first()?.as_ref().is_some_and(is_foreign) {
            return None;
        }
        let count = match zone {
            None => by_zone.values().map(Vec::len).sum(),
            Some(zone) => {
                by_zone.get(zone).map(Vec::len).or_else(|| zones.any(|it| by_zone.contains_key(&it)).then_some(0))?
            }
        };
        count.try_into().ok()
    }
}

/// Whether a MachineDeployment or a Node from a file ends before the field that tells its size or its zone.
pub(crate) fn is_cut_short(object: &Object) -> bool {
    let lacks = |path| object.json().raw().path(path).is_none_or(|value| value.is_null());
    // An API server leaves out replicas that are 0, but never the template.
    (object.is(kinds::DEPLOYMENT) && lacks(&["spec", "replicas"]) && lacks(&["spec", "template"]))
        || (object.is(Kind::NODE) && lacks(&["metadata", "labels", ZONE_LABEL]))
}
