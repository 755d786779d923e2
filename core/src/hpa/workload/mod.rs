//! A workload as it runs: its manifest, its autoscaler, and the objects around them that bear on its pods.

mod cron;
mod keda;
mod pod;
mod scaler;
mod surroundings;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use cron::CronTrigger;
pub(super) use keda::KEDA_MAX;
pub(super) use pod::{PodModel, Size, Sizes};
pub(super) use scaler::{MetricSource, Scaler};
pub(super) use surroundings::Overlaps;
use surroundings::Surroundings;

use super::controllers::autoscaler::{SCALED_OBJECT, ScaledObject};
use super::controllers::workload::ROLLOUT;
use crate::engine::{GivenNamespace, Object, Store};
use crate::kube::objects::{Hpa, ObjectRef, Workload};
use crate::kube::{Json, Kind, Reference, in_words, quoted};
use crate::plan::Target;
use crate::{Error, Result};

/// In the order in which a name is looked for.
const WORKLOADS: [Kind<'static>; 4] = [Kind::DEPLOYMENT, Kind::STATEFUL_SET, ROLLOUT, Kind::DEPLOYMENT_CONFIG];
const AUTOSCALERS: [Kind<'static>; 2] = [Kind::HPA, SCALED_OBJECT];

/// All that advice on a workload reads.
pub(crate) fn advised_kinds() -> Vec<Kind<'static>> {
    [&WORKLOADS[..], &AUTOSCALERS, &[Kind::POD, Kind::LIMIT_RANGE, Kind::DISRUPTION_BUDGET]].concat()
}

/// The objects of a request. A manifest often leaves its namespace to `kubectl`, so an empty one on either side of a
/// reference matches.
pub(super) struct World {
    store: Store,
    /// By group, kind and name. `None` where namespaces share the name.
    anywhere: BTreeMap<[String; 3], Option<Object>>,
    /// In the order of namespace and name.
    workloads: Vec<Object>,
    /// By what they scale; under `None` those whose target is missing. A ScaledObject stands for its own HPA.
    autoscalers: BTreeMap<Option<Reference>, Vec<Object>>,
    /// Those whose target is missing, by its namespace, kind and name.
    astray: BTreeMap<[String; 3], Vec<Object>>,
    /// By namespace.
    surroundings: BTreeMap<String, Surroundings>,
}

impl World {
    pub(super) fn new(objects: &[Json], namespace: Option<&str>) -> Result<Self> {
        let objects = GivenNamespace::new(namespace).apply(Object::all(objects)?, &advised_kinds(), |_, _| None);
        let mut anywhere = BTreeMap::<_, Option<Object>>::new();
        for object in objects.iter().filter(|object| !object.is(Kind::POD)) {
            let key = [object.reference().group(), &object.reference().kind, object.name()].map(Into::into);
            let known = anywhere.entry(key).or_insert_with(|| Some(object.clone()));
            known.take_if(|known| known.namespace() != object.namespace());
        }
        let (workloads, autoscalers, astray, surroundings) = Default::default();
        let mut world = Self { store: Store::of(objects)?, anywhere, workloads, autoscalers, astray, surroundings };
        world.autoscalers = world.find_autoscalers()?;
        for autoscaler in world.autoscalers.get(&None).into_iter().flatten() {
            let ObjectRef { kind, name, .. } = target_of(autoscaler)?;
            world.astray.entry([autoscaler.namespace().into(), kind, name]).or_default().push(autoscaler.clone());
        }
        world.workloads = world.find_workloads();
        world.surroundings = world.find_surroundings()?;
        Ok(world)
    }

    fn find_autoscalers(&self) -> Result<BTreeMap<Option<Reference>, Vec<Object>>> {
        let mut found = BTreeMap::<_, Vec<_>>::new();
        for autoscaler in AUTOSCALERS.iter().flat_map(|kind| self.store.objects(*kind, None)) {
            let keeper = keeper_of(autoscaler).and_then(|name| self.find(SCALED_OBJECT, autoscaler.namespace(), &name));
            if keeper.is_none() {
                let scaled = self.referred(autoscaler, &target_of(autoscaler)?).map(|it| it.reference().clone());
                found.entry(scaled).or_default().push(autoscaler.clone());
            }
        }
        Ok(found)
    }

    /// A Deployment that only lends its template to a Rollout is no workload of its own.
    fn find_workloads(&self) -> Vec<Object> {
        let lenders = self.store.objects(ROLLOUT, None).filter_map(|rollout| self.lender_of(rollout).ok()?);
        let lenders: BTreeSet<_> = lenders.map(Object::reference).collect();
        let all = WORKLOADS.iter().flat_map(|kind| self.store.objects(*kind, None));
        let mut workloads: Vec<_> = all
            .filter(|it| !lenders.contains(it.reference()) || !self.autoscalers_of(it).is_empty())
            .cloned()
            .collect();
        workloads.sort_by(|a, b| (a.namespace(), a.name()).cmp(&(b.namespace(), b.name())));
        workloads
    }

    pub(super) fn workloads(&self) -> &[Object] {
        &self.workloads
    }

    /// The workloads of this very namespace and name.
    pub(super) fn namesakes(&self, namespace: &str, name: &str) -> &[Object] {
        let start = self.workloads.partition_point(|it| (it.namespace(), it.name()) < (namespace, name));
        let end = self.workloads.partition_point(|it| (it.namespace(), it.name()) <= (namespace, name));
        self.workloads.get(start..end).unwrap_or_default()
    }

    pub(super) fn workload(&self, target: &Target, kind: Option<&str>) -> Result<&Object> {
        let namesakes = self.namesakes(&target.namespace, &target.name);
        named(&WORKLOADS, target, kind, |kind| namesakes.iter().find(|it| it.is(kind)))
    }

    pub(super) fn autoscaler(&self, target: &Target, kind: Option<&str>) -> Result<&Object> {
        named(&AUTOSCALERS, target, kind, |kind| self.store.object(kind, &target.namespace, &target.name))
    }

    pub(super) fn autoscalers_of(&self, workload: &Object) -> &[Object] {
        self.autoscalers.get(&Some(workload.reference().clone())).map_or(&[], Vec::as_slice)
    }

    /// The autoscalers that have its kind and name as their target, but in another API group.
    pub(super) fn astray_from(&self, workload: &Object) -> &[Object] {
        let key = [workload.namespace(), &workload.reference().kind, workload.name()].map(Into::into);
        self.astray.get(&key).map_or(&[], Vec::as_slice)
    }

    /// The autoscalers that scale none of the workloads.
    pub(super) fn orphans(&self) -> impl Iterator<Item = &Object> {
        let is_workload = |it: &Reference| self.namesakes(&it.namespace, &it.name).iter().any(|w| w.reference() == it);
        let orphaned = self.autoscalers.iter().filter(move |(scaled, _)| !scaled.as_ref().is_some_and(is_workload));
        orphaned.flat_map(|(_, autoscalers)| autoscalers)
    }

    pub(super) fn scaled_by(&self, autoscaler: &Object) -> Result<&Object> {
        self.required(autoscaler, &target_of(autoscaler)?, "spec.scaleTargetRef")
    }

    /// The object that has a Rollout's pod template, if it has none itself.
    fn lender_of(&self, workload: &Object) -> Result<Option<&Object>> {
        let lender = workload.decode::<Workload>()?.lender().map_err(|error| workload.locate_error(error))?;
        lender.map(|lender| self.required(workload, &lender, "spec.workloadRef")).transpose()
    }

    fn required(&self, from: &Object, to: &ObjectRef, field: &str) -> Result<&Object> {
        self.referred(from, to).ok_or_else(|| {
            let cause = format!("no {} {} of {:?} is among the objects", to.kind, to.name, to.api_version);
            from.locate_error(Error::invalid(cause).at(field))
        })
    }

    fn referred(&self, from: &Object, to: &ObjectRef) -> Option<&Object> {
        self.find(to.kind(), from.namespace(), &to.name)
    }

    fn find(&self, kind: Kind<'_>, namespace: &str, name: &str) -> Option<&Object> {
        let exact = [namespace, ""].into_iter().find_map(|namespace| self.store.object(kind, namespace, name));
        let only = || self.anywhere.get(&[kind.group(), kind.name, name].map(Into::into))?.as_ref();
        exact.or_else(|| only().filter(|_| namespace.is_empty()))
    }
}

/// The ScaledObject that has made an HPA, and that undoes any edit of it.
pub(super) fn keeper_of(autoscaler: &Object) -> Option<String> {
    let owners = autoscaler.metadata().ok()?.owner_references;
    owners.into_iter().find(|owner| owner.kind == SCALED_OBJECT.name).map(|owner| owner.name)
}

fn target_of(autoscaler: &Object) -> Result<ObjectRef> {
    if autoscaler.is(SCALED_OBJECT) {
        Ok(autoscaler.decode::<ScaledObject>()?.spec.target())
    } else {
        Ok(autoscaler.decode::<Hpa>()?.spec.scale_target_ref)
    }
}

/// The object of the first of these kinds that has one, or of the kind that is `wanted`.
fn named<'w>(
    kinds: &[Kind<'static>],
    Target { namespace, name }: &Target,
    wanted: Option<&str>,
    find: impl Fn(Kind<'static>) -> Option<&'w Object>,
) -> Result<&'w Object> {
    let all = in_words(kinds.iter().map(|kind| kind.name), "or");
    let mut kinds = kinds.iter().filter(|kind| wanted.is_none_or(|wanted| wanted == kind.name)).peekable();
    if let (Some(wanted), None) = (wanted, kinds.peek()) {
        return Err(Error::invalid(format!("must be {all}, got {}", quoted(wanted))).at("kind"));
    }
    let cause = || format!("no {} {namespace}/{name} is among the objects", wanted.unwrap_or(&all));
    kinds.find_map(|kind| find(*kind)).ok_or_else(|| Error::invalid(cause()).at("target"))
}
