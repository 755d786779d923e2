//! `worker.audit`: whether reckon's hashes are those that a seed runs, and which pools will roll as things stand.
//!
//! For each pool it follows the chain from the Shoot to its key, to the Worker, to the class of each running deployment.

mod chain;
mod pending;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::impact::shoot_id;
use super::objects::kinds;
use super::{HashScheme, Settings};
use crate::Result;
use crate::engine::{Area, GivenNamespace, Object};
use crate::kube::Json;
use crate::kube::error::At;
use chain::Chain;

/// A seed's objects.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AuditRequest {
    /// Workers, Clusters and MachineDeployments. With a Shoot, also what gardenlet has yet to apply of it counts.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// Only `scheme`, `additionalData` and `additionalDataInPlace` play a part. Without a scheme, a pool with a key is
    /// under `v2`, and one without under `v1` or `legacy`.
    #[serde(default)]
    pub settings: Settings,
    /// The namespace of objects that name none. Without it: that of the only Cluster.
    pub namespace: Option<String>,
}

impl AuditRequest {
    /// A request under the schemes that the Workers show.
    pub fn new(objects: Vec<Json>) -> Self {
        Self { objects, settings: Settings::default(), namespace: None }
    }
}

/// How far a seed's running classes can be reproduced.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Audit {
    /// True if there are pools, and all are reproduced.
    pub passed: bool,
    /// Pools that run exactly the classes that their Shoot and Worker lead to.
    pub reproduced: u32,
    /// Pools whose machines will be replaced, updated or removed.
    pub rolling: u32,
    /// The machines of those.
    pub machines: i64,
    /// Pools about which the objects do not tell.
    pub unverified: u32,
    /// Shoots that were given without any object of a seed, and so were not looked at.
    #[serde(rename = "otherShoots")]
    pub other_shoots: u32,
    /// Those that will roll, then those that cannot be verified.
    pub pools: Vec<AuditedPool>,
}

/// A pool that is not reproduced.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct AuditedPool {
    /// The shoot's namespace in the seed.
    pub namespace: String,
    /// The pool's name. Empty if not even the pools can be read.
    pub name: String,
    /// Whether it will roll.
    pub verdict: AuditVerdict,
    /// Its running machines, as far as they are known.
    pub machines: i64,
    /// For people.
    pub causes: Vec<String>,
}

/// Why a pool is not reproduced.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum AuditVerdict {
    /// Its machines will be replaced, updated or removed.
    Rolls,
    /// The objects do not tell.
    Unverified,
}

/// Recomputes every pool's class names, and compares them with those that run.
pub fn audit(request: &AuditRequest) -> Result<Audit> {
    let AuditRequest { objects, settings, namespace } = request;
    HashScheme::require_rolling(settings.scheme).at("settings.scheme")?;
    let objects = Object::all(objects)?;
    Object::check_spelling(&objects, "objects", &[kinds::WORKER, kinds::CLUSTER, kinds::DEPLOYMENT, kinds::SHOOT])?;
    let objects =
        GivenNamespace::new(namespace.as_deref())
            .apply(objects, &[kinds::WORKER, kinds::DEPLOYMENT], |kind, all| settings.default_namespace(kind, all));

    let mut chains = BTreeMap::<_, Chain<'_>>::new();
    for object in &objects {
        if object.is(kinds::WORKER) {
            chains.entry(object.namespace()).or_default().workers.push(object);
        } else if object.is(kinds::DEPLOYMENT) {
            chains.entry(object.namespace()).or_default().deployments.insert(object.name(), object);
        } else if object.is(kinds::CLUSTER) {
            chains.entry(object.name()).or_default().cluster = Some(object);
        }
    }
    let mut audit = Audit::default();
    let by_shoot: BTreeMap<_, _> = chains.iter().filter_map(|(id, chain)| Some((chain.shoot_name()?, *id))).collect();
    for shoot in objects.iter().filter(|object| object.is(kinds::SHOOT)) {
        let (own, name) = (shoot_id(shoot), [shoot.namespace(), shoot.name()].map(String::from));
        match chains.get_mut(by_shoot.get(&name).copied().unwrap_or(&own)) {
            Some(chain) => chain.shoot = Some(shoot),
            None => audit.other_shoots += 1,
        }
    }
    for (namespace, chain) in chains {
        for (name, findings) in chain.follow(settings) {
            let (verdict, causes) = match (findings.rolls.is_empty(), findings.doubts.is_empty()) {
                (true, true) => {
                    audit.reproduced += 1;
                    continue;
                }
                (true, false) => (AuditVerdict::Unverified, findings.doubts),
                (false, _) => (AuditVerdict::Rolls, [findings.rolls, findings.doubts].concat()),
            };
            audit.pools.push(AuditedPool {
                namespace: namespace.into(),
                name,
                verdict,
                machines: findings.machines,
                causes,
            });
        }
    }
    audit.pools.sort_by_key(|pool| pool.verdict);
    for pool in &audit.pools {
        match pool.verdict {
            AuditVerdict::Rolls => {
                (audit.rolling, audit.machines) = (audit.rolling + 1, audit.machines + pool.machines)
            }
            AuditVerdict::Unverified => audit.unverified += 1,
        }
    }
    audit.passed = audit.pools.is_empty() && audit.reproduced > 0;
    Ok(audit)
}
