//! `hpa.spec-invalid`: what an API server refuses in a HorizontalPodAutoscaler. A test holds it against a real one.

use crate::admission::catalogue::Rule;
use crate::admission::fault::Faults;
use crate::hpa::kubernetes::autoscaler::{LONGEST_PERIOD, LONGEST_WINDOW, between, positive};
use crate::kube::objects::ObjectRef;
use crate::kube::objects::hpa::{Metric, MetricTarget, ScalingRules, Source, SourceType, Spec};
use crate::kube::{Quantity, in_words, is_dns_label, is_label_key, quoted};

/// Paths count from `spec`.
pub(super) fn check_spec(spec: &Spec, faults: &mut Faults) {
    check_bounds(spec, faults);
    faults.within("scaleTargetRef", |faults| check_scale_target(&spec.scale_target_ref, faults));
    if let Some(percent) = spec.cpu_utilization {
        check_range("targetCPUUtilizationPercentage", percent, 1, i32::MAX, faults);
    }
    for (index, metric) in spec.written_metrics().iter().enumerate() {
        faults.within(format_args!("metrics[{index}]"), |faults| check_metric(metric, faults));
    }
    for (field, rules) in spec.directions() {
        faults.within(field, |faults| check_direction(rules, faults));
    }
}

fn refuse(field: &str, fault: &str, fix: impl Into<String>, faults: &mut Faults) {
    faults.add(Rule::HpaSpecInvalid, field, format!("an API server refuses this: it {fault}"), fix);
}

/// For what an API server stores, but its controller then fails on.
fn deny_useless(field: &str, fault: &str, fix: impl Into<String>, faults: &mut Faults) {
    faults.add(Rule::HpaSpecInvalid, field, format!("the metric can never be computed: it {fault}"), fix);
}

fn check_range(field: &str, value: i32, least: i32, most: i32, faults: &mut Faults) {
    if let Err(error) = between(value, least, most) {
        let fix = format!("use {}, the nearest that is allowed", value.max(least).min(most));
        refuse(field, error.cause(), fix, faults);
    }
}

fn check_word(field: &str, word: &str, allowed: &[&str], faults: &mut Faults) {
    if !allowed.contains(&word) {
        refuse(field, &format!("cannot be {}", quoted(word)), format!("use {}", in_words(allowed, "or")), faults);
    }
}

/// A name that becomes part of a URL.
fn check_segment(field: &str, name: &str, faults: &mut Faults) {
    if name.is_empty() {
        refuse(field, "is required", "set it", faults);
    } else if matches!(name, "." | "..") || name.contains(['/', '%']) {
        refuse(field, &format!("cannot be {}", quoted(name)), "use a name without / and %", faults);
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
}

fn check_scale_target(target: &ObjectRef, faults: &mut Faults) {
    check_reference(target, faults);
    // Nothing else of the core group can be scaled.
    if target.kind().group().is_empty() && target.kind != "ReplicationController" {
        refuse("apiVersion", "must name an API group", "give one, as in apps/v1", faults);
    }
}

fn check_reference(reference: &ObjectRef, faults: &mut Faults) {
    check_segment("kind", &reference.kind, faults);
    check_segment("name", &reference.name, faults);
    if reference.api_version.matches('/').count() > 1 {
        refuse("apiVersion", "has more than one slash", "write group/version", faults);
    }
}

fn check_metric(metric: &Metric, faults: &mut Faults) {
    let Some((own, source)) = metric.source() else {
        return check_word("type", &metric.r#type, &SourceType::ALL.map(SourceType::name), faults);
    };
    for other in SourceType::ALL.into_iter().filter(|other| *other != own && metric.source_of(*other).is_written) {
        refuse(other.field(), &format!("is not allowed in a metric of type {}", own.name()), "leave it out", faults);
    }
    if source.is_written {
        faults.within(own.field(), |faults| check_source(own, source, faults));
    } else {
        refuse(own.field(), &format!("is required in a metric of type {}", own.name()), "add it", faults);
    }
}

fn check_source(r#type: SourceType, source: &Source, faults: &mut Faults) {
    match r#type {
        SourceType::Resource if source.name.is_empty() => refuse("name", "is required", "use cpu or memory", faults),
        SourceType::Resource => {}
        SourceType::ContainerResource => check_container(source, faults),
        SourceType::Pods | SourceType::Object | SourceType::External => {
            check_segment("metric.name", &source.metric.name, faults);
        }
    }
    if r#type == SourceType::Object {
        faults.within("describedObject", |faults| check_reference(&source.described_object, faults));
    }
    if let Err(error) = source.metric.selector.checked() {
        let fix = format!("correct its {}", error.field());
        deny_useless("metric.selector", &format!("has an invalid selector: {error}"), fix, faults);
    }
    faults.within("target", |faults| {
        check_target_values(&source.target, faults);
        check_target_fields(r#type, &source.target, faults);
    });
}

fn check_container(Source { name, container, .. }: &Source, faults: &mut Faults) {
    let is_resource = match name.split_once('/') {
        None => matches!(name.as_str(), "cpu" | "memory" | "ephemeral-storage") || name.starts_with("hugepages-"),
        Some(_) => name.contains("kubernetes.io/") || !name.starts_with("requests."),
    };
    if !is_resource || !is_label_key(name) {
        refuse("name", &format!("must be a container's resource, got {}", quoted(name)), "use cpu or memory", faults);
    }
    if !is_dns_label(container) {
        let fault = format!("must be a container's name, got {}", quoted(container));
        refuse("container", &fault, "use lower-case letters, digits and inner hyphens", faults);
    }
}

fn check_target_values(target: &MetricTarget, faults: &mut Faults) {
    check_word("type", &target.r#type, &["Utilization", "Value", "AverageValue"], faults);
    for (field, amount) in [("value", &target.value), ("averageValue", &target.average_value)] {
        if amount.checked().is_err() {
            refuse(field, "must be a quantity", "use a positive amount, such as 500m or 1Gi", faults);
        } else if let Err(error) = positive(amount.valid().map(Quantity::milli)) {
            refuse(field, error.cause(), "use a positive amount", faults);
        }
    }
    check_range("averageUtilization", target.average_utilization.unwrap_or(1), 1, i32::MAX, faults);
}

/// Each type of metric takes `averageValue`, and most take one other field in its place.
fn check_target_fields(r#type: SourceType, target: &MetricTarget, faults: &mut Faults) {
    let (has_value, has_average) = (!target.value.is_absent(), !target.average_value.is_absent());
    let (other, has_other) = match r#type {
        SourceType::Resource | SourceType::ContainerResource => {
            ("averageUtilization", target.average_utilization.is_some())
        }
        SourceType::Object | SourceType::External => ("value", has_value),
        SourceType::Pods if has_average => return,
        SourceType::Pods => return refuse("averageValue", "is required", "set it", faults),
    };
    match (r#type, has_other, has_average, target.r#type.as_str()) {
        (_, false, false, _) => {
            refuse(other, "is required, unless there is an averageValue", "set one of them", faults)
        }
        (SourceType::Object, false, _, "Value") => {
            deny_useless(other, "lacks a value", "set it, or change the type", faults)
        }
        (SourceType::Object, _, false, "AverageValue") => {
            deny_useless("averageValue", "lacks an averageValue", "set it, or change the type", faults);
        }
        (SourceType::Object, ..) => {}
        (_, true, true, _) => refuse(other, "cannot be set with averageValue", "leave one of them out", faults),
        _ => {}
    }
}

fn check_direction(rules: &ScalingRules, faults: &mut Faults) {
    let window = rules.stabilization_window_seconds.unwrap_or(0);
    check_range("stabilizationWindowSeconds", window, 0, LONGEST_WINDOW, faults);
    check_word("selectPolicy", rules.select_policy.as_deref().unwrap_or("Max"), &["Max", "Min", "Disabled"], faults);
    if !rules.tolerance.read().is_ok_and(|tolerance| tolerance.is_none_or(|it| it.milli() >= 0)) {
        refuse("tolerance", "must be a quantity that is not negative", "use a fraction, such as 0.05", faults);
    }
    if rules.policies.as_ref().is_some_and(Vec::is_empty) {
        refuse("policies", "must hold at least one policy", "leave it out to get the default ones", faults);
    }
    for (index, policy) in rules.policies.iter().flatten().enumerate() {
        faults.within(format_args!("policies[{index}]"), |faults| {
            check_word("type", &policy.r#type, &["Pods", "Percent"], faults);
            check_range("value", policy.value, 1, i32::MAX, faults);
            check_range("periodSeconds", policy.period_seconds, 1, LONGEST_PERIOD, faults);
        });
    }
}
