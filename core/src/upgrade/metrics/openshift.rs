//! The gauges of OpenShift's own objects.

use serde::Deserialize;

use super::Gauges;
use crate::Result;
use crate::engine::{Resource, Store};
use crate::kube::{Kind, ObjectMeta};
use crate::upgrade::Settings;
use crate::upgrade::drain::is_draining;
use crate::upgrade::objects::{MachineConfigPool, Named};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Machine {
    metadata: ObjectMeta,
    spec: MachineSpec,
    status: MachineStatus,
}

pub(in crate::upgrade) const MACHINE: Kind<'static> = Kind::namespaced("machine.openshift.io/v1beta1", "Machine");

impl Resource for Machine {
    const KIND: Kind<'static> = MACHINE;
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MachineSpec {
    #[serde(rename = "providerID")]
    provider_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MachineStatus {
    node_ref: Named,
    phase: String,
}

impl Gauges {
    pub(super) fn cluster(&mut self, world: &Store, settings: &Settings) -> Result<()> {
        let pools = world.list::<MachineConfigPool>(None)?;
        for pool in &pools {
            self.set("machine_config_pools_upgrading", &[("pool", pool.name())], pool.is_rolling());
            self.set("machine_config_pools_paused", &[("pool", pool.name())], pool.is_paused());
        }
        if let Some(cluster) = settings.find_upstream(world)? {
            let is_underway = cluster.spec.desired_update.as_ref().is_some_and(|asked| !cluster.has_reached(asked));
            self.set("cluster_upgrading", &[], is_underway || pools.iter().any(|pool| pool.is_rolling()));
        }
        Ok(())
    }

    pub(super) fn nodes(&mut self, world: &Store) -> Result<()> {
        for node in world.objects(Kind::NODE, None) {
            self.set("node_draining", &[("node", node.name())], is_draining(&node.metadata()?));
        }
        Ok(())
    }

    pub(super) fn machines(&mut self, world: &Store, settings: &Settings) -> Result<()> {
        let namespace = Some(settings.machine_namespace.as_str()).filter(|namespace| !namespace.is_empty());
        for machine in world.list::<Machine>(namespace)? {
            let set = machine.metadata.controller().filter(|owner| owner.kind == "MachineSet");
            let labels = [
                ("machine", machine.name()),
                ("machineset", set.map_or("", |set| &set.name)),
                ("node_ref", &machine.status.node_ref.name),
                ("provider_id", &machine.spec.provider_id),
                ("phase", &machine.status.phase),
            ];
            self.set("machine_info", &labels, 1);
        }
        Ok(())
    }
}
