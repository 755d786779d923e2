//! Pods and their resource metrics: what they request, and whether their samples count.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::settings::DecisionSettings;
use crate::Result;
use crate::engine::Object;
use crate::kube::objects::{Container, Pod, PodSpec};
use crate::kube::{Duration, Kind, Labels, Quantity, Selector, Time};

pub(in crate::hpa) const POD_METRICS: Kind<'static> = Kind::namespaced("metrics.k8s.io/v1beta1", "PodMetrics");

/// A Pod or a PodMetrics that the workload's selector matches.
pub(in crate::hpa) struct Selected<'w, T> {
    pub(in crate::hpa) name: &'w str,
    pub(in crate::hpa) labels: Labels,
    is_deleting: bool,
    pub(in crate::hpa) body: T,
}

/// Pods are most of a request, so of their metadata only two fields are read, and only once.
pub(in crate::hpa) fn selected<'w, T: DeserializeOwned>(
    objects: impl Iterator<Item = &'w Object>,
    selector: Selector<'_>,
    check: impl Fn(&T) -> Result<()>,
) -> Result<Vec<Selected<'w, T>>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Head {
        metadata: Metadata,
    }
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Metadata {
        labels: Labels,
        deletion_timestamp: Option<Time>,
    }
    let mut found = Vec::new();
    for object in objects {
        let Metadata { labels, deletion_timestamp } = object.decode::<Head>()?.metadata;
        if selector.matches(&labels) {
            let is_deleting = deletion_timestamp.is_some();
            let body = object.decode()?;
            check(&body).map_err(|error| object.locate_error(error))?;
            found.push(Selected { name: object.name(), labels, is_deleting, body });
        }
    }
    Ok(found)
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(in crate::hpa) struct PodMetrics {
    timestamp: Option<Time>,
    window: Duration,
    containers: Vec<ContainerMetrics>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct ContainerMetrics {
    name: String,
    usage: BTreeMap<String, Quantity>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::hpa) struct Sample {
    pub(in crate::hpa) value: i128,
    pub(in crate::hpa) taken: Option<Time>,
    pub(in crate::hpa) window: Duration,
}

impl PodMetrics {
    /// The usage of one container, or with `None` of all.
    pub(in crate::hpa) fn sample(&self, resource: &str, container: Option<&str>) -> Option<Sample> {
        let usage = |container: &ContainerMetrics| container.usage.get(resource).map(|it| i128::from(it.milli()));
        let value = match container {
            Some(name) => usage(self.containers.iter().find(|container| container.name == name)?)?,
            None if self.containers.is_empty() => return None,
            None => self.containers.iter().map(usage).sum::<Option<_>>()?,
        };
        Some(Sample { value, taken: self.timestamp, window: self.window })
    }
}

impl Selected<'_, Pod> {
    pub(in crate::hpa) fn is_ignored(&self) -> bool {
        self.is_deleting || self.body.is_in_phase("Failed")
    }
}

impl Pod {
    /// Whether a CPU sample may show the work of starting up, and not load.
    pub(in crate::hpa) fn is_warming_up(&self, sample: &Sample, now: Time, settings: &DecisionSettings) -> bool {
        let Some((ready, started)) = self.status.valid().and_then(|it| it.conditions.get("Ready").zip(it.start_time))
        else {
            return true;
        };
        let transition = ready.last_transition_time;
        if started + settings.cpu_initialization_period > now {
            ready.is_false() || sample.taken < transition.map(|time| time + sample.window)
        } else {
            ready.is_false() && Some(started + settings.initial_readiness_delay) > transition
        }
    }
}

/// A pod, or a template as its pods will be.
#[derive(Clone, Copy)]
pub(in crate::hpa) struct Requests<'a> {
    pub(in crate::hpa) pod: &'a PodSpec,
    /// An API server copies a container's limit to the request that it lacks.
    pub(in crate::hpa) is_template: bool,
    pub(in crate::hpa) resource: &'a str,
}

impl Requests<'_> {
    /// The request that utilization is a share of. The error says who lacks one.
    pub(in crate::hpa) fn total(self, container: Option<&str>, settings: &DecisionSettings) -> Result<i128, String> {
        let resource = self.resource;
        if container.is_none() && self.is_at_pod_level(settings) {
            return self.at_pod_level().ok_or_else(|| format!("nothing requests {resource}"));
        }
        let own = |container: &Container| {
            self.of(container).ok_or_else(|| format!("container {} has no {resource} request", container.name()))
        };
        self.pod.running(container).map(own).sum()
    }

    /// Whether the pod's own requests count, in place of the sum of its containers'.
    pub(in crate::hpa) fn is_at_pod_level(self, settings: &DecisionSettings) -> bool {
        let counts = |name: &str| name == "cpu" || name == "memory" || name.starts_with("hugepages-");
        settings.feature_gates.pod_level_resources
            && self.pod.resources().is_some_and(|own| own.requested().any(counts))
    }

    fn of(self, Container { resources, .. }: &Container) -> Option<i128> {
        resources.request(self.resource).or_else(|| resources.limit(self.resource).filter(|_| self.is_template))
    }

    fn at_pod_level(self) -> Option<i128> {
        let plus = |a: Option<i128>, b: Option<i128>| a.into_iter().chain(b).reduce(|a, b| a + b);
        let of_containers = || {
            let (mut sidecars, mut peak) = (None, None);
            for init in self.pod.init_containers() {
                let with_sidecars = plus(sidecars, self.of(init));
                if init.is_sidecar() {
                    sidecars = with_sidecars;
                } else {
                    peak = peak.max(with_sidecars);
                }
            }
            self.pod.containers.iter().map(|container| self.of(container)).fold(sidecars, plus).max(peak)
        };
        let own = self.pod.resources().and_then(|own| own.request(self.resource));
        plus(own.or_else(of_containers), self.pod.overhead(self.resource))
    }
}
