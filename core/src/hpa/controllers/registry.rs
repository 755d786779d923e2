//! What the controllers read, what wakes them, and how the whole plan runs them.

use super::policy::Policy;
use super::recommendation::PolicyRecommendation;
use super::watchers::{self, Queue};
use super::{autoscaler, enforcement, reads, registration, run, triggers, workload};
use crate::Result;
use crate::engine::Need::{self, Create, Delete, Get, List, Own, Patch, PatchStatus, Report};
use crate::engine::{Access, Area, Controller, Explainer, Object, Planned, Resource, Store};
use crate::hpa::kubernetes::pods::POD_METRICS;
use crate::hpa::{AutoscalerApi, Settings, why};
use crate::kube::Kind;
use crate::plan::Query;

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[
        Controller {
            op: "hpa.reconcilePolicy",
            reads: reads::policy,
            watched: |_| Ok(Query::all_of([Policy::KIND])),
            triggers: triggers::policy,
            access: |_| {
                Ok(vec![Access::to(Policy::KIND, &[List, Patch]), recommendations(&[List, Patch, PatchStatus])])
            },
            planned: Some(Planned {
                kinds: |_| vec![Policy::KIND],
                pass: |draft, target, _| watchers::policy_changed(draft, &target.name, Queue::IfOutdated),
            }),
        },
        Controller {
            op: "hpa.reconcileRegistration",
            reads: reads::registration,
            watched: |settings| Ok(Query::all_of(settings.workload_kinds().chain([PolicyRecommendation::KIND]))),
            triggers: triggers::registration,
            access: registration_access,
            planned: Some(Planned {
                kinds: |settings| settings.workload_kinds().collect(),
                pass: |draft, target, settings| match settings.registers_in(&target.namespace) {
                    true => registration::register(draft, &target.into(), settings),
                    false => Ok(()),
                },
            }),
        },
        Controller {
            op: "hpa.reconcileWorkload",
            reads: reads::workload,
            watched: |settings| Ok(Query::all_of(settings.workload_kinds())),
            triggers: triggers::workload,
            access: |settings| Ok(workloads(settings, &[Get]).chain([recommendations(&[Get, Patch])]).collect()),
            planned: None,
        },
        Controller {
            op: "hpa.reconcileRecommendation",
            reads: reads::run,
            watched: |_| Ok(Query::all_of([PolicyRecommendation::KIND])),
            triggers: triggers::run,
            access: run_access,
            planned: Some(Planned {
                kinds: |_| vec![PolicyRecommendation::KIND],
                pass: |draft, target, _| run::await_metrics(draft, &target.into()),
            }),
        },
        Controller {
            op: "hpa.reconcileEnforcement",
            reads: reads::enforcement,
            watched: |settings| {
                Ok(Query::all_of(
                    settings.workload_kinds().chain([PolicyRecommendation::KIND, settings.autoscaler.kind()]),
                ))
            },
            triggers: triggers::enforcement,
            access: enforcement_access,
            planned: Some(Planned {
                kinds: |_| vec![PolicyRecommendation::KIND],
                pass: |draft, target, settings| match settings.enforces_in(&target.namespace) {
                    true => enforcement::enforce(draft, &target.into(), settings),
                    false => Ok(()),
                },
            }),
        },
        Controller {
            op: "hpa.checkBreach",
            reads: reads::breach,
            // No change wakes it: a host runs its timers for each of these.
            watched: |_| Ok(Query::all_of([PolicyRecommendation::KIND])),
            triggers: |_, _, _| Ok(Vec::new()),
            access: |_| Ok(vec![recommendations(&[Get, Patch, PatchStatus, Report])]),
            planned: None,
        },
    ];

    const EXPLAINERS: &'static [Explainer<Self>] = &[why::EXPLAINER];

    const KINDS: &'static [Kind<'static>] = &[
        Policy::KIND,
        PolicyRecommendation::KIND,
        Kind::DEPLOYMENT,
        workload::ROLLOUT,
        Kind::STATEFUL_SET,
        Kind::DEPLOYMENT_CONFIG,
        Kind::LIMIT_RANGE,
        Kind::DISRUPTION_BUDGET,
        Kind::POD,
        POD_METRICS,
        Kind::HPA,
        autoscaler::SCALED_OBJECT,
        why::RESOURCE_QUOTA,
    ];

    const SIGNS_OF_PRESENCE: &'static [Kind<'static>] = &[Policy::KIND, PolicyRecommendation::KIND];

    const TIMESTAMP_FIELDS: &'static [&'static str] = &["generatedAt", "lastTransitionTime", "queuedForExecutionAt"];

    fn explained_with(world: &Store, part: &Object) -> Vec<Object> {
        why::explained_with(world, part)
    }
}

fn registration_access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    let others = [Access::to(Policy::KIND, &[List]), recommendations(&[Get, Create, PatchStatus])];
    Ok(workloads(settings, &[Get, Own]).chain(others).collect())
}

fn run_access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    let listed = [Policy::KIND, Kind::POD, settings.autoscaler.kind()].map(|kind| Access::to(kind, &[List]));
    Ok(workloads(settings, &[Get]).chain(listed).chain([recommendations(&[Get, Patch, PatchStatus, Report])]).collect())
}

fn enforcement_access(settings: &Settings) -> Result<Vec<Access<'_>>> {
    let others = [
        Access::to(settings.autoscaler.kind(), &[List, Create, Patch, Delete]),
        recommendations(&[Get, List, PatchStatus, Report]),
    ];
    let needs: &[_] = if settings.autoscaler == AutoscalerApi::Keda { &[Get, Patch, Own] } else { &[Get, Patch] };
    Ok(workloads(settings, needs).chain(others).collect())
}

fn workloads<'a>(settings: &Settings, needs: &'static [Need]) -> impl Iterator<Item = Access<'a>> {
    settings.workload_kinds().map(move |kind| Access::to(kind, needs))
}

fn recommendations(needs: &'static [Need]) -> Access<'static> {
    Access::to(PolicyRecommendation::KIND, needs)
}
