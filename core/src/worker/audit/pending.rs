//! What the garden's Shoot asks for that has not reached its seed yet.

use super::chain::{ByPool, Chain};
use crate::Result;
use crate::engine::Object;
use crate::kube::listed;
use crate::worker::impact::{Context, Edit, Outlook, Running, running_shoot};
use crate::worker::maintenance::Steps;
use crate::worker::profile::Offer;
use crate::worker::{Impact, ImpactSettings, PoolEffect, Settings};

impl Chain<'_> {
    /// The namespace and name of the Shoot that the Cluster carries.
    pub(super) fn shoot_name(&self) -> Option<[String; 2]> {
        let metadata = self.cluster?.json().raw().path(&["spec", "shoot", "metadata"])?;
        Some([metadata.get("namespace")?.as_str()?.into(), metadata.get("name")?.as_str()?.into()])
    }

    pub(super) fn add_pending(&self, settings: &Settings, pools: &mut ByPool) {
        let impact = match self.cluster.zip(self.shoot).map(|(cluster, shoot)| pending(cluster, shoot, settings)) {
            Some(Ok(impact)) => impact,
            Some(Err(error)) => {
                let doubt = format!("the garden's Shoot cannot be compared with the Cluster's: {error}");
                return pools.values_mut().for_each(|findings| findings.doubts.push(doubt.clone()));
            }
            None => return,
        };
        for pool in impact.pools {
            let (Some(findings), causes) = (pools.get_mut(&pool.name), listed(pool.causes)) else {
                continue;
            };
            match pool.effect {
                PoolEffect::Roll | PoolEffect::InPlace => findings
                    .rolls
                    .push(format!("the Shoot in the garden has changes that have not reached the seed: {causes}")),
                PoolEffect::Delete => findings.rolls.push("the garden's Shoot has no such pool any more".into()),
                PoolEffect::Unknown => {
                    findings.doubts.push(format!("the garden's Shoot may roll it, depending on {causes}"))
                }
                _ => {}
            }
        }
    }
}

fn pending(cluster: &Object, shoot: &Object, settings: &Settings) -> Result<Impact> {
    let (applied, offer) = (running_shoot(cluster, shoot)?, Offer::in_cluster(cluster)?);
    let (before, offer) = (applied.as_ref().unwrap_or(shoot), offer.as_ref());
    let context = Context { offer, clusters: [None; 2], allows_manifests: true };
    let outlook = Outlook {
        offers: [offer; 2],
        has_new_offer: false,
        now: None,
        knows_what_runs: true,
        steps: &Steps::default(),
    };
    let mut edit =
        Edit::of(before, shoot, &context, ImpactSettings { scheme: settings.scheme, ..ImpactSettings::default() })?;
    Ok(edit.foresee([before, shoot], &outlook, &Running::default())?.impact)
}
