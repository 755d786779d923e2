//! The rules on a HorizontalPodAutoscaler by itself and with its target.

use std::collections::{BTreeMap, BTreeSet};

use super::rivals::check_rivals;
use super::scaler::{Scaler, is_scalable};
use super::spec::check_spec;
use super::workload::{Pods, lender};
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::Faults;
use crate::admission::kinds::Reviewed;
use crate::admission::views::{Masked, SPEC, view};
use crate::kube::error::At;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::objects::hpa::{Metric, Policy, ScalingRules, Source, SourceType, Spec};
use crate::kube::objects::hpa_versions::in_v2;
use crate::kube::objects::{CPU, Container, ContainerDefaults, Hpa, Pod, PodSpec, Workload};
use crate::kube::{Json, Kind, LabelSelector, Labels, listed, quoted};
use crate::{Result, limits};

impl Masked for Hpa {
    const FIELDS: &'static [FieldMask] = &[
        Within(
            "metadata",
            &[Whole("name annotations deletionTimestamp"), Within("ownerReferences", &[Whole("kind name")])],
        ),
        SPEC,
    ];
}

impl Reviewed for Hpa {
    fn read(json: &Json) -> Result<Self> {
        // What cannot be converted an API server drops, and does not refuse.
        let hpa: Self = view(in_v2(json).as_ref().unwrap_or(json))?;
        hpa.metadata.read().at("metadata")?;
        hpa.spec.metrics.read().at("spec.metrics")?;
        hpa.spec.behavior.read().at("spec.behavior")?;
        Ok(hpa)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        let spec = &self.spec;
        faults.within("spec", |faults| {
            check_spec(spec, faults);
            check_way_from_zero(spec, faults);
            check_requests(spec, context, faults);
        });
        check_rivals(&Scaler::of_hpa(self), context, faults);
    }

    fn check_update(&self, old: &Self, _: &Context<'_>, faults: &mut Faults) {
        let (message, fix) = match (old.spec.behavior.valid(), self.spec.behavior.valid()) {
            (None, Some(_)) => (
                "setting behavior switches the algorithm: rate policies limit scaling, and a past peak no longer causes a scale-up",
                "leave behavior out, or replay the workload's history with it first",
            ),
            (Some(_), None) => (
                "without behavior another algorithm applies, which may double the replicas at each pass and lets an old peak drive a scale-up",
                "write behavior: {} to get the default numbers with the present algorithm",
            ),
            _ => return,
        };
        faults.add(Rule::AlgorithmChanges, "spec.behavior", message, fix);
    }
}

fn check_way_from_zero(spec: &Spec, faults: &mut Faults) {
    if spec.min_replicas == Some(0) && spec.behavior.valid().is_some_and(|it| grows_only_by_percent(&it.scale_up)) {
        let message = "scaling up is limited to a percentage of the replicas, so the workload can never leave zero";
        faults.add(Rule::StuckAtZero, "minReplicas", message, "give scaleUp a Pods policy, under selectPolicy Max");
    }
}

fn check_requests(spec: &Spec, context: &Context<'_>, faults: &mut Faults) {
    let target = &spec.scale_target_ref;
    if !context.runs(Rule::RequestMissing) || !is_scalable(target) {
        return;
    }
    let workload = context.read::<Workload>(target.kind(), &target.name);
    let Some(workload) = workload else {
        return;
    };
    let Ok(Some(pod)) = lender(&workload, context).as_ref().unwrap_or(&workload).pod() else {
        return;
    };
    let is_injected = |name: &str| {
        let running = || context.other_objects.summary(context.namespace(), || Running::of(context));
        pod.running(Some(name)).next().is_none()
            && Pods::of(&workload, context).selector.is_some_and(|selector| running().has(&selector, name))
    };
    let has_default = |resource: &str| {
        let limit_ranges = context.other_objects.at_hand(Kind::LIMIT_RANGE, context.namespace());
        limit_ranges.iter().any(|it| ContainerDefaults::of(it.json(), resource).is_ok_and(|it| it.request.is_some()))
    };
    let cpu = Source { name: CPU.into(), ..Source::default() };
    let implied = spec.written_metrics().is_empty().then_some(Some((SourceType::Resource, &cpu)));
    for (index, source) in
        spec.written_metrics().iter().map(Metric::source).chain(implied).enumerate().take(limits::AUTOSCALER_RULES)
    {
        let source =
            source.filter(|(r#type, it)| *r#type != SourceType::ContainerResource || !is_injected(&it.container));
        if let Some((fault, fix)) = source.and_then(|(r#type, source)| lack(&pod, r#type, source, &has_default)) {
            let path = if spec.written_metrics().is_empty() { "metrics".into() } else { format!("metrics[{index}]") };
            let message =
                format!("the metric cannot be computed: {} {} has {fault}", target.kind, quoted(&target.name));
            faults.add(Rule::RequestMissing, path, message, fix);
        }
    }
}

/// By container, the labels of the given Pods that run it.
struct Running(BTreeMap<String, BTreeSet<Labels>>);

impl Running {
    fn of(context: &Context<'_>) -> Self {
        let mut all = BTreeMap::<_, BTreeSet<_>>::new();
        for pod in context.other_objects.at_hand(Kind::POD, context.namespace()) {
            if let (Ok(metadata), Ok(Pod { spec, .. })) = (pod.metadata(), pod.decode()) {
                for container in spec.running(None) {
                    all.entry(container.name().to_owned()).or_default().insert(metadata.labels.clone());
                }
            }
        }
        Self(all)
    }

    fn has(&self, selector: &LabelSelector, container: &str) -> bool {
        self.0.get(container).into_iter().flatten().any(|labels| selector.matches(labels))
    }
}

/// What a pod lacks for a metric on one of its resources, and the fix.
fn lack(
    pod: &PodSpec,
    r#type: SourceType,
    source: &Source,
    has_default: &dyn Fn(&str) -> bool,
) -> Option<(String, String)> {
    let only = match r#type {
        SourceType::Resource if pod.resources().is_none_or(|own| own.requested().next().is_none()) => None,
        SourceType::ContainerResource => Some(source.container.as_str()),
        _ => return None,
    };
    let names = |container: &Container| quoted(container.name());
    if only.is_some() && pod.running(only).next().is_none() {
        let fix = format!("name one of its containers ({})", listed(pod.running(None).map(names)));
        return Some((format!("no container {}", quoted(&source.container)), fix));
    }
    // An API server copies a limit to the request that a container lacks.
    let is_bare = |Container { resources, .. }: &&Container| {
        !resources.limits.contains_key(&source.name) && resources.requested().all(|name| name != source.name)
    };
    let bare = listed(pod.running(only).filter(is_bare).map(names));
    (source.target.average_value.is_absent() && !bare.is_empty() && !has_default(&source.name)).then(|| {
        (format!("no {} request in {bare}", quoted(&source.name)), "add the request, or target an averageValue".into())
    })
}

/// Whether the way up is held to a percentage of the replicas, which at zero is none.
fn grows_only_by_percent(up: &ScalingRules) -> bool {
    let is_percent = |policy: &Policy| policy.r#type == "Percent";
    // The default policies are one of each type.
    match (up.select_policy.as_deref().unwrap_or("Max"), &up.policies) {
        ("Max", Some(policies)) => !policies.is_empty() && policies.iter().all(is_percent),
        ("Min", policies) => policies.as_ref().is_none_or(|policies| policies.iter().any(is_percent)),
        _ => false,
    }
}
