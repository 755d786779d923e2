//! One shoot's way from its Shoot to the classes that its machines run.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::engine::Object;
use crate::kube::error::At;
use crate::kube::{listed, quoted};
use crate::worker::deployments::{Generator, Locate, unknown_keys};
use crate::worker::hash::{ShootPools, has_known_key};
use crate::worker::impact::Fields;
use crate::worker::objects::{Blueprint, Cluster, MachineDeployment, POOL_LABEL, Pool, Shoot, Worker};
use crate::worker::provider::Provider;
use crate::worker::{HashScheme, Settings, WantedDeployment};

/// The objects of one namespace of the seed.
#[derive(Default)]
pub(super) struct Chain<'a> {
    pub(super) cluster: Option<&'a Object>,
    pub(super) shoot: Option<&'a Object>,
    pub(super) workers: Vec<&'a Object>,
    pub(super) deployments: BTreeMap<&'a str, &'a Object>,
}

/// A pool with neither a roll nor a doubt is reproduced.
#[derive(Default)]
pub(super) struct Findings {
    pub(super) rolls: Vec<String>,
    pub(super) doubts: Vec<String>,
    pub(super) machines: i64,
}

pub(super) type ByPool = BTreeMap<String, Findings>;

impl Chain<'_> {
    pub(super) fn follow(&self, settings: &Settings) -> ByPool {
        let mut pools = ByPool::new();
        let doubt = match self.verify(settings, &mut pools) {
            Ok(None) => {
                self.add_pending(settings, &mut pools);
                return pools;
            }
            Ok(Some(missing)) => missing.into(),
            Err(error) => error.to_string(),
        };
        let names = self.pool_names();
        let is_workerless = self.workers.is_empty() && self.deployments.is_empty() && self.shoot_and_cluster().is_ok();
        let nameless = (names.is_empty() && !is_workerless).then(String::new);
        names
            .into_iter()
            .chain(nameless)
            .map(|name| (name, Findings { doubts: vec![doubt.clone()], ..Findings::default() }))
            .collect()
    }

    /// All that any object names, however little else can be read of it.
    fn pool_names(&self) -> BTreeSet<String> {
        let in_workers = self.workers.iter().filter_map(|worker| worker.json().raw().path(&["spec", "pools"]));
        let in_shoot = self
            .cluster
            .and_then(|cluster| cluster.json().raw().path(&["spec", "shoot", "spec", "provider", "workers"]));
        let listed = in_workers.chain(in_shoot).flat_map(|pools| pools.items()).filter_map(|pool| pool.get("name"));
        let labelled = self.deployments.values().filter_map(|object| object.meta_field("labels")?.get(POOL_LABEL));
        listed.chain(labelled).filter_map(|name| name.as_str()).map(Into::into).collect()
    }

    fn shoot_and_cluster(&self) -> Result<Option<Cluster>> {
        let mut cluster: Option<Cluster> = self.cluster.map(Object::decode).transpose()?;
        // A Cluster that was written by hand may have only part of its Shoot.
        if let Some((cluster, shoot)) = cluster.as_mut().zip(self.shoot)
            && cluster.spec.shoot.as_ref().is_none_or(|carried| carried.spec.provider.r#type.is_empty())
        {
            cluster.spec.shoot = Some(shoot.decode()?);
        }
        Ok(cluster)
    }

    /// Says what is missing, if an object is.
    fn verify(&self, settings: &Settings, pools: &mut ByPool) -> Result<Option<&'static str>> {
        let Some((cluster_object, cluster)) = self.cluster.zip(self.shoot_and_cluster()?) else {
            return Ok(Some("its Cluster was not given"));
        };
        if self.workers.is_empty() {
            return Ok(Some("its Worker was not given"));
        }
        let mut running = BTreeMap::new();
        for (name, object) in &self.deployments {
            running.insert(*name, object.decode::<MachineDeployment>()?);
        }
        for worker in &self.workers {
            let locate = Locate {
                worker: &|error| worker.locate_error(error),
                cluster: &|error| cluster_object.locate_error(error),
            };
            let blueprint: Blueprint = worker.decode()?;
            let generator = Generator::new(&blueprint, &cluster, settings, locate)?;
            let Some(shoot) = cluster.spec.shoot.as_ref().filter(|shoot| !shoot.status.technical_id.is_empty()) else {
                return Ok(Some("its Cluster's Shoot has no status.technicalID"));
            };
            let link = Link {
                generator: &generator,
                shoot,
                shoot_pools: ShootPools::of(shoot),
                provider: Provider::of(&blueprint.spec.r#type),
                scheme: settings.scheme,
                is_settled: !worker.decode::<Worker>()?.has_work_pending(),
            };
            for (index, pool) in blueprint.spec.pools.iter().enumerate() {
                let findings = pools.entry(pool.name.clone()).or_default();
                if let Err(error) = link.verify(pool, &mut running, findings).at(format_args!("spec.pools[{index}]")) {
                    findings.doubts.push(worker.locate_error(error).to_string());
                }
            }
        }
        for (name, deployment) in running {
            let findings = pools.entry(deployment.metadata.label(POOL_LABEL).unwrap_or(name).into()).or_default();
            findings.machines += i64::from(deployment.spec.replicas.unwrap_or_default());
            // A pool that could not be worked out has claimed none of its deployments.
            if findings.doubts.is_empty() {
                findings
                    .rolls
                    .push(format!("the Worker has no pool or zone for {}, which will be deleted", quoted(name)));
            }
        }
        Ok(None)
    }
}

/// One Worker, between its Shoot and what runs.
struct Link<'a> {
    generator: &'a Generator<'a>,
    shoot: &'a Shoot,
    shoot_pools: ShootPools<'a>,
    provider: Provider,
    scheme: Option<HashScheme>,
    is_settled: bool,
}

type Running<'a> = BTreeMap<&'a str, MachineDeployment>;

impl Link<'_> {
    /// Takes the pool's deployments out of `running`.
    fn verify(&self, written: &Pool, running: &mut Running<'_>, findings: &mut Findings) -> Result<()> {
        let own = self.shoot_pools.pool(&written.name).transpose();
        let own = own.unwrap_or_else(|error| {
            findings.doubts.push(format!("its Shoot cannot be read: {error}"));
            None
        });
        let mut pool = written.clone();
        if self.scheme == Some(HashScheme::V2) && !has_known_key(&pool) {
            let key = own.as_ref().and_then(|own| own.node_agent_secret_name.clone());
            pool.node_agent_secret_name = key.or(pool.node_agent_secret_name);
        }
        let is_running = |scheme: &HashScheme| {
            let wanted = self.generator.spread(&pool, Some(*scheme)).unwrap_or_default();
            wanted.iter().any(|wanted| running.get(&*wanted.name).is_some_and(|it| it.class() == wanted.class_name))
        };
        let older = || [HashScheme::V1, HashScheme::Legacy].into_iter().find(is_running);
        let unkeyed = || pool.node_agent_secret_name.is_none().then(|| older().unwrap_or(HashScheme::V1));
        let scheme = self.scheme.or_else(unkeyed).unwrap_or(HashScheme::V2);
        let running_scheme = || [HashScheme::V2].into_iter().find(is_running).or_else(older);
        let other_scheme = (!is_running(&scheme)).then(running_scheme).flatten();

        let wanted = self.generator.spread(&pool, Some(scheme))?;
        self.compare_with_running(&wanted, running, other_scheme.map(|other| [other, scheme]), findings);
        match own {
            Some(own) => self.compare_with_shoot(&pool, own, scheme, findings),
            None if !findings.doubts.is_empty() => {}
            None if self.has_lost(&pool) => {
                findings.rolls.push("its Shoot has no such pool any more, so it will be deleted".into())
            }
            None => findings
                .doubts
                .push("the Shoot in its Cluster is incomplete, so the Worker cannot be checked against it".into()),
        }
        findings.doubts.extend(unknown_keys(self.provider, &pool).map(|unknown| format!("reckon {unknown}")));
        Ok(())
    }

    fn has_lost(&self, pool: &Pool) -> bool {
        let workers = &self.shoot.spec.provider.workers;
        !workers.is_empty() && workers.iter().all(|worker| worker.name != pool.name)
    }

    /// `schemes` are the one that explains the running classes and the wanted one, where they differ.
    fn compare_with_running(
        &self,
        wanted: &[WantedDeployment],
        running: &mut Running<'_>,
        schemes: Option<[HashScheme; 2]>,
        findings: &mut Findings,
    ) {
        let (mut missing, mut differing, mut outdated) = (Vec::new(), None, 0);
        for wanted in wanted {
            let Some(deployment) = running.remove(&*wanted.name) else {
                missing.push(quoted(&wanted.name));
                continue;
            };
            findings.machines += i64::from(deployment.spec.replicas.unwrap_or_default());
            outdated += (i64::from(deployment.status.replicas) - i64::from(deployment.status.updated_replicas)).max(0);
            if deployment.class().is_empty() {
                missing.push(quoted(&wanted.name));
            } else if deployment.class() != wanted.class_name {
                differing.get_or_insert(format!(
                    "it uses MachineClass {}, but reckon computes {} from the Worker",
                    quoted(deployment.class()),
                    quoted(&wanted.class_name)
                ));
            }
        }
        match (differing, schemes) {
            (Some(_), Some([old, new])) => {
                findings.rolls.push(format!("its MachineClasses match the hash scheme {}, and {} gives different ones", old.name(), new.name()));
            }
            (Some(classes), None) if self.provider == Provider::Generic => {
                findings.doubts.push(format!("{classes}; reckon does not know what this provider adds to the hash"));
            }
            (Some(classes), None) if self.is_settled => findings.rolls.push(format!(
                "{classes}. The Worker has been reconciled, so either its provider has changed since, or it computes the hash differently from reckon"
            )),
            (Some(classes), None) => findings.rolls.push(classes),
            (None, _) => findings.rolls.extend((outdated > 0).then(|| format!("an update is under way; machines still to go: {outdated}"))),
        }
        findings.doubts.extend(
            (!missing.is_empty())
                .then(|| format!("the input has no complete MachineDeployment for {}", listed(missing))),
        );
        findings.doubts.extend(wanted.is_empty().then(|| "it has no zones".into()));
    }

    /// `own` is the pool that gardenlet will write for the Shoot.
    fn compare_with_shoot(&self, pool: &Pool, own: Pool, scheme: HashScheme, findings: &mut Findings) {
        // Older Workers leave these to the Shoot.
        let pool = &Pool {
            kubernetes_version: pool.kubernetes_version.as_ref().or(own.kubernetes_version.as_ref()).cloned(),
            kubelet_config: pool.kubelet_config.as_ref().or(own.kubelet_config.as_ref()).cloned(),
            ..pool.clone()
        };
        let [before, after] =
            [pool, &own].map(|it| self.generator.inputs(it, Some(scheme), self.shoot_pools.key_inputs(it)));
        let (Ok(before), Ok(after)) = (before, after) else {
            return findings.doubts.push("its hash cannot be computed from its Shoot".into());
        };
        let fields =
            Fields { pool_path: "", pools: [pool, &own], shoots: None, is_legacy: scheme == HashScheme::Legacy };
        let changed = before.changes_to(&after).into_iter().flatten().flat_map(|part| fields.changed(part));
        let changed: BTreeSet<_> = changed.map(|field| field.trim_start_matches('.').to_owned()).collect();
        let key = self.shoot_pools.contradiction(pool).filter(|_| scheme.is_by_key());
        if !changed.is_empty() {
            findings.rolls.push(format!("its Shoot and the Worker differ in {}", listed(changed)));
        } else if let Some(key) = key {
            let written = pool.node_agent_secret_name.as_deref().unwrap_or_default();
            findings.rolls.push(format!(
                "its Shoot gives it the nodeAgentSecretName {}, but the Worker has {}",
                quoted(&key),
                quoted(written)
            ));
        } else if scheme.is_by_key() && !has_known_key(pool) {
            findings.doubts.push(
                "its nodeAgentSecretName is not in the current format, so it cannot be checked against the Shoot"
                    .into(),
            );
        }
    }
}
