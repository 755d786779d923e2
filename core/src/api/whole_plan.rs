//! `plan`: what all controllers would do now.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Settings;
use super::settings::AnyController;
use crate::kube::{Json, Reference, Time};
use crate::plan::{Draft, Failure, Object, Plan, Read, Snapshot, Target};
use crate::{Error, ErrorCode, Result, limits};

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

/// What the controllers would do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct WholePlan {
    /// The passes that had something new to say, in order.
    pub steps: Vec<Step>,
}

/// One pass of one controller over one object.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    /// The reconciler.
    pub op: String,
    /// The reconciled object.
    pub target: Target,
    /// The same object, with its kind.
    pub object: Reference,
    /// What the pass came to.
    #[serde(flatten)]
    pub plan: Plan,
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
pub fn plan_with_progress(request: &PlanRequest, mut progress: impl FnMut(usize, usize)) -> Result<WholePlan> {
    let world = Snapshot::of(as_served(request)?)?;
    let present = request.settings.areas().into_iter().filter(|area| area.is_present(&world));
    let controllers: Vec<_> = present.flat_map(|area| area.controllers()).collect();
    let mut simulation = Simulation { world, now: request.now, steps: Vec::new() };
    let mut histories = BTreeMap::<(&str, Arc<Reference>), History>::new();
    let (mut done, mut known) = (0, 0);
    loop {
        let revision = simulation.world.revision();
        for controller in &controllers {
            let targets = controller.targets(&simulation.world);
            known += targets.len();
            for target in targets {
                let history = histories.entry((controller.op(), target.clone())).or_default();
                simulation.settle(controller.as_ref(), &target, history);
                done += 1;
                progress(done, known);
            }
        }
        if simulation.world.revision() == revision {
            return Ok(WholePlan { steps: simulation.steps });
        }
    }
}

/// The objects with the namespace, uid, creation time and defaults that applying them would give.
fn as_served(request: &PlanRequest) -> Result<Vec<Object>> {
    let objects = Object::all(&request.objects)?;
    let mut homes = Vec::new();
    for area in request.settings.areas() {
        for kind in area.kinds().iter().filter(|kind| kind.namespaced) {
            let home = request.namespace.clone().or_else(|| area.home(*kind, &objects));
            homes.push((*kind, home.unwrap_or_else(|| "default".into())));
        }
    }
    let defaults: Vec<_> = request.settings.areas().into_iter().flat_map(|area| area.defaults()).collect();
    let serve = |object: Object| {
        let object = defaults.iter().copied().fold(object, Object::defaulted);
        let home = homes.iter().find(|(kind, _)| object.namespace().is_empty() && object.is(*kind));
        home.map_or(object.clone(), |(_, namespace)| object.in_namespace(namespace)).served(request.now)
    };
    Ok(objects.into_iter().map(serve).collect())
}

struct Simulation {
    world: Snapshot,
    now: Time,
    steps: Vec<Step>,
}

/// What is remembered of one controller's passes over one target.
#[derive(Default)]
struct History {
    passes: usize,
    /// What the last pass read, and the revision up to which it has seen the world.
    reads: Vec<Read>,
    seen: u64,
    last_step: Option<usize>,
    /// Each is given once.
    notes: BTreeSet<String>,
}

impl History {
    fn is_due(&self, world: &Snapshot) -> bool {
        match self.passes {
            0 => true,
            passes => passes <= limits::PASSES && self.reads.iter().any(|read| world.has_changed(read, self.seen)),
        }
    }
}

impl Simulation {
    fn settle(&mut self, controller: &dyn AnyController, target: &Reference, history: &mut History) {
        while history.is_due(&self.world) {
            history.passes += 1;
            let mut plan = self.pass(controller, target, history).unwrap_or_else(|error| failed(&error));
            plan.notes.retain(|note| history.notes.insert(note.clone()));
            let last = history.last_step.and_then(|index| self.steps.get(index));
            if is_news(&mut plan, last.map(|step| &step.plan)) || !plan.notes.is_empty() {
                history.last_step = Some(self.steps.len());
                // A large plan keeps thousands of these, and a copy has no spare room.
                let plan = plan.clone();
                self.steps.push(Step {
                    op: controller.op().into(),
                    target: target.into(),
                    object: target.clone(),
                    plan,
                });
            }
        }
    }

    fn pass(&mut self, controller: &dyn AnyController, target: &Reference, history: &mut History) -> Result<Plan> {
        if history.passes > limits::PASSES {
            let cause = format!("{target} is still changing after {} passes", limits::PASSES);
            return Err(Error::new(ErrorCode::LimitExceeded, cause));
        }
        let before = self.world.revision();
        let (plan, reads) =
            self.world.traced(|world| controller.pass(Draft::new(world, self.now).for_people(), target));
        let has_moved = plan.as_ref().is_ok_and(|plan| plan.actions.iter().any(|action| !action.bookkeeping));
        history.reads = reads;
        history.seen = if has_moved { before } else { self.world.revision() };
        plan
    }
}

fn failed(error: &Error) -> Plan {
    let reason = match error.code() {
        ErrorCode::InvalidRequest => "InvalidObject".into(),
        code => format!("{code:?}"),
    };
    Plan { failure: Some(Failure::caused_by(reason, error)), ..Plan::default() }
}

/// Whether a pass says more than the target's last step did. Tables are shown by the first step alone.
fn is_news(plan: &mut Plan, last: Option<&Plan>) -> bool {
    let Some(last) = last else {
        return !(plan.actions.is_empty() && plan.events.is_empty() && plan.tables.is_empty())
            || plan.waiting.is_some()
            || plan.failure.is_some();
    };
    plan.tables.clear();
    !plan.actions.is_empty()
        || (plan.waiting.is_some() && plan.waiting != last.waiting)
        || (plan.failure.is_some() && plan.failure != last.failure)
        || plan.events.iter().any(|event| last.events.iter().all(|old| old.reason != event.reason))
}
