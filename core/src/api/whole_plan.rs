//! `plan`: what all controllers would do now.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Settings;
use crate::Result;
use crate::bootstrap::deployment::in_user_cluster;
use crate::engine::{GivenNamespace, Object, OneThread, Simulation, Store, Threads};
use crate::kube::{Json, Time};
use crate::plan::{Inventory, Step, WholePlan};

/// A world to run all controllers in.
#[skip_serializing_none]
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct PlanRequest {
    /// Kubernetes objects, in any order. What an API server would fill in may be missing.
    #[serde(default)]
    pub objects: Vec<Json>,
    /// The time, which stands still throughout.
    pub now: Time,
    /// Settings keyed by area.
    #[serde(default)]
    pub settings: Settings,
    /// The namespace of objects that name none. Without it: the one that the other objects imply, or `default`.
    pub namespace: Option<String>,
}

impl PlanRequest {
    /// A request with the default settings.
    pub fn new(objects: Vec<Json>, now: Time) -> Self {
        Self { objects, now, settings: Settings::default(), namespace: None }
    }
}

/// Runs every reconciler that has a target among the objects, on a copy of the world that takes their
/// writes, until nothing but bookkeeping changes. One target's failure does not stop the others.
///
/// ```
/// use reckon_core::api::{PlanRequest, plan};
/// use reckon_core::plan::Verb;
///
/// let policy = r#"{"apiVersion": "ottoscaler.io/v1alpha1", "kind": "Policy", "metadata": {"name": "safe"}}"#;
/// let web = r#"{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}}"#;
/// let request = PlanRequest::new(vec![policy.parse()?, web.parse()?], "2027-01-05T21:00:00Z".parse()?);
/// let mut actions = plan(&request)?.steps.into_iter().flat_map(|step| step.plan.actions);
/// let creation = actions.find(|action| action.verb == Verb::Create).unwrap();
/// assert_eq!(creation.message, "Deployment default/web starts on policy safe");
/// # Ok::<(), reckon_core::Error>(())
/// ```
pub fn plan(request: &PlanRequest) -> Result<WholePlan> {
    plan_with_progress(request, |_, _| ())
}

/// As [`plan`]. After each target, `progress` hears how many are done and how many are known.
pub fn plan_with_progress(request: &PlanRequest, progress: impl FnMut(usize, usize)) -> Result<WholePlan> {
    let (planner, world) = Planner::of(request, &OneThread)?;
    Ok(planner.run(planner.simulation(world), progress))
}

/// As [`plan_with_progress`], on several threads where the targets are independent, as the Workers of a seed are.
pub fn plan_in_parallel(
    request: &PlanRequest,
    threads: &dyn Threads,
    mut progress: impl FnMut(usize, usize) + Send,
) -> Result<WholePlan> {
    let (planner, world) = Planner::of(request, threads)?;
    let simulation = planner.simulation(world);
    Ok(match simulation.share_out(threads, request.now, |world| planner.simulation(world), &mut progress) {
        Some((steps, reconciled)) => planner.plan(steps, reconciled),
        None => planner.run(simulation, progress),
    })
}

/// All of a request but its world.
struct Planner<'a> {
    request: &'a PlanRequest,
    inventories: Vec<Inventory>,
}

impl<'a> Planner<'a> {
    fn of(request: &'a PlanRequest, threads: &dyn Threads) -> Result<(Self, Store)> {
        let PlanRequest { objects, now, settings, namespace } = request;
        let objects = as_served(objects, *now, settings, namespace.as_deref(), threads)?;
        Ok((Self { request, inventories: inventories(&objects)? }, Store::of(objects)?))
    }

    fn simulation(&self, world: Store) -> Simulation<'a> {
        // Of several, one may have read as a neighbour what another asks about.
        let unplanned = self.inventories.iter().flat_map(|it| &it.unplanned);
        let unplanned = unplanned.filter(|it| it.lacks.is_some() || self.inventories.len() == 1).cloned().collect();
        let present = self.request.settings.areas().into_iter().filter(|area| area.is_present(&world));
        let controllers = present.flat_map(|area| area.controllers()).collect();
        Simulation::new(world, controllers).leaving_out(unplanned)
    }

    fn run(&self, mut simulation: Simulation<'_>, progress: impl FnMut(usize, usize)) -> WholePlan {
        simulation.run_at(self.request.now, progress);
        let reconciled = simulation.reconciled();
        self.plan(simulation.into_steps(), reconciled)
    }

    fn plan(&self, steps: Vec<Step>, reconciled: usize) -> WholePlan {
        WholePlan::new(steps, reconciled as u32, self.inventories.iter().flat_map(Inventory::gaps).collect())
    }
}

/// The records of how the objects were read, if they have any.
pub(super) fn inventories(objects: &[Object]) -> Result<Vec<Inventory>> {
    let read = |object: &Object| Inventory::of(object.json()).map_err(|error| object.locate_error(error));
    objects.iter().filter(|object| object.is(Inventory::KIND)).map(read).collect()
}

/// The objects with the namespace, uid, creation time and defaults that applying them would give.
pub(super) fn as_served(
    objects: &[Json],
    now: Time,
    settings: &Settings,
    namespace: Option<&str>,
    threads: &dyn Threads,
) -> Result<Vec<Object>> {
    let (areas, given) = (settings.areas(), GivenNamespace::new(namespace));
    let objects = Object::all(objects)?;
    Object::check_spelling(&objects, "objects", &super::kinds::all().collect::<Vec<_>>())?;
    let objects = areas.iter().fold(objects, |objects, area| area.with_namespaces(objects, given));
    let defaults: Vec<_> = areas.into_iter().flat_map(|area| area.defaults()).collect();
    let serve = |object| defaults.iter().copied().fold(in_user_cluster(object), Object::defaulted).served(now);
    let served = threads.map(&threads.divide(&objects), |part| part.iter().cloned().map(serve).collect::<Vec<_>>());
    Ok(served.into_iter().flatten().collect())
}
