//! The rules on a Shoot.

use std::collections::BTreeSet;

use super::offered::Lookup;
use super::pools::{Pools, budget_faults, check_nodes_in_zones, has_too_few_nodes};
use super::rolls::{Key, Preview, Roll};
use super::{
    check_reserved, check_unchanged, in_place, name, offered, operations, refuse_edit_in_deletion, require, versions,
};
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::gathered;
use crate::admission::kinds::Reviewed;
use crate::admission::views::{Masked, view};
use crate::kube::error::At;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::json::Raw;
use crate::kube::json::same_but;
use crate::kube::{Json, is_dns_label, quoted};
use crate::worker::hash::{Hasher, key_inputs};
use crate::worker::impact::is_acknowledged;
use crate::worker::objects::{
    self, MAINTENANCE_OPERATION, OPERATION, PendingUpdates, Pool, ShootWorker, Volume, kinds,
};
use crate::worker::profile::ProfileName;
use crate::worker::provider::Provider;
use crate::{Error, Result, limits};

const WORKERS: &str = "spec.provider.workers";

/// The longest name of a pool or a data volume.
const SHORT_NAME: usize = 15;

pub(crate) struct Shoot {
    /// With the defaults of its pools.
    pub(super) known: objects::Shoot,
    pub(super) pools: Pools,
    pub(super) pending: PendingUpdates,
    pub(super) profile: Option<ProfileName>,
    pub(super) json: Json,
}

/// One of `spec.provider.workers`, as it is understood and as it is written.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) worker: &'a ShootWorker,
    pub(super) raw: Raw<'a>,
}

impl Entry<'_> {
    /// A default that is written out makes no difference.
    pub(super) fn is_same_as(self, other: Self) -> bool {
        const DEFAULTED: &[&str] = &["updateStrategy", "maxSurge", "maxUnavailable", "cri", "systemComponents"];
        let (a, b) = (self.worker, other.worker);
        (a.update_strategy, &a.max_surge, &a.max_unavailable, a.runtime())
            == (b.update_strategy, &b.max_surge, &b.max_unavailable, b.runtime())
            && allows_system(a) == allows_system(b)
            && same_but(self.raw.get("cri"), other.raw.get("cri"), &["name"])
            && same_but(Some(self.raw), Some(other.raw), DEFAULTED)
    }
}

impl Shoot {
    pub(super) fn workers(&self) -> &[ShootWorker] {
        &self.known.spec.provider.workers
    }

    pub(super) fn raw(&self, path: &str) -> Option<Raw<'_>> {
        written(&self.json, path)
    }

    pub(super) fn entries(&self) -> Vec<Entry<'_>> {
        let written = self.raw(WORKERS).into_iter().flat_map(Raw::items);
        self.workers().iter().zip(written).map(|(worker, raw)| Entry { worker, raw }).collect()
    }

    pub(super) fn has_same_spec(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.entries(), other.entries());
        same_but(self.raw("spec"), other.raw("spec"), &["provider"])
            && same_but(self.raw("spec.provider"), other.raw("spec.provider"), &["workers"])
            && ours.len() == theirs.len()
            && ours.into_iter().zip(theirs).all(|(ours, theirs)| ours.is_same_as(theirs))
    }
}

const ROTATION: FieldMask =
    Within("certificateAuthorities serviceAccountKey", &[Whole("phase lastInitiationTime pendingWorkersRollouts")]);

impl Masked for objects::Shoot {
    const FIELDS: &'static [FieldMask] = &[
        Within("metadata", &[Whole("annotations deletionTimestamp")]),
        Within(
            "spec",
            &[
                Whole("region kubernetes provider systemComponents"),
                Within("hibernation", &[Whole("enabled")]),
                Within("maintenance", &[Whole("confineSpecUpdateRollout autoUpdate")]),
            ],
        ),
        Within(
            "status",
            &[
                Whole("inPlaceUpdates hibernated"),
                Within("lastOperation", &[Whole("type state")]),
                Within("credentials", &[Within("rotation", &[ROTATION, Whole("etcdEncryptionKey")])]),
            ],
        ),
    ];
}

impl Reviewed for Shoot {
    fn read(json: &Json) -> Result<Self> {
        let mut known: objects::Shoot = view(json)?;
        check_reserved(known.spec.kubernetes.kubelet.as_ref()).at("spec.kubernetes.kubelet")?;
        for (index, worker) in known.spec.provider.workers.iter().enumerate() {
            check_reserved(worker.kubernetes.kubelet.as_ref())
                .at(format_args!("{WORKERS}[{index}].kubernetes.kubelet"))?;
        }
        known.apply_defaults();
        let pending = known.status.in_place_updates.or_default().at("status.inPlaceUpdates")?.pending_worker_updates;
        let provider = &known.spec.provider;
        let is_too_large =
            |part: Raw<'_>| part.text().len().saturating_mul(provider.workers.len()) > limits::REVIEWED_COPIES;
        if is_too_large(json.raw()) && written(json, "spec.kubernetes").is_some_and(is_too_large) {
            return Err(Error::over_limit(limits::REVIEWED_COPIES, "bytes for all pools").at("spec.kubernetes"));
        }
        let pools = Pools::new(WORKERS, &provider.r#type, provider.workers.iter().map(|worker| known.pool_of(worker)))?;
        Ok(Self { known, pools, pending, profile: ProfileName::of(json), json: json.clone() })
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        let system_pools = || self.workers().iter().zip(&self.pools.list).filter(|(worker, _)| is_system_pool(worker));
        if !self.workers().is_empty() && system_pools().next().is_none() {
            let message = "no pool can run the cluster's system components";
            let fix = "give one pool systemComponents.allow and a maximum above 0";
            faults.add(Rule::SystemPoolTooSmall, WORKERS, message, fix);
        }
        let roomy = system_pools().filter(|(_, pool)| !has_too_few_nodes(pool));
        let covered: BTreeSet<_> = gathered(roomy.map(|(_, pool)| zone_set(pool)));
        self.pools.check(faults, |index, pool, faults| {
            let Some(worker) = self.workers().get(index) else {
                return;
            };
            check_fields(worker, faults);
            versions::check_skew(&self.known, worker, faults);
            check_budget(worker, pool, faults);
            check_volumes(pool, self.pools.provider, faults);
            if is_system_pool(worker) && has_too_few_nodes(pool) && !covered.contains(&zone_set(pool)) {
                let (name, maximum, count) = (quoted(&pool.name), pool.maximum, pool.zones.len());
                let message =
                    format!("pool {name} runs system components in {count} zones, but has a maximum of {maximum}");
                faults.add(Rule::SystemPoolTooSmall, "maximum", message, format!("set maximum to {count}"));
            } else {
                check_nodes_in_zones(pool, faults);
            }
        });
        offered::check_kubelets(self, context, faults);
    }

    fn check_creation(&self, context: &Context<'_>, faults: &mut Faults) {
        name::check(context, faults);
        offered::check_choices(None, self, context, faults);
        operations::check(None, self, context, faults);
    }

    fn check_update(&self, old: &Self, context: &Context<'_>, faults: &mut Faults) {
        let (before, after) = (&old.known, &self.known);
        check_unchanged("spec.provider.type", &before.spec.provider.r#type, &after.spec.provider.r#type, faults);
        check_unchanged("spec.region", &before.spec.region, &after.spec.region, faults);
        if after.metadata.is_deleting() && !self.has_same_spec(old) {
            refuse_edit_in_deletion(faults);
        }
        in_place::check(old, self, faults);
        versions::check_steps(old, self, faults);
        offered::check_choices(Some(old), self, context, faults);
        operations::check(Some(old), self, context, faults);

        let (old_hasher, hasher) = (Hasher::new(before), Hasher::new(after));
        let key = |shoot: &Self, hasher, index, pool| {
            let made_of = key_inputs(&shoot.known, index, shoot.workers().get(index)?, pool).ok()?;
            Key::of(hasher, shoot.pools.provider, pool, Some(made_of))
        };

        let reaches_maintenance = after.metadata.annotation(OPERATION).is_some()
            || before.spec.maintenance.auto_update != after.spec.maintenance.auto_update
            || before.spec.kubernetes.version != after.spec.kubernetes.version
            || old.profile != self.profile;
        let may_matter = context.is_manifest()
            || reaches_maintenance
            || after.metadata.annotation(MAINTENANCE_OPERATION).is_some()
            || before.spec.provider.infrastructure_config != after.spec.provider.infrastructure_config;
        let is_previewed = may_matter && context.runs(Rule::PoolRolls);
        let lookups = (is_previewed && (reaches_maintenance || context.is_manifest()))
            .then(|| [old, self].map(|it| Lookup::of(it, context)));
        let offers = lookups.as_ref().map(|lookups| lookups.each_ref().map(Lookup::offer)).unwrap_or_default();
        let preview = is_previewed.then(|| Preview::new(kinds::SHOOT, [&old.json, &self.json], offers, context.now));
        let is_acknowledged = is_acknowledged(&old.json, &self.json);
        for pair in self.pools.paired_with(&old.pools) {
            self.pools.check_zones(pair, self.pools.is_of_known_provider(), faults);
            let workers = old.workers().get(pair.old_index).zip(self.workers().get(pair.index));
            let shoots = workers.map(|(was, is)| [(before, was), (after, is)]);
            let keys = [key(old, &old_hasher, pair.old_index, pair.old), key(self, &hasher, pair.index, pair.new)];
            Roll { pools: &self.pools, pair, keys, shoots, is_acknowledged }.check(
                preview.as_ref(),
                context.is_manifest(),
                faults,
            );
        }
    }
}

/// What is written at a dotted path.
fn written<'a>(json: &'a Json, path: &str) -> Option<Raw<'a>> {
    path.split('.').try_fold(json.raw(), Raw::get)
}

fn allows_system(worker: &ShootWorker) -> bool {
    worker.system_components.as_ref().is_some_and(|hosting| hosting.allow)
}

fn is_system_pool(worker: &ShootWorker) -> bool {
    allows_system(worker) && worker.maximum != 0
}

fn zone_set(pool: &Pool) -> BTreeSet<&String> {
    gathered(pool.zones.iter())
}

fn check_short_name(rule: Rule, name: &str, faults: &mut Faults) {
    if name.len() > SHORT_NAME || !is_dns_label(name) {
        let message = format!("Gardener refuses the name {}, of {} characters", quoted(name), name.chars().count());
        let fix = format!("use 1 to {SHORT_NAME} lower-case letters, digits and inner hyphens");
        faults.add(rule, "name", message, fix);
    }
}

fn check_fields(worker: &ShootWorker, faults: &mut Faults) {
    check_short_name(Rule::NameInvalid, &worker.name, faults);
    require("machine.type", &worker.machine.r#type, faults);
    if let Some(priority @ ..-1) = worker.priority {
        faults.add(
            Rule::BoundsInvalid,
            "priority",
            format!("Gardener refuses a priority of {priority}"),
            "use -1 or more",
        );
    }
    let mut zones = BTreeSet::new();
    if let Some(zone) = worker.zones.iter().find(|zone| !zones.insert(*zone)) {
        faults.add(Rule::ZonesRepeated, "zones", format!("{} is listed twice", quoted(zone)), "list each zone once");
    }
}

fn check_budget(worker: &ShootWorker, pool: &Pool, faults: &mut Faults) {
    if !worker.update_strategy.is_manual() {
        for (field, message, fix) in budget_faults(&pool.max_surge, &pool.max_unavailable) {
            faults.add(Rule::SurgeInvalid, field, message, fix);
        }
        return;
    }
    for (field, value) in [("maxSurge", &worker.max_surge), ("maxUnavailable", &worker.max_unavailable)] {
        if value.is_some() {
            let message = format!("under ManualInPlaceUpdate you set the pace, and Gardener refuses a {field}");
            faults.add(Rule::SurgeInvalid, field, message, "leave it out");
        }
    }
}

fn check_volumes(pool: &Pool, provider: Provider, faults: &mut Faults) {
    let is_needed = matches!(provider, Provider::Aws | Provider::Azure | Provider::Gcp);
    match &pool.volume {
        Some(volume) => faults.within("volume", |faults| check_size(volume, faults)),
        None if is_needed || !pool.data_volumes.is_empty() => {
            let why = if is_needed { "on this provider" } else { "if it has data volumes" };
            let message = format!("pool {} needs a root volume {why}", quoted(&pool.name));
            faults.add(Rule::VolumeInvalid, "volume", message, "add one, with a size such as 50Gi");
        }
        None => {}
    }
    let mut names = BTreeSet::new();
    for (index, volume) in pool.data_volumes.iter().enumerate() {
        faults.within(format_args!("dataVolumes[{index}]"), |faults| {
            check_size(volume, faults);
            check_short_name(Rule::VolumeInvalid, &volume.name, faults);
            if !names.insert(&volume.name) {
                let message = format!("an earlier data volume is also called {}", quoted(&volume.name));
                faults.add(Rule::VolumeInvalid, "name", message, "give each a name of its own");
            }
        });
    }
}

fn check_size(Volume { size, .. }: &Volume, faults: &mut Faults) {
    let digits = size.strip_suffix("Gi").unwrap_or_default();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        let message = match crate::worker::disk_size::leading_number(size) {
            Ok(number) => format!("providers ignore the unit, so {} would become {number} GiB", quoted(size)),
            Err(error) => format!("the size {}", error.cause()),
        };
        faults.add(Rule::VolumeInvalid, "size", message, "write whole gibibytes, such as 1024Gi");
    }
}
