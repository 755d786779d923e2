//! Ottoscalr's controllers.
//!
//! Registration gives each workload a PolicyRecommendation. Changes of the workload or of a policy, breaches and a
//! timer queue it. A run then recommends a config and moves the workload one rung towards it, and enforcement
//! writes the autoscaler.

pub(crate) mod autoscaler;
mod breach;
mod enforcement;
pub(crate) mod policy;
mod reads;
pub(crate) mod record;
mod registration;
mod run;
mod triggers;
mod watchers;
pub(crate) mod workload;

pub use breach::{BreachRequest, Tick, check_breach};
pub use enforcement::reconcile_enforcement;
pub use registration::reconcile_registration;
pub use run::{RecommendationRunRequest, reconcile_recommendation};
pub use watchers::{reconcile_policy, reconcile_workload};

use super::Settings;
use crate::kube::Kind;
use crate::plan::{Area, Controller, Planned, Query, Resource, Snapshot};
use policy::Policy;
use record::Record;
use watchers::Queue;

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
        autoscaler::HPA_V2,
        autoscaler::SCALED_OBJECT,
    ];

    const STAMPS: &'static [&'static str] = &["generatedAt", "lastTransitionTime", "queuedForExecutionAt"];

    fn is_present(&self, world: &Snapshot) -> bool {
        world.has_any(Policy::KIND) || world.has_any(Record::KIND)
    }
}

impl Settings {
    fn registers_in(&self, namespace: &str) -> bool {
        passes(namespace, &self.registrar_included_namespaces, &self.registrar_excluded_namespaces)
    }

    fn enforces_in(&self, namespace: &str) -> bool {
        passes(namespace, &self.enforcer_included_namespaces, &self.enforcer_excluded_namespaces)
    }
}

fn passes(namespace: &str, included: &[String], excluded: &[String]) -> bool {
    let is_in = |list: &[String]| list.iter().any(|listed| listed == namespace);
    if included.is_empty() { !is_in(excluded) } else { is_in(included) }
}
