//! The versions that one maintenance writes into a Shoot, and what the API server has against them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::targets::{Targets, Track};
use crate::kube::error::At;
use crate::kube::{Time, Version, quoted};
use crate::worker::objects::{AutoUpdate, DEFAULT_RUNTIME, Image, Shoot, ShootWorker};
use crate::worker::profile::{Class, Offer, OfferedType, OfferedVersion};
use crate::{Error, Result};

/// The minor versions that a pool may be behind the control plane.
pub(crate) const MAX_SKEW: u64 = 3;

/// What a maintenance makes of one version.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct VersionUpdate {
    /// What the controller would write, changed or not.
    pub version: String,
    /// Why it is updated, or should have been.
    pub reason: Option<UpdateReason>,
    /// Why it could not be updated.
    pub failure: Option<UpdateFailure>,
}

/// Why a maintenance updates a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum UpdateReason {
    /// The profile lacks it, or has it only in a form that does not fit the pool. The update is forced.
    Unlisted,
    /// It has expired. The update is forced.
    Expired,
    /// The Shoot's `autoUpdate` asks for it.
    Automatic,
}

/// Why a maintenance leaves a version as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum UpdateFailure {
    /// It must be left, but the profile has no version to go to.
    NoVersion,
    /// The profile lacks the pool's machine type.
    MachineTypeNotFound,
    /// The profile lacks the pool's image.
    MachineImageNotFound,
    /// The profile lacks an earlier pool's machine type or image.
    Skipped,
}

/// What a maintenance makes of one pool.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct PoolUpdate {
    /// The pool's name.
    pub name: String,
    /// Only for a pool that has a version of its own.
    pub kubernetes: Option<VersionUpdate>,
    /// The version of its machine image.
    pub image: VersionUpdate,
}

pub(super) struct Decision {
    pub(super) kubernetes: VersionUpdate,
    pub(super) pools: Vec<PoolUpdate>,
    /// Each field for which the whole update is rejected, and why.
    pub(super) refusals: Vec<(String, String)>,
}

impl Decision {
    /// Errors are placed within the Shoot.
    pub(super) fn of(shoot: &Shoot, offer: &Offer, at: Time) -> Result<Self> {
        let auto_update = shoot.spec.maintenance.auto_update.or_default().at("spec.maintenance.autoUpdate")?;
        let pending = shoot.status.in_place_updates.or_default().at("status.inPlaceUpdates")?.pending_worker_updates;
        let maintainer = Maintainer { offer, at, auto_update };
        let kubernetes = maintainer.kubernetes(&shoot.spec.kubernetes.version).at("spec.kubernetes.version")?;
        let (mut pools, mut refusals, mut is_stopped) = (Vec::new(), Vec::new(), false);
        for (index, worker) in shoot.spec.provider.workers.iter().enumerate() {
            let place = format_args!("spec.provider.workers[{index}]");
            let own = worker.kubernetes.version.as_ref().map(|own| maintainer.capped(own, &kubernetes.version));
            let own = own.transpose().at("kubernetes.version").at(place)?;
            let image = maintainer.image(worker, &shoot.version_of(worker).parse()?, is_stopped).at(place)?;
            is_stopped |= image.failure.is_some_and(|failure| failure != UpdateFailure::NoVersion);
            let pool = PoolUpdate { name: worker.name.clone(), kubernetes: own, image };

            let has_changed = pool.kubernetes.as_ref().unwrap_or(&kubernetes).version != shoot.version_of(worker)
                || worker.machine.image.as_ref().is_some_and(|image| image.version != pool.image.version);
            let is_busy = has_changed && worker.update_strategy.is_in_place() && pending.has(&worker.name);
            let against = [
                ("", is_busy.then(|| "its last in-place update has not finished".into())),
                (".kubernetes.version", maintainer.against_version(worker, &pool, &kubernetes)),
                (".machine.image", maintainer.against_image(worker, &pool, &kubernetes)),
            ];
            refusals.extend(against.into_iter().filter_map(|(field, why)| Some((worker.path() + field, why?))));
            pools.push(pool);
        }
        Ok(Self { kubernetes, pools, refusals })
    }
}

struct Maintainer<'a> {
    offer: &'a Offer,
    at: Time,
    auto_update: AutoUpdate,
}

impl Maintainer<'_> {
    fn kubernetes(&self, current: &str) -> Result<VersionUpdate> {
        let version = current.parse()?;
        let targets = Targets::new(self.offer.kubernetes.versions.iter(), &version, self.at);
        Ok(VersionUpdate::among(&targets, current, Track::Kubernetes, self.auto_update.kubernetes_version))
    }

    /// No pool is updated past the control plane.
    fn capped(&self, current: &str, control_plane: &str) -> Result<VersionUpdate> {
        let mut update = self.kubernetes(current)?;
        let is_past = update.version.parse::<Version>()?.precedence(&control_plane.parse()?).is_gt();
        if is_past && update.version != current {
            update.version = control_plane.into();
        }
        Ok(update)
    }

    /// `kubelet` is the pool's version from before this maintenance.
    fn image(&self, worker: &ShootWorker, kubelet: &Version, is_stopped: bool) -> Result<VersionUpdate> {
        let image = worker.machine.image.as_ref().filter(|image| !image.version.is_empty());
        let Image { name, version: current } = image.ok_or_else(|| Error::required("machine.image.version"))?;
        let version = current.parse().at("machine.image.version")?;
        let failed = |failure| Ok(VersionUpdate { version: current.clone(), reason: None, failure: Some(failure) });
        let (machine, family) = match (self.offer.machine_type(&worker.machine.r#type), self.offer.image(name)) {
            _ if is_stopped => return failed(UpdateFailure::Skipped),
            (None, _) => return failed(UpdateFailure::MachineTypeNotFound),
            (_, None) => return failed(UpdateFailure::MachineImageNotFound),
            (Some(machine), Some(family)) => (machine, family),
        };
        let fitting = family.versions.iter().filter(|offered| {
            self.fits_machine(offered, worker, machine)
                && has_runtime(offered, worker)
                && offered.runs_kubelet(kubelet)
                && (!worker.update_strategy.is_in_place() || is_reached_in_place(offered, current, &version))
        });
        let track = Track::Image(family.update_strategy.unwrap_or_default());
        let targets = Targets::new(fitting, &version, self.at);
        Ok(VersionUpdate::among(&targets, current, track, self.auto_update.has_images()))
    }

    fn fits_machine(&self, image: &OfferedVersion, worker: &ShootWorker, machine: &OfferedType) -> bool {
        self.offer.has_architecture(image, self.offer.architecture_of(&worker.machine))
            && self.offer.suits(image, machine)
    }

    fn against_version(&self, worker: &ShootWorker, pool: &PoolUpdate, shared: &VersionUpdate) -> Option<String> {
        let (own, shared) = (&pool.kubernetes.as_ref()?.version, &shared.version);
        let (major, minor) = own.parse::<Version>().ok()?.release();
        if shared.parse::<Version>().ok()?.release() > (major, minor.saturating_add(MAX_SKEW)) {
            return Some(format!(
                "{own} would be more than {MAX_SKEW} minor versions behind the control plane's {shared}"
            ));
        }
        let is_lacking =
            worker.kubernetes.version.as_ref() != Some(own) && self.offer.kubernetes_version(own).is_none();
        is_lacking.then(|| format!("it would follow the control plane to {own}, which the profile lacks"))
    }

    fn against_image(&self, worker: &ShootWorker, pool: &PoolUpdate, shared: &VersionUpdate) -> Option<String> {
        let (old, version) = (worker.machine.image.as_ref()?, &pool.image.version);
        let offered = self.offer.image_version(&Image { name: old.name.clone(), version: version.clone() })?;
        let kubelet = &pool.kubernetes.as_ref().unwrap_or(shared).version;
        let machine = self.offer.machine_type(&worker.machine.r#type);
        let fault = if old.version != *version && offered.class_at(self.at) == Class::Unavailable {
            "is not available yet".into()
        } else if !offered.runs_kubelet(&kubelet.parse().ok()?) {
            format!("does not run Kubernetes {kubelet}")
        } else {
            format!(
                "has no flavor for {}",
                quoted(&machine.filter(|machine| !self.offer.suits(offered, machine))?.name)
            )
        };
        Some(format!("{} {version} {fault}", quoted(&old.name)))
    }
}

impl VersionUpdate {
    fn among(targets: &Targets<'_>, current: &str, track: Track, is_automatic: bool) -> Self {
        let forcing = match targets.class_of(current) {
            None => Some(UpdateReason::Unlisted),
            Some(class) => (class == Class::Expired).then_some(UpdateReason::Expired),
        };
        let target = match forcing {
            Some(_) => targets.ordinary(track).or_else(|| targets.forced(track)),
            None => is_automatic.then(|| targets.ordinary(track)).flatten(),
        };
        Self {
            version: target.unwrap_or(current).into(),
            reason: forcing.or(target.map(|_| UpdateReason::Automatic)),
            failure: forcing.filter(|_| target.is_none()).map(|_| UpdateFailure::NoVersion),
        }
    }
}

fn has_runtime(image: &OfferedVersion, worker: &ShootWorker) -> bool {
    let name = worker.runtime().filter(|name| !name.is_empty()).unwrap_or(DEFAULT_RUNTIME);
    let mut wanted = worker.cri.iter().filter_map(|runtime| runtime.container_runtimes.valid()).flatten();
    match image.cri.iter().find(|offered| offered.name == name) {
        Some(offered) => {
            wanted.all(|runtime| offered.container_runtimes.valid().is_some_and(|all| all.contains(runtime)))
        }
        None => image.cri.is_empty() && name == DEFAULT_RUNTIME && wanted.next().is_none(),
    }
}

/// A current version that lacks its last numbers stands for all that they could be.
fn is_reached_in_place(image: &OfferedVersion, current: &str, version: &Version) -> bool {
    let given = current.split(['-', '+']).next().unwrap_or_default().split('.').count();
    let is_low_enough = |lowest: &Version| lowest.numbers().iter().take(given).le(version.numbers().iter().take(given));
    let in_place = &image.in_place_updates;
    in_place.supported
        && (image.version.text == current
            || in_place.min_version_for_update.as_ref().is_some_and(|lowest| is_low_enough(&lowest.parsed)))
}
