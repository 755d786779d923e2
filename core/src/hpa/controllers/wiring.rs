//! What the controllers read, what wakes them, and how the whole plan runs them.

use super::policy::Policy;
use super::record::Record;
use super::watchers::{self, Queue};
use super::{autoscaler, enforcement, reads, registration, run, triggers, workload};
use crate::hpa::Settings;
use crate::kube::Kind;
use crate::plan::{Area, Controller, Planned, Query, Resource, Snapshot};

impl Area for Settings {
    const CONTROLLERS: &'static [Controller<Self>] = &[
        Controller {
            op: "hpa.reconcilePolicy",
            reads: reads::policy,
            watched: |_| Ok(Query::all_of([Policy::KIND])),
            woken: triggers::policy,
            planned: Some(Planned {
                kinds: |_| vec![Policy::KIND],
                pass: |draft, target, _| watchers::policy_changed(draft, &target.name, Queue::IdleOnly),
            }),
        },
        Controller {
            op: "hpa.reconcileRegistration",
            reads: reads::registration,
            watched: |settings| Ok(Query::all_of(settings.workload_kinds().chain([Record::KIND]))),
            woken: triggers::registration,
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
            woken: triggers::workload,
            planned: None,
        },
        Controller {
            op: "hpa.reconcileRecommendation",
            reads: reads::run,
            watched: |_| Ok(Query::all_of([Record::KIND])),
            woken: triggers::run,
            planned: Some(Planned {
                kinds: |_| vec![Record::KIND],
                pass: |draft, target, _| run::await_metrics(draft, &target.into()),
            }),
        },
        Controller {
            op: "hpa.reconcileEnforcement",
            reads: reads::enforcement,
            watched: |settings| {
                Ok(Query::all_of(settings.workload_kinds().chain([Record::KIND, settings.autoscaler.kind()])))
            },
            woken: triggers::enforcement,
            planned: Some(Planned {
                kinds: |_| vec![Record::KIND],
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
            watched: |_| Ok(Query::all_of([Record::KIND])),
            woken: |_, _, _| Ok(Vec::new()),
            planned: None,
        },
    ];

    const KINDS: &'static [Kind<'static>] = &[
        Policy::KIND,
        Record::KIND,
        Kind::DEPLOYMENT,
        workload::ROLLOUT,
        Kind::POD,
        Kind::HPA,
        autoscaler::SCALED_OBJECT,
    ];

    const STAMPS: &'static [&'static str] = &["generatedAt", "lastTransitionTime", "queuedForExecutionAt"];

    fn is_present(&self, world: &Snapshot) -> bool {
        world.has_any(Policy::KIND) || world.has_any(Record::KIND)
    }
}
