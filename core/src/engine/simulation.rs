//! Many controllers on one store, until they have nothing left to do.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::shares::Share;
use super::trace::Read;
use super::{AnyController, Draft, Store};
use crate::kube::{Reference, Time};
use crate::plan::{Failure, Plan, Query, Step, Unplanned};
use crate::{Error, ErrorCode, Result, limits};

/// A target runs again only when something that it read has changed, or its `requeueAfter` has passed.
pub(crate) struct Simulation<'a> {
    world: Store,
    controllers: Vec<Box<dyn AnyController + 'a>>,
    histories: BTreeMap<(&'static str, Arc<Reference>), History>,
    steps: Vec<(Turn, Step)>,
    /// Where its targets are.
    share: Share,
    /// The objects that no controller is run on, each with what it lacks until a step has said so.
    left_out: BTreeMap<Reference, Option<String>>,
}

/// When a pass ran: how many times some controller had gone through its targets, and which of its kinds it was at.
pub(super) type Turn = (usize, Option<usize>);

/// Hears what each pass has read.
type Listener<'a> = &'a mut dyn FnMut(&Reference, &[Read]);

/// What is remembered of one controller's passes over one target.
#[derive(Default)]
struct History {
    /// At the present time.
    passes: usize,
    /// What the last pass read, and the revision up to which it has seen the world.
    reads: Vec<Read>,
    seen: u64,
    requeue_at: Option<Time>,
    last_step: Option<usize>,
    /// The notes and warnings so far, since each is given once.
    said: BTreeSet<String>,
}

impl<'a> Simulation<'a> {
    pub(crate) fn new(world: Store, controllers: Vec<Box<dyn AnyController + 'a>>) -> Self {
        let (histories, steps, share, left_out) = Default::default();
        Self { world, controllers, histories, steps, share, left_out }
    }

    pub(crate) fn leaving_out(self, unplanned: Vec<Unplanned>) -> Self {
        Self { left_out: unplanned.into_iter().map(|it| (it.object, it.lacks)).collect(), ..self }
    }

    pub(super) fn within(self, share: Share) -> Self {
        Self { share, ..self }
    }

    pub(super) fn world(&self) -> &Store {
        &self.world
    }

    /// Of all controllers, as the world is now.
    pub(super) fn targets(&self) -> Vec<Arc<Reference>> {
        self.controllers.iter().flat_map(|controller| controller.targets(&self.world)).collect()
    }

    /// Sets the clock, and runs until only bookkeeping changes. Call it again with a later time to go on from there.
    /// After each target, `progress` hears how many are done and how many are known.
    pub(crate) fn run_at(&mut self, now: Time, progress: impl FnMut(usize, usize)) {
        self.run(now, progress, &mut |_, _| ());
    }

    /// Runs as [`Self::run_at`] does, only to tell `hear` of all that each target reads.
    pub(crate) fn reads_at(mut self, now: Time, mut hear: impl FnMut(&Reference, Query)) {
        self.run(now, |_, _| (), &mut |target, reads| reads.iter().for_each(|read| hear(target, read.query())));
    }

    pub(super) fn run(&mut self, now: Time, mut progress: impl FnMut(usize, usize), hear: Listener<'_>) {
        let Self { world, controllers, histories, steps, share, left_out } = self;
        for history in histories.values_mut() {
            history.passes = usize::from(history.requeue_at.is_none_or(|time| time > now));
        }
        let (mut done, mut known, mut sweeps) = (0, 0, 0);
        loop {
            let revision = world.revision();
            for controller in controllers.iter().map(Box::as_ref) {
                let (kinds, mut targets) = (controller.kinds(), controller.targets(world));
                targets.retain(|target| share.has(&target.namespace));
                (known, sweeps) = (known + targets.len(), sweeps + 1);
                for target in targets {
                    let turn = (sweeps, kinds.iter().position(|kind| target.is(*kind)));
                    if let Some(lacks) = left_out.get_mut(&*target) {
                        steps.extend(lacks.take().map(|lacks| (turn, unreadable(controller, &target, &lacks))));
                    } else {
                        let history = histories.entry((controller.op(), target.clone())).or_default();
                        Run { controller, target: &target, history, now, turn }.settle(world, steps, hear);
                    }
                    done += 1;
                    progress(done, known);
                }
            }
            if world.revision() == revision {
                return;
            }
        }
    }

    /// How many objects some controller has been run on.
    pub(crate) fn reconciled(&self) -> usize {
        self.histories.keys().map(|(_, target)| target).collect::<BTreeSet<_>>().len()
    }

    /// The passes that had something new to say, in order.
    pub(crate) fn into_steps(self) -> Vec<Step> {
        self.steps.into_iter().map(|(_, step)| step).collect()
    }

    pub(super) fn into_turns(self) -> Vec<(Turn, Step)> {
        self.steps
    }
}

impl History {
    fn is_due(&self, world: &Store) -> bool {
        match self.passes {
            0 => true,
            passes => passes <= limits::PASSES && self.reads.iter().any(|read| world.has_changed(read, self.seen)),
        }
    }
}

/// One controller on one target.
struct Run<'a> {
    controller: &'a dyn AnyController,
    target: &'a Reference,
    history: &'a mut History,
    now: Time,
    turn: Turn,
}

impl Run<'_> {
    fn settle(mut self, world: &mut Store, steps: &mut Vec<(Turn, Step)>, hear: Listener<'_>) {
        while self.history.is_due(world) {
            self.history.passes += 1;
            let mut plan = self.pass(world).unwrap_or_else(|error| failed(&error));
            hear(self.target, &self.history.reads);
            self.history.requeue_at = plan.requeue_after.map(|delay| self.now + delay);
            for texts in [&mut plan.notes, &mut plan.warnings] {
                texts.retain(|text| self.history.said.insert(text.clone()));
            }
            let last = self.history.last_step.and_then(|index| steps.get(index));
            if is_news(&mut plan, last.map(|(_, step)| &step.plan))
                || !plan.notes.is_empty()
                || !plan.warnings.is_empty()
            {
                self.history.last_step = Some(steps.len());
                // A large plan keeps thousands of these, and a copy has no spare room.
                let (plan, object) = (plan.clone(), self.target.clone());
                steps.push((
                    self.turn,
                    Step { op: self.controller.op().into(), target: self.target.into(), object, plan },
                ));
            }
        }
    }

    fn pass(&mut self, world: &mut Store) -> Result<Plan> {
        if self.history.passes > limits::PASSES {
            let cause = format!("{} is still changing after {} passes", self.target, limits::PASSES);
            return Err(Error::new(ErrorCode::LimitExceeded, cause));
        }
        let before = world.revision();
        let (plan, reads) =
            world.traced(|world| self.controller.pass(Draft::new(world, self.now).for_people(), self.target));
        let has_moved = plan.as_ref().is_ok_and(|plan| plan.actions.iter().any(|action| !action.bookkeeping));
        self.history.reads = reads;
        self.history.seen = if has_moved { before } else { world.revision() };
        plan
    }
}

fn unreadable(controller: &dyn AnyController, object: &Reference, lacks: &str) -> Step {
    let failure = Failure::new("ObjectsUnread", format!("{object} is not planned, as {lacks} cannot be read"));
    let plan = Plan { failure: Some(failure), ..Plan::default() };
    Step { op: controller.op().into(), target: object.into(), object: object.clone(), plan }
}

fn failed(error: &Error) -> Plan {
    let reason = match error.code() {
        ErrorCode::LimitExceeded => "LimitExceeded",
        ErrorCode::Internal => "Internal",
        ErrorCode::InvalidRequest | ErrorCode::InvalidJson | ErrorCode::UnknownOperation => Failure::INVALID_OBJECT,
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
