//! The rules on the annotations by which a Deployment or a Rollout speaks to Ottoscalr.

use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::{Faults, annotation};
use crate::admission::kinds::Reviewed;
use crate::admission::views::{ANNOTATIONS, Masked, view};
use crate::hpa::controllers::workload::{MAX_PODS, OPT_IN, OPT_OUT, max_pods};
use crate::kube::error::At;
use crate::kube::json::FieldMask::{self, Whole, Within};
use crate::kube::objects::{CPU, Container, PodSpec, Workload};
use crate::kube::{Amount, Json, Kind, LabelSelector, Labels, ObjectMeta, is_true, parse_bool, quoted};

/// The pods that a workload takes for its own, and the labels of those that it makes.
pub(super) struct Pods {
    pub(super) selector: Option<LabelSelector>,
    pub(super) labels: Labels,
}

impl Pods {
    pub(super) fn of(workload: &Workload, context: &Context<'_>) -> Self {
        let lender = lender(workload, context);
        let template = lender.as_ref().unwrap_or(workload);
        Self {
            selector: workload.selector().or(template.selector()).cloned(),
            labels: template.pod_labels().unwrap_or_default(),
        }
    }

    pub(super) fn overlap(&self, other: &Self) -> bool {
        let selects = |a: &Self, b: &Self| a.selector.as_ref().is_some_and(|selector| selector.matches(&b.labels));
        selects(self, other) || selects(other, self)
    }
}

/// The Deployment from which a Rollout takes its template.
pub(super) fn lender(workload: &Workload, context: &Context<'_>) -> Option<Workload> {
    let named = workload.lender().ok()?.filter(|it| Kind::DEPLOYMENT.is(&it.api_version, &it.kind))?;
    context.other_objects.read_among(Kind::DEPLOYMENT, context.namespace(), &named.name)
}

fn check_opt_in(metadata: &ObjectMeta, pod: Option<PodSpec>, faults: &mut Faults) {
    let mut suspect =
        |message: String, fix: String| _ = faults.add(Rule::OptInSuspect, annotation(OPT_IN), message, fix);
    if is_true(metadata.annotation(OPT_OUT)) {
        let message = format!("{OPT_OUT} is true as well, so Ottoscalr's mode decides which one counts");
        suspect(message, "remove one of the two".into());
    }
    if let Some(max @ 1..=2) = max_pods(metadata) {
        suspect(
            format!("by default Ottoscalr enforces no autoscaler whose maximum is {max}"),
            format!("raise {MAX_PODS} to 3 or more"),
        );
    }
    let is_limited = |container: &Container| container.resources.limits.contains_key(CPU);
    if pod.is_some_and(|pod| !pod.containers.is_empty() && !pod.containers.iter().any(is_limited)) {
        let message = "no container has a CPU limit, so Ottoscalr cannot compute a recommendation";
        suspect(message.into(), "set resources.limits.cpu".into());
    }
}

impl Masked for Workload {
    const FIELDS: &'static [FieldMask] =
        &[Whole("kind"), ANNOTATIONS, Within("spec", &[Whole("selector template workloadRef")])];
}

impl Reviewed for Workload {
    fn read(json: &Json) -> Result<Self> {
        let workload: Self = view(json)?;
        workload.metadata()?;
        for (index, container) in workload.pod()?.iter().flat_map(|pod| &pod.containers).enumerate() {
            let limit = container.resources.limits.get(CPU).map(|limit| limit.get_as::<Amount>()).transpose();
            limit.at(format_args!("spec.template.spec.containers[{index}].resources.limits.cpu"))?;
        }
        Ok(workload)
    }

    fn check(&self, _: &Context<'_>, faults: &mut Faults) {
        let metadata = &self.metadata().unwrap_or_default();
        if let Some(text) = metadata.annotation(MAX_PODS).filter(|_| max_pods(metadata).is_none_or(|max| max < 1)) {
            let message = format!("{} is not a valid number of pods", quoted(text));
            faults.add(Rule::MaxPodsInvalid, annotation(MAX_PODS), message, "use a whole number of at least 1");
        }
        for key in [OPT_IN, OPT_OUT] {
            if let Some(text) = metadata.annotation(key).filter(|text| parse_bool(text).is_none()) {
                let message = format!("Ottoscalr reads {} as false", quoted(text));
                faults.add(Rule::OptInSuspect, annotation(key), message, "write \"true\" or \"false\"");
            }
        }
        if is_true(metadata.annotation(OPT_IN)) {
            check_opt_in(metadata, self.pod().unwrap_or_default(), faults);
        }
    }
}
