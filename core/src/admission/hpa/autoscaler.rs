//! The rules on a HorizontalPodAutoscaler by itself and with its target.

use super::rivals::check_rivals;
use super::scaler::{Scaler, is_scalable};
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::{Faults, listed};
use crate::admission::kinds::Reviewed;
use crate::admission::views::{Masked, SPEC, view};
use crate::hpa::kubernetes::autoscaler::{LONGEST_PERIOD, LONGEST_WINDOW, between, positive};
use crate::kube::error::At;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::objects::hpa::{Metric, Policy, ScalingRules, Source, SourceType, Spec};
use crate::kube::objects::{CPU, Container, Hpa, PodSpec, Workload};
use crate::kube::{Json, Quantity, quoted};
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
        let hpa: Self = view(json)?;
        hpa.metadata.read().at("metadata")?;
        hpa.spec.metrics.read().at("spec.metrics")?;
        hpa.spec.behavior.read().at("spec.behavior")?;
        Ok(hpa)
    }

    fn check(&self, context: &Context<'_>, faults: &mut Faults) {
        let spec = &self.spec;
        faults.within("spec", |faults| {
            check_bounds(spec, faults);
            check_metrics(spec, faults);
            for (field, rules) in spec.directions() {
                faults.within(field, |faults| check_direction(rules, faults));
            }
            check_requests(spec, context, faults);
        });
        check_rivals(&Scaler::of_hpa(self), context, faults);
    }

    fn check_update(&self, old: &Self, _: &Context<'_>, faults: &mut Faults) {
        let (message, fix) = match (old.spec.behavior.valid(), self.spec.behavior.valid()) {
            (None, Some(_)) => (
                "any behavior selects another algorithm, in which rate policies set the pace and an old peak no longer drives a scale-up",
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

fn refuse(field: impl Into<String>, fault: &str, fix: impl Into<String>, faults: &mut Faults) {
    faults.add(Rule::HpaSpecInvalid, field, format!("an API server refuses this: it {fault}"), fix);
}

fn check_range(field: &str, value: i32, least: i32, most: i32, faults: &mut Faults) {
    if let Err(error) = between(value, least, most) {
        refuse(
            field,
            error.cause(),
            format!("use {}, the nearest that is allowed", value.max(least).min(most)),
            faults,
        );
    }
}

fn check_bounds(spec: &Spec, faults: &mut Faults) {
    let min = spec.min_replicas.unwrap_or(1);
    if min < 0 {
        refuse("minReplicas", &format!("must not be negative, got {min}"), "use 1", faults);
    }
    check_range("maxReplicas", spec.max_replicas, min.max(1), i32::MAX, faults);
    let needs_no_pods =
        |metric: &Metric| matches!(metric.source(), Some((SourceType::Object | SourceType::External, _)));
    if min == 0 && !spec.written_metrics().iter().any(needs_no_pods) {
        refuse("minReplicas", "may be 0 only with an Object or External metric", "use 1, or add such a metric", faults);
    }
    if min == 0 && spec.behavior.valid().is_some_and(|behavior| grows_only_by_percent(&behavior.scale_up)) {
        let message = "the way up is limited to a percentage of the replicas, so the workload can never leave zero";
        faults.add(Rule::StuckAtZero, "minReplicas", message, "give scaleUp a Pods policy, under selectPolicy Max");
    }
}

fn check_metrics(spec: &Spec, faults: &mut Faults) {
    if let Some(percent) = spec.cpu_utilization.filter(|_| spec.written_metrics().is_empty()) {
        check_range("targetCPUUtilizationPercentage", percent, 1, i32::MAX, faults);
    }
    for (index, metric) in spec.written_metrics().iter().enumerate() {
        match metric.source() {
            Some((r#type, source)) => {
                faults
                    .within(format_args!("metrics[{index}].{}", r#type.field()), |it| check_source(r#type, source, it));
            }
            None => {
                let fault = format!("must be a type of metric, got {}", quoted(&metric.r#type));
                refuse(
                    format!("metrics[{index}].type"),
                    &fault,
                    "use Resource, ContainerResource, Pods, Object or External",
                    faults,
                );
            }
        }
    }
}

fn check_source(r#type: SourceType, Source { target, metric, .. }: &Source, faults: &mut Faults) {
    let amounts =
        [("target.value", "Value", &target.value), ("target.averageValue", "AverageValue", &target.average_value)];
    for (field, target_type, amount) in amounts {
        if amount.checked().is_err() {
            refuse(field, "must be a quantity", "use a positive amount, such as 500m or 1Gi", faults);
        } else if let Err(error) = positive(amount.valid().map(Quantity::milli)) {
            refuse(field, error.cause(), "use a positive amount", faults);
        } else if amount.is_absent() && r#type == SourceType::Object && target.r#type == target_type {
            refuse(
                field,
                &format!("is required in a target of type {target_type}"),
                "set it, or change the type",
                faults,
            );
        }
    }
    check_range("target.averageUtilization", target.average_utilization.unwrap_or(1), 1, i32::MAX, faults);
    if let Err(error) = metric.selector.checked() {
        refuse(
            "metric.selector",
            &format!("is an invalid selector: {error}"),
            format!("correct its {}", error.field()),
            faults,
        );
    }
}

fn check_direction(rules: &ScalingRules, faults: &mut Faults) {
    check_range(
        "stabilizationWindowSeconds",
        rules.stabilization_window_seconds.unwrap_or(0),
        0,
        LONGEST_WINDOW,
        faults,
    );
    if rules.policies.as_ref().is_some_and(Vec::is_empty) {
        refuse("policies", "must hold at least one policy", "leave it out to get the default ones", faults);
    }
    for (index, policy) in rules.policies.iter().flatten().enumerate() {
        faults.within(format_args!("policies[{index}]"), |faults| {
            check_range("value", policy.value, 1, i32::MAX, faults);
            check_range("periodSeconds", policy.period_seconds, 1, LONGEST_PERIOD, faults);
        });
    }
}

fn check_requests(spec: &Spec, context: &Context<'_>, faults: &mut Faults) {
    let target = &spec.scale_target_ref;
    if !context.runs(Rule::RequestMissing) || !is_scalable(target) {
        return;
    }
    let Some(pod) = context.read::<Workload>(target.kind(), &target.name).and_then(|workload| workload.pod().ok()?)
    else {
        return;
    };
    let cpu = Source { name: CPU.into(), ..Source::default() };
    let implied = spec.written_metrics().is_empty().then_some(Some((SourceType::Resource, &cpu)));
    for (index, source) in
        spec.written_metrics().iter().map(Metric::source).chain(implied).enumerate().take(limits::AUTOSCALER_RULES)
    {
        if let Some((fault, fix)) = source.and_then(|(r#type, source)| lack(&pod, r#type, source)) {
            let path = if spec.written_metrics().is_empty() { "metrics".into() } else { format!("metrics[{index}]") };
            let message =
                format!("the metric cannot be worked out: {} {} has {fault}", target.kind, quoted(&target.name));
            faults.add(Rule::RequestMissing, path, message, fix);
        }
    }
}

/// What a pod lacks for a metric on one of its resources, and the fix.
fn lack(pod: &PodSpec, r#type: SourceType, source: &Source) -> Option<(String, String)> {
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
    (source.target.average_value.is_absent() && !bare.is_empty()).then(|| {
        (format!("no {} request in {bare}", quoted(&source.name)), "add the request, or aim at an averageValue".into())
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
