//! The rules on a Shoot's versions that need no profile.

use super::Shoot;
use crate::admission::catalogue::Rule;
use crate::admission::fault::Faults;
use crate::kube::{Version, quoted};
use crate::worker::maintenance::MAX_SKEW;
use crate::worker::objects::{self, ShootWorker};

pub(super) const SHARED_VERSION: &str = "spec.kubernetes.version";
pub(super) const OWN_VERSION: &str = "kubernetes.version";
pub(super) const IMAGE_VERSION: &str = "machine.image.version";

/// `None` unless it has all three numbers. Gardener completes any other, so no rule judges it.
pub(super) fn complete(text: &str) -> Option<Version> {
    text.parse().ok().filter(|_| text.matches('.').count() == 2)
}

pub(super) fn image_version(worker: &ShootWorker) -> Option<Version> {
    complete(&worker.machine.image.as_ref()?.version)
}

/// Paths count from the pool.
pub(super) fn check_skew(shoot: &objects::Shoot, worker: &ShootWorker, faults: &mut Faults) {
    let own = worker.kubernetes.version.as_deref().and_then(complete);
    let Some((own, shared)) = own.zip(complete(&shoot.spec.kubernetes.version)) else {
        return;
    };
    let (relation, fix) = if own.numbers() > shared.numbers() {
        ("newer than".to_owned(), "update the control plane first".to_owned())
    } else if shared.release() > (own.major, own.minor.saturating_add(MAX_SKEW)) {
        let fix = format!("update the pool to at least {}.{}", shared.major, shared.minor.saturating_sub(MAX_SKEW));
        (format!("more than {MAX_SKEW} minor versions behind"), fix)
    } else {
        return;
    };
    let message =
        format!("pool {} would run {own}, which is {relation} the control plane's {shared}", quoted(&worker.name));
    faults.add(Rule::VersionSkew, OWN_VERSION, message, fix);
}

pub(super) fn check_steps(old: &Shoot, new: &Shoot, faults: &mut Faults) {
    let (before, after) = (&old.known, &new.known);
    check_step(SHARED_VERSION, [before, after].map(|shoot| complete(&shoot.spec.kubernetes.version)), false, faults);
    for pair in new.pools.paired_with(&old.pools) {
        let Some((was, is)) = old.workers().get(pair.old_index).zip(new.workers().get(pair.index)) else {
            continue;
        };
        let is_in_place = is.update_strategy.is_in_place();
        faults.within(new.pools.path_of(pair.index), |faults| {
            // One that follows the control plane on both sides has been judged with it.
            if was.kubernetes.version.is_some() || is.kubernetes.version.is_some() {
                check_step(
                    OWN_VERSION,
                    [before.version_of(was), after.version_of(is)].map(complete),
                    !is_in_place,
                    faults,
                );
            }
            if is_in_place {
                check_step(IMAGE_VERSION, [was, is].map(image_version), true, faults);
            }
        });
    }
}

fn check_step(field: &str, versions: [Option<Version>; 2], may_skip: bool, faults: &mut Faults) {
    let [Some(old), Some(new)] = versions else {
        return;
    };
    let next = old.minor.saturating_add(1);
    if new.numbers() < old.numbers() {
        let message = format!("Gardener refuses a downgrade from {old} to {new}");
        faults.add(Rule::VersionStep, field, message, format!("use {old} or later; maintenance may have updated it"));
    } else if !may_skip && new.release() > (old.major, next) {
        let message = format!("Gardener does not let it skip a minor version, as from {old} to {new}");
        faults.add(Rule::VersionStep, field, message, format!("go to {}.{next} first", old.major));
    }
}
