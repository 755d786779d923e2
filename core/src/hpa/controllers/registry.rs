//! What the controllers read, what wakes them, and how the whole plan runs them.

use super::policy::Policy;
use super::recommendation::PolicyRecommendation;
use super::watchers::{self, Queue};
use super::{autoscaler, enforcement, reads, registration, run, triggers, workload};
use crate::engine::{Area, Controller, Planned, Resource, Store};
use crate::hpa::Settings;
use crate::hpa::kubernetes::pods::POD_METRICS;
use crate::kube::Kind;
use crate::plan::Query;

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[
        Controller {
            op: "hpa.reconcilePolicy",
            reads: reads::policy,
            watched: |_| Ok(Query::all_of([Policy::KIND])),
            triggers: triggers::policy,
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
            planned: None,
        },
        Controller {
            op: "hpa.reconcileRecommendation",
            reads: reads::run,
            watched: |_| Ok(Query::all_of([PolicyRecommendation::KIND])),
            triggers: triggers::run,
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
            planned: None,
        },
    ];

    const KINDS: &'static [Kind<'static>] = &[
        Policy::KIND,
        PolicyRecommendation::KIND,
        Kind::DEPLOYMENT,
        workload::ROLLOUT,
        Kind::STATEFUL_SET,
        Kind::POD,
        POD_METRICS,
        Kind::HPA,
        autoscaler::SCALED_OBJECT,
    ];

    const TIMESTAMP_FIELDS: &'static [&'static str] = &["generatedAt", "lastTransitionTime", "queuedForExecutionAt"];

    fn is_present(&self, world: &Store) -> bool {
        world.has_any(Policy::KIND) || world.has_any(PolicyRecommendation::KIND)
    }
}
