//! The rules on the annotations by which a Deployment or a Rollout speaks to Ottoscalr.

use serde::Deserialize;

use super::pod::Pod;
use crate::Result;
use crate::admission::catalogue::Rule;
use crate::admission::context::Context;
use crate::admission::fault::{Faults, annotation};
use crate::admission::kinds::Reviewed;
use crate::admission::views::view;
use crate::hpa::controllers::workload::{MAX_PODS, OPT_IN, OPT_OUT, max_pods};
use crate::kube::json::Deferred;
use crate::kube::{Json, LabelSelector, Labels, ObjectMeta, is_true, parse_bool, quoted};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Workload {
    metadata: ObjectMeta,
    spec: Spec,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    selector: Deferred<LabelSelector>,
    /// A Rollout may borrow another workload's.
    template: Option<Template>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template {
    metadata: Deferred<PodMeta>,
    spec: Pod,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PodMeta {
    labels: Labels,
}

/// The pods that a workload takes for its own, and the labels of those that it makes.
pub(super) struct Pods {
    pub(super) selector: Option<LabelSelector>,
    pub(super) labels: Labels,
}

impl Pods {
    pub(super) fn overlap(&self, other: &Self) -> bool {
        let selects = |a: &Self, b: &Self| a.selector.as_ref().is_some_and(|selector| selector.matches(&b.labels));
        selects(self, other) || selects(other, self)
    }
}

impl Workload {
    pub(super) fn into_pod(self) -> Option<Pod> {
        self.spec.template.map(|template| template.spec)
    }

    pub(super) fn pods(&self) -> Pods {
        let pod = self.spec.template.as_ref().and_then(|template| template.metadata.or_default().ok());
        let selector = self.spec.selector.or_default().ok().filter(|selector| !selector.is_empty());
        Pods { selector, labels: pod.unwrap_or_default().labels }
    }

    fn check_opt_in(&self, faults: &mut Faults) {
        let mut suspect =
            |message: String, fix: String| _ = faults.add(Rule::OptInSuspect, annotation(OPT_IN), message, fix);
        if is_true(self.metadata.annotation(OPT_OUT)) {
            let message = format!("{OPT_OUT} is true as well, so Ottoscalr's mode decides which one counts");
            suspect(message, "remove one of the two".into());
        }
        if let Some(max @ 1..=2) = max_pods(&self.metadata) {
            suspect(
                format!("by default Ottoscalr enforces no autoscaler whose maximum is {max}"),
                format!("raise {MAX_PODS} to 3 or more"),
            );
        }
        if self.spec.template.as_ref().is_some_and(|template| template.spec.lacks_cpu_limits()) {
            let message = "no container has a CPU limit, so Ottoscalr cannot work out a recommendation";
            suspect(message.into(), "set resources.limits.cpu".into());
        }
    }
}

impl Reviewed for Workload {
    fn read(json: &Json) -> Result<Self> {
        view(json)
    }

    fn check(&self, _: &Context<'_>, faults: &mut Faults) {
        let metadata = &self.metadata;
        if let Some(text) = metadata.annotation(MAX_PODS).filter(|_| max_pods(metadata).is_none_or(|max| max < 1)) {
            let message = format!("{} is no number of pods that Ottoscalr could scale to", quoted(text));
            faults.add(Rule::MaxPodsInvalid, annotation(MAX_PODS), message, "use a whole number of at least 1");
        }
        for key in [OPT_IN, OPT_OUT] {
            if let Some(text) = metadata.annotation(key).filter(|text| parse_bool(text).is_none()) {
                let message = format!("Ottoscalr reads {} as false", quoted(text));
                faults.add(Rule::OptInSuspect, annotation(key), message, "write \"true\" or \"false\"");
            }
        }
        if is_true(metadata.annotation(OPT_IN)) {
            self.check_opt_in(faults);
        }
    }
}
