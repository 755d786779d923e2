//! Pods and their resource metrics: what they request, and whether their samples count.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::settings::DecisionSettings;
use crate::Result;
use crate::engine::Object;
use crate::kube::{Conditions, Duration, Kind, Labels, Quantity, Selector, Time};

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
            found.push(Selected { name: object.name(), labels, is_deleting, body: object.decode()? });
        }
    }
    Ok(found)
}

type Amounts = BTreeMap<String, Quantity>;

fn amount(amounts: &Amounts, resource: &str) -> Option<i128> {
    amounts.get(resource).map(|quantity| quantity.milli().into())
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(in crate::hpa) struct Pod {
    pub(in crate::hpa) spec: PodSpec,
    status: PodStatus,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::hpa) struct PodSpec {
    pub(in crate::hpa) containers: Vec<Container>,
    init_containers: Vec<Container>,
    pub(in crate::hpa) resources: Resources,
    overhead: Amounts,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(in crate::hpa) struct Container {
    pub(in crate::hpa) name: String,
    pub(in crate::hpa) resources: Resources,
    restart_policy: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(in crate::hpa) struct Resources {
    requests: Amounts,
    limits: Amounts,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodStatus {
    phase: String,
    start_time: Option<Time>,
    conditions: Conditions,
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
    usage: Amounts,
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
        let usage = |container: &ContainerMetrics| amount(&container.usage, resource);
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
        self.is_deleting || self.body.status.phase == "Failed"
    }
}

impl Pod {
    pub(in crate::hpa) fn is_pending(&self) -> bool {
        self.status.phase == "Pending"
    }

    pub(in crate::hpa) fn is_running_and_ready(&self) -> bool {
        self.status.phase == "Running" && self.status.conditions.is_true("Ready")
    }

    /// Whether a CPU sample may show the work of starting up, and not load.
    pub(in crate::hpa) fn is_warming_up(&self, sample: &Sample, now: Time, settings: &DecisionSettings) -> bool {
        let (Some(ready), Some(started)) = (self.status.conditions.get("Ready"), self.status.start_time) else {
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

impl Container {
    fn is_sidecar(&self) -> bool {
        self.restart_policy == "Always"
    }
}

impl Resources {
    pub(in crate::hpa) fn request(&self, resource: &str) -> Option<i128> {
        amount(&self.requests, resource)
    }

    pub(in crate::hpa) fn limit(&self, resource: &str) -> Option<i128> {
        amount(&self.limits, resource)
    }
}

impl PodSpec {
    /// A template as its pods will be: an API server copies a container's limit to the request that it lacks.
    pub(in crate::hpa) fn with_default_requests(mut self) -> Self {
        for Container { resources, .. } in self.containers.iter_mut().chain(&mut self.init_containers) {
            for (resource, limit) in &resources.limits {
                resources.requests.entry(resource.clone()).or_insert_with(|| limit.clone());
            }
        }
        self
    }

    /// The containers and sidecars, or only the one called `only`.
    pub(in crate::hpa) fn running<'a>(&'a self, only: Option<&'a str>) -> impl Iterator<Item = &'a Container> {
        let all = self.containers.iter().chain(self.init_containers.iter().filter(|init| init.is_sidecar()));
        all.filter(move |container| only.is_none_or(|name| container.name == name))
    }

    /// The request that utilization is a share of. The error says who lacks one.
    pub(in crate::hpa) fn request(
        &self,
        resource: &str,
        container: Option<&str>,
        settings: &DecisionSettings,
    ) -> Result<i128, String> {
        let is_pod_level = |name: &String| name == "cpu" || name == "memory" || name.starts_with("hugepages-");
        if container.is_none()
            && settings.feature_gates.pod_level_resources
            && self.resources.requests.keys().any(is_pod_level)
        {
            return self.pod_level_request(resource).ok_or_else(|| format!("nothing requests {resource}"));
        }
        let own = |container: &Container| {
            let request = container.resources.request(resource);
            request.ok_or_else(|| format!("container {} has no {resource} request", container.name))
        };
        self.running(container).map(own).sum()
    }

    fn pod_level_request(&self, resource: &str) -> Option<i128> {
        let plus = |a: Option<i128>, b: Option<i128>| a.into_iter().chain(b).reduce(|a, b| a + b);
        let of_containers = || {
            let (mut sidecars, mut peak) = (None, None);
            for init in &self.init_containers {
                let with_sidecars = plus(sidecars, init.resources.request(resource));
                if init.is_sidecar() {
                    sidecars = with_sidecars;
                } else {
                    peak = peak.max(with_sidecars);
                }
            }
            self.containers.iter().map(|container| container.resources.request(resource)).fold(sidecars, plus).max(peak)
        };
        plus(self.resources.request(resource).or_else(of_containers), amount(&self.overhead, resource))
    }
}
