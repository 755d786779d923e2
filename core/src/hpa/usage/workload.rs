//! Workloads as manifests give them, and the CPU of one of their pods.

use std::collections::BTreeMap;

use super::warning::UsageWarning;
use crate::engine::{GivenNamespace, Object, Store, View};
use crate::hpa::DecisionSettings;
use crate::hpa::controllers::workload::ROLLOUT;
use crate::hpa::kubernetes::pods::Requests;
use crate::kube::objects::{CPU, Hpa, Workload};
use crate::kube::{Json, Kind, Quantity};
use crate::plan::Target;
use crate::{Error, Result};

/// In the order in which a name is looked for.
const KINDS: [Kind<'static>; 3] = [Kind::DEPLOYMENT, Kind::STATEFUL_SET, ROLLOUT];

/// One pod's CPU, in thousandths of a core.
#[derive(Clone, Debug)]
pub(super) struct PodCpu {
    pub(super) request: i64,
    /// The limits, with the request standing in for a container that has none.
    pub(super) capacity: i64,
    /// A container without a limit, if there is one. Then nothing throttles the pod at `capacity`.
    pub(super) unlimited: Option<String>,
}

/// Without a given namespace, objects that name none stay so: see [`ScaleTargets`].
pub(super) fn store(objects: &[Json], namespace: Option<&str>) -> Result<Store> {
    let kinds = [&KINDS[..], &[Kind::HPA]].concat();
    Store::of(GivenNamespace::new(namespace).apply(Object::all(objects)?, &kinds, |_, _| None))
}

/// Every workload, in the order of namespace and name.
pub(super) fn all(world: &Store) -> Vec<&Object> {
    let mut workloads: Vec<_> = KINDS.iter().flat_map(|kind| world.objects(*kind, None)).collect();
    workloads.sort_by_key(|workload| (workload.namespace(), workload.name()));
    workloads.dedup_by_key(|workload| workload.target());
    workloads
}

pub(super) fn named<'w>(world: &'w Store, target: &Target) -> Result<&'w Object> {
    let Target { namespace, name } = target;
    KINDS.iter().find_map(|kind| world.object(*kind, namespace, name)).ok_or_else(|| {
        let cause = format!("no Deployment, StatefulSet or Rollout {namespace}/{name} is among the objects");
        Error::invalid(cause).at("target")
    })
}

/// Finds what autoscalers scale. A manifest often leaves its namespace to `kubectl`, so an empty one on either side
/// matches.
pub(super) struct ScaleTargets<'w> {
    world: &'w Store,
    /// By group and kind, once one is asked for, and then by name. `None` where namespaces share the name.
    anywhere: BTreeMap<[String; 2], BTreeMap<&'w str, Option<&'w Object>>>,
}

impl<'w> ScaleTargets<'w> {
    pub(super) fn new(world: &'w Store) -> Self {
        Self { world, anywhere: BTreeMap::new() }
    }

    pub(super) fn of(&mut self, autoscaler: &View<Hpa>) -> Option<&'w Object> {
        let (target, namespace) = (&autoscaler.spec.scale_target_ref, autoscaler.namespace());
        let (world, kind) = (self.world, target.kind());
        let exact = [namespace, ""].into_iter().find_map(|namespace| world.object(kind, namespace, &target.name));
        if exact.is_some() || !namespace.is_empty() {
            return exact;
        }
        let by_name = self.anywhere.entry([kind.group(), kind.name].map(Into::into)).or_insert_with(|| {
            let mut by_name = BTreeMap::new();
            for object in world.objects(kind, None) {
                by_name.entry(object.name()).and_modify(|shared| *shared = None).or_insert(Some(object));
            }
            by_name
        });
        *by_name.get(target.name.as_str())?
    }
}

impl PodCpu {
    /// Of the whole pod, or of one container. A utilization target needs a request on each container.
    pub(super) fn of(
        workload: &Object,
        container: Option<&str>,
        needs_requests: bool,
        settings: &DecisionSettings,
    ) -> Result<Self> {
        let refuse = |cause: String| workload.locate_error(Error::invalid(cause).at("spec.template.spec"));
        let pod =
            workload.decode::<Workload>()?.pod().map_err(|error| workload.locate_error(error))?.unwrap_or_default();
        pod.check(&[CPU]).map_err(|error| workload.locate_error(error.at("spec.template.spec")))?;
        if pod.running(container).next().is_none() {
            return Err(refuse(
                container.map_or("has no containers".into(), |name| format!("has no container {name}")),
            ));
        }
        let request = match (Requests { pod: &pod, is_template: true, resource: CPU }).total(container, settings) {
            Err(cause) if needs_requests => {
                return Err(refuse(format!("{cause}, so no utilization can be worked out")));
            }
            request => request.unwrap_or(0),
        };
        let own_limit = pod.resources().and_then(|own| own.limit(CPU)).filter(|_| container.is_none());
        let each = pod.running(container).filter_map(|it| it.resources.limit(CPU).or(it.resources.request(CPU)));
        let capacity = own_limit.unwrap_or_else(|| each.sum::<i128>().max(request));
        if capacity <= 0 || (needs_requests && request <= 0) {
            return Err(refuse("requests no CPU, so there is nothing to measure usage against".into()));
        }
        let unlimited = pod.running(container).find(|it| own_limit.or(it.resources.limit(CPU)).is_none());
        let [request, capacity] = [request, capacity].map(|milli| i64::try_from(milli).unwrap_or(i64::MAX));
        Ok(Self { request, capacity, unlimited: unlimited.map(|container| container.name().into()) })
    }

    /// The capacity of so many pods, in cores.
    pub(super) fn cores(&self, pods: i32) -> f64 {
        self.capacity as f64 * f64::from(pods) / 1000.0
    }

    pub(super) fn warning(&self) -> Option<UsageWarning> {
        let (container, capacity) = (self.unlimited.as_ref()?, Quantity::from_milli(self.capacity));
        let message = format!(
            "container {container} has no CPU limit, so its request stands in: a pod's capacity is taken to be {capacity}"
        );
        Some(UsageWarning::new("NoCpuLimit", message))
    }
}
