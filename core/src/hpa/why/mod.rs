//! Why a HorizontalPodAutoscaler has the replicas that it has.

mod arithmetic;
mod course;
mod pods;
mod quota;
mod readings;
mod status;
mod thresholds;
mod writers;

pub(in crate::hpa) use quota::RESOURCE_QUOTA;

use self::arithmetic::Arithmetic;
use self::status::Status;
use super::Settings;
use crate::Result;
use crate::engine::{Explainer, Inquiry, Object, Store, View};
use crate::kube::Kind;
use crate::kube::objects::{Hpa, Pod, Workload};
use crate::plan::ObjectState::{Failed, Held, Impaired, Unknown};
use crate::plan::{Diagnosis, Evidence, MissingObjects, Query};

pub(in crate::hpa) const EXPLAINER: Explainer<Settings> = Explainer { kinds: |_| vec![Kind::HPA], explain };

const TARGET_NAME: &[&str] = &["spec", "scaleTargetRef", "name"];

/// The autoscalers of a workload.
pub(in crate::hpa) fn explained_with(world: &Store, workload: &Object) -> Vec<Object> {
    scaling(world, Kind::HPA, workload.namespace(), &workload.reference().kind, workload.name())
}

/// The autoscalers of one kind that name a target. KEDA lets the target's kind be left out.
fn scaling(world: &Store, of: Kind<'_>, namespace: &str, kind: &str, name: &str) -> Vec<Object> {
    let mut found = world.objects_by(of, Some(namespace), TARGET_NAME, name);
    found.retain(|autoscaler| {
        let named = autoscaler.json().raw().path(&["spec", "scaleTargetRef", "kind"]).and_then(|kind| kind.as_str());
        named.as_deref().unwrap_or(Kind::DEPLOYMENT.name) == kind
    });
    found
}

/// One autoscaler, and as much of what it scales as is given.
struct Scaled {
    autoscaler: View<Hpa>,
    status: Status,
    workload: Option<View<Workload>>,
    pods: Vec<View<Pod>>,
}

impl Scaled {
    fn of(world: &Store, object: &Object) -> Result<Self> {
        let autoscaler = Hpa::find(world, &object.target())?;
        let (namespace, target) = (object.namespace(), &autoscaler.spec.scale_target_ref);
        let workload = world.get_as::<Workload>(target.kind(), namespace, &target.name)?;
        let pods = match workload.as_ref().and_then(|workload| workload.selector()) {
            Some(selector) => world.selected(Kind::POD, Some(namespace), selector.checked()?, |_| true)?,
            None => Vec::new(),
        };
        Ok(Self { status: Status::of(autoscaler.object())?, autoscaler, workload, pods })
    }

    fn namespace(&self) -> &str {
        self.autoscaler.namespace()
    }

    /// The target's `spec.replicas`, or what the autoscaler last saw of it.
    fn replicas(&self) -> Option<i32> {
        let workload = self.workload.as_ref();
        workload.and_then(|it| it.spec.replicas).or(self.status.current_replicas).or(workload.map(|it| it.replicas()))
    }

    /// What the autoscaler's own conditions say against it.
    fn complaint(&self) -> Option<Diagnosis> {
        let conditions = &self.status.conditions;
        let refusal = ["AbleToScale", "ScalingActive"]
            .into_iter()
            .filter_map(|it| conditions.get(it))
            .find(|it| it.is_false())?;
        Some(inactive(refusal.reason()).shown_by(Evidence::condition(
            self.autoscaler.object(),
            conditions,
            &refusal.r#type,
        )))
    }

    fn unseen(&self) -> Option<MissingObjects> {
        let target = &self.autoscaler.spec.scale_target_ref;
        match self.workload {
            None => Some(MissingObjects::new(
                Query::get(target.kind(), self.namespace(), &target.name),
                "whether the pods that are asked for run",
            )),
            Some(_) if self.pods.is_empty() && pods::are_short(self) => {
                Some(MissingObjects::new(Query::list(Kind::POD, Some(self.namespace())), "why pods are not ready"))
            }
            Some(_) => None,
        }
    }
}

/// By the reason of a condition `AbleToScale` or `ScalingActive` that is false.
fn inactive(reason: &str) -> Diagnosis {
    let (state, cause, advice) = match reason {
        "ScalingDisabled" => (Held, "scaling is off while its target has 0 replicas", "scale the target to 1 or more"),
        "FailedGetScale" => (Failed, "it cannot read its target", "correct spec.scaleTargetRef, or create the target"),
        "FailedUpdateScale" => {
            (Failed, "it cannot write its target's replicas", "find and fix what rejects the update")
        }
        "AmbiguousSelector" => (
            Failed,
            "another autoscaler selects the same pods, so both have stopped",
            "keep one autoscaler for these pods",
        ),
        "InvalidSelector" => (Failed, "its target has no valid selector", "give the target a selector"),
        "FailedGetResourceMetric" | "FailedGetContainerResourceMetric" => (
            Failed,
            "it cannot compute a resource metric",
            "give every container a request for that resource, and check that metrics-server has samples of ready pods",
        ),
        _ => (Failed, "it cannot compute a metric", "check that the metrics adapter serves that metric"),
    };
    Diagnosis::new(state, reason, cause).next("the count stays as it is until that changes", None).advise(advice)
}

fn explain(inquiry: &mut Inquiry<'_>, object: &Object, settings: &Settings) -> Result<Option<Diagnosis>> {
    let (scaled, settings) = (Scaled::of(inquiry, object)?, &settings.controller_manager);
    let arithmetic = Arithmetic::of(inquiry, &scaled, settings)?;
    let mut found = Vec::from_iter(writers::rival(inquiry, &scaled)?.or_else(|| scaled.complaint()));
    let is_active = found.iter().all(|it| it.state == Impaired);
    let course = match &arithmetic {
        _ if !is_active => None,
        Some(arithmetic) => Some(course::diagnose(&scaled, arithmetic, settings, inquiry.now())),
        None => Some(
            Diagnosis::new(
                Unknown,
                "MetricsMissing",
                "its status and the other objects do not have all the data for its metrics",
            )
            .lacking(readings::unseen(&scaled)),
        ),
    };
    found.extend(quota::exceeded(inquiry, &scaled)?);
    found.extend(pods::diagnose(inquiry, &scaled, settings)?);
    found.extend(writers::second_writer(&scaled)?);
    found.extend(course);
    found.extend(arithmetic.as_ref().and_then(|arithmetic| course::failing_metric(&scaled, arithmetic)));

    Ok(Diagnosis::worst(found).map(|mut worst| {
        if let Some(arithmetic) = arithmetic {
            worst.next.extend(thresholds::next_moves(&scaled, &arithmetic, settings).filter(|_| is_active));
            worst.details.extend(arithmetic.lines);
        }
        worst.lacking(scaled.unseen())
    }))
}
