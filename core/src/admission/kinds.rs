//! The kinds that have rules, and the order in which one object's rules run.

use super::catalogue::Rule;
use super::context::Context;
use super::fault::{Fault, FaultOrigin, Faults};
use super::views::is_oversized;
use super::{bootstrap, latency, upgrade, worker};
use crate::bootstrap::objects::Seed;
use crate::engine::{Object, Resource};
use crate::hpa::controllers::autoscaler::{SCALED_OBJECT, ScaledObject};
use crate::hpa::controllers::policy::Policy;
use crate::hpa::controllers::recommendation::PolicyRecommendation;
use crate::hpa::controllers::workload::ROLLOUT;
use crate::kube::objects::{Hpa, Workload};
use crate::kube::{Json, Kind};
use crate::latency::BuiltInOperator;
use crate::latency::objects::NodeConfig;
use crate::upgrade::drain::NodeForceDrain;
use crate::upgrade::objects::{
    ClusterVersion, ManagedClusterVersion, SuspensionWindow, UpgradeConfig, UpgradeJob, UpgradeJobHook,
};
use crate::worker::objects::kinds::{CLUSTER, NAMESPACED_PROFILE, PROFILE, SHOOT, WORKER};
use crate::{Error, ErrorCode, Result, limits};

/// What the rules of one kind read of an object, and the rules themselves.
pub(super) trait Reviewed: Sized {
    /// Whether it has a [`Self::check_deletion`], so that a host must send deletions too.
    const GUARDS_DELETION: bool = false;

    fn read(json: &Json) -> Result<Self>;

    /// The rules on the object as it is.
    fn check(&self, context: &Context<'_>, faults: &mut Faults);

    fn check_creation(&self, _: &Context<'_>, _: &mut Faults) {}

    /// The rules that compare it with what it was.
    fn check_update(&self, _old: &Self, _: &Context<'_>, _: &mut Faults) {}

    fn check_deletion(&self, _: &Context<'_>, _: &mut Faults) {}

    /// Whether an update leaves alone all that [`Self::check`] holds the author to.
    fn is_untouched(&self, _old: &Self) -> bool {
        false
    }
}

#[derive(Clone, Copy)]
pub(super) enum Change<'a> {
    Create(&'a Json),
    Update { old: &'a Json, new: &'a Json },
    Delete(&'a Json),
}

impl<'a> Change<'a> {
    pub(super) fn subject(self) -> &'a Json {
        let (Self::Create(object) | Self::Update { new: object, .. } | Self::Delete(object)) = self;
        object
    }
}

pub(crate) struct KindRules {
    pub(crate) kind: Kind<'static>,
    /// Whether some rule is about deleting such an object.
    pub(crate) guards_deletion: bool,
    pub(super) run: fn(Change<'_>, &Context<'_>) -> Result<Vec<Fault>>,
}

const fn rules<T: Reviewed>(kind: Kind<'static>) -> KindRules {
    KindRules { kind, guards_deletion: T::GUARDS_DELETION, run: run::<T> }
}

pub(crate) const RULES: &[KindRules] = &[
    rules::<worker::Shoot>(SHOOT),
    rules::<worker::Worker>(WORKER),
    rules::<bootstrap::Requester>(crate::bootstrap::objects::Cluster::KIND),
    rules::<bootstrap::MachineDeployment>(bootstrap::MachineDeployment::KIND),
    rules::<latency::Config>(NodeConfig::KIND),
    rules::<upgrade::Config>(UpgradeConfig::KIND),
    rules::<upgrade::Job>(UpgradeJob::KIND),
    rules::<upgrade::Hook>(UpgradeJobHook::KIND),
    rules::<upgrade::Window>(SuspensionWindow::KIND),
    rules::<upgrade::Drain>(NodeForceDrain::KIND),
    rules::<upgrade::Version>(ManagedClusterVersion::KIND),
    rules::<Hpa>(Kind::HPA),
    rules::<ScaledObject>(SCALED_OBJECT),
    rules::<Policy>(Policy::KIND),
    rules::<PolicyRecommendation>(PolicyRecommendation::KIND),
    rules::<Workload>(Kind::DEPLOYMENT),
    rules::<Workload>(ROLLOUT),
];

/// The kinds that rules look up. An autoscaler's target may be of yet another.
pub(crate) const LOOKED_UP: &[Kind<'static>] = &[
    CLUSTER,
    PROFILE,
    NAMESPACED_PROFILE,
    crate::bootstrap::objects::Cluster::KIND,
    Seed::KIND,
    BuiltInOperator::KubeApiserver.table().kind,
    BuiltInOperator::KubeControllerManager.table().kind,
    Kind::CONFIG_MAP,
    ClusterVersion::KIND,
    Kind::HPA,
    SCALED_OBJECT,
    Policy::KIND,
    Kind::DEPLOYMENT,
    Kind::STATEFUL_SET,
    ROLLOUT,
];

/// With the core Node, which must not be taken for a slip in the name of OpenShift's.
pub(super) fn all() -> impl Iterator<Item = Kind<'static>> {
    RULES.iter().map(|rules| rules.kind).chain(LOOKED_UP.iter().copied()).chain([Kind::NODE])
}

pub(super) fn is_cluster_wide(object: &Object) -> bool {
    all().any(|kind| !kind.namespaced && object.is(kind))
}

pub(super) fn find(group: &str, kind: &str) -> Option<&'static KindRules> {
    RULES.iter().find(|rules| rules.kind.name == kind && rules.kind.group() == group)
}

fn read<T: Reviewed>(json: &Json) -> Result<T> {
    if is_oversized(json) { Err(Error::over_limit(limits::REVIEWED_VALUES, "values")) } else { T::read(json) }
}

fn run<T: Reviewed>(change: Change<'_>, context: &Context<'_>) -> Result<Vec<Fault>> {
    let mut faults = Faults::default();
    let field = if matches!(change, Change::Delete(_)) { "oldObject" } else { "object" };
    let object = match read::<T>(change.subject()) {
        Ok(object) => Some(object),
        Err(error) if error.code() == ErrorCode::LimitExceeded => return Err(error.at(field)),
        Err(error) => {
            let fix =
                if error.field().is_empty() { "send an object".into() } else { format!("correct {}", error.field()) };
            faults.add(Rule::Undecodable, "", format!("the object cannot be read: {error}"), fix);
            None
        }
    };
    if let Some(object) = &object {
        object.check(context, &mut faults);
        context.check_manifest(change.subject(), &mut faults);
    }
    match (change, object) {
        (Change::Create(_), object) => object.iter().for_each(|object| object.check_creation(context, &mut faults)),
        (Change::Update { old: old_json, new: new_json }, object) => match (read::<T>(old_json), object) {
            (Err(_), _) => faults.mark_all(FaultOrigin::Old),
            (Ok(_), None) => {}
            (Ok(old), Some(new)) => {
                if new.is_untouched(&old) {
                    faults.mark_all(FaultOrigin::Old);
                } else if !faults.is_empty() {
                    let mut before = Faults::default();
                    old.check(context, &mut before);
                    context.check_manifest(old_json, &mut before);
                    faults.mark_old(new_json, &before, old_json);
                }
                new.check_update(&old, context, &mut faults);
            }
        },
        (Change::Delete(_), object) => {
            faults.mark_all(FaultOrigin::Leaving);
            object.inspect(|object| object.check_deletion(context, &mut faults));
        }
    }
    Ok(faults.into_list())
}
