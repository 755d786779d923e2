//! The rules on a Worker.

use super::pools::{Pools, check_nodes_in_zones};
use super::rolls::{Key, Preview, Roll};
use super::{check_reserved, check_unchanged, refuse_edit_in_deletion, require};
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::kinds::Reviewed;
use crate::kube::Json;
use crate::kube::error::At;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::json::{same, same_but};
use crate::worker::hash::Hasher;
use crate::worker::impact::is_acknowledged;
use crate::worker::objects::{self, Blueprint, OPERATION, Operation, Shoot, kinds};
use crate::worker::{MachineDeploymentsRequest, machine_deployments};
use crate::{Result, limits};

const POOLS: &str = "spec.pools";
/// Where the cloud's resources stand that some providers hash.
const CLOUD: [[&str; 2]; 2] = [["spec", "infrastructureProviderStatus"], ["status", "providerStatus"]];

pub(crate) struct Worker {
    known: objects::Worker,
    region: String,
    pools: Pools,
    json: Json,
    /// Only what the rules read of it.
    read: Json,
}

impl Worker {
    /// It is read as several types.
    pub(in crate::admission) const FIELDS: &[FieldMask] = &[
        Within("metadata", &[Whole("namespace annotations deletionTimestamp")]),
        Within(
            "spec",
            &[
                Whole("type region infrastructureProviderStatus"),
                Within("secretRef", &[Whole("name")]),
                Within("pools", POOL),
            ],
        ),
        Within("status", &[Whole("providerStatus"), Within("lastOperation", &[Whole("type state")])]),
    ];
}

const POOL: &[FieldMask] = &[
    Whole("name machineType machineImage architecture kubernetesVersion kubeletConfig nodeAgentSecretName"),
    Whole("volume dataVolumes providerConfig zones minimum maximum maxSurge maxUnavailable updateStrategy taints"),
];

impl Reviewed for Worker {
    const GUARDS_DELETION: bool = true;

    fn read(json: &Json) -> Result<Self> {
        let read = json.masked(Self::FIELDS);
        let Blueprint { spec, .. } = read.decode()?;
        for (index, pool) in spec.pools.iter().enumerate() {
            check_reserved(pool.kubelet_config.as_ref()).at(format_args!("{POOLS}[{index}].kubeletConfig"))?;
        }
        let pools = Pools::new(POOLS, &spec.r#type, spec.pools.into_iter())?;
        Ok(Self { known: read.decode()?, region: spec.region, pools, json: json.clone(), read })
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        require("spec.type", &self.known.spec.r#type, faults);
        require("spec.region", &self.region, faults);
        require("spec.secretRef.name", &self.known.spec.secret_ref.name, faults);
        self.pools.check(faults, |_, pool, faults| {
            require("name", &pool.name, faults);
            require("machineType", &pool.machine_type, faults);
            require("machineImage.name", &pool.machine_image.name, faults);
            require("machineImage.version", &pool.machine_image.version, faults);
            check_nodes_in_zones(pool, faults);
        });
        if self.pools.is_of_known_provider() && context.runs(Rule::MachineUnavailable) {
            self.check_machines(context, faults);
        }
    }

    fn check_update(&self, old: &Self, context: &Context<'_>, faults: &mut Faults) {
        check_unchanged("spec.type", &old.known.spec.r#type, &self.known.spec.r#type, faults);
        check_unchanged("spec.region", &old.region, &self.region, faults);
        if self.known.metadata.is_deleting() && !same_but(old.json.raw().get("spec"), self.json.raw().get("spec"), &[])
        {
            refuse_edit_in_deletion(faults);
        }
        // Rotations are the Shoot's, and no edit of a Worker starts one.
        let shoot = Shoot::default();
        let hasher = Hasher::new(&shoot);
        let preview = Preview::new(kinds::WORKER, [&old.read, &self.read], [None; 2], None);
        let is_acknowledged = is_acknowledged(&old.json, &self.json);
        let has_new_cloud = CLOUD.iter().any(|path| !same(old.read.raw().path(path), self.read.raw().path(path)));
        for pair in self.pools.paired_with(&old.pools) {
            self.pools.check_zones(pair, false, faults);
            let keys = [
                Key::of(&hasher, old.pools.provider, pair.old, None),
                Key::of(&hasher, self.pools.provider, pair.new, None),
            ];
            // In a cluster it is gardenlet that brings a missing key, with no one there to warn.
            let may_matter = context.is_manifest() || (has_new_cloud && keys.iter().all(Option::is_some));
            Roll { pools: &self.pools, pair, keys, shoots: None, is_acknowledged }.check(
                may_matter.then_some(&preview),
                context.is_manifest(),
                faults,
            );
        }
    }

    fn check_deletion(&self, _: &Context<'_>, faults: &mut Faults) {
        let last = self.known.status.last_operation.as_ref();
        if last.is_some_and(|last| last.r#type == Operation::Migrate.name() && !last.has_succeeded())
            && self.known.requested() != Some("migrate")
        {
            let message = "the Worker's migration has not succeeded, so deleting it now destroys its VMs";
            let fix = format!("wait for the migration, or first annotate the Worker {OPERATION}: migrate");
            faults.add(Rule::DeletedInMigration, "status.lastOperation", message, fix);
        }
    }
}

impl Worker {
    fn check_machines(&self, context: &Context<'_>, faults: &mut Faults) {
        // Each zone's deployment gets a copy of its pool's fields, and there may be a thousand zones.
        let zones = self.pools.list.iter().map(|pool| pool.zones.len()).max().unwrap_or_default();
        let is_affordable = zones.saturating_mul(self.read.raw().text().len()) <= limits::REVIEWED_COPIES;
        let Some(cluster) = context.get(kinds::CLUSTER, context.namespace()).filter(|_| is_affordable) else {
            return;
        };
        let generated = machine_deployments(&MachineDeploymentsRequest::new(self.read.clone(), cluster));
        let Some(failure) = generated.ok().and_then(|generated| generated.failure) else {
            return;
        };
        let fix = match failure.reason.as_str() {
            "MachineTypeNotFound" => "use a machine type of the cloud profile",
            "MachineImageNotFound" => {
                "use an image version that the cloud profile has for that region and architecture"
            }
            _ => return,
        };
        faults.add(Rule::MachineUnavailable, POOLS, failure.message, fix);
    }
}
