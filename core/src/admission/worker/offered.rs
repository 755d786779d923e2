//! The rules that hold a Shoot to what its profile offers. They are silent without it.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Shoot;
use super::versions::{IMAGE_VERSION, OWN_VERSION, SHARED_VERSION, complete, image_version};
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::gathered;
use crate::engine::Object;
use crate::kube::{Kind, Time, Version, listed, quoted};
use crate::worker::objects::{self, ShootWorker};
use crate::worker::profile::{Class, Offer, OfferedVersion};

const RULES: [Rule; 4] =
    [Rule::VersionUnavailable, Rule::TypeUnavailable, Rule::ImageUnavailable, Rule::KubeletUnsupported];

/// What has come of looking a Shoot's profile up. It is decoded once for all the Shoots that share it.
pub(super) struct Lookup(Option<Rc<Result<Option<Offer>>>>);

impl Lookup {
    pub(super) fn of(shoot: &Shoot, context: &Context<'_>) -> Self {
        Self(shoot.profile.as_ref().map(|name| {
            let find = |kind: Kind<'_>, name: &str| Object::new(&context.get(kind, name)?).ok();
            let namespace = if name.is_namespaced { context.namespace() } else { "" };
            context
                .other_objects
                .summary(&format!("{namespace}/{} {}", name.is_namespaced, name.name), || name.resolve(&find))
        }))
    }

    /// As [`Self::of`], unless the rules that need it are all off.
    fn for_rules(shoot: &Shoot, context: &Context<'_>) -> Self {
        if RULES.into_iter().any(|rule| context.runs(rule)) { Self::of(shoot, context) } else { Self(None) }
    }

    pub(super) fn offer(&self) -> Option<&Offer> {
        self.0.as_deref()?.as_ref().ok()?.as_ref()
    }
}

pub(super) fn check_kubelets(shoot: &Shoot, context: &Context<'_>, faults: &mut Faults) {
    let lookup = Lookup::for_rules(shoot, context);
    if let Some((name, Err(error))) = shoot.profile.as_ref().zip(lookup.0.as_deref()) {
        let message = format!("the rules that read {name} were skipped: {error}");
        faults.add(Rule::LookupFailed, "", message, "correct the profile");
    }
    for (index, worker) in shoot.workers().iter().enumerate() {
        let unsupported = || {
            let (image, version) = (worker.machine.image.as_ref()?, complete(shoot.known.version_of(worker))?);
            let constraint = lookup.offer()?.image_version(image)?.kubelet_version_constraint.as_ref()?;
            let (name, wanted) = (quoted(&image.name), quoted(&constraint.text));
            (!constraint.admits(&version))
                .then(|| format!("{name} {} runs only Kubernetes {wanted}, not {version}", image.version))
        };
        if let Some(message) = unsupported() {
            faults.within_pool(shoot.pools.path_of(index), &worker.name, |faults| {
                faults.add(
                    Rule::KubeletUnsupported,
                    IMAGE_VERSION,
                    message,
                    "update the image and Kubernetes together",
                );
            });
        }
    }
}

/// What a Shoot has already is not judged again, so that it can stay on a version that has since expired.
pub(super) fn check_choices(old: Option<&Shoot>, new: &Shoot, context: &Context<'_>, faults: &mut Faults) {
    let lookup = Lookup::for_rules(new, context);
    let Some(offer) = lookup.offer() else {
        return;
    };
    let (before, after) = (old.map(|old| &old.known), &new.known);
    let choices = Choices { offer, now: context.now, shoot: after };
    let shared = before.map(|before| before.spec.kubernetes.version.as_str());
    choices.check_version(SHARED_VERSION, &after.spec.kubernetes.version, shared, old.is_none(), faults);
    let olds: BTreeMap<_, _> =
        gathered(old.iter().flat_map(|old| old.workers()).rev().map(|worker| (&worker.name, worker)));
    for (index, worker) in new.workers().iter().enumerate() {
        let was = olds.get(&worker.name).copied();
        let is_kept = |same: fn(&ShootWorker, &ShootWorker) -> bool| {
            was.is_some_and(|was| {
                same(was, worker) && offer.architecture_of(&was.machine) == offer.architecture_of(&worker.machine)
            })
        };
        faults.within(new.pools.path_of(index), |faults| {
            if let Some(own) = &worker.kubernetes.version {
                let earlier = before.zip(was).map(|(before, was)| before.version_of(was)).or(shared);
                choices.check_version(OWN_VERSION, own, earlier, was.is_none(), faults);
            }
            if !is_kept(|was, is| was.machine.r#type == is.machine.r#type)
                && let Some(message) = choices.type_fault(worker)
            {
                faults.add(
                    Rule::TypeUnavailable,
                    "machine.type",
                    message,
                    "use another of the profile's spec.machineTypes",
                );
            }
            if !is_kept(|was, is| was.machine.image == is.machine.image)
                && let Some(message) = choices.image_fault(was, worker)
            {
                faults.add(
                    Rule::ImageUnavailable,
                    IMAGE_VERSION,
                    message,
                    "use another of the profile's spec.machineImages",
                );
            }
        });
    }
}

struct Choices<'a> {
    offer: &'a Offer,
    now: Option<Time>,
    shoot: &'a objects::Shoot,
}

impl Choices<'_> {
    /// What runs already may pass through an expired version on its way up.
    fn check_version(&self, field: &str, version: &str, earlier: Option<&str>, is_new: bool, faults: &mut Faults) {
        if earlier == Some(version) || complete(version).is_none() {
            return;
        }
        let fault = match self.offer.kubernetes_version(version) {
            None => Some("is not in the profile"),
            Some(offered) => self.inactivity(offered, false).filter(|_| is_new),
        };
        if let Some(fault) = fault {
            let active =
                self.offer.kubernetes.versions.iter().filter(|offered| self.inactivity(offered, false).is_none());
            let active = listed(active.map(|offered| &offered.version.text));
            let fix = if active.is_empty() { "add it to the profile".into() } else { format!("use one of {active}") };
            faults.add(Rule::VersionUnavailable, field, format!("Kubernetes {version} {fault}"), fix);
        }
    }

    fn inactivity(&self, offered: &OfferedVersion, allows_expired: bool) -> Option<&'static str> {
        match offered.class_at(self.now?) {
            Class::Expired if !allows_expired => Some("has expired"),
            Class::Unavailable => Some("is not available yet"),
            _ => None,
        }
    }

    /// With capabilities, Gardener matches flavors in ways that are not repeated here.
    fn judges_architecture(&self) -> bool {
        self.offer.machine_capabilities.is_empty()
    }

    fn type_fault(&self, worker: &ShootWorker) -> Option<String> {
        let name = Some(&worker.machine.r#type).filter(|name| !name.is_empty())?;
        let architecture = self.offer.architecture_of(&worker.machine);
        let fault = match self.offer.machine_type(name) {
            None => "is not in the profile".into(),
            Some(offered) if offered.usable == Some(false) => "is marked as not usable".into(),
            Some(offered) if self.judges_architecture() && self.offer.architecture_of_type(offered) != architecture => {
                format!("is for {}, not for {}", quoted(self.offer.architecture_of_type(offered)), quoted(architecture))
            }
            Some(_) => {
                let lacking = self.offer.zones_without(name, &self.shoot.spec.region);
                format!(
                    "is not available in {}",
                    quoted(worker.zones.iter().find(|zone| lacking.contains(&zone.as_str()))?)
                )
            }
        };
        Some(format!("machine type {} {fault}", quoted(name)))
    }

    fn image_fault(&self, was: Option<&ShootWorker>, worker: &ShootWorker) -> Option<String> {
        let (image, version) = worker.machine.image.as_ref().zip(image_version(worker))?;
        let (earlier, architecture) = (was.and_then(image_version), self.offer.architecture_of(&worker.machine));
        let falls = earlier.as_ref().is_some_and(|earlier| version.numbers() < earlier.numbers());
        let fault = match self.offer.image_version(image) {
            None => "is not in the profile".into(),
            Some(offered) if self.judges_architecture() && !self.offer.has_architecture(offered, architecture) => {
                format!("is not built for {}", quoted(architecture))
            }
            Some(offered) => match self.inactivity(offered, was.is_some() && !falls) {
                Some(inactivity) => inactivity.into(),
                None => in_place_fault(offered, earlier.as_ref()).filter(|_| worker.update_strategy.is_in_place())?,
            },
        };
        Some(format!("{} {} {fault}", quoted(&image.name), image.version))
    }
}

fn in_place_fault(offered: &OfferedVersion, earlier: Option<&Version>) -> Option<String> {
    let in_place = &offered.in_place_updates;
    if !in_place.supported {
        return Some("does not support in-place updates".into());
    }
    let (earlier, lowest) = (earlier?, in_place.min_version_for_update.as_ref());
    lowest
        .is_none_or(|lowest| lowest.parsed.numbers() > earlier.numbers())
        .then(|| format!("cannot be reached in place from {earlier}"))
}
