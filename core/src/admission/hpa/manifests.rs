//! The rules that only a set of manifests can show: a cluster fills in every workload's `replicas`, and a review there
//! is not worth loading all workloads.

use std::collections::BTreeSet;

use super::neighbours::Neighbours;
use super::rivals::TARGET;
use super::scaler::is_scalable;
use super::workload::Pods;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::gathered;
use crate::admission::views::view;
use crate::hpa::controllers::autoscaler::{SCALED_OBJECT, ScaledObject};
use crate::hpa::controllers::workload::ROLLOUT;
use crate::kube::json::Raw;
use crate::kube::objects::{Hpa, ObjectRef, Workload};
use crate::kube::{Json, Kind, LabelIndex, Labels, listed, quoted};

/// The workloads that are reviewed themselves, and so are told of their replicas even if their autoscaler is not.
const REVIEWED: [Kind<'static>; 2] = [Kind::DEPLOYMENT, ROLLOUT];
const MAKERS: [Kind<'static>; 5] =
    [Kind::DAEMON_SET, Kind::DEPLOYMENT, Kind::DEPLOYMENT_CONFIG, ROLLOUT, Kind::STATEFUL_SET];

/// The workloads of one namespace that run pods.
struct Makers {
    all: Vec<(ObjectRef, Labels)>,
    by_label: LabelIndex<usize>,
}

impl Makers {
    fn of(context: &Context<'_>) -> Self {
        let mut all = Vec::new();
        for kind in MAKERS {
            for object in context.other_objects.at_hand(kind, context.namespace()) {
                let workload = view::<Workload>(object.json()).ok().filter(|_| replicas(object.json()) != Some(0));
                let named = ObjectRef {
                    api_version: kind.api_version.into(),
                    kind: kind.name.into(),
                    name: object.name().into(),
                };
                all.extend(workload.map(|workload| (named, Pods::of(&workload, context).labels)));
            }
        }
        let by_label = LabelIndex::new(all.iter().map(|(_, labels)| labels).zip(0..));
        Self { all, by_label }
    }
}

pub(in crate::admission) fn check_manifest(json: &Json, kind: Kind<'_>, context: &Context<'_>, faults: &mut Faults) {
    let target = match kind {
        Kind::HPA => view(json).map(|hpa: Hpa| hpa.spec.scale_target_ref),
        SCALED_OBJECT => view(json).map(|scaled: ScaledObject| scaled.spec.target()),
        _ if REVIEWED.contains(&kind) => return check_workload(json, kind, context, faults),
        _ => return,
    };
    target.iter().filter(|target| is_scalable(target)).for_each(|target| check_target(target, context, faults));
}

fn check_workload(json: &Json, kind: Kind<'_>, context: &Context<'_>, faults: &mut Faults) {
    let name = json.raw().path(&["metadata", "name"]).and_then(Raw::as_str).unwrap_or_default().into();
    let own = ObjectRef { api_version: kind.api_version.into(), kind: kind.name.into(), name };
    if replicas(json).is_some() && Neighbours::of(context).is_scaled(&own) {
        warn_of_replicas(json, "the workload", "spec.replicas", faults);
    }
}

fn check_target(target: &ObjectRef, context: &Context<'_>, faults: &mut Faults) {
    let Some(json) = context.get(target.kind(), &target.name) else {
        return;
    };
    if !REVIEWED.iter().any(|kind| kind.is(&target.api_version, &target.kind)) {
        warn_of_replicas(&json, &format!("{} {}", target.kind, quoted(&target.name)), TARGET, faults);
    }
    if let Ok(workload) = view::<Workload>(&json) {
        check_foreign_pods(target, &workload, context, faults);
    }
}

fn warn_of_replicas(workload: &Json, subject: &str, path: &str, faults: &mut Faults) {
    if let Some(count) = replicas(workload).filter(|_| !Workload::is_served(workload)) {
        let message =
            format!("{subject} has an autoscaler, but each apply of its manifest sets the replicas back to {count}");
        let fix =
            "take spec.replicas out of the manifest and of what kubectl last applied, or the next apply sets it to 1";
        faults.add(Rule::ReplicasFixed, path, message, fix);
    }
}

fn check_foreign_pods(target: &ObjectRef, workload: &Workload, context: &Context<'_>, faults: &mut Faults) {
    let Some(selector) = Pods::of(workload, context).selector.filter(|_| context.runs(Rule::ForeignPods)) else {
        return;
    };
    let makers = context.other_objects.summary(context.namespace(), || Makers::of(context));
    let (neighbours, lender) = (Neighbours::of(context), workload.lender().ok().flatten());
    let is_own =
        |other: &ObjectRef| lender.iter().chain([target]).any(|own| own.kind == other.kind && own.name == other.name);
    let positions: BTreeSet<usize> = gathered(makers.by_label.candidates(&selector));
    let others = positions.into_iter().filter_map(|position| makers.all.get(position));
    // One that has an autoscaler too is the graver matter of another rule.
    let foreign =
        others.filter(|(other, labels)| selector.matches(labels) && !is_own(other) && !neighbours.is_scaled(other));
    let foreign = listed(foreign.map(|(other, _)| format!("{} {}", other.kind, quoted(&other.name))));
    if !foreign.is_empty() {
        let name = quoted(&target.name);
        let message =
            format!("the selector of {name} also matches the pods of {foreign}, so their usage counts as its own");
        let fix = "give each workload a selector that only its own pods match";
        faults.add(Rule::ForeignPods, TARGET, message, fix);
    }
}

fn replicas(workload: &Json) -> Option<i64> {
    workload.raw().path(&["spec", "replicas"])?.as_i64()
}
